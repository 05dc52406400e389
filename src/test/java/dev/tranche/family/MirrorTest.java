package dev.tranche.family;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.testing.AnyDatabaseTest;
import dev.tranche.testing.TestProject;
import dev.tranche.testing.Vendor;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code delete-missing}, one table at a time. */
class MirrorTest extends AnyDatabaseTest {
    private static final String MIRROR = into("merge, create: true, delete-missing: true");

    private void assertMirrored() {
        assertThat(db.rows("SELECT * FROM g")).containsExactlyInAnyOrderElementsOf(db.rows("SELECT * FROM t"));
    }

    @ParameterizedTest
    @EnumSource
    void deletesWhatTheSourceLacksAndKeepsWhatItRejects(Vendor vendor) {
        start(
                vendor,
                "CREATE TABLE t (k int, c char(4), v int, PRIMARY KEY (k, c))",
                "INSERT INTO t SELECT n, 'ab', n FROM " + vendor.numbers(20_000));
        project.job(TABLE_T, MIRROR, UNLIMITED, "rules: [{column: v, min: 0}]")
                .run()
                .succeeded();
        db.execute("DELETE FROM t WHERE MOD(k, 4) = 0", "UPDATE t SET v = -1 WHERE k = 1");

        TestProject.Result run = project.run().succeeded();

        assertThat(run.rows()).containsExactly(15_000L, 14_999L, 1L);
        assertThat(run.deleted()).isEqualTo(5000);
        assertThat(db.rows("SELECT COUNT(*), MIN(v) FROM g")).containsExactly("15000|1");
        assertThat(project.run().succeeded().deleted()).isZero();
    }

    @ParameterizedTest
    @EnumSource
    void staysWithinItsWindowsAndFollowsARowThatLeavesThem(Vendor vendor) {
        start(
                vendor,
                "CREATE TABLE t (k int PRIMARY KEY, d date)",
                "INSERT INTO t VALUES (1, '2025-01-01'), (2, '2025-01-02'), (3, '2025-03-01'), (4, '2025-03-02'), (5, '2025-03-02'), (6, '2025-03-03')");
        project.job(TABLE_T, MIRROR, "window: {column: d, every: day}").run().succeeded();
        db.execute("DELETE FROM t WHERE k IN (1, 3)", "UPDATE t SET d = '2024-05-05' WHERE k = 4");

        assertThat(project.run("--from", "2025-03-01").succeeded().deleted()).isEqualTo(1);

        assertThat(db.rows("SELECT * FROM g ORDER BY 1"))
                .containsExactly("1|2025-01-01", "2|2025-01-02", "4|2024-05-05", "5|2025-03-02", "6|2025-03-03");
        project.tranche("verify", "job").failed(3, "difference");
        assertThat(project.run().succeeded().deleted()).isEqualTo(1);
        project.tranche("verify", "job").succeeded();
    }

    @ParameterizedTest
    @EnumSource
    void isHeldToMaxShrinkAndToASourceWithRows(Vendor vendor) {
        start(vendor, "CREATE TABLE t (k int PRIMARY KEY)", "INSERT INTO t SELECT n FROM " + vendor.numbers(10));
        project.job(TABLE_T, into("merge, create: true, delete-missing: true, max-shrink: 30%"))
                .run()
                .succeeded();
        db.execute("DELETE FROM t WHERE k > 7");
        project.run().succeeded();
        db.execute("DELETE FROM t WHERE k > 4");
        project.run().failed(3, "from 7 rows to 4", "max-shrink");
        db.execute("DELETE FROM t");
        project.job(TABLE_T, MIRROR).run().failed(3, "no rows at all");
        assertThat(db.count("g")).isEqualTo(7);
        assertThat(project.run("--force").succeeded().deleted()).isEqualTo(7);
    }

    @ParameterizedTest
    @EnumSource
    void seesEveryChangeThatEqualityOverlooks(Vendor vendor) {
        start(
                vendor,
                "CREATE TABLE t (k int PRIMARY KEY, s varchar(9), n int)",
                "CREATE TABLE g (k int PRIMARY KEY, s varchar(9), n int)",
                "INSERT INTO t VALUES (1, 'a', 1), (2, 'a', 1), (3, 'a', NULL), (4, NULL, 1)");
        project.job(TABLE_T, MIRROR).run().succeeded();
        db.execute(
                "UPDATE t SET s = 'A' WHERE k = 1",
                "UPDATE t SET s = 'a ' WHERE k = 2",
                "UPDATE t SET n = 0 WHERE k = 3",
                "UPDATE t SET s = '' WHERE k = 4");
        project.run().succeeded();
        assertMirrored();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "CREATE TRIGGER touched BEFORE UPDATE ON g FOR EACH ROW EXECUTE FUNCTION same()"})
    void leavesEqualRowsUntouched(String trigger) {
        start(
                Vendor.POSTGRES,
                "CREATE TABLE t (k int PRIMARY KEY, j json, n numeric, c char(3))",
                "INSERT INTO t VALUES (1, '{}', 1.0, 'a'), (2, NULL, 1.0, NULL)",
                "CREATE FUNCTION same() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END'");
        project.job(TABLE_T, MIRROR).run().succeeded();
        db.execute(trigger, "UPDATE t SET n = 1.00 WHERE k = 2");
        List<String> first = db.rows("SELECT xmin FROM g WHERE k = 1");

        assertThat(project.run().succeeded().rows()).containsExactly(2L, 2L, 0L);

        assertThat(db.rows("SELECT xmin FROM g WHERE k = 1")).isEqualTo(first);
        assertMirrored();
    }

    @Test
    void refusesATargetThatTakesTwoKeysForOne() {
        start(
                Vendor.MARIADB,
                "CREATE TABLE t (k varchar(5) COLLATE utf8mb4_bin PRIMARY KEY)",
                "CREATE TABLE g (k varchar(5) COLLATE utf8mb4_general_ci PRIMARY KEY)",
                "INSERT INTO t VALUES ('a'), ('b')");
        project.job(TABLE_T, MIRROR).run().succeeded();
        db.execute("UPDATE t SET k = 'B' WHERE k = 'b'");
        project.run().succeeded();
        assertMirrored();
        db.execute("INSERT INTO t VALUES ('A')");
        project.run().failed(3, "wrote 3 keys", "binary collation");
    }

    @ParameterizedTest
    @EnumSource
    void neverCascadesIntoATableThatItDoesNotLoad(Vendor vendor) {
        start(vendor, "CREATE TABLE t (k int PRIMARY KEY)", "INSERT INTO t VALUES (1), (2), (3), (4)");
        project.job(TABLE_T, MIRROR).run().succeeded();
        db.execute(
                "CREATE TABLE child (k int, FOREIGN KEY (k) REFERENCES g (k) ON DELETE CASCADE)",
                "INSERT INTO child VALUES (1)",
                "DELETE FROM t WHERE k = 2");
        project.run().succeeded();
        db.execute("DELETE FROM t WHERE k = 1");
        project.run().failed(3, "still refer to", "child");
        assertThat(db.count("child")).isEqualTo(1);
    }

    @Test
    void aMaskedKeyIsFoundByItsMask() {
        start(Vendor.POSTGRES, "CREATE TABLE t (k int PRIMARY KEY)", "INSERT INTO t VALUES (1), (2), (3)");
        project.job(TABLE_T, MIRROR, "columns: {k: {mask: hmac, key: a-long-secret}}")
                .run()
                .succeeded();
        db.execute("DELETE FROM t WHERE k = 2");
        assertThat(project.run().succeeded().deleted()).isEqualTo(1);
        assertThat(db.rows("SELECT length(k) FROM g")).containsExactly("64", "64");
    }

    @Test
    void aFilterThatMovesIsRefused() {
        start(Vendor.H2, "CREATE TABLE t (k int PRIMARY KEY, d date)");
        project.configure(db, "parameters: {since: last-success}");
        project.job("source: {connection: db, table: t, where: 'd >= :since'}", MIRROR)
                .run()
                .failed(2, "delete-missing", "`window`");
    }

    @Test
    void aFileWithAKeyThatCannotBeReadDeletesNothing() {
        start(Vendor.H2, "CREATE TABLE g (k int PRIMARY KEY, v int)");
        project.job("source: {files: '*.csv'}", into("merge, delete-missing: true"), UNLIMITED);
        project.load("a.csv", "k,v\n1,1\n2,2\n3,3\n").succeeded();
        assertThat(project.load("b.csv", "k,v\n1,1\n2x,2\n").succeeded().err()).contains("Nothing is deleted");
        assertThat(project.load("c.csv", "k,v\n1,1\n2,two\n").succeeded().deleted())
                .isEqualTo(1);
        assertThat(db.rows("SELECT * FROM g ORDER BY 1")).containsExactly("1|1", "2|2");
    }

    @Test
    void aReplayDoesNotBringBackARowThatTheSourceHasDeleted() {
        start(Vendor.H2, "CREATE TABLE t (k int PRIMARY KEY, v int)", "INSERT INTO t VALUES (1, 1), (2, -1)");
        project.job(TABLE_T, MIRROR, UNLIMITED, "rules: [{column: v, min: 0}]")
                .run()
                .succeeded();
        db.execute("DELETE FROM t WHERE k = 2");
        project.job(TABLE_T, MIRROR).run().succeeded();
        project.tranche("replay", "job").succeeded();
        assertMirrored();
    }
}
