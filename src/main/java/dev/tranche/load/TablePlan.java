package dev.tranche.load;

import dev.tranche.config.Job;
import dev.tranche.database.TableSource;
import dev.tranche.row.Window;
import dev.tranche.run.JobContext;
import dev.tranche.source.Slice;
import dev.tranche.source.SourceWindows;
import java.util.List;
import java.util.Optional;

/**
 * The plan of a load from a table or query.
 *
 * @param coverage what the ledger is to know once the load has committed
 */
record TablePlan(LoadPlan plan, TableFit fit, LoadCoverage coverage) {
    static TablePlan of(LoadPlan.Destination destination) {
        JobContext context = destination.context();
        Job job = context.job();
        LoadCoverage before = LoadCoverage.read(context, destination.target());
        TableFit fit = LoadSource.fit(destination, before);
        TableSource source = fit.source();
        before.newlyLeftOut(fit)
                .forEach(column -> context.warn("The source has a new column " + column + ", which "
                        + fit.target().name()
                        + " lacks. Add it there, set `load.create: true`, or list it under `ignore`."));
        Optional<TableSource.Versions> versions = source.declaredVersions().filter(any -> job.judgesRowsAlone());
        var reading = new SourceWindows(context, source, fit.checker(), versions, 1);
        var windows = new TableWindows(context, reading, fit, before);
        versions.map(TableSource.Versions::basis).ifPresent(windows::skipUnchanged);
        Optional<LoadWindows> chosen = reading.range().map(windows::chosen);
        List<Slice> slices =
                List.copyOf(reading.slices(chosen.map(LoadWindows::toRead).orElse(List.of(new Window.All()))));
        return new TablePlan(
                new LoadPlan(destination.target(), destination.key(), slices, chosen, fit.leftOut()),
                fit,
                windows.coverageAfter());
    }
}
