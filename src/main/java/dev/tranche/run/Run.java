package dev.tranche.run;

import dev.tranche.config.Job;
import dev.tranche.ledger.JobLock;
import dev.tranche.ledger.RowCounts;
import dev.tranche.ledger.WindowResult;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.rejects.ErrorLog;
import java.time.Instant;

/**
 * One run of one job, which holds the job's lock and may write. Its {@link RunEntry} builds it and ends it.
 *
 * @param id in the ledger; zero for a dry run, which is not recorded
 */
public record Run(JobContext context, long id, Instant started, String trigger, JobLock lock) {
    public Job job() {
        return context.job();
    }

    public Progress progress() {
        return context.progress();
    }

    public boolean has(RunRequest.Flag flag) {
        return context.has(flag);
    }

    public ErrorLog openErrorLog(RunConnections connections, CleanUps cleanUps) {
        var errors = new ErrorLog(
                job(), id, connections::openForErrors, context.spool()::newFile, has(RunRequest.Flag.DRY_RUN));
        cleanUps.add(errors::close);
        return errors;
    }

    /** Before anything is published or committed. */
    public void confirmMayWrite() {
        context.cancellation().check();
        lock.confirm();
    }

    public void record(WindowResult result, RowCounts towardsTotal) {
        progress().count(result.state(), 1, towardsTotal);
        try {
            boolean wasCutShort = result.state() == WindowResult.State.FAILED
                    && progress().snapshot().stopping();
            if (!has(RunRequest.Flag.DRY_RUN) && !wasCutShort) {
                context.workspace().ledger().record(job().name(), id, result);
            }
        } catch (OperationFailedException e) {
            // The window is done. Failing it would have it tried again, and counted twice.
            context.warn("The history of this run may lack some windows. " + e.getMessage());
        }
    }
}
