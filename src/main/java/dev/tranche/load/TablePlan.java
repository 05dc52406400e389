package dev.tranche.load;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.Job;
import dev.tranche.config.LoadConfig;
import dev.tranche.database.TableSource;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.publish.Provenance;
import dev.tranche.row.Column;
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
        refuseCollapse(job, fit);
        Optional.ofNullable(before.source())
                .ifPresent(old -> Remasking.refuse(
                        destination,
                        Provenance.of(
                                        job.database().orElseThrow(),
                                        source,
                                        fit.checker().mappings())
                                .remadeSince(old, Column.names(source.columns()))
                                .stream()
                                .filter(column -> fit.key().contains(column)
                                        || (job.window() == null && Remasking.masks(job, column)))
                                .toList()));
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

    /** A target that is to follow its source must not take two of its rows for one, as after the source's key has grown. */
    private static void refuseCollapse(Job job, TableFit fit) {
        LoadConfig load = requireNonNull(job.load());
        if (load.mode() == LoadConfig.Mode.MERGE
                && load.key().isEmpty()
                && (load.create() || load.deleteMissing())
                && fit.source().table().isPresent()
                && !fit.hasUniqueKeys()
                && fit.repeatsAKey(List.of())) {
            throw new DataRefusedException("The source has several rows for one " + String.join(", ", fit.key())
                    + ", which is the primary key of " + fit.target().name()
                    + ". Give the target the source's key. To keep only the last row of each, set `load.key`.");
        }
    }
}
