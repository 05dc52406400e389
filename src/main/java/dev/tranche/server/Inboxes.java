package dev.tranche.server;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.FileGlob;
import dev.tranche.config.Job;
import dev.tranche.config.LoadConfig;
import dev.tranche.config.Project;
import dev.tranche.config.ReadyMarker;
import dev.tranche.config.Source;
import dev.tranche.config.Trigger;
import dev.tranche.ledger.RunReport;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.JobRunningException;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.problem.TrancheException;
import dev.tranche.run.Delivery;
import dev.tranche.run.Outcome;
import dev.tranche.run.RunRequest;
import dev.tranche.run.Workspace;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Turns dropped files into runs, one at a time for each job, in the order they came. */
final class Inboxes {
    /** How long a file waits for others that are still arriving. One of them may never be closed. */
    private static final Duration LONGEST_GATHERING = Duration.ofMinutes(10);

    private static final int SECONDS_BETWEEN_LOOKS = 5;
    private static final FileGlob ANY_FILE = FileGlob.parse("*");

    private final Project project;
    private final JobBoard jobs;
    private final Runs runs;
    private final Executor threads;
    private final Log log;
    private final Settling settling;
    private final Rivals rivals;
    private final CutFiles cutFiles = new CutFiles();
    private final Outages outages = new Outages();
    private final Set<String> busy = ConcurrentHashMap.newKeySet();
    private final Set<String> stillArriving = new HashSet<>();
    private final Map<String, String> lastProblems = new ConcurrentHashMap<>();

    Inboxes(Workspace workspace, JobBoard jobs, Runs runs, Executor threads, Log log, Duration settle) {
        project = workspace.project();
        this.jobs = jobs;
        this.runs = runs;
        this.threads = threads;
        this.log = log;
        settling = new Settling(settle);
        rivals = new Rivals(workspace);
    }

    @FunctionalInterface
    private interface FileWork {
        void run() throws IOException;
    }

    /** Looked at twice a second, so a lasting problem is said, and announced, once. */
    private void attend(String job, FileWork work) {
        try {
            work.run();
        } catch (NoSuchFileException takenBack) {
            // Whoever dropped it has removed or renamed it.
        } catch (IOException | RuntimeException | Error e) {
            TrancheException problem = e instanceof IOException io
                    ? OperationFailedException.cannot("use its files", io)
                    : TrancheException.from(e);
            if (!problem.getMessage().equals(lastProblems.put(job, problem.getMessage()))) {
                log.say("error: inbox/" + job + ": " + problem.getMessage());
                if (!runs.isStopping()) {
                    runs.announceFailureToStart(job, problem, log::say);
                }
            }
        }
    }

    synchronized void takeSettledFiles() {
        settling.nextRound();
        stillArriving.clear();
        var settled = new LinkedHashMap<Path, Map.Entry<Job, Delivery>>();
        jobs.jobs()
                .forEach(job -> attend(
                        job.name(),
                        () -> settledFiles(job).forEach(file -> settled.put(file.path(), Map.entry(job, file)))));
        Settling.beingWritten(settled.keySet())
                .forEach(file -> stillArriving.add(
                        requireNonNull(settled.remove(file)).getKey().name()));
        settled.values().forEach(file -> attend(file.getKey().name(), () -> take(file.getKey(), file.getValue())));
        jobs.entries().stream()
                .filter(entry -> entry.job() == null && Files.isDirectory(project.inbox(entry.name())))
                .forEach(broken -> attend(broken.name(), () -> {
                    if (!folder(broken.name()).arrivals(ANY_FILE).isEmpty()) {
                        throw new ConfigException("Files are waiting for a job that cannot start. " + broken.problem());
                    }
                }));
    }

    /** A job with a store has its markers there. A file that someone drops by hand needs none. */
    private static Optional<ReadyMarker> markerOf(Job job) {
        return Optional.ofNullable(
                job.source() instanceof Source.FilePattern files && files.pickup() == null ? files.ready() : null);
    }

    private static FileGlob globOf(Job job) {
        return job.source() instanceof Source.FilePattern files ? files.glob() : ANY_FILE;
    }

    /** A marker is used up once no file waits for it, so that it does not announce the next one of that name. */
    private void take(Job job, Delivery file) throws IOException {
        folder(job.name()).take(file);
        ReadyMarker ready = markerOf(job).orElse(null);
        if (ready != null) {
            String marker = ready.of(file.path().toString());
            if (folder(job.name()).arrivals(globOf(job)).stream()
                    .noneMatch(other -> !ready.isMarker(other.name())
                            && ready.of(other.path().toString()).equals(marker))) {
                Files.deleteIfExists(Path.of(marker));
            }
        }
    }

    private List<Delivery> settledFiles(Job job) throws IOException {
        var settled = new ArrayList<Delivery>();
        Optional<ReadyMarker> ready = markerOf(job);
        boolean mayPass = true;
        for (Delivery file : folder(job.name()).arrivals(globOf(job))) {
            boolean unfinished = FileGlob.isUnfinished(DropFolder.name(file.path()));
            boolean isData =
                    !unfinished && job.source() instanceof Source.FilePattern files && files.matches(file.name());
            if (ready.filter(marker -> marker.isMarker(file.name())).isPresent()) {
                continue;
            }
            Settling.State state = isData
                            && ready.filter(marker -> !Files.exists(
                                            Path.of(marker.of(file.path().toString()))))
                                    .isPresent()
                    ? Settling.State.CHANGING
                    : settling.stateOf(file.path(), isData && ready.isEmpty());
            // A later file must not overtake one that only waits longer.
            mayPass &= state != Settling.State.DOUBTFUL;
            if (state != Settling.State.SETTLED) {
                stillArriving.add(job.name());
            } else if (mayPass && !unfinished) {
                settled.add(file);
            }
        }
        return settled;
    }

    void startRuns() {
        cutFiles.alerts().forEach(this::raise);
        jobs.jobs().forEach(this::startNext);
    }

    private void raise(CutFiles.Alert alert) {
        CutFiles.Done done = alert.done();
        attend(done.job(), () -> {
            try {
                runs.refuse(done.job(), "drop", alert.text(), report -> {});
            } catch (JobRunningException waitsItsTurn) {
                return;
            } catch (ConfigException jobIsGone) {
                log.say("error: inbox/" + done.job() + ": " + alert.text());
            }
            cutFiles.dealtWith(alert);
            folder(done.job()).moveToFailed(done.file(), done.name(), alert.text());
        });
    }

    private DropFolder folder(String job) {
        return new DropFolder(project.inbox(job));
    }

    private synchronized void startNext(Job job) {
        attend(job.name(), () -> {
            DropFolder folder = folder(job.name());
            List<Path> taken = busy.contains(job.name()) || outages.isWaiting(job.name()) || runs.isStopping()
                    ? List.of()
                    : folder.taken(gathers(job) ? Integer.MAX_VALUE : 1);
            if (taken.isEmpty() || waitsForMore(job, taken.get(0))) {
                return;
            }
            RunRequest first;
            try {
                first = request(job, taken.get(0));
            } catch (ConfigException refused) {
                log.say("error: inbox/" + job.name() + ": " + refused.getMessage());
                folder.failed(taken.get(0), refused.getMessage());
                return;
            }
            if (taken.size() > 1 && job.source() instanceof Source.FilePattern source) {
                startTogether(
                        job,
                        source,
                        taken.stream()
                                .filter(file -> source.matches(DropFolder.name(file)))
                                .toList());
            } else {
                start(job, taken, then -> runs.start(first, "drop", then));
            }
        });
    }

    /** Whether it matters which files come together: they are parts, or they might be. */
    static boolean gathers(Job job) {
        LoadConfig load = job.load();
        return job.source() instanceof Source.FilePattern files
                && (files.several() == Source.Several.PARTS
                        || (files.several() == null && load != null && load.deletes()));
    }

    private boolean waitsForMore(Job job, Path first) throws IOException {
        return gathers(job)
                && stillArriving.contains(job.name())
                && DropFolder.takenAt(first).plus(LONGEST_GATHERING).isAfter(Instant.now());
    }

    private void startTogether(Job job, Source.FilePattern source, List<Path> waiting) {
        if (source.several() == Source.Several.PARTS) {
            start(job, new Rivals.Batch(waiting, Optional.empty()));
            return;
        }
        // Reading the files may take long, and this thread serves every job's folder.
        busy.add(job.name());
        threads.execute(() -> attend(job.name(), () -> {
            Rivals.Batch batch;
            try {
                batch = rivals.next(job, waiting);
            } catch (RuntimeException e) {
                CompletableFuture.delayedExecutor(SECONDS_BETWEEN_LOOKS, TimeUnit.SECONDS)
                        .execute(() -> busy.remove(job.name()));
                throw e;
            }
            start(job, batch);
        }));
    }

    private void start(Job job, Rivals.Batch batch) {
        start(
                job,
                batch.files(),
                then -> batch.refusal()
                        .ifPresentOrElse(
                                reason -> runs.refuse(job.name(), "drop", reason, then),
                                () -> runs.start(requestFor(job, batch.files()), "drop", then)));
    }

    /** {@code run} is given what to do when it has ended. */
    private void start(Job job, List<Path> files, Consumer<Consumer<Outcome>> run) {
        var lengths = new LinkedHashMap<Path, Long>();
        files.forEach(file -> lengths.put(file, file.toFile().length()));
        busy.add(job.name());
        try {
            run.accept(outcome -> finished(job, lengths, outcome));
        } catch (JobRunningException waitsItsTurn) {
            busy.remove(job.name());
        } catch (RuntimeException e) {
            busy.remove(job.name());
            throw e;
        }
    }

    private static RunRequest requestFor(Job job, List<Path> files) {
        return new RunRequest(job.name(), null, null, null, Map.of(), files, Set.of());
    }

    private static RunRequest request(Job job, Path file) throws IOException {
        String name = DropFolder.name(file);
        if (job.source() instanceof Source.FilePattern files) {
            if (!files.matches(name)) {
                throw new ConfigException(name + " does not match the job's source.files, " + files.pattern() + ".");
            }
            return requestFor(job, List.of(file));
        }
        if (Files.size(file) > Trigger.MOST_BYTES) {
            throw new ConfigException(
                    name
                            + " is larger than 64 KiB. This job reads a database, so a file here is a trigger: empty, or YAML with from, to and params.");
        }
        try {
            return RunRequest.of(job.name(), Trigger.parse(Files.readString(file), name));
        } catch (CharacterCodingException e) {
            throw new ConfigException(name + " is not UTF-8 text.", e);
        }
    }

    private void finished(Job job, Map<Path, Long> lengths, Outcome outcome) {
        if (outages.mustWait(job.name(), outcome)) {
            log.say("inbox/" + job.name() + ": its files wait in taken/, and will be tried again in order");
            busy.remove(job.name());
            return;
        }
        putAway(job, new LinkedHashMap<>(lengths), outcome.report());
    }

    /** Until a file can be moved the job takes no other, or it would take that one again and again. */
    private void putAway(Job job, Map<Path, Long> left, RunReport report) {
        attend(job.name(), () -> {
            for (Path file : List.copyOf(left.keySet())) {
                if (Files.exists(file)) {
                    putAway(job, file, requireNonNull(left.get(file)), report);
                } else {
                    log.say("inbox/" + job.name() + ": " + DropFolder.name(file)
                            + " was removed from taken/ during its run");
                }
                left.remove(file);
            }
        });
        if (!left.isEmpty()) {
            CompletableFuture.delayedExecutor(SECONDS_BETWEEN_LOOKS, TimeUnit.SECONDS)
                    .execute(() -> putAway(job, left, report));
            return;
        }
        busy.remove(job.name());
        lastProblems.remove(job.name());
        jobs.find(job.name()).map(JobBoard.Entry::job).ifPresent(this::startNext);
    }

    private void putAway(Job job, Path file, long length, RunReport report) throws IOException {
        String name = folder(job.name()).nameOf(file);
        boolean isData = job.database().isEmpty();
        if (report.status().equals(RunReport.SUCCEEDED)) {
            Path done = folder(job.name()).done(file);
            if (isData) {
                cutFiles.watch(new CutFiles.Done(job.name(), name, done, length, Instant.now()));
            }
        } else if (!runs.isStopping()) {
            String again = "\nTo try again, move it back to inbox/" + job.name()
                    + (isData
                            ? ", or name it in `tranche run " + job.name() + " --file PATH`, which takes --force."
                            : ".");
            cutFiles.sawFailure(
                    job.name(),
                    folder(job.name()).failed(file, report.summary() + "\n" + report.error() + again),
                    name);
        }
    }
}
