package dev.tranche.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tranche.format.InputFiles;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** Watches the files of the last hour for signs that their sender had only paused when they were taken. */
final class CutFiles {
    private static final Duration WATCH = Duration.ofHours(1);
    private static final int MOST_FILES = 1000;
    private static final int MOST_QUOTED = 200;

    /**
     * A file that was loaded or exported.
     *
     * @param name the one that it came under
     * @param bytes its length when its run began
     */
    record Done(String job, String name, Path file, long bytes, Instant at) {}

    /** A file that was cut, and what to tell of it. */
    record Alert(Done done, String text) {}

    private final Deque<Done> watched = new ArrayDeque<>();
    private final List<Alert> alerts = new ArrayList<>();

    synchronized void watch(Done done) {
        watched.add(done);
        if (watched.size() > MOST_FILES) {
            watched.remove();
        }
    }

    /** A sender that opens the file again by its name makes a new one, which has the rest and no header, and so fails. */
    synchronized void sawFailure(String job, Path failed, String name) {
        for (Done done : List.copyOf(watched)) {
            if (done.job().equals(job)
                    && done.name().equals(name)
                    && InputFiles.lacksLineEnd(done.file())
                    && !beginning(done.file()).equals(beginning(failed))) {
                alert(done, "had no final line end, and what came under its name afterwards seems to be the rest.");
            }
        }
    }

    /** Those that have not been dealt with yet. */
    synchronized List<Alert> alerts() {
        watched.removeIf(done -> done.at().plus(WATCH).isBefore(Instant.now()));
        List.copyOf(watched).stream()
                .filter(done -> done.file().toFile().length() > done.bytes())
                .forEach(done -> alert(done, "grew after it was taken with " + done.bytes() + " bytes."));
        return List.copyOf(alerts);
    }

    synchronized void dealtWith(Alert alert) {
        alerts.remove(alert);
    }

    private void alert(Done done, String sign) {
        watched.remove(done);
        alerts.add(new Alert(
                done,
                done.name() + " " + sign + " " + lastRow(done)
                        + " Put that right, and have the sender use a temporary name or raise `server.settle-time`."));
    }

    private static String lastRow(Done done) {
        long lines = 0;
        var last = new ByteArrayOutputStream();
        try (InputStream in = new BufferedInputStream(Files.newInputStream(done.file()))) {
            for (long at = 0; at < done.bytes(); at++) {
                int next = in.read();
                if (next == '\n') {
                    lines++;
                    last.reset();
                } else if (last.size() < MOST_QUOTED) {
                    last.write(next);
                }
            }
        } catch (IOException e) {
            return "Its last row may be cut short.";
        }
        return last.size() == 0
                ? "The rows after " + done.name() + ":" + lines + " may be missing."
                : "The row at " + done.name() + ":" + (lines + 1) + " was cut short, as `"
                        + last.toString(UTF_8).replaceAll("\\p{Cc}", "")
                        + "`, and may have been loaded so, without the rows after it.";
    }

    private static String beginning(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            return new String(in.readNBytes(MOST_QUOTED), UTF_8)
                    .lines()
                    .findFirst()
                    .orElse("");
        } catch (IOException unreadable) {
            return "";
        }
    }
}
