package dev.tranche.server;

import dev.tranche.config.Job;
import dev.tranche.config.Project;
import dev.tranche.config.Source;
import dev.tranche.config.Trigger;
import dev.tranche.ledger.RunReport;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.JobRunningException;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.problem.TrancheException;
import dev.tranche.run.RunRequest;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Turns dropped files into runs, one at a time for each job, in the order they came. */
public final class Inboxes {
    private final Project project;
    private final JobBoard jobs;
    private final Runs runs;
    private final Log log;
    private final Settling settling;
    private final Set<String> busy = ConcurrentHashMap.newKeySet();
    private final Map<String, String> lastProblems = new ConcurrentHashMap<>();

    Inboxes(Project project, JobBoard jobs, Runs runs, Log log, Duration settle) {
        this.project = project;
        this.jobs = jobs;
        this.runs = runs;
        this.log = log;
        settling = new Settling(settle);
    }

    @FunctionalInterface
    private interface FileWork {
        void run() throws IOException;
    }

    /** Looked at twice a second, so a lasting problem is said once. */
    private void attend(String job, FileWork work) {
        try {
            work.run();
        } catch (NoSuchFileException takenBack) {
            // Whoever dropped it has removed or renamed it.
        } catch (IOException | RuntimeException e) {
            String problem = e instanceof IOException io
                    ? OperationFailedException.cannot("use its files", io).getMessage()
                    : TrancheException.from(e).getMessage();
            if (!problem.equals(lastProblems.put(job, problem))) {
                log.say("error: inbox/" + job + ": " + problem);
            }
        }
    }

    public void takeSettledFiles() {
        settling.nextRound();
        var settled = new LinkedHashMap<Path, String>();
        for (Job job : jobs.jobs()) {
            attend(job.name(), () -> {
                for (Path file : folder(job.name()).arrivals()) {
                    if (settling.hasSettled(file, job.database().isPresent())) {
                        settled.put(file, job.name());
                    }
                }
            });
        }
        settled.keySet().removeAll(Settling.beingWritten(settled.keySet()));
        settled.forEach((file, job) -> attend(job, () -> folder(job).take(file)));
    }

    public void startRuns() {
        jobs.jobs().forEach(this::startNext);
    }

    private DropFolder folder(String job) {
        return new DropFolder(project.inbox(job));
    }

    private synchronized void startNext(Job job) {
        attend(job.name(), () -> {
            DropFolder folder = folder(job.name());
            Optional<Path> next =
                    busy.contains(job.name()) || runs.isStopping() ? Optional.empty() : folder.nextTaken();
            if (next.isEmpty()) {
                return;
            }
            Path file = next.get();
            RunRequest request;
            try {
                request = request(job, file);
            } catch (ConfigException refused) {
                log.say("error: inbox/" + job.name() + ": " + refused.getMessage());
                folder.failed(file, refused.getMessage());
                return;
            }
            busy.add(job.name());
            try {
                runs.start(request, "drop", report -> finished(job.name(), file, report));
            } catch (JobRunningException waitsItsTurn) {
                busy.remove(job.name());
            } catch (RuntimeException e) {
                busy.remove(job.name());
                throw e;
            }
        });
    }

    private static RunRequest request(Job job, Path file) throws IOException {
        String name = DropFolder.name(file);
        if (job.source() instanceof Source.FilePattern files) {
            if (!files.matches(name)) {
                throw new ConfigException(name + " does not match the job's source.files, " + files.pattern() + ".");
            }
            return new RunRequest(job.name(), null, null, null, Map.of(), List.of(file), Set.of());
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

    private void finished(String job, Path file, RunReport report) {
        attend(job, () -> {
            if (report.status().equals(RunReport.SUCCEEDED)) {
                folder(job).done(file);
            } else if (!runs.isStopping()) {
                folder(job).failed(file, report.summary() + "\n" + report.error());
            }
            // If the file could not be moved, the job takes no more until a restart, rather than this one for ever.
            busy.remove(job);
            lastProblems.remove(job);
        });
        jobs.find(job).map(JobBoard.Entry::job).ifPresent(this::startNext);
    }
}
