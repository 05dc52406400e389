package dev.tranche.family;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.testing.AnyDatabaseTest;
import dev.tranche.testing.Lines;
import dev.tranche.testing.TestDatabase;
import dev.tranche.testing.Vendor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CreatedTargetsTest extends AnyDatabaseTest {
    private static final String CREATE = into("merge, create: true");

    @Test
    void betweenTwoPostgresTablesEveryTypeStays() {
        start(
                Vendor.POSTGRES,
                "CREATE TABLE t (k uuid PRIMARY KEY, d date NOT NULL, c char(3), a int[], j jsonb, i interval, n numeric(7,2), m money, p inet, z timestamptz(3))",
                "INSERT INTO t VALUES (gen_random_uuid(), '2025-01-01', 'a', '{1}', '{}', '1 day', 1, 1, '::1', now())");
        project.job(
                TABLE_T,
                "window: {column: d, every: day}",
                "load: {connection: db, table: STG.t, mode: merge, create: true}");
        assertThat(project.tranche("ddl", "job", "--for", "target").succeeded().out())
                .contains("CREATE SCHEMA \"stg\";", "PRIMARY KEY (\"k\")");

        assertThat(project.run().succeeded().err()).isEmpty();

        String shape =
                "SELECT attname, format_type(atttypid, atttypmod), attnotnull FROM pg_attribute WHERE attnum > 0 AND attrelid = '%s'::regclass ORDER BY attnum";
        assertThat(db.rows(shape.formatted("stg.t"))).isEqualTo(db.rows(shape.formatted("t")));
        assertThat(db.differences("t", "stg.t")).isEmpty();
        assertThat(db.count("pg_indexes WHERE schemaname = 'stg' AND tablename = 't' AND indexdef LIKE '%(d)'"))
                .isEqualTo(1);
        assertThat(project.tranche("ddl", "job", "--for", "target").succeeded().out())
                .startsWith("-- ");
    }

    @ParameterizedTest
    @EnumSource
    void aNewColumnReachesTheWindowsBehindTheRange(Vendor vendor) {
        start(
                vendor,
                "CREATE TABLE t (k int PRIMARY KEY, d date)",
                "INSERT INTO t VALUES (1, '2025-01-01'), (2, '2025-03-01')");
        project.job(TABLE_T, CREATE, "window: {column: d, every: day, from: last-success}")
                .at("2025-03-05T02:00")
                .run()
                .succeeded();
        db.execute("ALTER TABLE t ADD v int DEFAULT 7 NOT NULL");
        project.at("2025-03-06T02:00").run().succeeded();
        assertThat(db.rows("SELECT v FROM g")).containsExactly("7", "7");
    }

    @Test
    void aNewColumnReachesTheRowsThatAFilterOnLastSuccessPassesOver() {
        start(
                Vendor.POSTGRES,
                "CREATE TABLE t (k int PRIMARY KEY, u timestamp)",
                "INSERT INTO t VALUES (1, '2020-01-01')");
        project.configure(db, "parameters: {since: last-success}");
        project.job("source: {connection: db, table: t, where: 'u >= :since'}", CREATE)
                .run()
                .succeeded();
        db.execute("ALTER TABLE t ADD v int DEFAULT 7");
        project.run().succeeded();
        assertThat(db.rows("SELECT v FROM g")).containsExactly("7");
        assertThat(project.run().succeeded().rows()).containsExactly(0L, 0L, 0L);
    }

    @ParameterizedTest
    @EnumSource
    void aDroppedColumnStaysAndOneThatMayBeRenamedIsRefused(Vendor vendor) {
        start(vendor, "CREATE TABLE t (k int PRIMARY KEY, a int NOT NULL, b int)", "INSERT INTO t VALUES (1, 1, 1)");
        project.job(TABLE_T, CREATE).run().succeeded();
        db.execute("ALTER TABLE t DROP COLUMN a", "INSERT INTO t VALUES (2, 2)");
        assertThat(project.run().succeeded().err()).contains("a of", "no longer filled");
        assertThat(project.run().succeeded().err()).isEmpty();
        db.execute("ALTER TABLE t RENAME COLUMN b TO c", "UPDATE t SET c = 9");
        project.run().failed(3, "columns: {b: c}");
        project.job(TABLE_T, CREATE, "columns: {b: c}").run().succeeded();
        assertThat(db.rows("SELECT * FROM g ORDER BY 1")).containsExactly("1|1|9", "2|NULL|9");
    }

    @Test
    void wideningKeepsAllElseAndNothingIsNarrowed() {
        start(
                Vendor.MARIADB,
                "CREATE TABLE t (k bigint PRIMARY KEY, s varchar(50), n decimal(4,3), w varchar(2))",
                "CREATE TABLE g (k int AUTO_INCREMENT PRIMARY KEY, s varchar(5) COLLATE latin1_bin DEFAULT 'x' COMMENT 'kept', n decimal(8,1), w varchar(99))");
        project.job(TABLE_T, CREATE).run().succeeded();
        assertThat(db.rows("SHOW CREATE TABLE g").get(0))
                .contains(
                        "bigint(20) NOT NULL AUTO_INCREMENT",
                        "varchar(50) CHARACTER SET latin1 COLLATE latin1_bin DEFAULT 'x' COMMENT 'kept'",
                        "decimal(10,3)",
                        "varchar(99)");
    }

    @Test
    void aTypeWithNoExactCounterpartIsNamedWithItsCure() {
        start(Vendor.MARIADB);
        try (TestDatabase source = Vendor.POSTGRES.newDatabase()) {
            String wide = Lines.of("c%d varchar(4000),", 0, 8);
            source.execute(
                    "CREATE TABLE t (" + wide + " k int PRIMARY KEY, huge numeric(80,40), free numeric)",
                    "INSERT INTO t (k, huge, free) VALUES (1, 1e-40, 2.5)");
            project.write(
                    "config/tranche.yaml",
                    "connections: {db: {" + db.settings() + "}, erp: {" + source.settings() + "}}");
            project.job("source: {connection: erp, table: t}", CREATE)
                    .run()
                    .failed(2, "huge is decimal(80,40)", "{huge: {type: text}}");

            project.tranche("init", "--connection", "erp", "--table", "*", "--load", "db")
                    .succeeded();

            assertThat(project.tranche("run", "erp").succeeded().err()).contains("free is decimal", "DECIMAL(65,30)");
            assertThat(db.rows("SELECT huge FROM t")).containsExactly("0." + "0".repeat(39) + "1");
            assertThat(project.tranche("run", "erp").succeeded().err()).isEmpty();
        }
    }

    @Test
    void aMissingPrivilegeIsNamedWithTheStatement() {
        start(
                Vendor.POSTGRES,
                "CREATE TABLE t (k int PRIMARY KEY)",
                "CREATE SCHEMA stg",
                "CREATE ROLE only_reads LOGIN PASSWORD 'swordfish'",
                "GRANT SELECT ON t TO only_reads");
        project.configure(new TestDatabase(db.url(), "only_reads", "swordfish"), "");
        project.job(TABLE_T, "load: {connection: db, table: stg.t, mode: merge, create: true}")
                .run()
                .failed(2, "CREATE TABLE \"stg\".\"t\"", "CREATE on the schema", "--for target");
    }

    @Test
    void withoutCreateANewColumnIsAWarningOnce() {
        start(Vendor.H2, "CREATE TABLE t (k int PRIMARY KEY, old int)", "CREATE TABLE g (k int PRIMARY KEY)");
        assertThat(project.job(TABLE_T, into("merge")).run().succeeded().err()).isEmpty();
        db.execute("ALTER TABLE t ADD fresh int");
        assertThat(project.run().succeeded().err()).contains("new column fresh").doesNotContain("old");
        assertThat(project.run().succeeded().err()).isEmpty();
    }
}
