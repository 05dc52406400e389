package dev.tranche.engine;

import dev.tranche.load.UnrecordedAppends;
import dev.tranche.problem.RunStoppedException;
import dev.tranche.problem.TrancheException;
import dev.tranche.run.Outcome;
import dev.tranche.run.Run;
import dev.tranche.run.RunEntry;
import org.apache.camel.ExchangeProperty;

/** The steps of {@code routes/run.yaml}. */
public final class RunSteps {
    public void awaitTurn(RunEntry entry) {
        entry.awaitTurn();
    }

    public Run evaluateParameters(RunEntry entry, @ExchangeProperty("unrecordedAppends") UnrecordedAppends unrecorded) {
        return entry.start(unrecorded.latestStart());
    }

    public boolean isCommand(Run run) {
        return run.job().isCommand();
    }

    public boolean isLoad(Run run) {
        return run.job().load() != null;
    }

    /** Statements that follow may need the run's connections, or wait for its locks. */
    public void release(@ExchangeProperty("run") Run run) {
        run.context().cleanUps().close();
    }

    public void failAfterCommit(Exception cause) {
        TrancheException problem = TrancheException.from(cause);
        String message = "The rows are in place, but an `after` statement failed. " + problem.getMessage();
        // Running the job again would not run the statement again.
        throw problem.isOutage() ? new RunStoppedException(message, problem) : problem.reworded(message);
    }

    public Outcome recordSuccess(@ExchangeProperty("entry") RunEntry entry) {
        return entry.conclude(null);
    }

    public Outcome recordFailure(@ExchangeProperty("entry") RunEntry entry, Exception cause) {
        return entry.conclude(cause);
    }

    public Outcome announce(Outcome outcome, @ExchangeProperty("entry") RunEntry entry) {
        return entry.announce(outcome);
    }
}
