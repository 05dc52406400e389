package dev.tranche.iceberg;

import dev.tranche.publish.DestinationState;
import dev.tranche.publish.Publication;
import dev.tranche.publish.PublishPlan;
import dev.tranche.row.Window;
import dev.tranche.store.Store;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;

/** A table that a run may write. It is intact as a whole, or else it {@code startsOver}. */
record TableState(IcebergTable found, PublishPlan plan, boolean startsOver) implements DestinationState {
    @Override
    public boolean hasRowsOf(Window window) {
        return entry(window).isPresent();
    }

    @Override
    public boolean isIntact(Window window) {
        return hasRowsOf(window);
    }

    @Override
    public boolean retiresAnything() {
        return startsOver
                && found.metadata()
                        .map(TableMetadata::currentSnapshot)
                        .filter(snapshot -> !"0".equals(snapshot.summary().get(SnapshotSummary.TOTAL_RECORDS_PROP)))
                        .isPresent();
    }

    @Override
    public Publication open(Store.Lock lock, Publication.Run run) {
        return new TablePublication(this, lock, run);
    }
}
