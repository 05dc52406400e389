package dev.tranche.load;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.testing.Await;
import dev.tranche.testing.Lines;
import dev.tranche.testing.MariaDb;
import dev.tranche.testing.PostgresProjectTest;
import dev.tranche.testing.TestDatabase;
import dev.tranche.testing.TestProject;
import java.time.LocalDate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a load takes from its target, and leaves in it. */
class TargetBalanceTest extends PostgresProjectTest {
    private static final String FILES = "source: {files: '*.csv'}";
    private static final String BY_DAY = "SELECT d, count(*) FROM g GROUP BY 1 ORDER BY 1";

    private void fill(String table, String day, int rows) {
        db.execute("INSERT INTO " + table + " SELECT n, '" + day + "' FROM generate_series(1, " + rows + ") n");
    }

    /** A user who owns nothing but what it creates. */
    private String connectAsUser() {
        String user = "loader_" + db.rows("SELECT current_database()").get(0);
        db.execute("CREATE USER " + user + " PASSWORD 'secret-1'; GRANT ALL ON SCHEMA public TO " + user
                + "; GRANT ALL ON g TO " + user);
        project.configure(new TestDatabase(db.url(), user, "secret-1"), "");
        return user;
    }

    @Test
    void deletedRowsAreInTheReportAndTheHistoryByWindow() {
        db.execute("CREATE TABLE t (k int, d date); CREATE TABLE g (LIKE t)");
        fill("t", "2025-01-01", 4);
        fill("g", "2025-01-01", 3);
        fill("g", "2025-01-02", 5);
        db.execute("INSERT INTO g VALUES (1, NULL); INSERT INTO t VALUES (1, NULL)");
        TestProject.Result run =
                project.job(TABLE_T, DAILY, into("replace-window")).run().succeeded();

        assertThat(run.deleted()).isEqualTo(9);
        assertThat(run.err()).contains("window 2025-01-02 from 5 rows to 0").doesNotContain("2025-01-01");
        assertThat(project.ledgerRows("SELECT name, state, rows_deleted FROM tranche_windows ORDER BY 1"))
                .containsExactly("2025-01-01|written|3", "2025-01-02|emptied|5", "undated|written|1");
        assertThat(project.tranche("runs", "--run", "1").out()).contains("0 rejected, 9 deleted", "DELETED");
    }

    @ParameterizedTest
    @ValueSource(strings = {"rules: [{name: recent, column: d, min: 2025-01-01}]", ""})
    void aRejectedRowDeletesNothing(String rule) {
        db.execute("CREATE TABLE g (k int, d date)");
        fill("g", "2015-03-20", 30);
        fill("g", "2025-03-01", 2);
        db.execute("ALTER TABLE g ADD CHECK (d >= '2025-01-01') NOT VALID");
        project.job(FILES, into("replace-window"), "window: {column: d, every: month}", UNLIMITED, rule);

        TestProject.Result run = project.load("a.csv", "k,d\n1,2025-03-04\n2,2015-03-04\n3,2025-03-04\n")
                .succeeded();

        assertThat(db.rows(BY_DAY)).containsExactly("2015-03-20|30", "2025-03-04|2");
        assertThat(run.rows()).containsExactly(3L, 2L, 1L);
        assertThat(run.deleted()).isEqualTo(2);
        assertThat(run.err()).contains("Every row for 2015-03 was rejected");
        assertThat(db.rows("SELECT err$$$_origin, err$$$_status FROM g_err")).containsExactly("a.csv:3|open");
    }

    @Test
    void aStrayRowDoesNotReplaceItsWindow() {
        db.execute("CREATE TABLE g (k int, d date)");
        fill("g", "2025-03-01", 10_000);
        project.job(FILES, into("replace-window"), DAILY);
        String file = "k,d\n1,2025-03-01\n" + Lines.of("%d,2025-03-02", 0, 20_000);

        TestProject.Result refused = project.load("a.csv", file)
                .failed(3, "window 2025-03-01 from 10,000 rows to 1", "--force", "load.max-shrink");
        assertThat(refused.deleted()).isZero();
        assertThat(db.rows(BY_DAY)).containsExactly("2025-03-01|10000");

        assertThat(project.load("a.csv", file, "--force").succeeded().deleted()).isEqualTo(10_000);
    }

    @ParameterizedTest
    @CsvSource({
        "replace-window, , 50, 0, false",
        "replace-window, , 49, 3, true",
        "replace-window, 100%, 1, 0, false",
        "replace-window, 30%, 69, 3, true",
        "replace, , 50, 0, false",
        "replace, , 49, 0, true",
        "replace, 30%, 70, 0, false",
        "replace, 30%, 69, 3, true",
        "replace, 0%, 100, 0, false"
    })
    void shrinkingPastTheLimitIsRefusedOrToldOf(String mode, String limit, int rows, int exit, boolean told) {
        db.execute("CREATE TABLE g (k int, d date)");
        fill("g", "2025-03-01", 100);
        project.job(
                FILES,
                into(mode + (limit == null ? "" : ", max-shrink: " + limit)),
                mode.equals("replace") ? "" : DAILY);

        TestProject.Result run = project.load("a.csv", "k,d\n" + Lines.of("%d,2025-03-01", 0, rows));

        assertThat(run.exit()).as(run.err()).isEqualTo(exit);
        assertThat(run.err().contains("from 100 rows to " + rows)).isEqualTo(told);
        assertThat(db.count("g")).isEqualTo(exit == 0 ? rows : 100);
    }

    @Test
    void aLimitThatCannotApplyIsAMistake() {
        project.job(FILES, into("append, max-shrink: 30%")).run().failed(2, "deletes nothing");
        project.job(FILES, into("replace, max-shrink: 0.3")).run().failed(2, "not a percentage");
    }

    @Test
    void aSourceWithNoAcceptedRowCountsAsEmpty() {
        db.execute("CREATE TABLE g (k int, d date)");
        fill("g", "2025-03-01", 100);
        String junk = "k,d\nERROR: export failed\n";
        project.job(FILES, into("replace"), "errors: {limit: 10}");
        project.load("a.csv", junk).failed(3, "Every row was rejected", "100 rows", "allow-empty");
        assertThat(db.count("g")).isEqualTo(100);

        project.job(FILES, into("replace"), "errors: {limit: 10}", "allow-empty: true");
        assertThat(project.load("a.csv", junk).succeeded().deleted()).isEqualTo(100);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ALTER TABLE g ENABLE ROW LEVEL SECURITY; CREATE POLICY r ON g FOR SELECT USING (true); CREATE POLICY w ON g FOR INSERT WITH CHECK (true)",
                "ALTER TABLE g ENABLE ROW LEVEL SECURITY; CREATE POLICY w ON g FOR INSERT WITH CHECK (true)",
                "CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN CASE WHEN OLD.k > 1 THEN OLD END; END';"
                        + " CREATE TRIGGER f BEFORE DELETE ON g FOR EACH ROW EXECUTE FUNCTION f()"
            })
    void aDeleteThatLeavesRowsIsRefused(String filter) {
        db.execute("CREATE TABLE g (k int, d date)", filter);
        fill("g", "2025-03-01", 100);
        connectAsUser();
        project.job(FILES, into("replace"));
        project.load("a.csv", "k,d\n" + Lines.of("%d,2025-03-02", 0, 100), "--force")
                .failed(3, "wrote 100 rows", "row security");
        assertThat(db.rows(BY_DAY)).containsExactly("2025-03-01|100");
    }

    @Test
    void aUserReplacesTheRowsThatRowSecurityGivesIt() {
        db.execute(
                "CREATE TABLE g (k int, d date); ALTER TABLE g ENABLE ROW LEVEL SECURITY; CREATE POLICY own ON g USING (k <= 2)");
        fill("g", "2025-03-01", 5);
        connectAsUser();
        project.job(FILES, into("replace"));
        assertThat(project.load("a.csv", "k,d\n1,2025-03-02\n").succeeded().deleted())
                .isEqualTo(2);
        assertThat(db.rows(BY_DAY)).containsExactly("2025-03-01|3", "2025-03-02|1");
    }

    @Test
    void rowsThatAViewWouldNotShowAgainAreRefused() {
        db.execute("CREATE TABLE base (k int); CREATE VIEW g AS SELECT k FROM base WHERE k < 10");
        project.job(FILES, into("replace"));
        project.load("a.csv", "k\n1\n2\n").succeeded();
        project.load("a.csv", "k\n3\n20\n").failed(3, "wrote 2 rows", "now has 1", "view");
        assertThat(db.rows("TABLE base")).containsExactly("1", "2");
    }

    private long scans() {
        db.execute("SELECT pg_stat_clear_snapshot()");
        return Long.parseLong(db.rows("SELECT seq_scan FROM pg_stat_user_tables WHERE relname = 'g'")
                .get(0));
    }

    @Test
    void theChecksScanNoMoreForMoreWindowsAndNotAtAllForAnAppend() {
        db.execute("CREATE TABLE g AS SELECT n AS k, date '2020-01-01' + 2 * n AS d FROM generate_series(0, 1499) n");
        String file = "k,d\n"
                + IntStream.range(0, 1500)
                        .mapToObj(n -> n + "," + LocalDate.of(2020, 1, 1).plusDays(2L * n) + "\n")
                        .collect(Collectors.joining());
        project.job(FILES, into("append"))
                .load("new.csv", "k,d\n1,1999-01-01\n")
                .succeeded();
        assertThat(project.job(FILES, into("replace-window"), DAILY)
                        .load("a.csv", file)
                        .succeeded()
                        .deleted())
                .isEqualTo(1500);
        db.awaitTrancheGone();
        Await.until(() -> scans() > 0);
        assertThat(scans()).isEqualTo(3);
    }

    @Test
    void aColumnThatTheLastLoadFilledIsNotLeftToItsDefault() {
        db.execute(
                "CREATE TABLE t AS SELECT 1 AS k, 'paid' AS status",
                "CREATE TABLE g (k int, status text DEFAULT 'new')");
        project.job(TABLE_T, into("replace")).run().succeeded();
        db.execute("ALTER TABLE g ADD loaded date DEFAULT current_date");
        project.run().succeeded();

        db.execute("ALTER TABLE t RENAME status TO lifecycle");
        project.run().failed(3, "last load filled status", "lifecycle", "--force");
        project.job(TABLE_T, into("replace"), "columns: {status: lifecycle}")
                .run()
                .succeeded();
        assertThat(db.rows("SELECT status FROM g")).containsExactly("paid");

        project.job(TABLE_T, into("replace")).run("--force").succeeded();
        project.run().succeeded();
        assertThat(db.rows("SELECT status FROM g")).containsExactly("new");
    }

    @Test
    void aFileMayLoseAColumnOnlyToBeMergedOrIgnored() {
        db.execute("CREATE TABLE g (k int PRIMARY KEY, status text DEFAULT 'new')");
        project.job(FILES, into("append")).load("a.csv", "k,status\n1,paid\n").succeeded();
        project.load("b.csv", "k\n2\n").failed(3, "last load filled status");
        project.job(FILES, into("append"), "ignore: [status]")
                .load("b.csv", "k,status\n2,x\n")
                .succeeded();
        project.job(FILES, into("merge")).load("c.csv", "k,status\n3,paid\n").succeeded();
        project.load("d.csv", "k\n3\n").succeeded();
        assertThat(db.rows("SELECT * FROM g ORDER BY 1")).containsExactly("1|paid", "2|new", "3|paid");
    }

    @ParameterizedTest
    @CsvSource({
        "postgres, serial, 41",
        "postgres, bigint GENERATED ALWAYS AS IDENTITY, 41",
        "postgres, int GENERATED BY DEFAULT AS IDENTITY (START 2 INCREMENT 5), 42",
        "postgres, int GENERATED BY DEFAULT AS IDENTITY (START 900), 900",
        "h2, int GENERATED BY DEFAULT AS IDENTITY, 41",
        "h2, int GENERATED BY DEFAULT AS IDENTITY (START WITH 900), 900",
        "mariadb, int AUTO_INCREMENT, 41"
    })
    void theNextInsertGetsAFreeKey(String database, String type, String next) {
        try (TestDatabase target =
                database.equals("h2") ? TestDatabase.h2() : database.equals("mariadb") ? MariaDb.newDatabase() : db) {
            target.execute("CREATE TABLE g (k " + type + " PRIMARY KEY, s varchar(3))");
            project.configure(target, "");
            project.job(FILES, into("append"), UNLIMITED);
            assertThat(project.load("a.csv", "k,s\n40,a\n2,b\n5000,too long\n")
                            .succeeded()
                            .err())
                    .isEmpty();
            project.load("b.csv", "k,s\n3,c\n").succeeded();
            target.execute("INSERT INTO g (s) VALUES ('app')");
            assertThat(target.rows("SELECT k FROM g WHERE s = 'app'")).containsExactly(next);
        }
    }

    @Test
    void aSequenceThatTheUserMayNotMoveGetsAStatementForItsOwner() {
        db.execute("CREATE TABLE g (k serial PRIMARY KEY, s text)");
        connectAsUser();
        String warning = project.job(FILES, into("append"))
                .load("a.csv", "k,s\n1,a\n7,b\n")
                .succeeded()
                .err();
        db.execute(warning.replaceFirst("(?s).*run: (.*?);.*", "$1"), "INSERT INTO g (s) VALUES ('app')");
        assertThat(db.rows("SELECT k FROM g ORDER BY 1")).containsExactly("1", "7", "8");
    }

    @ParameterizedTest
    @ValueSource(strings = {"k", "renamed"})
    void aSequenceBeneathAViewIsMoved(String column) {
        db.execute(
                "CREATE TABLE beneath (k serial PRIMARY KEY, n int)",
                "CREATE VIEW g AS SELECT k AS " + column + ", n AS amount FROM beneath");
        project.job(FILES, into("append"))
                .load("a.csv", column + ",amount\n1,500\n7,900\n")
                .succeeded();
        db.execute("INSERT INTO beneath (n) VALUES (0)");
        assertThat(db.rows("SELECT k FROM beneath ORDER BY 1")).containsExactly("1", "7", "8");
    }

    @Test
    void aSequenceThatAViewLeavesToItsTableStays() {
        db.execute(
                "CREATE TABLE beneath (k serial PRIMARY KEY, n int)",
                "CREATE VIEW g AS SELECT n AS amount FROM beneath");
        assertThat(project.job(FILES, into("append"))
                        .load("a.csv", "amount\n500\n")
                        .succeeded()
                        .err())
                .isEmpty();
        db.execute("INSERT INTO beneath (n) VALUES (0)");
        assertThat(db.rows("SELECT k FROM beneath ORDER BY 1")).containsExactly("1", "2");
    }
}
