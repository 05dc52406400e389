package dev.tranche.load;

import dev.tranche.database.TableSource;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.rejects.ErrorLog;
import dev.tranche.run.Run;
import java.util.Optional;

/** The rows of a table or query. */
final class TableInput implements LoadInput {
    private final Run run;
    private Optional<TablePlan> planned = Optional.empty();

    TableInput(Run run) {
        this.run = run;
    }

    @Override
    public int readers() {
        return 1;
    }

    @Override
    public LoadPlan plan(LoadPlan.Destination destination, ErrorLog errors) {
        planned = Optional.of(TablePlan.of(destination));
        return planned.get().plan();
    }

    @Override
    public Optional<TableFit> fit() {
        return planned.map(TablePlan::fit);
    }

    @Override
    public void release() {
        fit().map(TableFit::source).ifPresent(TableSource::close);
    }

    /** Coverage that lags behind only has the next run read more. */
    @Override
    public void afterCommit() {
        try {
            planned.orElseThrow().coverage().write(run.context());
        } catch (OperationFailedException e) {
            run.context().warn("The next run will read these rows again. " + e.getMessage());
        }
    }
}
