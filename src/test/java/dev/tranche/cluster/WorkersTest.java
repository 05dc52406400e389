package dev.tranche.cluster;

import static dev.tranche.cluster.TestCluster.GATED;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tranche.config.Environment;
import dev.tranche.config.Json;
import dev.tranche.config.Project;
import dev.tranche.engine.Engine;
import dev.tranche.problem.Secrets;
import dev.tranche.run.Workspace;
import dev.tranche.testing.Artemis;
import dev.tranche.testing.Await;
import dev.tranche.testing.Lakehouse;
import dev.tranche.testing.S3Server;
import dev.tranche.testing.TestDatabase;
import dev.tranche.testing.TestProject;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.TextMessage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs and workers in this JVM, each with an engine and a project folder of its own, over a real broker. */
@Timeout(60)
@Tag("server")
class WorkersTest {
    private static final String SOURCE =
            "source: {connection: db, table: t}\nwindow: {column: d, every: day, undated: skip}";
    private static final String TO_LAKE = "export: [{store: lake, folder: out, format: csv}]";
    private static final String N_AS_NUMBER = "columns: {n: {type: integer}}";

    private final Deque<AutoCloseable> started = new ArrayDeque<>();
    private final List<String> log = new CopyOnWriteArrayList<>();
    private TestCluster cluster;
    private TestProject node;

    @BeforeEach
    void create(@TempDir Path folder) {
        cluster = new TestCluster(folder);
        started.push(cluster);
        cluster.createTable("t", 4);
        cluster.job("job", SOURCE, TO_LAKE);
        node = cluster.newNode();
    }

    @AfterEach
    void stop() throws Exception {
        while (!started.isEmpty()) {
            started.pop().close();
        }
    }

    private Worker startWorker(TestProject project, int slots) {
        Workspace workspace =
                Workspace.forWriting(new Project(project.path(""), new Environment(Map.of(), new Secrets())));
        var engine = new Engine();
        started.push(workspace);
        started.push(engine);
        return new Worker(workspace, engine, cluster.name + "-" + started.size(), slots, log::add);
    }

    private TestProject startWorker() {
        TestProject project = cluster.newNode();
        startWorker(project, 4);
        return project;
    }

    private List<String> published() {
        return cluster.shared().csvRows("lake/out");
    }

    private void assertNothingIsLeftStaged() {
        assertThat(cluster.shared().files("lake/_tranche")).noneMatch(file -> file.contains("stag"));
    }

    private JMSContext jms() {
        var client = Artemis.shared().client();
        JMSContext context = client.createContext(JMSContext.SESSION_TRANSACTED);
        started.push(client);
        started.push(context);
        return context;
    }

    @Test
    void filesPartsCountsAndRejectsAreThoseOfASingleNode() throws IOException {
        cluster.db.execute("""
                INSERT INTO t SELECT k, '2025-01-02', k::text FROM generate_series(1000, 9000) k;
                INSERT INTO t VALUES (-1, NULL, '5');
                CREATE TABLE consumer (n numeric(9, 2), k int NOT NULL);
                CREATE TABLE known AS SELECT k FROM t WHERE k <> 3;
                CREATE TABLE cutoffs AS SELECT date '2025-01-03' AS d""");
        cluster.job("job", """
                source: {connection: db, table: t}
                window: {column: d, every: day}
                parallel: 3
                rules:
                  - {name: known, column: k, references: {connection: db, table: known, column: k}}
                  - {name: early, column: d, max: cutoff, action: report}
                errors: {limit: unlimited}
                export:
                  - {store: lake, folder: out, format: csv, max-file-size: 20KB, consumer: {connection: db, table: consumer}}
                  - {store: data, folder: pq, format: parquet, layout: hive}""");
        TestProject worker = startWorker();
        TestProject single = cluster.singleNode();

        JsonNode report = node.run().succeeded().json();

        assertThat(report.get("rows")).isEqualTo(single.run().succeeded().json().get("rows"));
        assertThat(report.at("/rows/rejected").asInt()).isEqualTo(5);
        assertThat(log).filteredOn(line -> line.endsWith("taken")).hasSize(5);
        assertThat(TestCluster.files(cluster.shared(), "out"))
                .isEqualTo(TestCluster.files(single, "out"))
                .containsKey("2025-01-02.part-0003.csv");
        assertThat(cluster.objects("pq")).isEqualTo(TestCluster.files(single, "pq"));
        String errors = "SELECT k, n, ERR$$$_STATUS, ERR$$$_ORIGIN, ERR$$$_ERROR_REASON FROM job_err";
        assertThat(cluster.ledger.rows(errors))
                .containsExactlyInAnyOrderElementsOf(single.ledgerRows(errors))
                .hasSize(24);
        assertThat(cluster.objects("_tranche")).containsOnlyKeys("pq/manifest.json");
        assertNothingIsLeftStaged();
        assertThat(worker.files("var/spool")).isEmpty();
        node.tranche("verify", "job").succeeded();
    }

    @Test
    void workersWriteTheFilesOfAnIcebergTableUnderItsFieldIds() {
        cluster.db.execute(
                "INSERT INTO t SELECT k, '2025-01-02', md5(k::text) || md5((-k)::text) FROM generate_series(1000, 25000) k; ALTER TABLE t ADD gone int");
        cluster.job(
                "job",
                SOURCE,
                "export: [{store: lake, folder: ice, format: iceberg}, {store: data, folder: ice, format: iceberg}]");
        startWorker();
        node.run().succeeded();
        cluster.db.execute("ALTER TABLE t DROP gone");
        node.run().succeeded();
        cluster.db.execute("ALTER TABLE t ADD added int DEFAULT 7");
        node.run().succeeded();

        assertThat(log).filteredOn(line -> line.endsWith("taken")).hasSize(12);
        assertThat(Lakehouse.query(
                        Lakehouse.inFolder(cluster.shared().path("lake/ice")), "SELECT count(*), sum(added) FROM t"))
                .isEqualTo(cluster.db.rows("SELECT count(*), sum(added) FROM t"));
        assertNothingIsLeftStaged();
        node.tranche("verify", "job").succeeded();
    }

    @Test
    void unchangedWindowsAreNotOrderedAndShrunkOnesAreRetired() {
        startWorker();
        node.run().succeeded();
        log.clear();
        cluster.db.execute("DELETE FROM t WHERE k = 0 OR d = '2025-01-04'");

        assertThat(node.run().succeeded().windows()).containsExactly(1L, 2L, 1L, 0L);

        assertThat(log).filteredOn(line -> line.endsWith("taken")).hasSize(2);
        assertThat(published()).hasSize(59);
        assertThat(cluster.shared().files("lake/_tranche/out/retired"))
                .containsExactly("2/2025-01-01.csv", "2/2025-01-04.csv");
    }

    @Test
    void aSourceWithNoSharedSnapshotIsReadByWorkersOnlyIfTheJobGivesUpTheMoment() throws IOException {
        TestDatabase h2 = TestDatabase.h2();
        started.push(h2);
        h2.execute(
                "CREATE TABLE t AS SELECT x AS k, DATEADD(DAY, MOD(x, 3), DATE '2025-01-01') AS d FROM SYSTEM_RANGE(1, 90)");
        TestProject worker = cluster.newNode();
        String config =
                node.read("config/tranche.yaml").replace(cluster.db.settings(), h2.settings() + ", max-connections: 1");
        Stream.of(node, worker).forEach(each -> each.write("config/tranche.yaml", config));
        startWorker(worker, 2);
        assertThat(node.run().succeeded().err()).contains("runs here and not on workers", "source.snapshot: none");
        String job = node.read("config/jobs/job.yaml").replace("table: t", "table: t, snapshot: none");
        Stream.of(node, worker).forEach(each -> each.write("config/jobs/job.yaml", job));

        assertThat(node.run("--force").succeeded().rows()).containsExactly(90L, 90L, 0L);
        assertThat(node.run().succeeded().windows()).containsExactly(0L, 3L, 0L, 0L);

        assertThat(log)
                .filteredOn(line -> line.endsWith("30 rows staged, 0 rejected"))
                .hasSize(6);
        assertNothingIsLeftStaged();
    }

    @Test
    void workersReadInTheRunsSnapshotAndWithItsParameters() {
        cluster.db.execute("CREATE TABLE cutoffs AS SELECT date '2025-01-04' AS d");
        cluster.job(
                "job",
                SOURCE,
                TO_LAKE,
                "parallel: 1",
                "columns: {" + GATED + "}",
                "rules: [{name: early, column: d, max: cutoff}]");
        startWorker();
        cluster.hold(1);
        var run = TestCluster.startRun(node, "job");
        cluster.awaitHeldReaders(1);

        cluster.db.execute("UPDATE t SET d = '2025-01-04' WHERE k < 30; UPDATE cutoffs SET d = '2025-01-01'");
        cluster.release(1);

        assertThat(run.join().succeeded().rows()).containsExactly(80L, 80L, 0L);
        assertThat(published()).contains("25,2025-01-02,25,\"\"").doesNotHaveDuplicates();
    }

    @Test
    void aWindowPastTheLimitIsNotPublishedAndItsRejectsStay() {
        cluster.db.execute("UPDATE t SET n = 'y' WHERE k = 25");
        cluster.job("job", SOURCE, TO_LAKE, N_AS_NUMBER, "errors: {limit: 1}");
        startWorker();

        node.run().failed(3, "2025-01-02", "2 of 20 rows were rejected");

        assertThat(published()).hasSize(57);
        assertThat(cluster.ledger.rows("SELECT k, ERR$$$_STATUS FROM job_err"))
                .containsExactlyInAnyOrder("7|open", "25|rolled-back", "27|rolled-back", "47|open", "67|open");
        assertNothingIsLeftStaged();
    }

    @Test
    void whatCannotBeSpreadRunsOnTheCoordinatorAndSaysWhy() {
        cluster.configure("worker-wait: 1s", "");
        cluster.job("job", SOURCE, TO_LAKE, "rules: [{name: once, unique: [n]}]", "errors: {limit: 1}");
        TestProject.Result unique = node.run().succeeded();
        assertThat(unique.rows()).containsExactly(80L, 76L, 4L);
        assertThat(unique.err()).contains("not on workers", "`unique`");

        cluster.db.execute(
                "CREATE TABLE slow AS SELECT k, date '2025-01-01' + k % 200 AS d FROM generate_series(1, 20000) k; ANALYZE slow");
        cluster.job(
                "scan",
                SOURCE.replace("table: t", "table: slow, where: (SELECT pg_sleep(0.4)) IS NOT NULL"),
                TO_LAKE.replace("out", "scan"));
        assertThat(node.tranche("run", "scan").succeeded().err()).contains("not on workers", "no index");

        cluster.configure("worker-wait: 1s", "max-connections: 1");
        cluster.job("job", SOURCE, TO_LAKE);
        assertThat(node.run().succeeded().err()).contains("not on workers", "max-connections");

        node.write("a.csv", "k\n1\n");
        cluster.job("file", "source: {files: a.csv}", TO_LAKE.replace("out", "file"));
        assertThat(node.tranche("run", "file", "--json").succeeded().rows()).containsExactly(1L, 1L, 0L);
    }

    @Test
    void aWorkerWithOtherSettingsOrAnotherStoreRefuses() {
        TestProject worker = startWorker();
        worker.job(SOURCE.replace("table: t", "table: t, where: k > 5"), TO_LAKE);
        node.run().failed(2, "Worker " + cluster.name, "settings for job job differ");
        assertThat(published()).isEmpty();

        cluster.job("job", SOURCE, TO_LAKE.replace("lake", "own"));
        node.run().failed(2, "does not find the run's files in own:out");
        assertThat(worker.files("own")).isEmpty();
        assertThat(node.files("own")).isEmpty();
    }

    @Test
    void aWindowThatKeepsFailingIsDeadLetteredAndTheOthersArePublished() {
        cluster.db.execute("""
                CREATE FUNCTION flaky(d date) RETURNS int LANGUAGE plpgsql AS $$ BEGIN
                  IF d = '2025-01-02' THEN RAISE 'the disk is full' USING ERRCODE = '53100'; END IF; RETURN 1; END $$""");
        cluster.job("job", SOURCE, TO_LAKE, "columns: {f: {sql: flaky(d)}}");
        startWorker();

        TestProject.Result result =
                node.run().failed(1, "Window 2025-01-02 was not published: Worker", "the disk is full");

        assertThat(result.windows()).containsExactly(3L, 0L, 0L, 1L);
        assertThat(log).filteredOn(line -> line.endsWith("2025-01-02: taken")).hasSize(3);
    }

    @Test
    void anOrderNamesItsWindowAndHoldsNoSecretAndOneThatOutlivesFiveWorkersFailsTheRun() throws Exception {
        cluster.job("job", "source: {connection: db, table: t}", TO_LAKE);
        JMSContext jms = jms();
        JMSConsumer dying = jms.createConsumer(jms.createQueue(cluster.name + ".orders"));
        var run = TestCluster.startRun(node, "job");
        for (int delivery = 1; delivery <= 5; delivery++) {
            String text = ((TextMessage) dying.receive(20_000)).getText();
            assertThat(Json.MAPPER.readTree(text).fieldNames())
                    .toIterable()
                    .containsExactly("version", "run", "job", "window", "outputs", "settings", "staging", "snapshot");
            assertThat(text).doesNotContain(Artemis.PASSWORD, S3Server.shared().secretKey(), "jdbc:");
            jms.rollback();
        }
        dying.close();
        startWorker();

        run.join().failed(1, "Window all was not published", "delivered 5 times");
    }

    @Test
    void aMessageOfAnotherVersionOrOfNoneIsRefusedOnBothSides() throws Exception {
        JMSContext jms = jms();
        JMSConsumer newer = jms.createConsumer(jms.createQueue(cluster.name + ".orders"));
        cluster.job("job", "source: {connection: db, table: t}", TO_LAKE);
        var run = TestCluster.startRun(node, "job");
        Message order = newer.receive(20_000);
        jms.createProducer()
                .setProperty("order", order.getStringProperty("order"))
                .setProperty("coordinator", order.getStringProperty("coordinator"))
                .send(jms.createQueue(cluster.name + ".reports"), "{\"version\": 2}");
        jms.commit();
        run.join().failed(2, "format version 2");
        newer.close();

        startWorker();
        var orders = jms.createQueue(cluster.name + ".orders");
        jms.createProducer()
                .send(orders, "{\"version\": 2}")
                .send(orders, "{\"version\": 1}")
                .send(orders, "[")
                .send(orders, new byte[] {1});
        jms.commit();
        JMSConsumer reports = jms.createConsumer(jms.createQueue(cluster.name + ".reports"));
        var refusals = new ArrayList<String>();
        while (refusals.size() < 4) {
            refusals.add(reports.receiveBody(String.class, 20_000));
        }
        assertThat(refusals)
                .filteredOn(text -> text.contains("format version 2"))
                .hasSize(1);
        assertThat(refusals)
                .filteredOn(text -> text.contains("not one of Tranche's"))
                .hasSize(3);
    }

    @Test
    void withNoWorkerOrNoBrokerARunSaysSoAndFails() throws IOException {
        cluster.configure("worker-wait: 1s", "");
        node.run().failed(1, "warning: No worker is listening", "waits for up to 1 s", "cluster.worker-wait");

        try (var closed = new ClosedPort()) {
            node.write(
                    "config/tranche.yaml",
                    node.read("config/tranche.yaml")
                            .replace(Artemis.shared().url(), closed.url() + "?trustStorePassword=hush-hush"));
            assertThat(node.run()
                            .failed(1, "The broker " + closed.url() + " does not answer")
                            .err())
                    .doesNotContain("hush");
        }
        assertThat(cluster.shared().files("lake")).isEmpty();
    }

    @Test
    void aWorkerMayStartBeforeItsBroker() throws IOException {
        Artemis.shared().kill();
        try {
            startWorker();
            Await.until(() -> log.stream().anyMatch(line -> line.contains("The worker keeps trying")));
        } finally {
            Artemis.shared().start();
        }

        assertThat(node.run().succeeded().rows()).containsExactly(80L, 80L, 0L);
    }

    /** Bound, so that nothing else can have it, and not listening. */
    private static final class ClosedPort implements AutoCloseable {
        private final java.net.Socket socket = new java.net.Socket();

        ClosedPort() throws IOException {
            socket.bind(new java.net.InetSocketAddress(java.net.InetAddress.getLoopbackAddress(), 0));
        }

        String url() {
            return "tcp://127.0.0.1:" + socket.getLocalPort();
        }

        @Override
        public void close() throws IOException {
            socket.close();
        }
    }

    @Test
    void aWindowThatTakesTooLongFailsTheRunAndItsWorkerDropsIt() {
        cluster.configure("window-timeout: 2s", "");
        cluster.job("job", SOURCE, TO_LAKE, "columns: {" + GATED + "}");
        startWorker();
        cluster.hold(2);

        node.run().failed(1, "2025-01-02", "cluster.window-timeout");

        Await.until(() -> log.stream().anyMatch(line -> line.contains("2025-01-02: Run 1 is not under way")));
        cluster.awaitHeldReaders(0);
        assertNothingIsLeftStaged();
    }

    @Test
    void aWorkerThatIsStoppedGivesItsWindowToAnother() {
        cluster.job("job", SOURCE, TO_LAKE, "columns: {" + GATED + "}");
        Worker first = startWorker(cluster.newNode(), 2);
        cluster.hold(2);
        var run = TestCluster.startRun(node, "job");
        cluster.awaitHeldReaders(1);

        first.close();
        startWorker();
        cluster.release(2);

        assertThat(run.join().succeeded().rows()).containsExactly(80L, 80L, 0L);
        assertThat(log)
                .containsSubsequence(
                        "an order goes back to the broker. The worker is stopping.",
                        "job, run 1, window 2025-01-02: taken, on delivery 2");
    }

    @Test
    void maxConnectionsHoldsForAllNodesTogether() {
        cluster.configure("", "max-connections: 3");
        Stream.of("a", "b")
                .forEach(job -> cluster.job(job, SOURCE, TO_LAKE.replace("out", job), "columns: {" + GATED + "}"));
        startWorker();
        IntStream.rangeClosed(1, 4).forEach(cluster::hold);
        var first = TestCluster.startRun(node, "a");
        cluster.awaitHeldReaders(2);
        var second = TestCluster.startRun(cluster.newNode(), "b");
        Await.until(() -> cluster.ledger.count(
                        "pg_stat_activity WHERE query LIKE 'SELECT slot %' AND backend_start"
                                + " > (SELECT started::timestamptz FROM tranche_runs WHERE job = 'a') AND datname = current_database()")
                > 0);

        assertThat(cluster.db.count(
                        "pg_stat_activity WHERE application_name = 'tranche' AND datname = current_database()"))
                .isEqualTo(3);
        assertThat(log).hasSize(2);

        IntStream.rangeClosed(1, 4).forEach(cluster::release);
        Stream.of(first, second)
                .forEach(run -> assertThat(run.join().succeeded().rows()).containsExactly(80L, 80L, 0L));
        assertThat(cluster.ledger.count("pg_locks WHERE locktype = 'advisory' AND objsubid = 2"))
                .isZero();
    }

    @Test
    void runsNeedNoRightToManageTheBroker() {
        TestProject worker = cluster.newNode();
        String config =
                node.read("config/tranche.yaml").replace("user: " + Artemis.USER, "user: " + Artemis.PLAIN_USER);
        Stream.of(node, worker).forEach(each -> each.write("config/tranche.yaml", config));
        startWorker(worker, 1);

        assertThat(node.run().succeeded().rows()).containsExactly(80L, 80L, 0L);
    }

    @Test
    void wrongSettingsAreNamedAndShowNoPassword() {
        String good = node.read("config/tranche.yaml");
        node.write("config/tranche.yaml", good.replace(Artemis.PASSWORD, "a-wrong-password"));
        for (TestProject.Result refused : List.of(node.run("--verbose"), node.tranche("worker", "--verbose"))) {
            assertThat(refused.exit()).isEqualTo(2);
            assertThat(refused.out() + refused.err())
                    .contains("refused cluster.user")
                    .doesNotContain("a-wrong-password");
        }
        node.tranche("worker", "--windows", "0").failed(2, "1 to 64");
        node.write("config/tranche.yaml", good.replace("ledger: {connection: ops}", ""));
        node.run().failed(2, "a cluster shares its ledger");
        node.write("config/tranche.yaml", good.replace("tcp://", "amqp://"));
        node.tranche("check").failed(2, "tcp://host:61616");
        cluster.singleNode().tranche("worker").failed(2, "has no `cluster`");
    }
}
