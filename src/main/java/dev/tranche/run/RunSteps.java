package dev.tranche.run;

import dev.tranche.ledger.JobLock;
import dev.tranche.ledger.RunReport;

/** The steps of {@code routes/run.yaml}. */
public final class RunSteps {
    /** Takes the job's lock, and enters the run in the ledger. */
    public void begin(Run run) {
        String job = run.request().job();
        run.workspace().project().requireJob(job);
        JobLock lock = run.workspace().ledger().lock(job);
        run.releaseAtLast(lock::close);
        run.begin();
    }

    public void evaluateParameters(Run run) {
        run.evaluateParameters();
        run.workspace().ledger().update(run.report(RunReport.RUNNING, null));
    }

    public boolean hasTheJobsOwnParameters(Run run) {
        return !run.request().overridesParameters();
    }

    public void upsertParameterTable(Run run) {
        run.parameters().store();
    }
}
