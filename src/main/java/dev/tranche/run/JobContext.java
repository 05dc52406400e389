package dev.tranche.run;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.DateExpression;
import dev.tranche.config.Job;
import dev.tranche.config.WindowConfig;
import dev.tranche.database.SharedMoment;
import dev.tranche.plan.Reach;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.row.Period;
import dev.tranche.row.Window;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;

/**
 * A job with its parameters evaluated, and all that planning and reading it need. It holds no lock and is not in the
 * ledger, so {@code check}, {@code verify} and a cluster's workers have one too.
 *
 * @param moment that of the job's family, if it is run with it
 */
public record JobContext(
        Workspace workspace,
        RunRequest request,
        Job job,
        Parameters parameters,
        Bounds bounds,
        Progress progress,
        Cancellation cancellation,
        CleanUps cleanUps,
        Spool spool,
        Optional<SharedMoment> moment) {

    /** For a command that writes nothing to the project. Its spool is a temporary folder, since the job may be running. */
    public static <T> T inspect(Workspace workspace, RunRequest request, Job job, Function<JobContext, T> work) {
        var parameters =
                new Parameters(workspace, request, workspace.project().now().atZone(job.zone()));
        try (var cleanUps = new CleanUps()) {
            return work.apply(evaluate(
                    workspace,
                    request,
                    job,
                    parameters,
                    new Progress(),
                    new Cancellation(),
                    cleanUps,
                    Spool.temporary(cleanUps),
                    Optional.empty()));
        }
    }

    /** Evaluates every parameter that the job uses, before any connection is held. */
    static JobContext evaluate(
            Workspace workspace,
            RunRequest request,
            Job job,
            Parameters parameters,
            Progress progress,
            Cancellation cancellation,
            CleanUps cleanUps,
            Spool spool,
            Optional<SharedMoment> moment) {
        request.refuseIfUnsuited(job);
        Bounds bounds = Bounds.evaluate(job, request, parameters);
        job.boundParameters().forEach(parameters::parameter);
        job.parametersOfRules(workspace.project().parameterNames()).forEach(parameters::parameter);
        request.params().keySet().stream()
                .filter(name -> !parameters.shown().containsKey(name))
                .forEach(name -> progress.warn("--param " + name + " has no effect: this run does not use it."));
        return new JobContext(
                workspace, request, job, parameters, bounds, progress, cancellation, cleanUps, spool, moment);
    }

    public JobContext of(Job other) {
        return new JobContext(
                workspace, request, other, parameters, bounds, progress, cancellation, cleanUps, spool, moment);
    }

    public boolean has(RunRequest.Flag flag) {
        return request.has(flag);
    }

    /** Whether {@code freeze-before} lies after the window's start. */
    public boolean freezes(Window window) {
        return Reach.freezes(bounds.freezeBefore(), window);
    }

    /** {@code range} is what the bounds come to in whole windows. */
    public Reach reach(Period range) {
        WindowConfig window = requireNonNull(job.window());
        DateExpression from = window.from();
        Reach.Motion motion = request.hasOverrides()
                ? Reach.Motion.OVERRIDDEN
                : from == null
                        ? Reach.Motion.FIXED
                        : parameters.followsLastSuccess(from)
                                ? Reach.Motion.INCREMENTAL
                                : parameters.followsTheClock(from) ? Reach.Motion.ROLLING : Reach.Motion.FIXED;
        return new Reach(
                range,
                window.unit(),
                motion,
                Objects.toString(from, ""),
                request.from() == null && request.to() == null ? window.recheck() : null,
                bounds.freezeBefore(),
                parameters.now());
    }

    public boolean isCancelled() {
        return cancellation.problem().isPresent();
    }

    public void warn(String warning) {
        progress.warn(warning);
    }

    public String hideSecrets(String text) {
        return workspace.project().secrets().hide(text);
    }

    /** For a source with no rows, which is more often a fault upstream than the truth. */
    public void refuseToEmpty(String endangered) {
        if (!job.allowEmpty() && !has(RunRequest.Flag.FORCE)) {
            throw new DataRefusedException("The source has no rows at all for this run, and going on would empty "
                    + endangered + ". If that is right, run with --force or set `allow-empty: true`.");
        }
    }
}
