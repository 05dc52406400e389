package dev.tranche.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.testing.Await;
import dev.tranche.testing.PostgresProjectTest;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TableFamilyTest extends PostgresProjectTest {
    @BeforeEach
    void createTables() {
        db.execute("""
                CREATE SCHEMA ou; CREATE TABLE ou.legacy_debt AS SELECT 1 AS k; CREATE TABLE ou."LEGACY_Cash" AS SELECT 2 AS k;
                CREATE TABLE ou.legacy_old_1 (k int); CREATE TABLE ou.legacy_skip (k int); CREATE TABLE ou.other (k int)""");
        project.job(
                "source: {connection: db, tables: 'ou.legacy_*', except: [legacy_old_*, skip]}",
                "export: [{store: lake, folder: 'ODS/{NAME}', format: csv}]",
                "columns: {origin: {value: '{name}'}}");
    }

    @Test
    void eachTableIsAJob() {
        assertThat(project.run().succeeded().json().findValuesAsText("job")).containsExactly("job.cash", "job.debt");
        assertThat(project.read("lake/ODS/CASH/all.csv")).isEqualTo("k,origin\n2,cash\n");
        assertThat(project.tranche("run", "job.d*", "--json")
                        .succeeded()
                        .json()
                        .get("job")
                        .asText())
                .isEqualTo("job.debt");
        project.tranche("check", "job.debt").succeeded();
        project.tranche("run", "job.skip").failed(2, "not among these tables");
    }

    @Test
    void anyTableNameWorks() {
        db.execute("""
                CREATE TABLE ou."legacy_../x" AS SELECT 3 AS k;
                CREATE TABLE ou."legacy_${HOME}'; --" AS SELECT 4 AS k;
                CREATE TABLE ou."legacy_Debt" AS SELECT 5 AS k;
                CREATE TABLE ou."legacy_order lines" AS SELECT 6 AS k""");

        project.run().succeeded();

        assertThat(project.csvRows("lake/ODS"))
                .hasSize(6)
                .contains("1,debt", "2,cash", "3,_._x", "6,order_lines")
                .anyMatch(row -> row.matches("5,debt_[0-9a-f]{8}"))
                .anyMatch(row -> row.matches("4,__home_+-"));
    }

    @Test
    void aPatternThatMatchesNothingIsAnError() {
        project.job("source: {connection: db, tables: 'ou.none_*'}", TO_CSV)
                .run()
                .failed(2, "matches no table");
    }

    @Test
    void theJobsOfOneCommandShareAConnectionButNotItsSettings() {
        for (String job : List.of("a", "b", "c")) {
            project.write("config/jobs/" + job + ".yaml", """
                    source: {connection: db, table: ou.legacy_debt}
                    export: [{store: lake, folder: %s, format: csv}]
                    columns:
                      pid: {sql: "pg_backend_pid()"}
                      before: {sql: "coalesce(current_setting('my.mark', true), '')"}
                      after: {sql: "set_config('my.mark', 'set', false)"}
                      name: {sql: "current_setting('application_name')"}
                    parallel: 2
                    needs: [%s]
                    """.formatted(
                            job, job.equals("a") ? "" : job.equals("b") ? "a" : "b"));
        }

        project.tranche("run", "a", "b", "c").succeeded();

        assertThat(project.csvRows("lake/a")).singleElement().asString().matches("1,\\d+,\"\",set,tranche");
        assertThat(project.csvRows("lake/b"))
                .isEqualTo(project.csvRows("lake/a"))
                .isEqualTo(project.csvRows("lake/c"));
        Await.until(() ->
                db.count("pg_stat_activity WHERE application_name = 'tranche' AND datname = current_database()") == 0);
    }
}
