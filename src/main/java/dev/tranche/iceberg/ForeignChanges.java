package dev.tranche.iceberg;

import static java.util.Objects.requireNonNull;

import dev.tranche.publish.Manifest;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.util.SnapshotUtil;

/** Finds what another tool has done to a table, other than to rearrange its files or forget its past. */
final class ForeignChanges {
    private ForeignChanges() {}

    /** In words. It reads no more than the present snapshot's list of manifests. */
    static Optional<String> in(StoreFileIo io, TableMetadata table, Manifest manifest) {
        if (!TableColumns.of(table.schema()).equals(TableColumns.of(manifest))) {
            return Optional.of("its columns are not the ones that it was given");
        }
        long own = requireNonNull(manifest.table()).sequence();
        Snapshot current = table.currentSnapshot();
        for (Snapshot snapshot : current == null
                ? List.<Snapshot>of()
                : SnapshotUtil.ancestorsOf(current.snapshotId(), table::snapshot)) {
            if (snapshot.sequenceNumber() == own) {
                break;
            }
            if (snapshot.sequenceNumber() < own) {
                return Optional.of("it has been rolled back to snapshot " + snapshot.snapshotId());
            }
            if (changesRows(snapshot)) {
                return Optional.of(
                        "its snapshot " + snapshot.snapshotId() + " (" + snapshot.operation() + ") has changed rows");
            }
        }
        List<ManifestFile> manifests = current == null ? List.of() : current.allManifests(io);
        long rows = 0;
        for (ManifestFile listed : manifests) {
            long live = listed.addedRowsCount() + listed.existingRowsCount();
            if (listed.content() == ManifestContent.DELETES && live > 0) {
                return Optional.of("it has delete files");
            }
            rows += live;
        }
        long expected = manifest.windows().values().stream()
                .mapToLong(Manifest.Entry::rows)
                .sum();
        return rows == expected
                ? Optional.empty()
                : Optional.of("it has " + rows + " rows, and its windows were given " + expected);
    }

    private static boolean changesRows(Snapshot snapshot) {
        return !DataOperations.REPLACE.equals(snapshot.operation())
                && Stream.of(
                                SnapshotSummary.ADDED_FILES_PROP,
                                SnapshotSummary.DELETED_FILES_PROP,
                                SnapshotSummary.ADDED_DELETE_FILES_PROP)
                        .anyMatch(count ->
                                !snapshot.summary().getOrDefault(count, "0").equals("0"));
    }
}
