package dev.tranche.trials;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.testing.Await;
import dev.tranche.testing.TestProject;
import dev.tranche.trials.Link.Action;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Injects faults into runs. Each must end in time, with the right counts or a true failure, and leave nothing wrong. */
final class FaultTrial {
    private static final Predicate<Tripwire.Request> STORE = Tripwire.Request::toStore;
    private static final Predicate<Tripwire.Request> DATABASE = STORE.negate();

    private final Workload workload;
    private final Site site;
    private final Lanes totals;
    private final List<Tripwire.Request> usual;
    private int injected;

    FaultTrial(Workload.Kind kind, Site site, Lanes totals) {
        this.site = site;
        this.totals = totals;
        workload = kind.at.apply(site);
        usual = workload.rehearse();
    }

    /** Takes the faults in turn, until this many have struck. */
    void run(List<Fault> faults, int wanted) {
        while (injected < wanted && totals.hasTime()) {
            Fault fault = faults.get(injected % faults.size());
            workload.change();
            Runnable round = () -> {
                inject(fault);
                workload.finish();
            };
            try {
                // The reader's own connection would not outlive a restart.
                if (fault == Fault.DATABASE_RESTART) {
                    round.run();
                } else {
                    totals.count("looks by a polling reader", workload.watched(Duration.ofMillis(200), round));
                }
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("Fault " + (injected + 1) + ", " + fault + ": " + e, e);
            }
        }
        workload.assertNoOrphans();
    }

    private void inject(Fault fault) {
        switch (fault) {
            case DATABASE_RESET -> strike(fault, DATABASE, Action.RESET, Action.PASS, 0);
            case DATABASE_REPLY_LOST -> strike(fault, DATABASE, Action.LOSE_REPLY, Action.PASS, 0);
            case DATABASE_REPLY_CUT -> strike(fault, DATABASE, Action.CUT_REPLY, Action.PASS, 0);
            case DATABASE_OUTAGE -> strike(fault, DATABASE, Action.RESET, Action.RESET, burst());
            case DATABASE_STALL -> {
                site.project.variables().put("TIMEOUT", "3s");
                strike(fault, DATABASE, Action.STALL, Action.PASS, 0);
                site.project.variables().clear();
            }
            case COMMIT_REPLY_LOST -> strike(fault, Tripwire.Request::isCommit, Action.LOSE_REPLY, Action.PASS, 0);
            case COMMIT_REPLY_LOST_THEN_OUTAGE ->
                strike(fault, Tripwire.Request::isCommit, Action.LOSE_REPLY, Action.RESET, burst());
            case STORE_RESET -> strike(fault, STORE, Action.RESET, Action.RESET, burst());
            case STORE_REPLY_CUT -> strike(fault, STORE, Action.CUT_REPLY, Action.PASS, 0);
            case STORE_500 -> strike(fault, STORE, Action.HTTP_500, Action.HTTP_500, burst());
            case STORE_503 -> strike(fault, STORE, Action.HTTP_503, Action.HTTP_503, site.random.nextInt(5));
            case STORE_STALL -> strike(fault, STORE, Action.STALL, Action.PASS, 0);
            case UPLOAD_REPLY_LOST ->
                strike(fault, Tripwire.Request::isUpload, Action.LOSE_REPLY, Action.LOSE_REPLY, site.random.nextInt(8));
            case DATABASE_RESTART -> restartDatabase();
            case ERROR_TABLE_UNWRITABLE -> breakErrorTable();
            case SPOOL_DISK_FULL -> fillSpoolDisk();
        }
    }

    /** How many more requests fail: none, about as many as are retried, or all. */
    private int burst() {
        return List.of(0, 1, 3, 8, Integer.MAX_VALUE).get(site.random.nextInt(5));
    }

    private void strike(Fault fault, Predicate<Tripwire.Request> kind, Action first, Action next, int more) {
        Tripwire tripwire = site.armAtRandom(usual, kind, first).then(next, more);
        judge(fault, workload::run, tripwire.tripped::isDone);
    }

    private TestProject.Result judge(Fault fault, Supplier<TestProject.Result> run, BooleanSupplier struck) {
        long started = System.nanoTime();
        TestProject.Result result = CompletableFuture.supplyAsync(run, Lanes.THREADS)
                .orTimeout(fault.limit.toSeconds(), TimeUnit.SECONDS)
                .join();
        if (result.exit() == 0) {
            assertThat(result.rows()).as(result.out()).isEqualTo(workload.counts());
            workload.assertAsAfterOneCleanRun();
        } else {
            // A table that refuses the user is a matter of set-up. All else may pass.
            result.failed(fault == Fault.ERROR_TABLE_UNWRITABLE && result.exit() == 2 ? 2 : 1, "error: ");
            assertThat(result.rows().get(2))
                    .as("rejected")
                    .isLessThanOrEqualTo(workload.counts().get(2));
            workload.assertFailureIsTrue(result);
        }
        if (struck.getAsBoolean()) {
            injected++;
            totals.count("faults", 1);
            totals.count(result.exit() == 0 ? "faults that the run overcame" : "faults that failed the run", 1);
            totals.time(fault.toString(), Duration.ofNanos(System.nanoTime() - started));
        }
        return result;
    }

    /** When one of its processes is killed, PostgreSQL ends all the others, and starts again by crash recovery. */
    private void restartDatabase() {
        ProcessHandle backend = ProcessHandle.of(
                        Long.parseLong(site.db.rows("SELECT pg_backend_pid()").get(0)))
                .orElseThrow();
        Tripwire tripwire = site.armAtRandom(usual, DATABASE, Action.PASS);
        CompletableFuture<?> killed = tripwire.tripped.thenRun(backend::destroyForcibly);
        judge(
                Fault.DATABASE_RESTART,
                () -> {
                    TestProject.Result result = workload.run();
                    Await.until(() -> !killed.isDone() || (!backend.isAlive() && reconnects()));
                    return result;
                },
                killed::isDone);
    }

    private boolean reconnects() {
        try {
            site.db.close();
            return site.db.count("pg_database") > 0;
        } catch (IllegalStateException stillRecovering) {
            return false;
        }
    }

    private void breakErrorTable() {
        String state =
                List.of("disk_full", "insufficient_privilege", "io_error").get(site.random.nextInt(3));
        site.db.execute("""
                CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE %s; END';
                CREATE TRIGGER refuse BEFORE %s ON g_err FOR EACH ROW EXECUTE FUNCTION refuse()""".formatted(state, site.random.nextBoolean() ? "INSERT OR UPDATE" : "UPDATE"));
        TestProject.Result result = judge(Fault.ERROR_TABLE_UNWRITABLE, workload::run, () -> true);
        assertThat(result.err()).contains("error table");
        site.db.execute("DROP FUNCTION refuse CASCADE");
    }

    /** A real process, whose spool is a file system of one page in a mount namespace of its own. */
    private void fillSpoolDisk() {
        List<String> wrapper =
                List.of("unshare", "-Urm", "sh", "-c", "mount -t tmpfs -o size=4k none var/spool && exec \"$@\"", "sh");
        judge(
                        Fault.SPOOL_DISK_FULL,
                        () -> Processes.await(Processes.start(site.project, wrapper, workload.command()), site.project),
                        () -> true)
                .failed(1, "var/spool", "No space left");
    }

    static boolean canMountSmallDisk() throws InterruptedException {
        try {
            return new ProcessBuilder("unshare", "-Urm", "mount", "-t", "tmpfs", "none", "target")
                            .start()
                            .waitFor()
                    == 0;
        } catch (IOException notLinux) {
            return false;
        }
    }
}
