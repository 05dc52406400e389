package dev.tranche.run;

import dev.tranche.config.LoadConfig;
import dev.tranche.problem.TrancheException;

/** The steps of {@code routes/run.yaml}. */
public final class RunSteps {
    public void begin(Run run) {
        run.begin("command");
        run.waitForRoom();
        // Opening the spool clears what a run that died left there, even if this one will spool nothing.
        run.spool();
    }

    public void evaluateParameters(Run run) {
        run.findUnrecordedAppends();
        run.evaluateParameters();
        run.workspace().ledger().update(run.reportSoFar());
    }

    public boolean hasTheJobsOwnParameters(Run run) {
        return !run.request().overridesParameters() && !run.request().has(RunRequest.Flag.REPLAY);
    }

    public void upsertParameterTable(Run run) {
        run.parameters().store();
    }

    public boolean isLoad(Run run) {
        return run.job().load() != null;
    }

    public void runBeforeStatements(Run run) {
        Hooks.runAlone(run, run.job().before().stream());
    }

    /** The run's connections and locks are given up first, as these statements may need them. */
    public void runAfterStatements(Run run) {
        run.close();
        LoadConfig load = run.job().load();
        try {
            Hooks.runAlone(
                    run,
                    run.job().after().stream()
                            .filter(hook -> run.runsAfterStatements()
                                    && (load == null || !hook.connection().equals(load.connection()))));
        } catch (TrancheException e) {
            throw e.reworded("The rows are in place, but an `after` statement failed. " + e.getMessage());
        }
    }
}
