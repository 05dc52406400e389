package dev.tranche.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tranche.testing.Await;
import dev.tranche.testing.TestProject;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class AttentionTest extends ServedTest {
    @BeforeEach
    void createTable() {
        db.execute("CREATE TABLE t AS SELECT 1 AS id, date '2025-01-01' AS d, 'x' AS spare");
    }

    @Test
    void aWarningOutlastsLaterRunsUntilItIsDismissedAndAnErasureHidesNoFailure() {
        project.configure(db, "parameters: {unused: today}");
        project.job(TABLE_T, TO_CSV).run("--param", "unused=today").succeeded();
        project.run().succeeded();
        serve();
        assertThat(attention()).containsExactly("1 warning");
        post(JOB + "/dismiss", "{\"kind\": \"warnings\", \"run\": 1}");
        assertThat(attention()).isEmpty();

        db.execute("ALTER TABLE t RENAME TO away");
        project.run().failed(2, "no table");
        db.execute("ALTER TABLE away RENAME TO t");
        project.tranche("erase", "job", "--where", "id=1", "--yes").succeeded();

        assertThat(runCount()).isEqualTo(4);
        assertThat(get(JOB).at("/last/run").asInt()).isEqualTo(3);
        assertThat(attention()).containsExactly("Run 3 failed");
        post(JOB + "/dismiss", "{\"kind\": \"failed\", \"run\": 3}");
        assertThat(attention()).isEmpty();
    }

    @Test
    void parametersAreThoseOfEachJobsNextRun() {
        project.configure(db, "parameters: {since: last-success - 1 day, day: today}");
        project.job(TABLE_T, "window: {column: d, every: day, from: since}", TO_CSV)
                .at("2025-03-10T20:00")
                .run()
                .succeeded();
        project.write(
                "config/jobs/east.yaml",
                "source: {connection: db, table: t, where: 'd < :day'}\ntime-zone: Pacific/Auckland\nschedule: '0 0 2 1 1 ? 2099'\n"
                        + TO_CSV.replace("out", "east"));
        serve();

        JsonNode parameters = get("/api/parameters");

        assertThat(each(parameters, "name", "perJob", "value", "jobs/0/job", "jobs/0/value", "jobs/0/scheduled"))
                .containsExactly(
                        "since true  job 2025-03-09T20:00:00 ", "day false 2025-03-10 east 2025-03-11 2099-01-01");
    }

    @Test
    void everyColumnOfTheSourceIsListed() {
        project.job(TABLE_T, TO_CSV, "ignore: [SPARE]");
        serve();

        assertThat(each(get(JOB + "/check").get("source"), "position", "name", "ignored"))
                .containsExactly("1 id false", "2 d false", "3 spare true");
    }

    @Test
    void aFamilyRunsAsOneAndKeepsItsJobsWhileItsSourceIsDown() throws IOException {
        db.execute("CREATE TABLE t2 AS TABLE t");
        project.job("source: {connection: db, tables: [t, t2]}", TO_CSV.replace("out", "'{name}'"));
        project.write("config/jobs/after.yaml", "command: ['true']\nneeds: [job]\nschedule: '0 0 0 1 1 ? 2099'");
        serve();
        Await.until(() -> get("/api/jobs").size() == 3);

        refused(server.post(JOB + "/runs", "{\"from\": \"today\"}"), 400, "has no `window`");
        assertThat(each(post(JOB + "/runs?wait=true", ""), "job", "status"))
                .containsExactlyInAnyOrder("job.t succeeded", "job.t2 succeeded");
        assertThat(each(get("/api/jobs"), "name", "family", "needs/0"))
                .containsExactly("after  job", "job.t job ", "job.t2 job ");

        int closed;
        try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            closed = socket.getLocalPort();
        }
        project.write(
                "config/tranche.yaml",
                project.read("config/tranche.yaml").replaceFirst("127.0.0.1:\\d+", "127.0.0.1:" + closed));
        serve();
        Await.until(() -> get("/api/jobs").size() == 3);
        assertThat(each(get("/api/jobs"), "name", "attention/0/title"))
                .contains("job.t2 The family's tables cannot be listed");
    }

    @Test
    void aBrokerThatHangsIsNamedBeforeABrowserGivesUp() throws IOException {
        try (var silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
            project.configure(
                    db, "ledger: {connection: db}\ncluster: {broker: 'tcp://127.0.0.1:" + silent.getLocalPort() + "'}");
            serve();
            Instant asked = Instant.now();

            assertThat(get("/api/workers").get("problem").asText())
                    .contains("broker", silent.getLocalPort() + " does not answer");
            assertThat(Duration.between(asked, Instant.now())).isLessThan(Duration.ofSeconds(15));
        }
    }

    @Test
    void aCancelIsAnsweredAtOnceWhileTheSourceHangs() throws IOException {
        try (var silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
            project.write(
                    "config/tranche.yaml",
                    project.read("config/tranche.yaml")
                            .replaceFirst("127.0.0.1:\\d+", "127.0.0.1:" + silent.getLocalPort()));
            project.job(TABLE_T, TO_CSV);
            serve();
            post(JOB + "/runs", "");
            try (Socket waiting = silent.accept()) {
                assertThat(waiting.getInputStream().read()).isNotNegative();
                assertThat(post("/api/runs/1/cancel", "")
                                .at("/progress/stopping")
                                .asBoolean())
                        .isTrue();
            }
        }
        Await.until(() -> get("/api/runs/1").path("ending").asText().equals("cancelled"));
    }

    @Test
    void aFeedThatMissesItsDeadlineIsLate() {
        project.job(FILES, TO_CSV, "expect: {by: '* * * * * ?'}");
        serve();

        Await.until(() -> each(concerns(), "kind").equals(List.of("late")));
    }

    @Test
    void theDemoHasNoGaps() {
        project = new TestProject(project.path("demo"));
        project.tranche("demo").succeeded();
        serve();

        assertThat(each(get("/api/jobs"), "name"))
                .flatMap(job -> each(get("/api/jobs/" + job + "/calendar").get("spans"), "gap"))
                .containsOnly("false");
    }

    @Test
    void anExportOfFilesShowsTheColumnsOfItsLastFile() {
        project.job(FILES, TO_CSV, "ignore: [spare]");
        serve();
        ok(server.put(JOB + "/deliveries?name=a.csv", "id,spare\n1,x\n"));
        Await.until(() -> project.files("inbox/job/done").contains("a.csv"));

        assertThat(each(get(JOB + "/check").get("source"), "name", "ignored"))
                .containsExactly("id false", "spare true");
        assertThat(each(get(JOB + "/deliveries").get("read"), "state", "rows/written"))
                .containsExactly("written 1");
    }
}
