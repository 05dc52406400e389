package dev.tranche.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tranche.testing.PostgresProjectTest;
import dev.tranche.testing.TestDatabase;
import dev.tranche.testing.TestProject;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CommandsTest extends PostgresProjectTest {
    @BeforeEach
    void createJob() {
        db.execute(
                "CREATE TABLE t (k int, v numeric, d date); INSERT INTO t VALUES (1, 1, '2025-01-01'), (2, 'NaN', '2025-01-02')");
        project.job(
                TABLE_T,
                DAILY,
                UNLIMITED,
                "export: [{store: lake, folder: out, format: csv, consumer: {columns: [V, K]}}]");
    }

    @Test
    void checkShowsThePlanAndWritesNothing() {
        assertThat(project.tranche("check", "--explain").succeeded().out())
                .contains(
                        "2025-01-01, 2025-01-02, undated",
                        "\"d\" >= date '2025-01-01' AND",
                        "Binds: 2025-01-01, 2025-01-02",
                        "Seq Scan",
                        "left out: d");
        assertThat(project.tranche("check", "job", "--json")
                        .json()
                        .at("/outputs/0/columns/0/sourcePosition")
                        .asInt())
                .isEqualTo(2);
        assertThat(project.files("")).containsExactly("config/jobs/job.yaml", "config/tranche.yaml");
    }

    @Test
    void runsAndErrorsTellWhatHappened() {
        assertThat(project.tranche("run", "job").succeeded().out()).contains("2 read, 1 written, 1 rejected");
        assertThat(project.tranche("runs", "--json")
                        .json()
                        .at("/0/rows/rejected")
                        .asInt())
                .isEqualTo(1);
        assertThat(project.tranche("runs").succeeded().out()).contains("succeeded");
        assertThat(project.tranche("runs", "--run", "1", "--json")
                        .json()
                        .at("/details/0/window")
                        .asText())
                .isEqualTo("2025-01-01");
        assertThat(project.tranche("errors", "job").succeeded().out())
                .contains("V: is not a value that decimal can carry", "V=NaN, K=2");
    }

    @Test
    void severalJobsCarryOnPastAFailure() {
        project.write("config/jobs/a-broken.yaml", "source: {connection: db, table: tt}\n" + TO_CSV);
        JsonNode reports = project.tranche("run", "*", "--json")
                .failed(2, "no table tt", "Did you mean `t`?")
                .json();
        assertThat(reports.findValuesAsText("status")).containsExactly("failed", "succeeded");
    }

    @Test
    void aWrongPasswordIsSaidAndNeverShown() {
        db.execute("CREATE ROLE wrong_password LOGIN PASSWORD 'right'");
        project.configure(new TestDatabase(db.url(), "wrong_password", "planted-secret-1"), "");
        project.run().failed(2, "password authentication failed");
        project.write(
                "config/tranche.yaml",
                "connections: {db: {url: 'jdbc:h2:nowhere?password=planted-secret-1'}}\nstores: {lake: {url: lake}}");

        TestProject.Result result = project.run("--verbose");

        assertThat(result.err()).contains("\tat ");
        assertThat(result.out() + result.err() + project.ledgerRows("SELECT * FROM tranche_runs"))
                .contains("***")
                .doesNotContain("planted-secret-1");
    }

    @Test
    void wrongUsageExitsWithTwo() {
        project.tranche("run", "jbo").failed(2, "Did you mean `job`?");
        project.run("--from", "2025-13-01").failed(2, "--from", "not on the calendar");
        assertThat(project.run("--frce")
                        .failed(2, "Unknown option")
                        .json()
                        .get("status")
                        .asText())
                .isEqualTo("failed");
        assertThat(new TestProject(project.path("nowhere"))
                        .run()
                        .failed(2, "--project")
                        .json()
                        .get("rows"))
                .isNotNull();
    }

    @Test
    void aMissingDriverIsNamed() {
        project.configure(new TestDatabase("jdbc:db2://127.0.0.1/x", "u", null), "");
        project.run().failed(2, "jdbc:db2", "drivers");
    }

    @Test
    void theDemoRunsAgainAndSparesOtherFolders() {
        var demo = new TestProject(project.path("demo"));
        demo.tranche("demo").succeeded();
        assertThat(demo.tranche("demo").succeeded().out())
                .containsSubsequence(
                        "right in 0 of 3100 rows",
                        "right in 3100 of 3100 rows",
                        "tran_cutoff",
                        "997 written, 3 rejected",
                        "3 read, 3 written");
        demo.tranche("check").succeeded();
        project.tranche("demo").failed(2, "files that the demo did not make");
    }
}
