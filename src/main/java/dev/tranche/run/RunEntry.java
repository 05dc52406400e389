package dev.tranche.run;

import dev.tranche.config.Job;
import dev.tranche.config.Notification;
import dev.tranche.config.Project;
import dev.tranche.config.WindowConfig;
import dev.tranche.ledger.JobLock;
import dev.tranche.ledger.RunRange;
import dev.tranche.ledger.RunReport;
import dev.tranche.problem.JobRunningException;
import dev.tranche.problem.RunSkippedException;
import dev.tranche.problem.Secrets;
import dev.tranche.problem.TrancheException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Holds a job's lock and a run's row in the ledger, from the moment that the run is accepted until it has ended. */
public final class RunEntry {
    /**
     * A run that someone asks for.
     *
     * @param job is asked once the run is in the ledger, so that a broken job file is a failed run there
     */
    public record Submission(
            RunRequest request,
            RunTrigger trigger,
            Supplier<Job> job,
            RunQueue queue,
            Progress progress,
            Company company) {}

    private final Workspace workspace;
    private final Submission submission;
    private final JobLock lock;
    private final Instant started;
    private final @Nullable Long id;
    private final Cancellation cancellation = new Cancellation();
    private final CleanUps cleanUps = new CleanUps();
    private @Nullable Job job;
    private volatile @Nullable Parameters parameters;
    private volatile @Nullable RunRange range;
    private @Nullable Outcome outcome;

    private RunEntry(Workspace workspace, Submission submission, JobLock lock) {
        this.workspace = workspace;
        this.submission = submission;
        this.lock = lock;
        started = workspace.project().now();
        RunRequest request = submission.request();
        id = request.has(RunRequest.Flag.DRY_RUN)
                ? null
                : workspace
                        .ledger()
                        .begin(request.job(), started, submission.trigger().name(), request.hasOverrides());
    }

    /** Takes the job's lock and enters the run in the ledger. Empty, with nothing held, if its trigger is no longer due. */
    public static Optional<RunEntry> open(Workspace workspace, Submission submission) {

        JobLock lock = submission.company().locks().apply(submission.request().job());
        try {
            if (submission.trigger().isDue().getAsBoolean()) {
                return Optional.of(new RunEntry(workspace, submission, lock));
            }
        } catch (RuntimeException e) {
            lock.close();
            throw e;
        }
        lock.close();
        return Optional.empty();
    }

    /** Tells the webhooks of a job whose run never reached the ledger. One that is merely running already has not failed. */
    public static void announceFailureToStart(
            Project project, String job, TrancheException problem, Consumer<String> warn) {
        if (!(problem instanceof JobRunningException)) {
            Notifier.send(
                    project.jobFiles().outline(job).notifications(),
                    RunReport.refused(job, problem.exitCode(), project.secrets().hide(problem.getMessage())),
                    warn);
        }
    }

    /** For a run that never reached the ledger. It tells the job's webhooks. */
    public static Outcome failureToStart(Project project, String job, RuntimeException thrown) {
        TrancheException problem = TrancheException.from(thrown);
        announceFailureToStart(project, job, problem, unreachable -> {});
        return new Outcome(
                RunReport.refused(job, problem.exitCode(), project.secrets().hide(problem.getMessage())),
                Optional.of(problem));
    }

    public static RunEntry forCommand(
            Workspace workspace, RunRequest request, Supplier<Job> job, Progress progress, Company company) {
        // A name that is no job's must not get a lock file, or a run in the ledger.
        workspace.project().jobFiles().fileOf(request.job());
        return open(
                        workspace,
                        new Submission(request, RunTrigger.named("command"), job, new RunQueue(1), progress, company))
                .orElseThrow();
    }

    public Workspace workspace() {
        return workspace;
    }

    public RunRequest request() {
        return submission.request();
    }

    public Progress progress() {
        return submission.progress();
    }

    /** Zero for a dry run. */
    public long id() {
        return id == null ? 0 : id;
    }

    public Job job() {
        if (job == null) {
            job = submission.job().get();
        }
        return job;
    }

    /** From any thread. */
    public void cancel(String reason) {
        progress().stop();
        cancellation.cancel(reason);
    }

    public void awaitTurn() {
        // A job that cannot be read need not wait to fail.
        job();
        submission.queue().awaitTurn(cancellation, cleanUps);
    }

    /**
     * Evaluates the parameters, and records them.
     *
     * @param unrecordedSuccess when a run began that committed although the ledger has it as failed
     */
    public Run start(Optional<Instant> unrecordedSuccess) {
        // Opening the spool clears what a run that died left there, even if this one will spool nothing.
        Spool spool = Spool.inProject(workspace.project(), job().name(), cleanUps);
        var evaluating = new Parameters(workspace, request(), started.atZone(job().zone()));
        parameters = evaluating;
        unrecordedSuccess.filter(any -> !request().hasOverrides()).ifPresent(evaluating::countAsSuccess);
        JobContext context = JobContext.evaluate(
                workspace,
                request(),
                job(),
                evaluating,
                progress(),
                cancellation,
                cleanUps,
                spool,
                submission.company().moment());
        WindowConfig window = job().window();
        if (window != null && job().database().isPresent() && !request().has(RunRequest.Flag.REPLAY)) {
            range = RunRange.of(context.bounds().inWhole(window.unit()));
        }
        workspace.ledger().update(reportSoFar());
        return new Run(context, id(), started, submission.trigger().name(), lock);
    }

    public boolean hasEnded() {
        return outcome != null;
    }

    public RunReport reportSoFar() {
        return report(RunReport.RUNNING, null);
    }

    /** Closes what the run opened, records how it ended, and frees the lock. Only the first call does anything. */
    public Outcome conclude(@Nullable Throwable thrown) {
        if (outcome != null) {
            return outcome;
        }
        Optional<TrancheException> problem = Optional.ofNullable(thrown)
                .map(cause -> cancellation
                        .problem()
                        .map(TrancheException.class::cast)
                        .orElseGet(() -> TrancheException.from(cause)));
        try {
            cleanUps.close();
        } catch (RuntimeException e) {
            problem = problem.or(() -> Optional.of(TrancheException.from(e)));
        }
        try {
            if (id != null) {
                workspace.ledger().update(ended(problem).report());
            }
        } catch (RuntimeException | Error failure) {
            TrancheException e = TrancheException.from(failure);
            problem = problem.or(() -> Optional.of(
                    e.reworded("The rows are in place, but the run could not be recorded. " + e.getMessage())));
        } finally {
            submission.trigger().markServed().run();
            lock.close();
        }
        outcome = ended(problem);
        return outcome;
    }

    /** Tells the job's webhooks. The result has a warning for each that could not be reached. */
    public Outcome announce(Outcome concluded) {
        List<Notification> webhooks = job == null
                ? workspace.project().jobFiles().outline(request().job()).notifications()
                : job.notifications();
        if (id == null || webhooks.isEmpty()) {
            return concluded;
        }
        Notifier.send(webhooks, concluded.report(), progress()::warn);
        return ended(concluded.problem());
    }

    private Outcome ended(Optional<TrancheException> problem) {
        return new Outcome(
                report(
                        problem.map(cause ->
                                        cause instanceof RunSkippedException ? RunReport.SKIPPED : RunReport.FAILED)
                                .orElse(RunReport.SUCCEEDED),
                        problem.orElse(null)),
                problem);
    }

    private RunReport report(String status, @Nullable TrancheException problem) {
        boolean running = status.equals(RunReport.RUNNING);
        Secrets secrets = workspace.project().secrets();
        return new RunReport(
                id,
                request().job(),
                status,
                parameters == null ? Map.of() : parameters.shown(),
                progress().rows(),
                progress().windows(),
                progress().warnings().stream().map(secrets::hide).toList(),
                submission.trigger().name(),
                started.toString(),
                running ? null : workspace.project().now().toString(),
                running ? null : problem == null ? 0 : problem.exitCode(),
                problem == null ? null : secrets.hide(problem.getMessage()),
                progress().command(),
                request().order(),
                range);
    }
}
