package dev.tranche.run;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.testing.Await;
import dev.tranche.testing.Lakehouse;
import dev.tranche.testing.PostgresProjectTest;
import dev.tranche.testing.TestProject;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MasksTest extends PostgresProjectTest {
    private static final String KEY = "Jefe";
    private static final String CLEAR = "what do ya want for nothing?";

    /** Test case 2 of RFC 4231. */
    private static final String HASH = "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843";

    private static final String MASKED = "columns: {email: {mask: hmac, key: \"${MASK_KEY}\"}}";

    @BeforeEach
    void createSource() {
        project.variables().put("MASK_KEY", KEY);
        db.execute("CREATE TABLE t (k int, d date, email text); INSERT INTO t VALUES (1, '2025-01-01', '" + CLEAR
                + "'), (2, '2025-01-02', NULL)");
    }

    private void assertNowhere(String folder, String... texts) {
        assertThat(project.files(folder))
                .allSatisfy(file -> assertThat(Files.readString(project.path(folder + "/" + file), ISO_8859_1))
                        .as(file)
                        .doesNotContain(texts));
    }

    @Test
    void everyDestinationGetsTheSameHashAndNoneTheValueOrTheKey() {
        project.job(
                TABLE_T,
                DAILY,
                MASKED,
                TO_BOTH.replace("]", ", {store: lake, folder: ice, format: iceberg}]"),
                UNLIMITED,
                "rules: [{name: even, column: k, in: [2], action: report}]");
        project.run().succeeded();

        assertThat(project.csvRows("lake/out")).containsExactly("1,2025-01-01," + HASH, "2,2025-01-02,");
        assertThat(parquet("SELECT email FROM pq ORDER BY k")).containsExactly(HASH, "NULL");
        assertThat(Lakehouse.query(Lakehouse.inFolder(project.path("lake/ice")), "SELECT email FROM t ORDER BY k"))
                .containsExactly(HASH, "NULL");
        assertThat(project.ledgerRows("SELECT email FROM job_err")).containsExactly(HASH);
        project.tranche("verify", "job").succeeded();
        assertThat(project.tranche("check", "job", "--json").succeeded().out()).doesNotContain(KEY);
        assertNowhere("lake", CLEAR, KEY);
        assertNowhere("var", CLEAR, KEY);
    }

    @Test
    void aNumberHasOneHashInEveryTypeAndRedactingKeepsTheType() {
        db.execute(
                "DROP TABLE t; CREATE TABLE t AS SELECT 420 a, 420.00::numeric(9, 2) b, '420' c, 'x' s, date 'infinity' born");
        project.job(
                        TABLE_T,
                        TO_CSV,
                        "columns:",
                        "  a: &hashed {mask: hmac, key: secret}",
                        "  b: *hashed",
                        "  c: *hashed",
                        "  s: {mask: redact}",
                        "  born: {mask: redact}")
                .run()
                .succeeded();

        assertThat(project.csvRows("lake/out").get(0)).matches("([0-9a-f]{64}),\\1,\\1,\\*\\*\\*,");
    }

    @Test
    void rowsThatWaitInTheSpoolAreNotInClear() {
        db.execute(
                "INSERT INTO t SELECT k, date '2025-01-01' + k % 40, 'clear-' || k FROM generate_series(3, 60000) k; ANALYZE t");
        project.job(TABLE_T, DAILY, MASKED, TO_CSV, "parallel: 1");
        var run = CompletableFuture.supplyAsync(project::run);
        long largest = 0;
        while (!run.isDone()) {
            for (File file : Objects.requireNonNullElse(
                    project.path("var/spool/job").toFile().listFiles(), new File[0])) {
                String content = new String(Lakehouse.localFile(file.toString()).orElse(new byte[0]), ISO_8859_1);
                assertThat(content.contains("clear-")).isFalse();
                largest = Math.max(largest, content.length());
            }
        }

        assertThat(run.join().succeeded().rows()).containsExactly(60000L, 60000L, 0L);
        assertThat(largest).as("the scan's own file was seen").isGreaterThan(500_000);
        project.tranche("verify", "job").succeeded();
    }

    @Test
    void aLoadMasksItsRejectsAndBadLinesAndAReplayDoesNotMaskTwice() {
        db.execute("CREATE TABLE g (k int PRIMARY KEY, email text)");
        project.job(
                "source: {files: \"*.csv\"}",
                MASKED,
                into("append"),
                UNLIMITED,
                "rules: [{name: asks, column: email, pattern: \".*[?]\"}]");

        TestProject.Result run = project.load(
                        "a.csv", "k,email\n1,%1$s\ntwo,%1$s\n3,%1$s,extra\n1,%1$s\n5,no question\n".formatted(CLEAR))
                .succeeded();

        assertThat(run.rows()).containsExactly(5L, 1L, 4L);
        assertThat(String.join("", db.rows("SELECT * FROM g_err")))
                .contains(HASH, "The line is not kept")
                .doesNotContain(CLEAR, "no question");

        db.execute("UPDATE g_err SET k = '2' WHERE k = 'two'; UPDATE g_err SET k = '3', email = '" + CLEAR
                + "' WHERE k IS NULL");
        project.tranche("replay", "job").succeeded();

        assertThat(db.rows("SELECT k, email FROM g ORDER BY k")).containsExactly("1|" + HASH, "2|" + HASH, "3|" + HASH);
        assertThat(db.rows("SELECT k FROM g_err WHERE err$$$_status = 'open' ORDER BY k"))
                .containsExactly("1", "5");
        assertThat(db.rows("SELECT email FROM g_err")).doesNotContain(CLEAR);
    }

    @ParameterizedTest
    @ValueSource(strings = {"parquet", "iceberg"})
    void aNewMaskNeedsARebuildWhichAlsoMasksFrozenWindowsOnce(String format) {
        String[] job = {
            TABLE_T,
            "window: {column: d, every: day, freeze-before: 2025-01-02}",
            "export: [{store: lake, folder: pq, format: " + format + "}]",
            ""
        };
        project.job(job).run().succeeded();
        db.execute("DELETE FROM t WHERE k = 1");
        job[3] = MASKED;
        project.job(job).run("--force").failed(3, "mask", "--rebuild");

        assertThat(project.run("--rebuild").succeeded().err()).contains("keep the clear values of email");
        project.run("--rebuild").succeeded();

        String select = "SELECT email FROM %s WHERE k = 1";
        assertThat(
                        format.equals("parquet")
                                ? parquet(select.formatted("pq"))
                                : Lakehouse.query(Lakehouse.inFolder(project.path("lake/pq")), select.formatted("t")))
                .containsExactly(HASH);
        project.variables().put("MASK_KEY", "second-secret");
        project.run().failed(3, "mask");
        project.run("--rebuild").failed(3, "another mask or key");
    }

    @Test
    void whatWouldLeakOrCollapseIsRefused() {
        db.execute("CREATE TABLE g (k int, email varchar(40) PRIMARY KEY)");
        project.job(TABLE_T, "columns: {email: {mask: redact}, contact: email}", TO_CSV)
                .run()
                .failed(3, "contact would get the clear values");
        project.job(TABLE_T, "columns: {email: {mask: hmac}}", TO_CSV).run().failed(2, "needs a secret");
        project.job(TABLE_T, "columns: {email: {mask: redact}}", TO_CSV, "rules: [{name: once, unique: [email]}]")
                .run()
                .failed(2, "is redacted");
        project.job(TABLE_T, MASKED, into("merge")).run().failed(3, "varchar(40)", "64 characters");
        project.job(TABLE_T, "columns: {email: {mask: redact}}", into("merge"))
                .run()
                .failed(2, "part of the key");
        assertThat(project.files("lake")).isEmpty();
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void whatIsFetchedAndUnpackedHasNoNameInTheSpool() throws IOException {
        db.execute("CREATE TABLE g (k int, email text)");
        project.write(
                "config/tranche.yaml", "connections: {db: {" + db.settings() + "}}\nstores: {vendor: {url: ./vendor}}");
        var zipped = new ByteArrayOutputStream();
        try (var zip = new ZipOutputStream(zipped)) {
            zip.setLevel(0);
            zip.putNextEntry(new ZipEntry("a.csv"));
            zip.write("k,email\n1,clear-1\n".getBytes(ISO_8859_1));
        }
        project.write("vendor/a.zip", zipped.toByteArray());
        project.write("vendor/a.zip.ok", "");
        db.execute("SELECT pg_advisory_lock(18)");
        project.job(
                "source: {store: vendor, files: '*.zip', ready: '{file}.ok'}",
                into("append"),
                "columns: {email: {mask: redact}}",
                "after: ['SELECT pg_advisory_xact_lock(18)']");

        var run = CompletableFuture.supplyAsync(project::run);
        Await.until(() -> run.isDone() || db.count("pg_locks WHERE locktype = 'advisory' AND NOT granted") > 0);
        List<String> spooled = project.files("var/spool").stream()
                .map(file -> project.read("var/spool/" + file))
                .toList();
        db.execute("SELECT pg_advisory_unlock(18)");

        assertThat(run.join().succeeded().rows()).containsExactly(1L, 1L, 0L);
        assertThat(spooled).isNotEmpty().noneMatch(content -> content.contains("clear-"));
    }
}
