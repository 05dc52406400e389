package dev.tranche.export;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.problem.OperationFailedException;
import dev.tranche.row.Window;
import dev.tranche.testing.AnyDatabaseTest;
import dev.tranche.testing.Await;
import dev.tranche.testing.TestDatabase;
import dev.tranche.testing.Vendor;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** No row is missed or doubled between windows, whatever their dates and whoever is writing. */
class OneMomentTest extends AnyDatabaseTest {
    private static final String DAILY = "window: {column: d, every: day}";

    @ParameterizedTest
    @CsvSource({"true, true", "false, true", "false, false"})
    void datesThatTheCalendarLacksAreRejectedInTheWindowWhereTheySort(boolean indexed, boolean exports) {
        start(
                Vendor.MARIADB,
                "CREATE TABLE t (k int, d date" + (indexed ? ", KEY (d))" : ")"),
                "CREATE TABLE g LIKE t",
                "INSERT INTO t VALUES (1, '2024-00-10'), (2, '2024-03-00'), (3, '2024-03-05')");
        project.job(TABLE_T, "window: {column: d, every: month}", exports ? TO_CSV : into("replace-window"), UNLIMITED);
        assertThat(project.run().succeeded().rows()).containsExactly(3L, 1L, 2L);
        assertThat(project.tranche("verify", "job").succeeded().out()).contains("3 = 1 + 2");
    }

    @Test
    void rowsThatTheSearchForWindowsCannotFindFailTheRun() {
        // A MIN of its own, as a driver that orders dates oddly would have.
        start(
                Vendor.POSTGRES,
                "CREATE TABLE t (k int, d date PRIMARY KEY); INSERT INTO t VALUES (1, '2025-01-01'), (2, '2025-01-02')",
                "CREATE SCHEMA odd; CREATE AGGREGATE odd.min(date) (sfunc = date_larger, stype = date)",
                "DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET search_path = odd, public, pg_catalog', current_database()); END $$");
        project.job(TABLE_T, DAILY, TO_CSV).run().failed(3, "1 rows", "none of the windows");
        assertThat(project.files("lake")).isEmpty();
    }

    @Test
    void aFilterOnTheClockIsNoImbalance() {
        start(
                Vendor.MARIADB,
                "CREATE TABLE t (k int, d datetime(6))",
                "INSERT INTO t SELECT seq, UTC_TIMESTAMP(6) - INTERVAL 2 DAY + INTERVAL seq * 1000 MICROSECOND FROM seq_1_to_30000",
                "INSERT INTO t VALUES (0, UTC_TIMESTAMP())");
        project.job("source: {connection: db, table: t, where: 'd > NOW(6) - INTERVAL 2 DAY'}", DAILY, TO_CSV)
                .run()
                .succeeded();
        assertThat(keys("out")).contains("0");
    }

    @ParameterizedTest
    @EnumSource
    void everyRowIsReadOnceWhileAnotherClientMovesThem(Vendor vendor) throws Exception {
        int rows = 20_000;
        start(
                vendor,
                "CREATE TABLE t (k int PRIMARY KEY, d int)",
                "CREATE INDEX by_day ON t (d)",
                "INSERT INTO t SELECT n, 20250101 + MOD(n, 28) FROM " + vendor.numbers(rows));
        project.job(TABLE_T, "window: {column: d, as: yyyymmdd, every: day}", TO_CSV, "parallel: 4");
        var done = new AtomicBoolean();
        var moves = CompletableFuture.supplyAsync(() -> {
            var random = new Random(1);
            int count = 0;
            for (; !done.get(); count++) {
                db.execute(
                        "UPDATE t SET d = " + (20250101 + random.nextInt(31)) + " WHERE k = " + random.nextInt(rows));
            }
            return count;
        });
        try {
            project.run().succeeded();
        } finally {
            done.set(true);
        }
        assertThat(moves.get()).isGreaterThan(20);
        assertThat(keys("out")).hasSize(rows);
        assertThat(Set.copyOf(keys("out"))).hasSize(rows);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "table: t",
                "table: v",
                "query: 'select a.k, a.d from safe s, t as a where s.k = a.k'",
                "table: safe, where: 'k in (select k from `t`)'"
            })
    void aTableWithoutRowVersionsIsRefusedUntilTheJobGivesUpTheMoment(String relation) {
        start(
                Vendor.MARIADB,
                "CREATE TABLE t (k int, d date) ENGINE=MyISAM",
                "INSERT INTO t VALUES (1, '2025-01-01')",
                "CREATE VIEW v AS SELECT * FROM t",
                "CREATE TABLE safe AS SELECT * FROM t");
        project.job("source: {connection: db, " + relation + "}", DAILY, TO_CSV)
                .run()
                .failed(2, "MyISAM", "ENGINE=InnoDB", "source.snapshot: none");
        project.job("source: {connection: db, snapshot: none, " + relation + "}", DAILY, TO_CSV)
                .run()
                .succeeded();
        assertThat(keys("out")).containsExactly("1");
    }

    @Test
    void aLostConnectionIsNotReplacedByOneThatSeesAnotherMoment() {
        start(
                Vendor.MARIADB,
                "CREATE TABLE t (k int, d date, KEY (d))",
                "INSERT INTO t VALUES (1, '2025-01-01'), (2, '2025-01-02'), (3, '2025-01-03')",
                "DO GET_LOCK('held', 0)");
        project.job(
                TABLE_T,
                DAILY,
                TO_CSV,
                "columns: {waits: {sql: \"IF(k = 2, GET_LOCK('held', 60), 0)\"}}",
                "parallel: 1");
        var run = CompletableFuture.supplyAsync(project::run);
        String waiting = "information_schema.processlist WHERE state = 'User lock'";
        Await.until(() -> db.count(waiting) == 1);
        db.execute(
                "UPDATE t SET d = '2025-01-03' WHERE k = 1",
                "KILL " + db.rows("SELECT id FROM " + waiting).get(0),
                "DO RELEASE_LOCK('held')");
        run.join().failed(1, "snapshot", "Run the job again");
        project.run().succeeded();
        assertThat(keys("out")).containsExactlyInAnyOrder("1", "2", "3");
    }

    @Test
    void aWindowThatIsRefusedDoesNotCostTheOthersTheirMoment() {
        start(
                Vendor.MARIADB,
                "CREATE TABLE t (k int, d date, KEY (d))",
                "INSERT INTO t SELECT seq, '2025-01-01' + INTERVAL seq % 3 DAY FROM seq_1_to_30000");
        project.job(TABLE_T, DAILY, TO_CSV, "rules: [{column: d, min: 2025-01-02}]")
                .run()
                .failed(3, "2025-01-01");
        assertThat(keys("out")).hasSize(20_000);
    }

    @Test
    void timestampsWithNanosecondsAreSortedIntoWindowsWithoutAnIndex() {
        start(
                Vendor.H2,
                "CREATE TABLE t (k int, d timestamp(9))",
                "INSERT INTO t VALUES (1, '2025-01-01 23:59:59.999999999'), (2, '2025-01-02 00:00:00')");
        project.job(TABLE_T, DAILY, TO_CSV).run().succeeded();
        assertThat(project.files("lake/out")).containsExactly("2025-01-01.csv", "2025-01-02.csv");
    }

    @Test
    void aBrokenFailRuleStopsTheRunWhateverElseFailsAfterIt() {
        var failures = new WindowFailures();
        failures.stopTheRun();
        failures.add(new Window.All(), new OperationFailedException("The store is down."));
        assertThat(failures.stopsTheRun()).isTrue();
    }

    /** A reader with just these rights, on the connection {@code db}. */
    private void connectAsReader(String grant) {
        String user = "r" + db.rows("SELECT DATABASE()").get(0);
        db.execute("CREATE USER " + user + "@'127.0.0.1'", "GRANT " + grant + " TO " + user + "@'127.0.0.1'");
        project.configure(new TestDatabase(db.url(), user, null), "");
    }

    @ParameterizedTest
    @ValueSource(strings = {"SELECT ON v", "SELECT, SHOW VIEW ON v"})
    void aViewWhoseTablesCannotBeSeenIsReadInOneStatement(String grant) throws Exception {
        start(
                Vendor.MARIADB,
                "CREATE TABLE t (k int PRIMARY KEY, d date, KEY (d)) ENGINE=MyISAM",
                "INSERT INTO t SELECT seq, '2025-01-01' + INTERVAL seq % 30 DAY FROM seq_1_to_3000",
                "CREATE VIEW v AS SELECT * FROM t");
        connectAsReader(grant);
        var ended = new AtomicBoolean();
        var writer = CompletableFuture.runAsync(() -> {
            while (!ended.get()) {
                db.execute("UPDATE t SET d = '2025-01-01' + INTERVAL (DAYOFMONTH(d) + k % 7) % 30 DAY");
            }
        });
        try {
            project.job("source: {connection: db, table: v}", DAILY, TO_CSV)
                    .run()
                    .succeeded();
        } finally {
            ended.set(true);
            writer.get();
        }
        assertThat(keys("out")).hasSize(3000).doesNotHaveDuplicates();
        project.run().succeeded();
        project.tranche("verify", "job").succeeded();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aTransactionOfManyHoursReachesAnHourlyJob(boolean seesTransactions) throws Exception {
        start(
                Vendor.MARIADB,
                "CREATE TABLE t (k int, d datetime, KEY (d))",
                "INSERT INTO t VALUES (1, '2025-01-01 00:10')");
        if (!seesTransactions) {
            connectAsReader("SELECT ON t");
        }
        project.job(TABLE_T, "window: {column: d, every: hour, from: last-success}", TO_CSV);
        for (int hour : List.of(1, 9, 20)) {
            project.at("2025-01-01T%02d:30".formatted(hour)).run().succeeded();
        }
        db.execute("INSERT INTO t VALUES (2, '2025-01-01 00:20')");
        project.at("2025-01-01T23:30").run().succeeded();
        // A user who saw that no transaction was open then has no reason to go back.
        assertThat(keys("out")).isEqualTo(seesTransactions ? List.of("1") : List.of("1", "2"));
    }

    @Test
    void mariaDbShowsHowLongATransactionHasBeenOpen() {
        start(
                Vendor.MARIADB,
                "CREATE TABLE t (k int, d datetime)",
                "BEGIN",
                "INSERT INTO t VALUES (1, '2025-01-01')",
                "DO SLEEP(2)");
        project.job(TABLE_T, DAILY, TO_CSV).at("2025-01-02T12:00").run().succeeded();
        assertThat(LocalDateTime.parse(project.manifest("out").findValue("asOf").asText()))
                .isBetween(LocalDateTime.parse("2025-01-02T11:50"), LocalDateTime.parse("2025-01-02T11:59:58"));
    }
}
