package dev.tranche.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.problem.Secrets;
import dev.tranche.testing.Await;
import dev.tranche.testing.LocalServer;
import dev.tranche.testing.PostgresProjectTest;
import dev.tranche.testing.Webhook;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The server outlasts what goes wrong around it, and says when it cannot work. */
class StayingUpTest extends PostgresProjectTest {
    private static final String FILES = "source: {files: '*.csv'}";
    private static final String WAITS = "before: ['select pg_advisory_xact_lock(1)']";

    private final Webhook webhook = new Webhook();
    private final List<String> alerts = webhook.alerts;

    @BeforeEach
    void listen() throws IOException {
        db.execute("CREATE TABLE t AS SELECT 1 AS k; CREATE TABLE g (n serial, k int)");
    }

    @AfterEach
    void stopListening() {
        webhook.close();
    }

    private String notifying() {
        return webhook.notifying();
    }

    private void awaitBlockedRun() {
        Await.until(() -> db.count("pg_locks WHERE locktype = 'advisory' AND NOT granted") > 0);
    }

    /** A connection that is refused as by a server that is full, until {@link #letIn}. */
    private String shutOut() {
        String role = db.rows("SELECT current_database()").get(0);
        db.execute("CREATE ROLE " + role + " LOGIN PASSWORD 'swordfish' CONNECTION LIMIT 0 IN ROLE postgres");
        return "{url: '" + db.url() + "', user: " + role + ", password: swordfish}";
    }

    private void letIn(int connections) {
        db.execute("ALTER ROLE " + db.rows("SELECT current_database()").get(0) + " CONNECTION LIMIT " + connections);
    }

    private void connect(String connections) {
        project.write("config/tranche.yaml", "stores: {lake: {url: ./lake}}\nconnections: {db: " + connections);
    }

    @Test
    void aFileThatIsRemovedWhileItLoadsDoesNotStopTheFolder() throws IOException {
        db.execute("SELECT pg_advisory_lock(1)");
        try (var server = new LocalServer(project.job(FILES, into("append"), WAITS))) {
            project.write("inbox/job/a.csv", "k\n1\n");
            awaitBlockedRun();
            Files.delete(project.path(
                    "inbox/job/taken/" + project.files("inbox/job/taken").get(0)));
            db.execute("SELECT pg_advisory_unlock(1)");
            Await.until(() -> server.log().contains("a.csv was removed from taken/"));
            project.write("inbox/job/b.csv", "k\n2\n");
            Await.until(() -> db.count("g WHERE k = 2") == 1);
        }
    }

    @Test
    void filesWaitOutAnOutageAndLoadInOrderButABadOneDoesNotHoldThemUp() throws IOException {
        connect(shutOut() + "}");
        for (int k = 1; k <= 50; k++) {
            Files.setLastModifiedTime(
                    project.write("inbox/job/" + k + ".csv", "k\n" + (k == 7 ? "seven" : k) + "\n"),
                    FileTime.fromMillis(k * 1000L));
        }
        try (var server = new LocalServer(project.job(FILES, into("append")))) {
            Await.until(() -> server.log().contains("will be tried again in order"));
            letIn(-1);
            Await.until(() -> project.path("inbox/job/done/50.csv").toFile().exists());
        }
        assertThat(db.rows("SELECT k FROM g ORDER BY n"))
                .map(Integer::valueOf)
                .hasSize(49)
                .isSorted();
        assertThat(project.files("inbox/job/failed")).containsExactly("7.csv", "7.csv.error.txt");
    }

    @Test
    void aCancelGetsThroughWhileRequestsWaitForTheRunsConnections() {
        connect("{" + db.settings() + ", max-connections: 3}}");
        db.execute("SELECT pg_advisory_lock(1)");
        ExecutorService clients = Executors.newCachedThreadPool();
        try (var server = new LocalServer(project.job(TABLE_T, into("append"), WAITS))) {
            String run =
                    "/api/runs/" + server.post("/api/jobs/job/runs", "").json().get("run");
            awaitBlockedRun();
            var waiting = IntStream.range(0, 30)
                    .mapToObj(any -> CompletableFuture.supplyAsync(
                            () -> server.get("/api/jobs/job/errors").status(), clients))
                    .toList();
            LockSupport.parkNanos(Duration.ofSeconds(1).toNanos());
            assertThat(waiting).noneMatch(CompletableFuture::isDone);
            assertThat(server.post(run + "/cancel", "").status()).isEqualTo(202);
            assertThat(waiting).map(CompletableFuture::join).containsOnly(200);
        } finally {
            clients.shutdown();
        }
    }

    @Test
    void aRunThatDiedWithItsProcessIsInterruptedAtOnceAndALiveOneIsNot() {
        db.execute("SELECT pg_advisory_lock(1)");
        project.job(TABLE_T, into("append"), WAITS).runAndKill(() -> db.count("pg_locks WHERE NOT granted") > 0);
        project.write(
                "config/jobs/live.yaml",
                TABLE_T + "\n" + TO_CSV + "\nbefore: [{connection: db, sql: 'select pg_advisory_xact_lock(1)'}]");
        var live = CompletableFuture.supplyAsync(() -> project.tranche("run", "live"));
        Await.until(() -> project.ledgerRows("SELECT 1 FROM tranche_runs").size() == 2);
        try (var server = new LocalServer(project)) {
            assertThat(server.get("/api/runs/1").json().get("error").asText()).contains("interrupted");
            assertThat(server.get("/api/runs/2").json().get("status").asText()).isEqualTo("running");
        }
        db.execute("SELECT pg_advisory_unlock(1)");
        live.join().succeeded();
    }

    @ParameterizedTest
    @ValueSource(strings = {"family", "variable", "ledger"})
    void aJobThatCannotEvenStartIsAnnounced(String obstacle) {
        connect(
                obstacle.equals("variable")
                        ? "{url: '" + db.url() + "', password: '${UNSET}'}}"
                        : shutOut() + "}\n" + (obstacle.equals("ledger") ? "ledger: {connection: db}" : ""));
        project.job(
                obstacle.equals("family") ? "source: {connection: db, tables: 't*'}" : TABLE_T,
                TO_CSV,
                notifying(),
                "schedule: '* * * * * ?'");
        assertThat(project.run().exit()).isNotZero();
        assertThat(alerts).singleElement().asString().contains("\"status\":\"failed\"");
        try (var server = new LocalServer(project)) {
            Await.until(() -> alerts.size() > 1);
            assertThat(server.log() + alerts).doesNotContain("swordfish");
        }
    }

    @Test
    void aFileThatWaitsForABrokenJobIsAnnounced() {
        project.job(FILES, into("upsert"), notifying()).write("inbox/job/a.csv", "k\n1\n");
        try (var server = new LocalServer(project)) {
            Await.until(() -> !alerts.isEmpty());
            assertThat(server.log() + alerts).contains("Files are waiting", "upsert");
            project.job(FILES, into("append"), notifying());
            Await.until(() -> db.count("g") == 1);
            assertThat(alerts).hasSize(1);
        }
    }

    @Test
    void healthFailsWhileTheLedgerCannotBeWritten() {
        connect(shutOut() + "}\nledger: {connection: db}");
        try (var server = new LocalServer(project)) {
            Await.until(() -> server.get("/health").status() == 503);
            assertThat(server.get("/health").body()).contains("ledger");
            letIn(-1);
            Await.until(() -> server.get("/health").status() == 200);
        }
    }

    @Test
    void aDutyOutlivesAnError() {
        var health = new Health(new Log(new PrintWriter(Writer.nullWriter()), new Secrets()));
        health.attend("watching", () -> {
            throw new OutOfMemoryError();
        });
        assertThat(health.problem()).contains("watching fails");
        health.attend("watching", () -> {});
        assertThat(health.problem()).isEmpty();
    }

    @Test
    void aLinkWorksOnceAndACommandGivesAnother() {
        project.tranche("link").failed(2, "tranche serve");
        try (var server = new LocalServer(project)) {
            for (String link : List.of(
                    server.link(), project.tranche("link").succeeded().out().strip())) {
                String key = link.replaceFirst(".*#key=", "");
                String lasting = server.send("GET", "/api/sign-in", "", key).newKey();
                assertThat(server.send("GET", "/api/jobs", "", key).status()).isEqualTo(401);
                assertThat(server.send("GET", "/api/jobs", "", lasting).status())
                        .isEqualTo(200);
            }
        }
    }
}
