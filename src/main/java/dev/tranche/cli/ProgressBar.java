package dev.tranche.cli;

import dev.tranche.run.Progress;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Redraws one line of standard error while a run goes on. */
final class ProgressBar {
    private static final int WIDTH = 24;
    private static final String ERASE_LINE = "\r\033[K";

    private ProgressBar() {}

    static <T> T showWhile(Console console, String job, Progress progress, Supplier<T> work) {
        // Java cannot tell whether standard error is a terminal; the launcher can.
        if (!Boolean.getBoolean("tranche.terminal")) {
            return work.get();
        }
        long started = System.nanoTime();
        var done = new CountDownLatch(1);
        CompletableFuture<Void> drawing = CompletableFuture.runAsync(() -> {
            try {
                while (!done.await(200, TimeUnit.MILLISECONDS)) {
                    console.err()
                            .print(ERASE_LINE
                                    + line(job, progress.snapshot(), Duration.ofNanos(System.nanoTime() - started)));
                    console.err().flush();
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        });
        try {
            return work.get();
        } finally {
            done.countDown();
            drawing.join();
            console.err().print(ERASE_LINE);
            console.err().flush();
        }
    }

    static String line(String job, Progress.Snapshot now, Duration elapsed) {
        String name = job.substring(0, Math.min(job.length(), 16));
        if (now.windowsPlanned() == 0) {
            return name + " planning...";
        }
        int filled = (int) ((long) WIDTH * now.windowsDone() / now.windowsPlanned());
        return String.format(
                Locale.ROOT,
                "%s [%s%s] %d/%d  %,d rows  %ds",
                name,
                "#".repeat(filled),
                ".".repeat(WIDTH - filled),
                now.windowsDone(),
                now.windowsPlanned(),
                now.rows(),
                elapsed.toSeconds());
    }
}
