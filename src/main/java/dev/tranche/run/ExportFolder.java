package dev.tranche.run;

import dev.tranche.config.StoreConfig;
import dev.tranche.store.Layout;
import dev.tranche.store.Publication;
import dev.tranche.store.PublishedFolder;
import dev.tranche.store.Store;
import dev.tranche.store.Stores;
import dev.tranche.store.Succession;
import java.util.HashMap;
import java.util.List;
import org.apache.camel.CamelContext;
import org.jspecify.annotations.Nullable;

/** An output together with the folder that it is published in. */
public record ExportFolder(ExportOutput output, Succession succession, Publication publication) {
    /** Reads and checks every output's folder. Nothing is written. */
    static List<ExportFolder> survey(Run run, List<ExportOutput> outputs, CamelContext camel) {
        record Found(ExportOutput output, Layout layout, PublishedFolder folder) {
            boolean layoutChanged() {
                return !folder.changesTo(layout).isEmpty();
            }
        }
        var stores = new HashMap<StoreConfig, Store>();
        run.onClose(() -> stores.values().forEach(Store::close));
        List<Found> surveyed = outputs.stream()
                .map(output -> {
                    Store store = stores.computeIfAbsent(output.output().store(), config -> Stores.open(config, camel));
                    return new Found(output, output.layout(run.job()), PublishedFolder.read(store, output.output()));
                })
                .toList();
        // --rebuild spares the outputs whose layout stands, unless it can only mean them.
        boolean anyChanged = surveyed.stream().anyMatch(Found::layoutChanged);
        return surveyed.stream()
                .map(found -> {
                    var permissions = new Succession.Permissions(
                            run.request().has(RunRequest.Flag.ADOPT),
                            run.request().has(RunRequest.Flag.REBUILD) && (found.layoutChanged() || !anyChanged),
                            found.output().takesNewColumns());
                    Succession succession =
                            Succession.plan(found.folder(), run.job().name(), found.layout(), permissions);
                    succession.warnings().forEach(run.progress()::warn);
                    return new ExportFolder(
                            found.output(),
                            succession,
                            new Publication(found.folder(), succession, run.id(), run.progress()::warn));
                })
                .toList();
    }

    /** An output is one of a run's own, so identity is enough, and far cheaper than comparing manifests. */
    @Override
    public boolean equals(@Nullable Object other) {
        return this == other;
    }

    @Override
    public int hashCode() {
        return System.identityHashCode(this);
    }
}
