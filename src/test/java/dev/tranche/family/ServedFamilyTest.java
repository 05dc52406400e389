package dev.tranche.family;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.testing.Await;
import dev.tranche.testing.LocalServer;
import dev.tranche.testing.PostgresProjectTest;
import dev.tranche.testing.Webhook;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Families, {@code needs} and {@code expect} in the server. */
class ServedFamilyTest extends PostgresProjectTest {
    private static final String MIRROR = """
            source: {connection: db, tables: 's_*'}
            load: {connection: db, table: 'g_{name}', mode: merge, delete-missing: true}
            """;

    @BeforeEach
    void createTables() {
        db.execute("""
                CREATE TABLE s_z AS SELECT 1 k; CREATE TABLE s_a AS SELECT 1 k;
                CREATE TABLE g_z (k int PRIMARY KEY); CREATE TABLE g_a (k int PRIMARY KEY REFERENCES g_z)""");
    }

    private List<String> statuses(String job) {
        return project.tranche("runs", job, "--json").succeeded().json().findValuesAsText("status");
    }

    @Test
    void aFamilyFiresAsOneAndAJobOfTheSameMinuteWaitsForIt() {
        String schedule = "schedule: '0/3 * * * * ?'";
        project.job(MIRROR, schedule, "columns: {k: {sql: 'k + length(pg_sleep(0.3)::text)'}}");
        project.write(
                "config/jobs/after.yaml",
                "source: {connection: db, table: g_a}\nneeds: [job]\n" + TO_CSV + "\n" + schedule);
        try (var server = new LocalServer(project)) {
            Await.until(() -> statuses("after").contains("succeeded"));
            assertThat(server.log()).contains("job: 2 tables, 2 succeeded").doesNotContain("failed:", "error");
        }
        assertThat(project.csvRows("lake/out")).containsExactly("1");
        assertThat(project.ledgerRows("SELECT job FROM tranche_runs ORDER BY id LIMIT 3"))
                .containsExactly("job.z", "job.a", "after");
    }

    @Test
    void aJobWithNoScheduleRunsOnceAllThatItNeedsHasSucceededAnewAlsoAcrossARestart() {
        project.job(MIRROR);
        project.write("config/jobs/other.yaml", "command: ['true']");
        project.write("config/jobs/dbt.yaml", "command: ['true']\nneeds: [job, other]");
        project.write("config/jobs/tick.yaml", "command: ['true']\nneeds: [other]");
        project.run().succeeded();
        try (var server = new LocalServer(project)) {
            server.post("/api/jobs/other/runs?wait=true", "");
            Await.until(() -> statuses("dbt").equals(List.of("succeeded"))
                    && statuses("tick").equals(List.of("succeeded")));
            server.post("/api/jobs/other/runs?wait=true", "");
            Await.until(() -> statuses("tick").equals(List.of("succeeded", "succeeded")));
            assertThat(statuses("dbt")).hasSize(1);
        }
        project.run().succeeded();
        try (var server = new LocalServer(project)) {
            Await.until(() -> statuses("dbt").equals(List.of("succeeded", "succeeded")));
            assertThat(server.get("/api/jobs/dbt").json().at("/last/trigger").asText())
                    .isEqualTo("needs");
            assertThat(statuses("tick")).hasSize(2);
        }
    }

    @Test
    void aFeedThatBringsNoFileIsLateOnceForEachDeadline() {
        try (var webhook = new Webhook()) {
            project.configure(db, "defaults: {" + webhook.notifying() + "}");
            project.job(
                    "source: {files: '*.csv'}",
                    "load: {connection: db, table: g_z, mode: append}",
                    "expect: {by: '0 6 * * *'}");
            project.load("a.csv", "k\n1\n").succeeded();
            assertThat(isLateAt(LocalDate.now(ZoneOffset.UTC).plusDays(2) + "T12:00"))
                    .isFalse();
            String morning = LocalDate.now(ZoneOffset.UTC).plusDays(3).toString();
            project.at(morning + "T05:00").run().succeeded();

            assertThat(isLateAt(morning + "T06:01")).isTrue();
            assertThat(isLateAt(morning + "T07:00")).isTrue();
            assertThat(webhook.alerts)
                    .singleElement()
                    .asString()
                    .contains("\"event\":\"late\"", morning + "T06:00:00Z", "job is late");

            project.load("b.csv", "k\n2\n").succeeded();
            assertThat(isLateAt(morning + "T08:00")).isFalse();
            assertThat(webhook.alerts).hasSize(1);
        }
    }

    private boolean isLateAt(String time) {
        try (var server = new LocalServer(project.at(time))) {
            Await.until(() -> server.get("/metrics").body().contains("tranche_late{job=\"job\"}"));
            return server.get("/metrics").body().contains("tranche_late{job=\"job\"} 1");
        }
    }
}
