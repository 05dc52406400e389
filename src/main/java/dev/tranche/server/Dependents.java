package dev.tranche.server;

import static java.util.Objects.requireNonNull;

import dev.tranche.ledger.Ledger;
import dev.tranche.ledger.RunReport;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.JobRunningException;
import dev.tranche.problem.RunStoppedException;
import dev.tranche.run.Needs;
import dev.tranche.run.RunTrigger;
import dev.tranche.run.Workspace;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Holds the server's jobs to their {@code needs}. All follows from the ledger's runs, so a restart forgets nothing. */
final class Dependents {
    /** A command that has just run the needed job is about to start this one itself. */
    private static final Duration GRACE = Duration.ofSeconds(1);

    private record Graph(List<JobBoard.Entry> of, Map<String, JobBoard.Entry> entries, Needs needs) {}

    private final Workspace workspace;
    private final JobBoard jobs;
    private final Runs runs;
    private final Log log;
    private @Nullable Graph graph;

    Dependents(Workspace workspace, JobBoard jobs, Runs runs, Log log) {
        this.workspace = workspace;
        this.jobs = jobs;
        this.runs = runs;
        this.log = log;
    }

    private synchronized Graph graph() {
        List<JobBoard.Entry> now = jobs.entries();
        if (graph == null || !graph.of().equals(now)) {
            var needs = new Needs(
                    workspace.project().jobFiles(),
                    now.stream()
                            .collect(Collectors.toMap(
                                    JobBoard.Entry::name,
                                    entry -> entry.timing().needs())));
            graph = new Graph(now, now.stream().collect(Collectors.toMap(JobBoard.Entry::name, entry -> entry)), needs);
            now.forEach(
                    entry -> problemOf(entry).ifPresent(problem -> log.say("error: " + entry.name() + ": " + problem)));
        }
        return graph;
    }

    /** Why no run of another job will ever start this one. */
    Optional<String> problemOf(JobBoard.Entry entry) {
        if (entry.timing().needs().isEmpty()) {
            return Optional.empty();
        }
        Graph known = graph();
        if (!known.entries().containsKey(entry.name())) {
            return Optional.empty();
        }
        return known.needs()
                .cycleThrough(entry.name())
                .map(ConfigException::getMessage)
                .or(() -> entry.timing().needs().stream()
                        .filter(need -> !known.needs().isKnown(need, entry.name()))
                        .findFirst()
                        .map(need -> "needs: `" + need + "` matches no job."));
    }

    /** A job of a family that is not yet listed stands for itself. */
    List<String> neededBy(JobBoard.Entry entry) {
        Graph known = graph();
        return entry.timing().needs().isEmpty() || !known.entries().containsKey(entry.name())
                ? List.of()
                : List.copyOf(known.needs().directlyOf(entry.name()));
    }

    /** A family orders its own jobs. */
    List<JobBoard.Entry> neededOutsideItsFamily(JobBoard.Entry entry) {
        return entry.timing().needs().isEmpty()
                ? List.of()
                : neededBy(entry).stream()
                        .flatMap(name -> Stream.ofNullable(graph().entries().get(name)))
                        .filter(needed -> !needed.file().equals(entry.file()))
                        .toList();
    }

    /** The first that the job needs whose last run did not succeed. */
    Optional<String> failedNeed(JobBoard.Entry entry) {
        return neededOutsideItsFamily(entry).stream()
                .map(JobBoard.Entry::name)
                .filter(name -> lastRun(name).filter(run -> run.error() != null).isPresent())
                .findFirst();
    }

    private Optional<RunReport> lastRun(String job) {
        return runsOf(job).findFirst();
    }

    /** The newest first. An erasure is no run of the job. */
    private Stream<RunReport> runsOf(String job) {
        return workspace.ledger().runs(job, 10).stream().filter(run -> !"erase".equals(run.trigger()));
    }

    /** Starts each job that has needs and no schedule, once all of them have succeeded since it last began. */
    void startThoseDue() {
        jobs.entries().stream()
                .filter(entry -> waitsForNeeds(entry) && !runs.isBusy(entry) && isDue(entry))
                .map(JobBoard.Entry::file)
                .distinct()
                .forEach(file -> {
                    try {
                        runs.startDue(
                                file,
                                Dependents::waitsForNeeds,
                                entry -> new RunTrigger("needs", () -> isDue(entry), () -> {}));
                    } catch (JobRunningException | RunStoppedException busy) {
                        // It stays due.
                    }
                });
    }

    private static boolean waitsForNeeds(JobBoard.Entry entry) {
        return !entry.timing().needs().isEmpty() && entry.schedule().isEmpty();
    }

    private boolean isDue(JobBoard.Entry entry) {
        List<JobBoard.Entry> needed = neededOutsideItsFamily(entry);
        if (needed.isEmpty() || problemOf(entry).isPresent() || needed.stream().anyMatch(runs::isBusy)) {
            return false;
        }
        // A run that a crash or a stop cut short has not served.
        Instant since = runsOf(entry.name())
                .filter(run -> !Ledger.INTERRUPTED.equals(run.error()) && !Server.STOPPED.equals(run.error()))
                .findFirst()
                .map(run -> Instant.parse(run.started()))
                .orElse(Instant.MIN);
        Instant settled = workspace.project().now().minus(GRACE);
        return needed.stream()
                .allMatch(other -> lastRun(other.name())
                        .filter(run -> run.status().equals(RunReport.SUCCEEDED))
                        .map(run -> Instant.parse(requireNonNull(run.finished())))
                        .filter(finished -> finished.isAfter(since) && finished.isBefore(settled))
                        .isPresent());
    }
}
