package dev.tranche.iceberg;

import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;

/** What says which metadata file is a table's present one: its own folder, or a catalog. */
sealed interface TableHome permits FolderHome, CatalogHome {
    Optional<TableMetadata> load();

    /** With no rows. The fields get the ids 1, 2 and so on. */
    void create(Schema schema, PartitionSpec spec, Map<String, String> properties);

    /** After any exception it may have happened all the same. */
    void commit(TableMetadata base, TableMetadata next);

    /** Makes sure that every reader finds the last commit. */
    default void announce() {}
}
