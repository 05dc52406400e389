package dev.tranche.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tranche.testing.Lakehouse;
import dev.tranche.testing.PostgresProjectTest;
import dev.tranche.testing.S3Server;
import dev.tranche.testing.TestProject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class EraseTest extends PostgresProjectTest {
    private static final String ADA = "ada@example.org";
    private static final String TO_ICEBERG = "export: [{store: lake, folder: ice, format: iceberg}]";

    /** Ada has a row with Bob, a day to herself, and a bad row. Her address is the least, and so a bound of her files. */
    @BeforeEach
    void createSource() {
        db.execute("""
                CREATE TABLE t (k int, d date, email text, note text);
                INSERT INTO t VALUES (1, '2025-01-01', 'ada@example.org', E'two\\nlines, "quoted"'), (2, '2025-01-01', 'bob@example.org', 'x'),
                  (3, '2025-01-02', 'ada@example.org', NULL), (4, '2025-02-01', 'bob@example.org', E'a\\n"b"'), (-5, '2025-02-01', 'ada@example.org', 'bad'),
                  (6, '2025-02-02', 'ada@example.org', ''), (7, '2025-02-02', 'eve@example.org', ''), (-8, '2025-02-02', 'eve@example.org', 'bad')""");
    }

    private TestProject.Result erase(String where, String... more) {
        return project.tranche(Stream.concat(Stream.of("erase", "job", "--where", where), Stream.of(more))
                .toArray(String[]::new));
    }

    private Table table() {
        return Lakehouse.inFolder(project.path("lake/ice"));
    }

    @Test
    void nothingIsLeftInLiveFrozenOrRetiredFilesSnapshotsOrErrorRows() {
        project.job(
                        TABLE_T,
                        "window: {column: d, every: day, freeze-before: 2025-02-01}",
                        UNLIMITED,
                        "rules: [{name: positive, column: k, min: 0}]",
                        """
                export:
                  - {store: lake, folder: out, format: csv}
                  - {store: lake, folder: gz, format: csv, compression: gzip, csv: {header: false, delimiter: ";"}, max-file-size: 1KB}
                  - {store: lake, folder: pq, format: parquet, layout: hive}
                  - {store: lake, folder: ice, format: iceberg}""")
                .run()
                .succeeded();
        Lakehouse.compact(project.path("lake/ice"));
        db.execute("DELETE FROM t WHERE k = 7");
        project.run().succeeded();
        Lakehouse.forWriting(project.path("lake/ice"))
                .manageSnapshots()
                .createTag("audit", table().currentSnapshot().snapshotId())
                .commit();
        List<String> before = project.files("lake");

        assertThat(erase("email=" + ADA).succeeded().out())
                .contains(
                        "would be erased",
                        "retired",
                        "old snapshots",
                        "error rows",
                        "tags or branches audit",
                        "The source still has 4 such rows",
                        "Add --yes")
                .doesNotContain(ADA);
        assertThat(project.files("lake")).isEqualTo(before);

        db.execute("DELETE FROM t WHERE email = '" + ADA + "'");
        JsonNode report = erase("email=" + ADA, "--yes", "--json").succeeded().json();

        assertThat(Everything.having(ADA, project, "lake")).isEmpty();
        assertThat(Everything.having(ADA, project, "var")).isEmpty();
        assertThat(report.get("beyondReach")).isEmpty();
        assertThat(Everything.having("eve@example.org", project, "lake"))
                .filteredOn(file -> file.contains("retired"))
                .hasSize(3);
        assertThat(parquet("SELECT k FROM pq ORDER BY k"))
                .isEqualTo(Lakehouse.query(table(), "SELECT k FROM t ORDER BY k"))
                .containsExactly("2", "4");
        assertThat(project.ledgerRows("SELECT k FROM job_err")).containsExactly("-8");
        assertThat(project.ledgerRows("SELECT status, rows_deleted FROM tranche_runs WHERE triggered_by = 'erase'"))
                .containsExactly("erased|" + report.get("rows"));
        project.tranche("verify", "job").succeeded();
        assertThat(project.run().succeeded().err()).doesNotContain("warning");
        project.tranche("verify", "job").succeeded();
        assertThat(erase("email=" + ADA, "--yes", "--json")
                        .succeeded()
                        .json()
                        .get("rows")
                        .asInt())
                .isZero();
    }

    @Test
    void snapshotsThatNeverHadTheRowsStay() {
        project.job(TABLE_T, DAILY, TO_ICEBERG).run().succeeded();
        long first = table().currentSnapshot().snapshotId();
        db.execute("INSERT INTO t VALUES (9, '2025-03-01', 'zoe@example.org', '')");
        project.run().succeeded();
        db.execute("DELETE FROM t WHERE k = 9");

        erase("email=zoe@example.org", "--yes").succeeded();

        assertThat(table().snapshots()).hasSize(2).first().matches(snapshot -> snapshot.snapshotId() == first);
        assertThat(Everything.having("zoe@", project, "lake")).isEmpty();
        project.tranche("verify", "job").succeeded();
    }

    @Test
    void aBoundOutlivesItsFileAndIsErasedToo() {
        project.job(TABLE_T, DAILY, TO_ICEBERG, "keep: {snapshots: 1d}").run().succeeded();
        db.execute("DELETE FROM t WHERE email = '" + ADA + "'");
        project.run().succeeded();
        project.at("2999-01-01T00:00").tranche("prune").succeeded();
        assertThat(Everything.having(ADA, project, "lake")).isNotEmpty().allMatch(file -> file.endsWith(".avro"));

        erase("email=" + ADA, "--yes").succeeded();

        assertThat(Everything.having(ADA, project, "lake")).isEmpty();
        project.tranche("verify", "job").succeeded();
    }

    @Test
    void aBucketIsErasedAndItsOldVersionsAreNamed() {
        S3Server s3 = S3Server.shared();
        String bucket = s3.newBucket();
        project.configure(
                db,
                "  data: {url: \"s3://" + bucket + "/in\", endpoint: \"" + s3.endpoint() + "\", access-key: "
                        + s3.accessKey() + ", secret-key: " + s3.secretKey() + "}\n");
        project.job(
                        TABLE_T,
                        DAILY,
                        "export: [{store: data, folder: ice, format: iceberg}, {store: data, folder: out, format: csv}]")
                .run()
                .succeeded();
        db.execute("DELETE FROM t WHERE email = '" + ADA + "'");

        assertThat(erase("email=" + ADA, "--yes").succeeded().out()).contains("8 rows erased", "keeps old versions");

        s3.client().listObjectsV2(list -> list.bucket(bucket)).contents().stream()
                .filter(object -> !object.key().endsWith("/"))
                .forEach(object -> project.write(
                        "copy/" + object.key(),
                        s3.client()
                                .getObjectAsBytes(get -> get.bucket(bucket).key(object.key()))
                                .asByteArray()));
        assertThat(Everything.having(ADA, project, "copy")).isEmpty();
        assertThat(Everything.having("bob@", project, "copy")).isNotEmpty();
        project.tranche("verify", "job").succeeded();
    }

    @Test
    void valuesAreComparedByTypeUnderAnyNameSpellingOrMask() {
        project.job(
                TABLE_T,
                DAILY,
                "columns: {contact: {from: email, mask: hmac, key: \"${KEY}\"}}",
                "export: [{store: lake, folder: out, format: csv, csv: {date-format: dd.MM.yyyy}}, {store: lake, folder: pq, format: parquet}]");
        project.variables().put("KEY", "secret");
        project.run().succeeded();

        assertThat(erase("email=" + ADA, "--json").json().get("rows").asInt()).isEqualTo(8);
        assertThat(erase("CONTACT=" + ADA, "--where", "d=2025-01-02", "--json")
                        .json()
                        .get("rows")
                        .asInt())
                .isEqualTo(2);
        assertThat(erase("k=1.0", "--where", "k=2", "--json").json().get("rows").asInt())
                .isEqualTo(4);
        project.variables().put("KEY", "mistyped");
        erase("email=" + ADA).failed(3, "another mask or key");
    }

    @Test
    void aLoadLosesItsErrorRowsAndSaysWhatElseHasTheRows() {
        db.execute("CREATE TABLE g (k int, email text)");
        project.job("source: {files: \"*.csv\"}", into("append"), UNLIMITED);
        project.load(
                        "a.csv",
                        "k,email\nx,ada@example.org\ny,ada@example.org\n1,ada@example.org,more\n2,nada@example.org,more\n")
                .succeeded();
        db.execute("UPDATE g_err SET email = 'corrected' WHERE k = 'y'");

        assertThat(erase("email=" + ADA, "--yes").succeeded().out())
                .contains("3 rows erased", "The target g", "inbox/job");
        assertThat(db.rows("SELECT ora_err_mesg$ FROM g_err")).containsExactly("2,nada@example.org,more");
    }

    @Test
    void whatCannotBeSearchedNeverPassesForErased() {
        project.job(
                        TABLE_T,
                        DAILY,
                        "export: [{store: lake, folder: pq, format: parquet}, {store: lake, folder: out, format: csv, consumer: {columns: [k]}}]")
                .run()
                .succeeded();
        erase("mail=" + ADA, "--yes").failed(2, "nothing that these jobs keep or read has mail");
        erase("email=").failed(2, "--where");
        project.write("lake/_tranche/pq/retired/1/old.parquet", "PAR1 cut off");

        TestProject.Result result = erase("email=" + ADA, "--yes").failed(3, "old.parquet cannot be searched");

        assertThat(result.out()).contains("lake:out: 4 files lack a column");
        assertThat(Everything.having(ADA, project, "lake/pq")).isEmpty();
    }

    @Test
    void aFamilyIsErasedWithTheTablesThatHaveLeftItAndThoseThatLackTheColumn() {
        db.execute("CREATE TABLE t_old AS TABLE t; CREATE TABLE t_other AS SELECT 1 AS k");
        project.job(
                        "source: {connection: db, tables: \"*\"}",
                        "export: [{store: lake, folder: \"all/{name}\", format: iceberg}]")
                .run()
                .succeeded();
        db.execute("DROP TABLE t_old; DELETE FROM t WHERE email = '" + ADA + "'");
        assertThat(Everything.having(ADA, project, "lake")).anyMatch(file -> file.contains("_old"));

        assertThat(erase("email=" + ADA, "--yes").succeeded().out()).contains("has no column email");

        assertThat(Everything.having(ADA, project, "lake")).isEmpty();
    }

    /** The recipe of docs/privacy.md, as it is printed. */
    @Test
    void theRecipeErasesAPerson() throws IOException {
        String recipe = Files.readString(Path.of("docs/privacy.md"))
                .split("## Erase a person\n", 2)[1]
                .split("\n## ", 2)[0];
        Function<String, String> block =
                language -> recipe.split("```" + language + "\n", 2)[1].split("```", 2)[0];
        db.execute(
                "ALTER TABLE t RENAME TO orders; ALTER TABLE orders RENAME d TO ordered_on; UPDATE orders SET ordered_on = current_date WHERE k > 5");
        project.write("config/tranche.yaml", project.read("config/tranche.yaml").replace("  db:", "  shop:"));
        project.write("config/jobs/orders.yaml", block.apply("yaml"));
        project.tranche("run", "orders").succeeded();
        assertThat(Everything.having(ADA, project, "lake")).isNotEmpty();

        db.execute(block.apply("sql"));
        block.apply("sh")
                .lines()
                .forEach(line -> project.tranche(
                                line.replaceAll(" +#.*|^tranche ", "").split(" ", -1))
                        .succeeded());

        assertThat(Everything.having(ADA, project, "lake")).isEmpty();
        assertThat(project.tranche("runs", "orders").out()).contains("erased");
    }

    @Test
    void paddingHidesNobodyBehindAHash() {
        db.execute("ALTER TABLE t ALTER email TYPE char(30)");
        project.job(TABLE_T, TO_CSV, "columns: {email: {mask: hmac, key: secret}}")
                .run()
                .succeeded();
        erase("email=" + ADA, "--yes").succeeded();
        assertThat(project.read("lake/out/all.csv"))
                .doesNotContain("2025-01-02", "quoted")
                .contains("2025-02-02");
    }

    @Test
    void aRequestThatCanNeverMatchFails() {
        project.job(TABLE_T, TO_CSV).run().succeeded();
        erase("k=1,2").failed(3, "one value with each --where");
        project.job("source: {files: '*.csv'}", "load: {connection: db, table: t, mode: append}");
        erase("email=" + ADA).succeeded();
        erase("emial=" + ADA).failed(2, "emial");
    }

    @Test
    void aBadLineOfFixedWidthIsSearchedThroughout() {
        db.execute("CREATE TABLE g (k int, email text, n int)");
        project.job("source: {files: '*.txt', fixed: {k: 1-3, email: 4-18, n: 19-20}}", into("append"), UNLIMITED);
        project.load("a.txt", "001bob@example.org12\n003eve@example.org12\n002ada@example.org1234567\n")
                .succeeded();
        assertThat(db.count("g_err")).isEqualTo(1);
        erase("email=" + ADA, "--yes").succeeded();
        assertThat(db.count("g_err")).isZero();
    }

    @Test
    void aMaskedDateDoesNotNameTheFiles() {
        project.job(TABLE_T, TO_CSV, "window: {column: d, every: day}", "columns: {d: {mask: redact}}")
                .run()
                .failed(2, "named after its date");
        project.job(TABLE_T, TO_CSV, "keep: {retired: 3m}").run().failed(2, "would be minutes");
    }
}
