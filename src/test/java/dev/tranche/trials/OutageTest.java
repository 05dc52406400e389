package dev.tranche.trials;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tranche.config.ConnectionConfig;
import dev.tranche.database.Databases;
import dev.tranche.database.Session;
import dev.tranche.database.Snapshots;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.testing.Postgres;
import dev.tranche.testing.TestProject;
import dev.tranche.trials.Link.Action;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Faults at the very request where they are hardest to get right. */
@Tag("server")
class OutageTest {
    @TempDir
    Path folder;

    private Site site;

    private Workload open(Workload.Kind kind, boolean ledgerInDatabase) {
        site = new Site(folder, Postgres.newDatabase(), 1, ledgerInDatabase);
        Workload workload = kind.at.apply(site);
        workload.change();
        workload.finish();
        workload.change();
        return workload;
    }

    @AfterEach
    void close() {
        site.close();
    }

    private static Predicate<Tripwire.Request> saying(String words) {
        return request -> request.start().contains(words);
    }

    private Tripwire loseReplyThenConnection(Predicate<Tripwire.Request> which) {
        return site.arm(new Tripwire(which, 1, Action.LOSE_REPLY).then(Action.RESET, Integer.MAX_VALUE));
    }

    @Test
    void theReceiptSettlesACommitWhoseReplyWasLost() {
        Workload load = open(Workload.Kind.FILE_LOAD, false);
        site.arm(new Tripwire(Tripwire.Request::isCommit, 1, Action.LOSE_REPLY));
        assertThat(load.run().succeeded().rows()).isEqualTo(load.counts());
        load.assertAsAfterOneCleanRun();
    }

    @Test
    void aCommitWhoseOutcomeCannotBeLearnedIsNotCalledUndone() {
        Workload load = open(Workload.Kind.FILE_LOAD, false);
        loseReplyThenConnection(Tripwire.Request::isCommit);
        load.run().failed(1, "not known whether the load was committed", "TRANCHE_LOADS has a row for run 2");
        load.assertAsAfterOneCleanRun();
        load.finish();
    }

    @ParameterizedTest
    @ValueSource(strings = {"EXPORT", "TABLE_LOAD"})
    void aLostReplyFromTheLedgerChangesNoCount(Workload.Kind kind) {
        Workload workload = open(kind, true);
        Tripwire lost = site.arm(new Tripwire(saying("INSERT INTO tranche_windows "), 1, Action.LOSE_REPLY));
        assertThat(workload.run().succeeded().rows()).isEqualTo(workload.counts());
        assertThat(lost.tripped).isDone();
        assertThat(site.ledgerRows("SELECT SUM(rows_read) FROM tranche_windows WHERE run = 2"))
                .containsExactly(workload.counts().get(0).toString());
    }

    @Test
    void aLedgerThatIsLostAfterTheCommitDoesNotHideIt() {
        Workload load = open(Workload.Kind.TABLE_LOAD, true);
        loseReplyThenConnection(saying("INSERT INTO tranche_windows "));
        assertThat(load.run().failed(1, "The rows are in place").rows()).isEqualTo(load.counts());
        load.assertAsAfterOneCleanRun();
    }

    @Test
    void aRunThatSpoolsNothingStillClearsTheSpool() {
        Workload load = open(Workload.Kind.FILE_LOAD, false);
        site.project.write("var/spool/job/1.spool", "the rows of a replay that was killed");
        load.runCleanly();
        assertThat(site.project.files("var/spool")).isEmpty();
    }

    @Test
    void aRebuildTakesNothingFromOneOutputUntilAnyRunCouldFinishTheOther() {
        Workload rebuild = open(Workload.Kind.REBUILD, false);
        var lake = new Shelf.Lake(site.project);
        var before = lake.sheets("out");
        site.arm(new Tripwire(request -> request.isUpload() && !request.start().contains("/lock"), 1, Action.HTTP_403)
                .then(Action.HTTP_403, Integer.MAX_VALUE));
        rebuild.run().failed(2, "access is denied");
        assertThat(lake.sheets("out")).isEqualTo(before);

        site.arm(new Tripwire(
                        request -> request.isUpload()
                                && !request.start()
                                        .lines()
                                        .findFirst()
                                        .orElse("")
                                        .contains("_tranche"),
                        3,
                        Action.HTTP_403)
                .then(Action.HTTP_403, Integer.MAX_VALUE));
        rebuild.run().failed(2, "access is denied");
        site.arm(Tripwire.none());
        site.project.run().succeeded();
        rebuild.assertAsAfterOneCleanRun();
    }

    @Test
    void aLoadToAServerThatStopsListeningIsTriedAgain() {
        open(Workload.Kind.FILE_LOAD, false);
        String settings = site.project.read("config/tranche.yaml");
        site.project.write(
                "config/tranche.yaml",
                settings.replace("sslmode=disable", "sslmode=disable&socketTimeout=3&sendBufferSize=8192"));
        site.project.write("in.csv", Row.csv(List.of(new Row(1, Row.FIRST_DAY, "x".repeat(900_000), 1))));
        // The message that carries rows to COPY.
        Tripwire clog = site.arm(new Tripwire(request -> request.start().startsWith("d"), 1, Action.CLOG));
        CompletableFuture<TestProject.Result> run = CompletableFuture.supplyAsync(site.project::run, Lanes.THREADS);
        clog.tripped.orTimeout(1, TimeUnit.MINUTES).join();
        // As the server does, in time, with a client that it no longer hears from.
        site.db.execute(
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE query LIKE 'COPY%' AND datname = current_database()");
        assertThat(run.orTimeout(40, TimeUnit.SECONDS).join().succeeded().rows())
                .containsExactly(1L, 1L, 0L);
        assertThat(site.db.count("g")).isOne();
    }

    @Test
    void aLostReplyDoesNotSupersedeAnExportedFilesOwnRejects() {
        open(Workload.Kind.FILE_LOAD, false);
        site.project.job(
                "source: {files: in.csv}",
                "columns: {n: {from: n, type: \"decimal(1,0)\"}}",
                "export: [{store: lake, folder: out, format: csv}]",
                "errors: {limit: unlimited, connection: db, table: g_err}");
        long rejected = site.project.run().succeeded().rows().get(2);
        Tripwire lost = site.arm(new Tripwire(saying("THEN 'reported'"), 1, Action.LOSE_REPLY));
        site.project.run("--force").succeeded();
        assertThat(lost.tripped).isDone();
        assertThat(site.db.count("g_err WHERE err$$$_status = 'open'"))
                .isPositive()
                .isEqualTo(rejected);
    }

    @Test
    void anAppendThatCommittedUnrecordedIsNotRepeated() {
        Workload append = open(Workload.Kind.TABLE_APPEND, false);
        loseReplyThenConnection(Tripwire.Request::isCommit);
        append.run().failed(1, "not known whether");
        site.arm(Tripwire.none());
        assertThat(append.run().succeeded().err()).contains("Run 2 is recorded as failed, but had committed");
        append.assertAsAfterOneCleanRun();
        assertThat(append.run().succeeded().rows()).isEqualTo(append.counts());
    }

    @Test
    void anIncrementalAppendGoesOnFromAnUnrecordedCommit() {
        open(Workload.Kind.TABLE_APPEND, false);
        site.project.write(
                "config/tranche.yaml", site.project.read("config/tranche.yaml") + "parameters: {since: last-success}");
        site.project.job(
                "source: {connection: db, table: fresh}",
                "before: ['DELETE FROM fresh', 'INSERT INTO fresh SELECT k, d, v, n FROM t WHERE at >= :since']",
                "load: {connection: db, table: g, mode: append}");
        site.db.execute(
                "TRUNCATE t; CREATE TABLE fresh (LIKE t); ALTER TABLE t ADD at timestamptz DEFAULT now()",
                "INSERT INTO t (k) VALUES (1)");
        loseReplyThenConnection(Tripwire.Request::isCommit);
        site.project.run().failed(1, "not known whether");
        site.arm(Tripwire.none());
        site.db.execute("INSERT INTO t (k) VALUES (2)");
        site.project.run().succeeded();
        assertThat(site.lines("g")).containsExactly("1", "2");
    }

    @Test
    void aWindowThatIsOutOfTriesDoesNotSpoilTheScanOfAnother() {
        site = new Site(folder, Postgres.newDatabase(), 1, false);
        // Two windows have six tries between them. The locks count those, and only the last gets through.
        site.db.execute("""
        CREATE TABLE t AS SELECT k, date '2025-01-01' + k % 2 AS d FROM generate_series(1, 10) k;
        CREATE FUNCTION flaky(k int) RETURNS int LANGUAGE plpgsql AS $$
        DECLARE tries int := (SELECT count(*) FROM pg_locks l JOIN pg_database d ON d.oid = l.database
                              WHERE locktype = 'advisory' AND datname = current_database());
        BEGIN
          IF tries < 5 THEN PERFORM pg_advisory_lock(tries); RAISE io_error; END IF;
          PERFORM pg_sleep(0.03);
          RETURN k;
        END $$""");
        site.project.job(
                "source: {connection: db, table: t}",
                "window: {column: d, every: day}",
                "columns: {k: {sql: flaky(k)}}",
                "export: [{store: lake, folder: out, format: csv}]",
                "parallel: 2");
        assertThat(site.project.run().failed(1, "io_error").windows()).containsExactly(1L, 0L, 0L, 1L);
    }

    @Test
    void aSnapshotThatDiedWithItsConnectionIsNoFaultOfTheData() {
        site = new Site(folder, Postgres.newDatabase(), 1, false);
        var config = new ConnectionConfig("db", site.db.url(), Map.of("user", "postgres"), 1, null);
        try (Session session = new Databases(folder).open(config)) {
            assertThatThrownBy(() -> session.dialect()
                            .snapshots()
                            .join(
                                    session,
                                    ZoneOffset.UTC,
                                    new Snapshots.Subject(List.of(), List.of(), false, false),
                                    "000003E7-0000000B-1"))
                    .isInstanceOf(OperationFailedException.class)
                    .hasMessageContaining("snapshot");
        }
    }
}
