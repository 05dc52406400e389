package dev.tranche.trials;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;

/**
 * Kills real processes while they work: a random few milliseconds after a random one of the requests that a run makes.
 * The run after a kill is the next victim, up to four in a row, and then a clean run must put everything right.
 */
final class CrashTrial {
    /** More at once would only take turns on the cores. */
    private static final Semaphore PROCESSES =
            new Semaphore(Runtime.getRuntime().availableProcessors() + 2, true);

    private final Workload.Kind kind;
    private final Workload workload;
    private final Site site;
    private final Lanes totals;
    private final List<Tripwire.Request> usual;
    private int kills;

    CrashTrial(Workload.Kind kind, Site site, Lanes totals) {
        this.kind = kind;
        this.site = site;
        this.totals = totals;
        workload = kind.at.apply(site);
        usual = workload.rehearse();
    }

    void run(int wanted) {
        while (kills < wanted && totals.hasTime()) {
            workload.change();
            int last = Math.min(wanted, kills + (kind == Workload.Kind.FILE_DROP ? 4 : 1) + site.random.nextInt(4));
            long looks = workload.watched(Duration.ofMillis(40), () -> {
                while (kills < last && killOne()) {
                    kills++;
                    totals.count("kills", 1);
                    totals.count("kills: " + kind, 1);
                }
                workload.finish();
            });
            totals.count("looks by a polling reader", looks);
            totals.count("clean runs checked after kills", 1);
        }
        workload.assertNoOrphans();
    }

    /** False if the run had finished first. */
    private boolean killOne() {
        // The steps that change what a consumer sees are few, so they get more than their share.
        Predicate<Tripwire.Request> decisive = kind.exports() ? Tripwire.Request::isUpload : Tripwire.Request::isCommit;
        boolean aimed = site.random.nextInt(kind.exports() ? 2 : 6) == 0;
        Tripwire tripwire = site.armAtRandom(usual, aimed ? decisive : request -> true, Link.Action.PASS);
        long delay = site.random.nextInt(aimed && !kind.exports() ? 3_000_000 : 20_000_000);
        PROCESSES.acquireUninterruptibly();
        Process process = Processes.start(site.project, List.of(), workload.command());
        boolean killed;
        try {
            CompletableFuture<?> struck = tripwire.tripped.thenRunAsync(
                    () -> {
                        LockSupport.parkNanos(delay);
                        process.destroyForcibly();
                    },
                    Lanes.THREADS);
            workload.started(process);
            CompletableFuture<Object> over = CompletableFuture.anyOf(struck, process.onExit());
            if (kind == Workload.Kind.FILE_DROP) {
                // A server outlives a run that made fewer requests than usual.
                over = over.completeOnTimeout(false, 20, TimeUnit.SECONDS);
            }
            over.orTimeout(3, TimeUnit.MINUTES).join();
        } finally {
            killed = Processes.kill(process);
            PROCESSES.release();
        }
        if (!killed) {
            Processes.await(process, site.project).succeeded();
        }
        boolean midRun = killed
                && site.ledgerRows("SELECT status FROM tranche_runs ORDER BY id DESC LIMIT 1")
                        .contains("running");
        totals.count("runs that finished before their kill, not counted", midRun ? 0 : 1);
        return midRun;
    }
}
