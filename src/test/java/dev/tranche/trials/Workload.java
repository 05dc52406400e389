package dev.tranche.trials;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.testing.TestProject;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;

/** A job that a trial disturbs again and again, and what its consumer may see. Its error table is {@code g_err}. */
abstract class Workload {
    enum Kind {
        EXPORT(site -> new Exporting(site, false)),
        REBUILD(site -> new Exporting(site, true)),
        ICEBERG(Committing::new),
        FILE_LOAD(Loading.FromFile::new),
        TABLE_LOAD(Loading.FromTable::new),
        TABLE_APPEND(Loading.Appending::new),
        REPLAY(Loading.Replaying::new),
        FILE_DROP(Dropping::new);

        @SuppressWarnings("ImmutableEnumChecker") // These are constructors.
        final Function<Site, Workload> at;

        Kind(Function<Site, Workload> at) {
            this.at = at;
        }

        boolean exports() {
            return this == EXPORT || this == REBUILD || this == ICEBERG;
        }
    }

    final Site site;
    List<Row> rows = List.of();
    private int version;

    Workload(Site site) {
        this.site = site;
    }

    /** Gives the job new work. */
    abstract void change();

    /** One look by the consumer, at any moment. */
    abstract void assertWhole();

    abstract void assertAsAfterOneCleanRun();

    /** After a run that said it failed. */
    void assertFailureIsTrue(TestProject.Result result) {}

    /** After the last round. */
    void assertNoOrphans() {}

    String[] command() {
        return new String[] {"run", "job", "--json"};
    }

    /** Once a process has been started with {@link #command}. */
    void started(Process process) {}

    TestProject.Result run() {
        return site.project.tranche(command());
    }

    void runCleanly() {
        run().succeeded();
    }

    final List<Row> nextVersion() {
        rows = Row.version(++version, site.random);
        return rows;
    }

    /** Read, written and rejected, by a run that does all the work. */
    List<Long> counts() {
        long good = rows.stream().filter(Row::isGood).count();
        return List.of((long) rows.size(), good, rows.size() - good);
    }

    final void finish() {
        site.arm(Tripwire.none());
        runCleanly();
        assertAsAfterOneCleanRun();
        assertThat(site.db.count("g_err WHERE err$$$_status = 'pending'"))
                .as("pending error rows")
                .isZero();
        assertThat(site.project.files("var/spool")).as("spool files").isEmpty();
        assertThat(site.ledgerRows("SELECT id FROM tranche_runs WHERE status = 'running'"))
                .isEmpty();
    }

    final void assertOpenErrors(List<String> expected) {
        assertThat(site.lines("g_err WHERE err$$$_status = 'open'"))
                .as("open error rows")
                .isEqualTo(expected);
    }

    /** Does the work twice, so that every table exists, and returns the requests of the second time. */
    List<Tripwire.Request> rehearse() {
        for (int time = 0; time < 2; time++) {
            change();
            finish();
        }
        return site.requests();
    }

    /** The consumer polls for as long as the work takes. Returns how often it looked. */
    final long watched(Duration pause, Runnable work) {
        var over = new AtomicBoolean();
        CompletableFuture<Long> reader = CompletableFuture.supplyAsync(
                () -> {
                    long looks = 0;
                    for (; !over.get(); looks++) {
                        assertWhole();
                        LockSupport.parkNanos(pause.toNanos());
                    }
                    return looks;
                },
                Lanes.THREADS);
        try {
            work.run();
        } finally {
            over.set(true);
            reader.join();
        }
        return reader.join();
    }
}
