package dev.tranche.family;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.testing.AnyDatabaseTest;
import dev.tranche.testing.TestProject;
import dev.tranche.testing.Vendor;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class FamilyRunTest extends AnyDatabaseTest {
    private static final String SOURCE = "source: {connection: db, tables: 's_*'}";

    private static String into(String mode, String more) {
        return "load: {connection: db, table: 'g_{name}', mode: " + mode + more + "}";
    }

    private void startLinked(Vendor vendor) {
        start(vendor);
        for (String side : List.of("s_", "g_")) {
            db.execute(
                    "CREATE TABLE " + side + "root (k int PRIMARY KEY)",
                    "CREATE TABLE " + side + "other (k int PRIMARY KEY, up int)",
                    "CREATE TABLE " + side + "mid (k int PRIMARY KEY, up int)",
                    "CREATE TABLE " + side + "leaf (k int PRIMARY KEY, up int)");
        }
        db.execute(
                "ALTER TABLE g_mid ADD FOREIGN KEY (up) REFERENCES g_root (k)",
                "ALTER TABLE g_other ADD FOREIGN KEY (up) REFERENCES g_root (k)",
                "ALTER TABLE g_leaf ADD FOREIGN KEY (up) REFERENCES g_mid (k)",
                "INSERT INTO s_root VALUES (1), (2)",
                "INSERT INTO s_other VALUES (1, 1)",
                "INSERT INTO s_mid VALUES (1, 1), (2, 2)",
                "INSERT INTO s_leaf VALUES (1, 1), (2, 2)");
    }

    private static Map<String, String> statuses(TestProject.Result run) {
        var statuses = new TreeMap<String, String>();
        run.json()
                .forEach(job -> statuses.put(
                        job.get("job").asText().substring(4), job.get("status").asText()));
        return statuses;
    }

    @ParameterizedTest
    @CsvSource({"POSTGRES, replace", "MARIADB, replace", "H2, replace", "H2, 'merge, delete-missing: true'"})
    void parentsAreWrittenFirstAndChildrenDeletedFirst(Vendor vendor, String mode) {
        startLinked(vendor);
        project.job(SOURCE, into(mode, "")).run().succeeded();
        db.execute(
                "UPDATE s_root SET k = 3 WHERE k = 2",
                "UPDATE s_mid SET up = 3 WHERE k = 2",
                "DELETE FROM s_mid WHERE k = 1",
                "DELETE FROM s_leaf WHERE k = 1");
        project.run().succeeded();
        for (String table : List.of("root", "mid", "leaf")) {
            assertThat(db.rows("SELECT * FROM g_" + table + " ORDER BY 1"))
                    .isEqualTo(db.rows("SELECT * FROM s_" + table + " ORDER BY 1"));
        }
    }

    @ParameterizedTest
    @EnumSource
    void aFailingTableStopsOnlyItsChildren(Vendor vendor) {
        startLinked(vendor);
        db.execute("INSERT INTO s_mid VALUES (9, 99)");

        TestProject.Result run = project.job(SOURCE, into("merge", "")).run();

        assertThat(run.exit()).isEqualTo(3);
        assertThat(statuses(run))
                .isEqualTo(Map.of("root", "succeeded", "other", "succeeded", "mid", "failed", "leaf", "skipped"));
        assertThat(Stream.of("root", "other", "mid", "leaf").map(table -> db.count("g_" + table)))
                .containsExactly(2L, 1L, 0L, 0L);
        assertThat(project.tranche("errors", "job.mid").succeeded().out()).contains("99");
        assertThat(project.tranche("run", "job").out())
                .contains("job: 4 tables, 2 succeeded, 1 failed (job.mid), 1 skipped (job.leaf).");
    }

    @ParameterizedTest
    @EnumSource
    void aCycleThatCannotBeDeferredIsRefusedByName(Vendor vendor) {
        startLinked(vendor);
        db.execute("ALTER TABLE g_mid ADD CONSTRAINT back_again FOREIGN KEY (k) REFERENCES g_leaf (k)");
        project.job(SOURCE, into("merge", ""));
        assertThat(project.tranche("check", "job").err()).contains("back_again");

        TestProject.Result run = project.run();

        assertThat(run.exit()).isEqualTo(2);
        assertThat(run.err()).contains("job.leaf, job.mid", "back_again", "DEFERRABLE");
        assertThat(statuses(run)).containsEntry("root", "succeeded").containsEntry("other", "succeeded");
    }

    @Test
    void linkedLoadsShareOneSessionOfASharedLedger() {
        startLinked(Vendor.POSTGRES);
        project.configure(db, "ledger: {connection: db}");
        String holders =
                "SELECT count(DISTINCT pid) FROM pg_locks WHERE locktype = 'advisory' AND database = (SELECT oid FROM pg_database WHERE datname = current_database())";
        project.job(SOURCE, into("merge", ""), "overrides: {other: {columns: {up: {sql: \"(" + holders + ")::int\"}}}}")
                .run()
                .succeeded();
        assertThat(db.rows("SELECT up FROM g_other")).containsExactly("1");
        project.run().succeeded();
    }

    @ParameterizedTest
    @EnumSource
    void aTableThatCannotBeReadStopsNoOther(Vendor vendor) {
        start(
                vendor,
                "CREATE TABLE s_z (k int)",
                "INSERT INTO s_z VALUES (1)",
                "CREATE TABLE s_a (k int)",
                "CREATE TABLE s_c (k int)",
                "CREATE TABLE s_b (k int)",
                "INSERT INTO s_b SELECT n FROM " + vendor.numbers(50_000),
                "INSERT INTO s_c VALUES (1), (2)");
        project.job(
                SOURCE,
                "export: {store: lake, folder: '{name}', format: csv}",
                "overrides:",
                "  a: {source: {where: 'no_such_column = 1'}}",
                "  b: {rules: [{column: k, max: 0}]}",
                "  c: {columns: {one: {sql: 'SELECT k FROM s_c'}}}");
        assertThat(statuses(project.run()))
                .isEqualTo(Map.of("a", "failed", "b", "failed", "c", "failed", "z", "succeeded"));
    }

    @Test
    void aTableThatComesOrGoesIsAWarningOnce() {
        start(Vendor.H2, "CREATE TABLE s_a (k int)", "CREATE TABLE s_b (k int, secret int)");
        project.job(SOURCE, into("append", ", create: true"), "overrides: {b: {ignore: [secret]}}");
        assertThat(project.run().succeeded().err()).isEmpty();
        db.execute("ALTER TABLE s_b RENAME TO s_renamed");
        project.run().failed(2, "overrides: `b` matches no table");
        db.execute("DROP TABLE s_renamed");
        assertThat(project.run().succeeded().err()).contains("s_b has left family job");
        db.execute("CREATE TABLE s_c (k int)");
        assertThat(project.run().succeeded().err()).contains("s_c is new").doesNotContain("s_b");
        assertThat(project.run().succeeded().err()).isEmpty();
    }

    @Test
    void overridesLieOverTheFileAndDefaultsBeneathIt() {
        start(
                Vendor.POSTGRES,
                "CREATE TABLE staff AS SELECT 1 k, 'x' AS password",
                "CREATE SCHEMA far",
                "CREATE TABLE far.pay AS SELECT n AS k, date '2025-01-01' + n AS d FROM generate_series(1, 3) n");
        project.configure(
                db, "defaults: {columns: {src: {value: '{name}'}}, load: {mode: merge}, window: {every: day}}");
        String family =
                "source: {connection: db, tables: [staff, 'far.*']}\nexport: {store: lake, folder: '{name}', format: csv}\n";
        project.job(family + "overrides: {stuff: {ignore: [password]}}")
                .run()
                .failed(2, "`stuff` matches no table", "`staff`");
        project.job(family
                + "overrides: {'st*': {ignore: [password]}, far.pay: {window: {column: d}, columns: {src: null}}}");

        project.run("--from", "2025-01-03").succeeded();

        assertThat(project.read("lake/staff/all.csv")).isEqualTo("k,src\n1,staff\n");
        assertThat(project.csvRows("lake/pay")).containsExactly("2,2025-01-03", "3,2025-01-04");
        project.tranche("check", "job", "--from", "2025-01-03").succeeded();
        project.tranche("verify", "job.*", "--from", "2025-01-03").succeeded();
        assertThat(project.tranche("ddl", "job", "--for", "duckdb").succeeded().out())
                .contains("job_pay", "job_staff");
        project.tranche("run", "job.staff", "--from", "2025-01-03").failed(2, "no `window`");
    }

    @Test
    void aJobWhoseStatementsReachItsSourceRunsOutsideTheMoment() {
        start(
                Vendor.POSTGRES,
                "CREATE TABLE s_a AS SELECT 1 k",
                "CREATE TABLE s_b AS SELECT 1 k",
                "CREATE TABLE s_c AS SELECT 1 k");
        project.job(
                        SOURCE,
                        "export: {store: lake, folder: '{name}', format: csv}",
                        "overrides: {a: {before: [{connection: db, sql: 'UPDATE s_a SET k = 2'}], after: [{connection: db, sql: 'TRUNCATE s_b'}]}}")
                .run()
                .succeeded();
        assertThat(project.csvRows("lake/a")).containsExactly("2");
        assertThat(project.csvRows("lake/b")).containsExactly("1");
    }

    @Test
    void oneConnectionIsEnough() {
        start(Vendor.POSTGRES, "CREATE TABLE s_a AS SELECT 1 k", "CREATE TABLE s_b AS SELECT 1 k");
        project.write(
                "config/tranche.yaml",
                "stores: {lake: {url: ./lake}}\nconnections: {db: {max-connections: 1, " + db.settings() + "}}");
        project.job(SOURCE, "export: {store: lake, folder: '{name}', format: csv}")
                .run()
                .succeeded();
        assertThat(project.csvRows("lake/b")).containsExactly("1");
    }

    @Test
    void aMirrorOfAMirrorLeavesTheReceiptsAndErrorTablesAlone() {
        start(Vendor.POSTGRES, "CREATE TABLE s_a AS SELECT 1 k UNION SELECT -1", "CREATE TABLE s_b AS SELECT 1 k");
        String mirror = "load: {connection: db, table: '%s.{name}', mode: merge, create: true, delete-missing: true}";
        project.job(SOURCE, mirror.formatted("stg"), "rules: [{column: k, min: 0}]", UNLIMITED)
                .run()
                .succeeded();
        project.write(
                "config/jobs/mart.yaml", "source: {connection: db, tables: 'stg.*'}\n" + mirror.formatted("mart"));
        assertThat(project.tranche("run", "mart", "--json").succeeded().json().findValuesAsText("job"))
                .containsExactly("mart.a", "mart.b");

        db.execute("CREATE TABLE s_b_err AS SELECT 1 k");
        project.run().failed(2, "job.b:", "target of job job.b_err", "errors.table");
    }
}
