package dev.tranche.cli;

import dev.tranche.run.Progress;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Redraws one line of standard error while runs go on. It shows the oldest of them. */
final class ProgressBar implements AutoCloseable {
    private static final int WIDTH = 24;
    private static final String ERASE_LINE = "\r\033[K";

    private record Shown(Progress progress, long started) {}

    private final Console console;
    private final Map<String, Shown> runs = new LinkedHashMap<>();

    private boolean closed;

    ProgressBar(Console console) {
        this.console = console;
        // Java cannot tell whether standard error is a terminal; the launcher can.
        closed = !Boolean.getBoolean("tranche.terminal") || console.logsJson();
        draw();
    }

    synchronized void show(String job, Progress progress) {
        runs.put(job, new Shown(progress, System.nanoTime()));
    }

    /** Puts a run's last words where its bar was. */
    synchronized void replace(String job, Runnable printing) {
        runs.remove(job);
        print("");
        printing.run();
    }

    private synchronized void draw() {
        if (!closed) {
            runs.entrySet().stream()
                    .findFirst()
                    .ifPresent(run -> print(line(
                            run.getKey(),
                            run.getValue().progress().snapshot(),
                            Duration.ofNanos(System.nanoTime() - run.getValue().started()))));
            CompletableFuture.delayedExecutor(200, TimeUnit.MILLISECONDS).execute(this::draw);
        }
    }

    private void print(String line) {
        if (!closed) {
            console.err().print(ERASE_LINE + line);
            console.err().flush();
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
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
