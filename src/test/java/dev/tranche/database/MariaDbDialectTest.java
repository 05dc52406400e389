package dev.tranche.database;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.testing.MariaDb;
import dev.tranche.testing.Postgres;
import dev.tranche.testing.TestDatabase;
import org.junit.jupiter.api.Test;

class MariaDbDialectTest extends DialectContract {
    @Override
    TestDatabase emptyDatabase() {
        return MariaDb.newDatabase();
    }

    @Test
    void itsOwnTypesAreReadExactlyThroughAMySqlUrl() {
        db.execute("""
                CREATE TABLE t (u bigint unsigned zerofill, b tinyint(1), i int unsigned, m mediumint, s smallint,
                  z decimal(25,2) zerofill, j json, y year, c time(1), b1 bit(1), b64 bit(64), e enum('a','b'),
                  l varchar(3) CHARACTER SET latin1, `odd ``name` binary(2), d date)""", """
                INSERT INTO t VALUES (18446744073709551615, 6, 4294967295, -8388608, -2, 1.5, '{"k":[1]}', 2024, '-838:59:59',
                                      1, 18446744073709551615, 'b', 'ü', x'00ff', '2024-02-01'),
                                     (5, -3, 0, 0, 0, 0, 'null', 0, '00:00:01.5', 0, 0, NULL, '', NULL, NULL)""");
        project.configure(
                new TestDatabase(db.url().replace("mariadb", "mysql") + "?tinyInt1isBit=true", "root", null), "");

        assertThat(exported("t"))
                .containsExactly(
                        "18446744073709551615,6,4294967295,-8388608,-2,1.50,\"{\"\"k\"\":[1]}\",2024,-838:59:59.0,true,18446744073709551615,b,ü,00ff,2024-02-01",
                        "5,-3,0,0,0,0.00,null,0,00:00:01.5,false,0,,\"\",,");
    }

    @Test
    void datesThatAreNotInTheCalendarRejectTheirRows() {
        db.execute(
                "SET sql_mode = 'ALLOW_INVALID_DATES'",
                "CREATE TABLE t (d datetime NOT NULL, KEY (d))",
                "INSERT INTO t VALUES ('0000-00-00'), ('2024-02-31'), ('2024-05-00'), ('2024-05-01'), ('2025-00-10')");
        project.job(TABLE_T, DAILY, TO_CSV, UNLIMITED);

        assertThat(project.run().succeeded().rows()).containsExactly(5L, 1L, 4L);

        assertThat(project.ledgerRows("SELECT d, ERR$$$_ORIGIN FROM JOB_ERR ORDER BY 1"))
                .containsExactly(
                        "0000-00-00 00:00:00|undated",
                        "2024-02-31 00:00:00|2024-02-29",
                        "2024-05-00 00:00:00|2024-04-30",
                        "2025-00-10 00:00:00|2024-12-31");
    }

    @Test
    void aTimestampIsAnInstantWindowedInTheJobsZone() {
        db.execute(
                "CREATE TABLE t (d timestamp NULL, KEY (d))",
                "CREATE TABLE g LIKE t",
                "SET time_zone = '+00:00'",
                "INSERT INTO t VALUES ('1970-01-01 00:00:01'), ('2024-06-30 22:00:00'), ('2038-01-19 03:14:07'), (NULL), (0)");
        project.job(TABLE_T, DAILY, "time-zone: Europe/Berlin", TO_CSV, UNLIMITED);

        assertThat(project.run().succeeded().rows()).containsExactly(5L, 4L, 1L);
        assertThat(project.files("lake/out").get(1)).contains("2024-07-01");
        assertThat(project.csvRows("lake/out")).contains("2024-06-30 22:00:00+00:00");

        project.job(TABLE_T, DAILY, "time-zone: America/New_York", into("g", "replace-window"), UNLIMITED);
        project.run().succeeded();
        project.run().succeeded();
        assertThat(db.differences("t", "g")).containsExactly("0000-00-00 00:00:00");
    }

    @Test
    void whatTheServerWouldChangeIsRejected() {
        db.execute("CREATE TABLE g (k int AUTO_INCREMENT PRIMARY KEY, t time, y year, e enum('x','y'), b binary(2),"
                + " f double(5,1), u tinyint unsigned, l varchar(3) CHARACTER SET latin1)");
        project.job(FILES, into("g", "append"), UNLIMITED);

        load("""
                k,t,y,e,b,f,u,l
                1,10:00:00.5,,,,,,
                2,,69,,,,,
                3,,,1,,,,
                4,,,,ff,,,
                5,,,,,1.25,,
                6,,,,,,256,
                7,,,,,,,😀
                0,10:00:00,1969,y,ff00,1.1,255,ü
                """).succeeded();

        assertThat(reasons())
                .map(reason -> reason.split(":", -1)[0])
                .containsExactly("t", "y", "e", "b", "f", "u", "l");
        assertThat(exported("g")).containsExactly("0,10:00:00,1969,y,ff00,1.1,255,ü");
    }

    @Test
    void aTargetThatCannotRollBackIsRefusedEvenBehindAView() {
        db.execute("CREATE TABLE g (k int) ENGINE=MyISAM", "CREATE VIEW v AS SELECT k FROM g");
        project.job(FILES, into("v", "append"));

        load("k\n1\n").failed(2, "MyISAM", "ENGINE=InnoDB");

        assertThat(db.count("g")).isZero();
    }

    @Test
    void statementsMayBeBlocksButMayNotCommit() {
        db.execute("CREATE TABLE g (k int)", "INSERT INTO g VALUES (1)", "CREATE PROCEDURE wipe() TRUNCATE g");
        project.job(FILES, into("g", "append"), "before: ['truncate g']");
        load("k\n2\n").failed(2, "TRUNCATE", "would commit");
        project.job(FILES, into("g", "append"), "before: ['call wipe()']");
        load("k\n2\n").failed(2, "would commit");
        project.job(FILES, into("g", "append"), "before: ['begin not atomic delete from g; commit; end;']");
        load("k\n2\n").failed(2, "may not commit");

        project.job(
                FILES,
                into("g", "append"),
                "before: ['begin not atomic declare n int; set n = 3; insert into g values (n); end;']");
        load("k\n2\n").succeeded();

        assertThat(db.rows("SELECT k FROM g ORDER BY k")).containsExactly("1", "2", "3");
    }

    @Test
    void theSourceCannotBeChanged() {
        db.execute(
                "CREATE TABLE t (k int)",
                "INSERT INTO t VALUES (1)",
                "CREATE TABLE g (k int)",
                "CREATE FUNCTION touch() RETURNS int BEGIN INSERT INTO g VALUES (1); RETURN 1; END");
        project.job("source: {connection: db, query: 'select touch() as k from t'}", TO_CSV);

        project.run().failed(2, "READ ONLY");
    }

    @Test
    void aReadThatIsGivenUpEndsWithItsOwnReason() {
        db.execute("CREATE TABLE g (k tinyint)");
        project.job("source: {connection: db, query: 'select seq as k from seq_1_to_9000000000'}", into("g", "append"));

        project.run().failed(3, "rejected");
    }

    @Test
    void aRefusedLoginOrPrivilegeSaysWhatToAdd() {
        db.execute("CREATE TABLE g (k int)", "GRANT SELECT ON g TO reader@'127.0.0.1' IDENTIFIED BY 'right-one'");
        project.job(FILES, into("g", "append"));

        project.configure(new TestDatabase(db.url(), "reader", "wrong-one"), "");
        load("k\n1\n").failed(2, "`password`");
        project.configure(new TestDatabase(db.url(), "reader", "right-one"), "");
        load("k\n1\n").failed(2, "CREATE command denied", "Grant");
    }

    @Test
    void aRollingPullIntoPostgresAndBackGivesEqualTables() {
        db.execute(
                "CREATE TABLE t (k bigint PRIMARY KEY, d datetime(6), z timestamp(3) NULL, n decimal(30,10), f double, b boolean, s text, y blob)",
                "CREATE TABLE g LIKE t",
                """
                INSERT INTO t SELECT seq, IF(seq % 97, TIMESTAMP '2024-01-01 00:00:00.000001' + INTERVAL seq * 7 MINUTE, NULL),
                  FROM_UNIXTIME(1700000000.123 + seq), seq / -7, SQRT(seq), seq % 2, ELT(seq % 4, '', 'NULL', 'é😀'), UNHEX(MD5(seq))
                FROM seq_1_to_2000""");
        try (Postgres postgres = Postgres.newDatabase()) {
            postgres.execute(
                    "CREATE TABLE p (k bigint PRIMARY KEY, d timestamp, z timestamptz, n numeric, f float8, b boolean, s text, y bytea)");
            project.write(
                    "config/tranche.yaml",
                    "connections:\n  db: {" + db.settings() + "}\n  pg: {" + postgres.settings() + "}\n");
            pullThereAndBack("2024-01-01");
            db.execute(
                    "DELETE FROM t WHERE d >= '2024-01-10'",
                    "UPDATE t SET n = 0 WHERE d >= '2024-01-08'",
                    "UPDATE t SET d = '2024-01-20' WHERE k = 1");
            pullThereAndBack("2024-01-08");

            postgres.execute("INSERT INTO p (k, d) VALUES (-1, '12024-01-01'), (-2, '0044-03-15 BC')");
            project.job("source: {connection: pg, table: p, where: k < 2}", into("g", "merge"), UNLIMITED);
            assertThat(project.run().succeeded().rows()).containsExactly(3L, 1L, 2L);
        }
    }

    private void pullThereAndBack(String from) {
        project.job(TABLE_T, DAILY, "load: {connection: pg, table: p, mode: replace-window}");
        project.run("--from", from).succeeded();
        project.job("source: {connection: pg, table: p}", DAILY, into("g", "replace-window"));
        project.run("--from", from).succeeded();
        assertThat(db.differences("t", "g")).isEmpty();
    }
}
