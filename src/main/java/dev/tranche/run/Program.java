package dev.tranche.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tranche.ledger.CommandResult;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.problem.RunStoppedException;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A job's {@code command} while it runs. */
public final class Program {
    private static final int MOST_CHARACTERS_KEPT = 8000;

    /** More than is kept in the end, so that a secret is still whole when it is looked for. */
    private static final int MOST_CHARACTERS_HELD = 100_000;

    private static final Duration TO_END_BY_ITSELF = Duration.ofSeconds(5);
    private static final Duration FOR_LAST_OUTPUT = Duration.ofSeconds(2);

    private final Process process;
    private final StringBuilder output = new StringBuilder();
    private final CompletableFuture<Void> reading;

    private Program(Process process) {
        this.process = process;
        reading = CompletableFuture.runAsync(this::read, task -> {
            // A program may leave a child behind that keeps the pipe open.
            var thread = new Thread(task, "tranche-command");
            thread.setDaemon(true);
            thread.start();
        });
    }

    /** Returns its exit code. However it ends, the run keeps the end of its output. */
    public static int run(JobContext context, List<String> words, Path folder, Duration timeout) {
        context.cancellation().check();
        Path note = context.workspace()
                .project()
                .folder()
                .resolve("var/commands")
                .resolve(context.job().name());
        refuseIfStillRunning(note, words.get(0));
        Program program;
        try {
            program = new Program(new ProcessBuilder(words)
                    .directory(folder.toFile())
                    .redirectErrorStream(true)
                    .start());
        } catch (IOException e) {
            context.progress().commandEnded(new CommandResult(null, ""));
            throw new ConfigException(
                    "command: " + e.getMessage() + ". It is looked for on the PATH, or from the project's folder.", e);
        }
        boolean ended = false;
        try {
            program.writeNote(note);
            ended = context.cancellation().interruptibly(() -> program.endsWithin(timeout));
        } finally {
            if (!ended) {
                program.stop();
            }
            context.progress()
                    .commandEnded(
                            new CommandResult(ended ? program.process.exitValue() : null, program.lastOutput(context)));
        }
        context.cancellation().check();
        if (!ended) {
            throw new RunStoppedException(
                    words.get(0) + " was stopped after its `timeout` of " + timeout.toSeconds() + " s.");
        }
        return program.process.exitValue();
    }

    /** A program outlives a Tranche that is killed, and the job's lock does not. */
    private static void refuseIfStillRunning(Path note, String name) {
        String last;
        try {
            last = Files.exists(note) ? Files.readString(note) : "";
        } catch (IOException e) {
            throw OperationFailedException.cannot("read " + note, e);
        }
        Optional.of(last.split(" ", -1)[0])
                .filter(pid -> pid.matches("\\d{1,18}"))
                .flatMap(pid -> ProcessHandle.of(Long.parseLong(pid)))
                .filter(earlier -> earlier.info().command().isPresent()
                        && identity(earlier).equals(last))
                .ifPresent(earlier -> {
                    throw new RunStoppedException(name + " is still running as process " + earlier.pid()
                            + ", from a run that was killed. Let it end, or stop it.");
                });
    }

    private void writeNote(Path note) {
        try {
            Files.createDirectories(note.getParent());
            Files.writeString(note, identity(process.toHandle()));
        } catch (IOException e) {
            throw OperationFailedException.cannot("write " + note, e);
        }
    }

    /** The system uses a number again. */
    private static String identity(ProcessHandle process) {
        return process.pid() + " "
                + process.info().startInstant().map(Instant::toString).orElse("");
    }

    private void read() {
        try (Reader printed = process.inputReader(UTF_8)) {
            // One that asks a question gets no answer, and must not wait for one.
            process.getOutputStream().close();
            char[] some = new char[8192];
            for (int count = printed.read(some); count >= 0; count = printed.read(some)) {
                synchronized (output) {
                    output.append(some, 0, count);
                    if (output.length() > 2 * MOST_CHARACTERS_HELD) {
                        output.delete(0, output.length() - MOST_CHARACTERS_HELD);
                    }
                }
            }
        } catch (IOException stopped) {
            // Stopping the program closes its pipes.
        }
    }

    private boolean endsWithin(Duration time) {
        try {
            return process.waitFor(time.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException cancelled) {
            return false;
        }
    }

    /** With all that it has started. */
    private void stop() {
        List<ProcessHandle> all = Stream.concat(Stream.of(process.toHandle()), process.descendants())
                .toList();
        all.forEach(ProcessHandle::destroy);
        endsWithin(TO_END_BY_ITSELF);
        all.forEach(ProcessHandle::destroyForcibly);
    }

    private String lastOutput(JobContext context) {
        reading.copy()
                .orTimeout(FOR_LAST_OUTPUT.toMillis(), TimeUnit.MILLISECONDS)
                .handle((done, late) -> true)
                .join();
        synchronized (output) {
            String text =
                    context.hideSecrets(output.toString().replaceAll("\\e\\[[\\d;]*[A-Za-z]|[\\p{Cc}&&[^\\n\\t]]", ""));
            return text.substring(Math.max(0, text.length() - MOST_CHARACTERS_KEPT));
        }
    }
}
