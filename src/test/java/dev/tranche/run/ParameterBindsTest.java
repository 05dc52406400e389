package dev.tranche.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.testing.AnyDatabaseTest;
import dev.tranche.testing.Vendor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What a source's SQL is given for its parameters, and what a load sees of its own statements. */
class ParameterBindsTest extends AnyDatabaseTest {
    private static final String BERLIN = "time-zone: Europe/Berlin\n";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            POSTGRES | timestamptz              | ts >= :a and ts < :b
            POSTGRES | timestamptz              | coalesce(ts, ts) between :a and :b
            H2       | timestamp with time zone | :a <= t.ts and :b > ts
            MARIADB  | timestamp                | ts between :a and :b
            """)
    void theHourThatDaylightSavingRepeatsIsNotMistakenForTheOther(Vendor vendor, String type, String where) {
        String utc = vendor == Vendor.MARIADB ? "" : "+00";
        start(
                vendor,
                "CREATE TABLE t (k int, ts " + type + ", wall " + vendor.wallTime + ")",
                vendor == Vendor.MARIADB ? "SET time_zone = '+00:00'" : "SELECT 1",
                "INSERT INTO t VALUES (1, '2025-10-26 00:20:00" + utc
                        + "', '2025-10-26 00:20:00'), (2, '2025-10-26 01:20:00" + utc + "', '2025-10-26 02:20:00')");
        project.configure(db, BERLIN + "parameters: {a: '2025-10-26T02:15+02:00', b: '2025-10-26T02:30+02:00'}");
        project.job("source: {connection: db, table: t, where: '" + where + "'}", TO_CSV)
                .run()
                .succeeded();
        assertThat(keys("out")).containsExactly("1");
        project.job("source: {connection: db, query: 'select * from t where wall >= :a and wall < :b'}", TO_CSV)
                .run()
                .succeeded();
        assertThat(keys("out")).containsExactly("2");
    }

    @Test
    void aDateStartsInTheJobsZoneWhereTheSessionIsInUtc() {
        start(
                Vendor.MARIADB,
                "SET time_zone = '+00:00'",
                "CREATE TABLE t (k int, ts timestamp)",
                "INSERT INTO t VALUES (1, '2025-01-01 22:30'), (2, '2025-01-01 23:30')",
                "CREATE TABLE g AS SELECT * FROM t");
        project.configure(db, BERLIN + "parameters: {day: 2025-01-02}");
        project.job(
                        "source: {connection: db, table: t, where: 'ts >= :day'}",
                        TO_CSV,
                        "after: [{connection: db, sql: 'delete from g where ts < :day'}]")
                .run()
                .succeeded();
        assertThat(keys("out")).containsExactly("2");
        assertThat(db.rows("SELECT k FROM g")).containsExactly("2");
        project.job(TABLE_T, TO_CSV.replace("out", "ruled"), UNLIMITED, "rules: [{name: recent, sql: 'ts >= :day'}]")
                .run()
                .succeeded();
        assertThat(keys("ruled")).containsExactly("2");
    }

    @ParameterizedTest
    @EnumSource
    void anAppendCannotGoOnFromItsLastSuccessButAMergeGoesBackForLateRows(Vendor vendor) {
        start(
                vendor,
                "CREATE TABLE t (k int, ts " + vendor.wallTime + ")",
                "CREATE TABLE g (k int PRIMARY KEY, ts " + vendor.wallTime + ")",
                "INSERT INTO t VALUES (1, '2025-01-01 09:00:00')");
        project.configure(db, "parameters: {since: last-success, start: since - 1 hour, fixed: 2025-01-01}");
        String source = "source: {connection: db, table: t, where: 'ts >= :%s'}";
        project.job(source.formatted("start"), into("append"))
                .run()
                .failed(2, "from: last-success", "mode: replace-window", "mode: merge");
        project.job(source.formatted("since"), into("merge"))
                .at("2025-01-01T12:00")
                .run()
                .succeeded();
        db.execute("INSERT INTO t VALUES (2, '2025-01-01 11:59:30')");
        // H2 cannot tell the age of the load's own open transaction, so it goes back a whole day.
        long read = vendor == Vendor.H2 ? 2 : 1;
        assertThat(project.at("2025-01-01T13:00").run().succeeded().rows()).containsExactly(read, read, 0L);
        db.execute("DELETE FROM g");
        project.job(source.formatted("fixed"), into("append")).run().succeeded();
    }

    @ParameterizedTest
    @CsvSource({"POSTGRES, false", "POSTGRES, true", "MARIADB, true", "H2, true", "H2, false"})
    void aLoadReadsItsSourceAsItsBeforeStatementsLeftIt(Vendor vendor, boolean windowed) {
        start(
                vendor,
                "CREATE TABLE t (k int, d date)",
                "CREATE TABLE g (k int, d date)",
                "INSERT INTO t VALUES (1, '2025-01-01')");
        String refill = "before: ['" + (vendor == Vendor.POSTGRES ? "truncate t" : "delete from t")
                + "', \"insert into t values (2, '2025-01-01'), (3, '2025-01-02'), (4, null)\"]";
        project.job(
                        TABLE_T,
                        refill,
                        windowed ? "window: {column: d, every: day}\n" + into("replace-window") : into("replace"))
                .run()
                .succeeded();
        assertThat(db.rows("SELECT k FROM g ORDER BY k")).containsExactly("2", "3", "4");
    }
}
