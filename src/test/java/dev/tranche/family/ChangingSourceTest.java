package dev.tranche.family;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.testing.AnyDatabaseTest;
import dev.tranche.testing.Await;
import dev.tranche.testing.TestProject;
import dev.tranche.testing.Vendor;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a mirror meets in a database that nobody has tidied for it. */
class ChangingSourceTest extends AnyDatabaseTest {
    private static final String MIRROR =
            "load: {connection: db, table: 'g_{name}', mode: merge, create: true, delete-missing: true}";
    private static final String SOURCE = "source: {connection: db, tables: 's_*'}";

    @ParameterizedTest
    @EnumSource
    void theViewsOfACopiedSchemaAreLeftToFollowTheirTables(Vendor vendor) {
        start(vendor);
        for (String side : List.of("s_", "g_")) {
            db.execute(
                    "CREATE TABLE " + side + "c (k int PRIMARY KEY, email varchar(9))",
                    "CREATE VIEW " + side + "names AS SELECT k FROM " + side + "c");
        }
        db.execute("INSERT INTO s_c VALUES (1, 'a')", "CREATE VIEW s_more AS SELECT email FROM s_c");
        project.job(SOURCE, MIRROR).run().succeeded();
        assertThat(db.rows("SELECT * FROM g_c")).containsExactly("1|a");
        assertThat(db.rows("SELECT * FROM g_more")).containsExactly("a");

        project.job("source: {connection: db, table: s_names}", MIRROR.replace("{name}", "names"))
                .run()
                .failed(2, "this view", "load.key");
    }

    @Test
    void rowsAreNotLostToAKeyThatHasGrown() {
        start(Vendor.POSTGRES, "CREATE TABLE t (k int PRIMARY KEY, v int)", "INSERT INTO t VALUES (1, 1)");
        project.job(TABLE_T, into("merge, create: true")).run().succeeded();
        db.execute("ALTER TABLE t DROP CONSTRAINT t_pkey, ADD PRIMARY KEY (k, v)");
        project.run().succeeded();
        db.execute("INSERT INTO t VALUES (1, 9)");
        project.run().failed(3, "several rows for one k");
        db.execute("ALTER TABLE g DROP CONSTRAINT g_pkey, ADD PRIMARY KEY (k, v)");
        project.run().succeeded();
        assertThat(db.differences("t", "g")).isEmpty();
    }

    @Test
    void aNumberThatBecomesTextKeepsItsZeros() {
        start(Vendor.POSTGRES, "CREATE TABLE t (k int PRIMARY KEY, zip int)", "INSERT INTO t VALUES (1, 1234)");
        project.job(TABLE_T, into("merge, create: true")).run().succeeded();
        db.execute("ALTER TABLE t ALTER zip TYPE text", "UPDATE t SET zip = '01234'");
        project.run().failed(3, "zip is text in the source");
        db.execute("ALTER TABLE g ALTER zip TYPE text");
        project.run().succeeded();
        assertThat(db.rows("SELECT zip FROM g")).containsExactly("01234");
    }

    @Test
    void invisibleColumnsAreCopied() {
        start(
                Vendor.MARIADB,
                "CREATE TABLE t (k int PRIMARY KEY, h int INVISIBLE)",
                "INSERT INTO t (k, h) VALUES (1, 5)");
        project.job(TABLE_T, into("merge, create: true")).run().succeeded();
        assertThat(db.rows("SELECT k, h FROM g")).containsExactly("1|5");
    }

    @Test
    void aMisspeltExceptionLetsNothingOutAndOneThatHasGoneStopsNothing() {
        start(
                Vendor.POSTGRES,
                "CREATE TABLE s_a (k int)",
                "CREATE TABLE s_b (k int)",
                "CREATE TABLE s_salaries (k int)");
        project.job("source: {connection: db, tables: 's_*', except: [salary]}", MIRROR)
                .run()
                .failed(2, "`salary` matches no table");
        project.job("source: {connection: db, tables: 's_*', except: [salaries, 'tmp*']}", MIRROR)
                .run()
                .succeeded();
        db.execute("DROP TABLE s_salaries");
        project.run().succeeded();
        assertThat(db.count("pg_tables WHERE tablename = 'g_salaries'")).isZero();
    }

    @Test
    void aTableKeepsItsTargetWhenANamesakeComesOrGoes() {
        start(
                Vendor.POSTGRES,
                "CREATE SCHEMA hr",
                "CREATE SCHEMA sales",
                "CREATE TABLE hr.a (k int)",
                "CREATE TABLE sales.b (k int)",
                "CREATE TABLE sales.notes AS SELECT 1 k");
        project.job("source: {connection: db, tables: ['hr.*', 'sales.*']}", MIRROR)
                .run()
                .succeeded();
        db.execute("CREATE TABLE hr.notes AS SELECT 2 k");
        project.run().succeeded();
        db.execute("DROP TABLE sales.notes");
        project.run().succeeded();
        assertThat(db.rows("SELECT k FROM g_notes")).containsExactly("1");
    }

    @Test
    void targetsThatInheritAreRefused() {
        start(
                Vendor.POSTGRES,
                "CREATE TABLE s_old (k int)",
                "CREATE TABLE s_kid () INHERITS (s_old)",
                "INSERT INTO s_kid VALUES (1)");
        project.job(SOURCE, MIRROR).run().succeeded();
        assertThat(db.differences("s_old", "g_old")).isEmpty();
        db.execute("ALTER TABLE g_kid INHERIT g_old");
        TestProject.Result run = project.run();
        assertThat(run.exit()).isEqualTo(2);
        assertThat(run.err()).contains("inherits from");
    }

    @Test
    void aViewThatCannotBeReadFailsAlone() {
        start(
                Vendor.POSTGRES,
                "CREATE TABLE s_a AS SELECT 1 k",
                "CREATE TABLE s_b (k int)",
                "CREATE MATERIALIZED VIEW s_m AS SELECT 1 k WITH NO DATA");
        project.job(SOURCE, MIRROR).run().failed(1, "has not been populated");
        assertThat(db.rows("SELECT k FROM g_a")).containsExactly("1");
    }

    @Test
    void aFamilyDoesNotUndoARunThatOvertookIt() throws Exception {
        start(Vendor.POSTGRES, "CREATE TABLE s_a AS SELECT 1 k", "CREATE TABLE s_z AS SELECT 1 k");
        project.job(SOURCE, MIRROR, "overrides: {z: {needs: [job.a]}}").run().succeeded();
        db.execute(
                "SELECT pg_advisory_lock(7)",
                "CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_advisory_xact_lock(7); RETURN NULL; END'",
                "CREATE TRIGGER hold AFTER DELETE ON g_a EXECUTE FUNCTION hold()");
        var family = CompletableFuture.supplyAsync(project::run);
        Await.until(() -> db.count("pg_locks WHERE objid = 7 AND NOT granted") > 0);
        db.execute("INSERT INTO s_z VALUES (2)");
        project.tranche("run", "job.z").succeeded();
        db.execute("SELECT pg_advisory_unlock(7)");
        family.get().failed(1, "would undo it");
        assertThat(db.count("g_z")).isEqualTo(2);
    }

    @Test
    void aNewMaskOnAMergesKeyDoesNotDoubleItsRows() {
        start(Vendor.POSTGRES, "CREATE TABLE t (email text PRIMARY KEY)", "INSERT INTO t VALUES ('a')");
        project.job(TABLE_T, into("merge, create: true")).run().succeeded();
        project.job(TABLE_T, into("merge, create: true"), "columns: {email: {mask: hmac, key: secret}}")
                .run()
                .failed(3, "another mask");
        db.execute("DELETE FROM g");
        project.run().succeeded();
        project.run().succeeded();
        assertThat(db.rows("SELECT length(email) FROM g")).containsExactly("64");
    }
}
