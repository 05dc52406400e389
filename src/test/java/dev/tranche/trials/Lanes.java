package dev.tranche.trials;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.function.LongConsumer;

/** Runs independent trials side by side, so that their waits overlap, and keeps their totals. */
final class Lanes {
    static final long SEED = Long.getLong("trials.seed", 1);

    static final Executor THREADS = work -> {
        var thread = new Thread(work, "trial");
        thread.setDaemon(true);
        thread.start();
    };

    private final List<CompletableFuture<?>> lanes = new ArrayList<>();
    private final List<AssertionError> failures = new CopyOnWriteArrayList<>();
    private final Map<String, LongSummaryStatistics> times = new TreeMap<>();
    private final Map<String, Long> counts = new TreeMap<>();
    private final long started = System.nanoTime();

    /** @param trial is given a seed of its own */
    void start(String name, LongConsumer trial) {
        long seed = SEED * 1_000_003 + name.hashCode();
        lanes.add(CompletableFuture.runAsync(() -> trial.accept(seed), THREADS).exceptionally(failure -> {
            System.out.println("FAILED " + name + ": " + failure.getCause());
            failures.add(new AssertionError(name, failure.getCause()));
            return null;
        }));
    }

    /** Past {@code trials.seconds}, lanes begin no more rounds, and the totals are of what was done. */
    boolean hasTime() {
        return Duration.ofNanos(System.nanoTime() - started).toSeconds()
                < Long.getLong("trials.seconds", Long.MAX_VALUE);
    }

    synchronized void count(String what, long more) {
        counts.merge(what, more, Long::sum);
    }

    synchronized void time(String what, Duration took) {
        times.computeIfAbsent(what, unused -> new LongSummaryStatistics()).accept(took.toMillis());
    }

    /** Waits for every lane, and prints the totals. */
    void finish() {
        lanes.forEach(CompletableFuture::join);
        System.out.printf(
                "Trials with seed %d took %d s%n",
                SEED, Duration.ofNanos(System.nanoTime() - started).toSeconds());
        counts.forEach((what, count) -> System.out.printf("%7d  %s%n", count, what));
        times.forEach((what, took) ->
                System.out.printf("%7d  %s, ended within %.1f s%n", took.getCount(), what, took.getMax() / 1000.0));
        assertThat(failures).as("failed trials, with -Dtrials.seed=" + SEED).isEmpty();
    }
}
