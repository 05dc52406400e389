package dev.tranche.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tranche.testing.Await;
import dev.tranche.testing.PostgresProjectTest;
import dev.tranche.testing.ServerProcess;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ServerIT extends PostgresProjectTest {
    private static final String GATED =
            "source: {connection: db, table: t, where: 'pg_advisory_xact_lock_shared(1) is not null'}";
    private static final String WAITING = "pg_locks WHERE NOT granted";

    @BeforeEach
    void createTables() {
        db.execute(
                "CREATE TABLE t AS SELECT k, current_date - k AS d FROM generate_series(1, 100) k; CREATE TABLE g (k int, s text)");
        project.write("config/tranche.yaml", """
                connections:
                  db: {%s}
                  down: {url: "jdbc:postgresql://127.0.0.1:1/down", password: planted-secret-1}
                stores: {lake: {url: lake}}
                parameters: {cutoff: today - 5 days}
                parameter-table: {connection: db}
                server: {settle-time: 1s}
                """.formatted(db.settings()));
    }

    @Test
    void aScheduleRefreshesParametersAndExportsAndFollowsItsFile() throws Exception {
        String rolling = TABLE_T + "\n" + TO_CSV + "\nwindow: {column: d, every: day, from: cutoff}\n";
        project.job(rolling, "schedule: '0/1 * * * * ?'", "time-zone: '+02:00'");
        project.write(
                "config/jobs/down.yaml",
                "source: {connection: down, table: t}\nschedule: 0 0 2 ? * 6#3\n" + TO_CSV.replace("out", "x"));
        project.write("config/jobs/broken.yaml", "sorce: {}");
        try (var server = new ServerProcess(project)) {
            Await.until(() -> project.files("lake/out").size() >= 4);
            assertThat(db.count("remote_param_dates WHERE param_name = 'cutoff'"))
                    .isEqualTo(1);
            assertThat(server.post("/api/jobs/down/runs?wait=true", "")
                            .json()
                            .get("status")
                            .asText())
                    .isEqualTo("failed");
            assertThat(server.get("/api/jobs").json().get(0).get("problem").asText())
                    .contains("Did you mean `source`?");

            project.job(rolling, "schedule: [");
            Await.until(() -> server.log().contains("last good version"));
            long seen = server.get("/api/jobs/job/runs").json().size();
            Await.until(() -> server.get("/api/jobs/job/runs").json().size() > seen + 1);
            assertThat(server.get("/api/jobs/job/runs")
                            .json()
                            .get(1)
                            .get("status")
                            .asText())
                    .isEqualTo("succeeded");

            project.job(
                    rolling.replace("cutoff", "cutoff - 20 days"), "schedule: '0/2 * * * * ?'", "time-zone: '+02:00'");
            Await.until(() -> project.files("lake/out").size() >= 24);
            assertThat(server.get("/metrics").body())
                    .containsPattern("tranche_rows_written_total\\{job=\"job\"} [1-9]")
                    .containsPattern("tranche_last_success_timestamp_seconds\\{job=\"job\"} [1-9]")
                    .contains(
                            "tranche_runs_total{job=\"down\",status=\"failed\"} 1",
                            "tranche_run_duration_seconds_count");
            assertThat(server.log()).doesNotContain("scheduling", "\tat ");
            assertThat(Stream.of(
                                            "/metrics",
                                            "/api/jobs",
                                            "/api/jobs/down/runs",
                                            "/api/jobs/down/check",
                                            "/api/parameters")
                                    .map(path -> server.get(path).body())
                                    .collect(joining())
                            + server.log()
                            + project.read("lake/_tranche/out/manifest.json")
                            + project.ledgerRows("SELECT * FROM tranche_runs"))
                    .doesNotContain("planted-secret-1");
        }
    }

    @Test
    void droppedFilesLoadAndDroppedTriggersBackfill() throws Exception {
        project.job(TABLE_T, TO_CSV, "window: {column: d, every: day, from: today}");
        project.write(
                "config/jobs/load.yaml", "source: {files: '*.csv'}\nload: {connection: db, table: g, mode: append}");
        project.write("inbox/load/taken/20250101-000000-000000/crashed.csv", "k,s\n0,taken before a crash\n");
        project.write("inbox/load/copy.csv.part", "k,s\n9,unfinished\n");
        project.write("inbox/load/empty.csv", "");
        project.write("inbox/load/${body}\n.txt", "x");
        project.write("inbox/job/1", "from: today - 3 days");
        project.write("inbox/job/2", "");
        project.write("inbox/job/3", "form: ${HOME}");
        project.write("inbox/job/4", "#".repeat(100_000));
        try (var server = new ServerProcess(project)) {
            Path slow = project.path("inbox/load/a.csv");
            try (OutputStream copy = Files.newOutputStream(slow)) {
                copy.write("k,s\n1,a\n".getBytes(UTF_8));
                Files.setLastModifiedTime(
                        slow,
                        java.nio.file.attribute.FileTime.from(Instant.now().minus(Duration.ofDays(1))));
                // An empty file waits three times as long, so by now this one has long been still.
                Await.until(() -> project.files("inbox/load/failed").contains("empty.csv"));
                copy.write("2,b\n".getBytes(UTF_8));
            }
            Await.until(() -> project.files("inbox/load/done").size() == 2);
            project.write("inbox/load/a.csv", "k,s\n3,same name\n");
            Await.until(() -> project.files("inbox/load/done").size() == 3);

            assertThat(db.rows("SELECT k FROM g ORDER BY 1")).containsExactly("0", "1", "2", "3");
            assertThat(project.read("inbox/load/failed/${body}\n.txt.error.txt"))
                    .contains("does not match");
            assertThat(project.path("inbox/load/copy.csv.part")).exists();
            assertThat(project.files("lake/out")).hasSize(3);
            assertThat(project.files("inbox/job/done")).containsExactly("1", "2");
            assertThat(project.read("inbox/job/failed/3.error.txt")).contains("Did you mean `from`?");
            assertThat(project.read("inbox/job/failed/4.error.txt")).contains("64 KiB");
            assertThat(server.log().lines()).allMatch(line -> line.matches("\\d{4}-.*"));
        }
    }

    @Test
    void theApiNeedsItsTokenAndRefusesWhatIsWrong() throws Exception {
        project.job(TABLE_T, DAILY, TO_CSV);
        try (var server = new ServerProcess(project)) {
            assertThat(server.send("GET", "/health", "", null).status()).isEqualTo(200);
            assertThat(Stream.of(
                            "/metrics",
                            "/api/jobs",
                            "/console/../api/jobs",
                            "//api/jobs",
                            "/health/../api/jobs",
                            "/other"))
                    .allMatch(path -> server.send("GET", path, "", null).status() == 401
                            && server.send("GET", path, "", "wrong").status() == 401);
            assertThat(project.path("var/token"))
                    .satisfies(file ->
                            assertThat(Files.getPosixFilePermissions(file)).hasSize(2));
            assertThat(server.link() + server.log())
                    .doesNotContain(project.read("var/token").strip());
            assertThat(Stream.of(
                            "{",
                            "[]",
                            "{} {}",
                            "{\"form\": 1}",
                            "{\"from\": \"soon\"}",
                            "{\"params\": {\"x\": \"today\"}}",
                            "[".repeat(5000)))
                    .allMatch(body -> server.post("/api/jobs/job/runs", body).status() == 400);
            assertThat(server.post("/api/jobs/job/runs", " ".repeat(70_000)).status())
                    .isEqualTo(413);
            assertThat(server.post("/api/jobs/..%2Fjob/runs", "").status()).isEqualTo(404);
            assertThat(server.get("/api/runs/1").status()).isEqualTo(404);

            JsonNode run = server.post(
                            "/api/jobs/job/runs?wait=true",
                            "{\"from\": \"cutoff\", \"params\": {\"cutoff\": \"today - 2 days\"}}")
                    .json();

            assertThat(run.at("/rows/written").asInt()).isEqualTo(2);
            assertThat(server.get("/api/runs/1").json().get("details")).hasSize(2);
            server.get("/api/openapi.json").json().get("paths").properties().stream()
                    .filter(path -> path.getValue().has("get") && !path.getKey().contains("{row}"))
                    .map(path -> path.getKey().replace("{job}", "job").replace("{id}", "1"))
                    .forEach(path ->
                            assertThat(server.get(path).status()).as(path).isEqualTo(200));
        }
    }

    @Test
    void aRunningJobCannotStartAgainButCanBeCancelledAndStopsWithTheServer() throws Exception {
        project.job(GATED, TO_CSV);
        db.execute("SELECT pg_advisory_lock(1)");
        try (var server = new ServerProcess(project)) {
            assertThat(server.post("/api/jobs/job/runs", "").status()).isEqualTo(202);
            Await.until(() -> db.count(WAITING) == 1);
            assertThat(server.post("/api/jobs/job/runs", "").status()).isEqualTo(409);
            project.run().failed(4, "already running");
            project.tranche("serve", "--port", "0").failed(2, "Another `tranche serve`");

            assertThat(server.post("/api/runs/1/cancel", "").status()).isEqualTo(202);
            Await.until(() ->
                    server.get("/api/runs/1").json().path("error").asText().contains("cancelled")
                            && db.count(WAITING) == 0);

            Await.until(() -> server.post("/api/jobs/job/runs", "").status() == 202);
            Await.until(() -> db.count(WAITING) == 1);
            server.process().destroy();
            assertThat(server.process().waitFor(30, TimeUnit.SECONDS)).isTrue();
        }
        db.awaitTrancheGone();
        assertThat(project.ledgerRows("SELECT error FROM tranche_runs WHERE id = 2"))
                .containsExactly("The server was stopped.");
    }

    @Test
    void firingsMissedWhileDownAreMadeUpOnce() throws Exception {
        project.job(TABLE_T, TO_CSV, "schedule: '0 0 0 1 1 ?'");
        project.write(
                "config/jobs/later.yaml", TABLE_T + "\n" + TO_CSV.replace("out", "x") + "\nschedule: '0/1 * * * * ?'");
        String runs = "SELECT triggered_by FROM tranche_runs WHERE job = 'job'";
        for (int start = 0; start < 3; start++) {
            try (var server = new ServerProcess(project)) {
                // Schedules are set up in order of name, so by this job's run the other has had its turn.
                Await.until(() -> server.log().contains("later: run"));
                Await.until(() -> !server.get("/api/jobs/job").body().contains("running"));
                server.process().destroy();
                server.process().waitFor();
            }
            assertThat(project.ledgerRows(runs)).isEqualTo(start == 0 ? List.of() : List.of("catch-up"));
            if (start == 0) {
                project.ledgerRows(
                        "UPDATE tranche_schedules SET served_until = '2020-06-01T00:00:00Z' WHERE job = 'job' RETURNING job");
            }
        }
    }

    @Test
    void webhooksAndUsersRoutesHearOfRunsAndRoutesStartJobs() throws Exception {
        var posts = new CopyOnWriteArrayList<String>();
        var hook = com.sun.net.httpserver.HttpServer.create(
                new java.net.InetSocketAddress(java.net.InetAddress.getLoopbackAddress(), 0), 0);
        hook.createContext("/", exchange -> {
            posts.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            exchange.sendResponseHeaders(500, -1);
            exchange.close();
        });
        hook.start();
        String notify = "notify: [{when: [failed, rejects], webhook: 'http://127.0.0.1:"
                + hook.getAddress().getPort() + "/planted-secret-2'}]";
        project.job(TABLE_T, TO_CSV, notify);
        project.write(
                "config/jobs/next.yaml", TABLE_T.replace("table: t", "table: none") + "\n" + TO_CSV + "\n" + notify);
        project.write("config/routes/a-broken.yaml", "- route: {nonsense: 1}");
        project.write("config/routes/chain.yaml", """
                - from:
                    uri: timer:once?repeatCount=1&delay=0
                    steps:
                      - setBody: {constant: job}
                      - to: direct:tranche-run
                - from:
                    uri: direct:tranche-finished
                    steps:
                      - log: "heard of ${header.job}: ${header.status}"
                      - filter:
                          simple: "${header.job} == 'job'"
                          steps:
                            - setHeader: {name: job, constant: next}
                            - to: direct:tranche-run
                """);
        try (var server = new ServerProcess(project)) {
            Await.until(() -> server.log().contains("heard of next: failed"));

            assertThat(server.log())
                    .contains("heard of job: succeeded", "a-broken.yaml was not loaded", "it answered 500")
                    .doesNotContain("planted-secret-2");
            assertThat(posts).hasSize(2).allMatch(post -> post.contains("\"job\":\"next\",\"status\":\"failed\""));
        } finally {
            hook.stop(0);
        }
    }

    @Test
    void aUsersRouteReachesTheProjectsConnectionsByName() throws Exception {
        // `load` is also the name of the engine's own steps, and one connection must be enough for the two in turn.
        project.write(
                "config/tranche.yaml",
                "connections:\n  warehouse: {%1$s, max-connections: 1}\n  load: {%1$s}".formatted(db.settings()));
        project.write("config/routes/sql.yaml", """
          - from:
              uri: timer:once?repeatCount=1&delay=0
              steps:
                - setBody: {constant: "INSERT INTO g VALUES (1, 'jdbc')"}
                - to: jdbc:warehouse
                - to: "sql:INSERT INTO g VALUES (2, 'sql')?dataSource=#warehouse"
                - setBody: {constant: "INSERT INTO g VALUES (3, 'named like a step')"}
                - to: jdbc:load
          """);
        try (var server = new ServerProcess(project)) {
            Await.until(() -> db.count("g") == 3 || server.log().contains("rror"));

            assertThat(db.rows("SELECT k FROM g ORDER BY 1")).as(server.log()).containsExactly("1", "2", "3");
        }
    }
}
