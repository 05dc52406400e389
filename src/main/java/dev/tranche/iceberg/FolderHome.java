package dev.tranche.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tranche.problem.OperationFailedException;
import dev.tranche.store.Store;
import dev.tranche.store.StoredObject;
import java.io.IOException;
import java.io.InputStream;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.exceptions.CommitFailedException;

/**
 * A table with no catalog, laid out as Iceberg's Hadoop tables are. Whoever makes {@code metadata/vN.metadata.json}
 * has committed version N, and {@code version-hint.text} then tells the readers that do not look further.
 */
final class FolderHome implements TableHome {
    private static final Pattern VERSION = Pattern.compile(".*/v(\\d{1,9})(\\.gz)?\\.metadata\\.json");

    private final Store store;
    private final StoreFileIo io;
    private final String metadata;

    FolderHome(Store store, StoreFileIo io, String folder) {
        this.store = store;
        this.io = io;
        metadata = folder + "/metadata";
    }

    private Optional<String> latest() {
        return store.list(metadata).stream()
                .map(StoredObject::key)
                .filter(VERSION.asMatchPredicate())
                .max(Comparator.comparingInt(FolderHome::versionOf));
    }

    private static int versionOf(String file) {
        return Integer.parseInt(VERSION.matcher(file).replaceFirst("$1"));
    }

    @Override
    public Optional<TableMetadata> load() {
        return latest().map(key -> TableMetadataParser.read(io, io.locationOf(key)));
    }

    @Override
    public void create(Schema schema, PartitionSpec spec, Map<String, String> properties) {
        put(1, TableMetadata.newTableMetadata(schema, spec, io.tableLocation(), properties));
    }

    @Override
    public void commit(TableMetadata base, TableMetadata next) {
        put(versionOf(base.metadataFileLocation()) + 1, next);
        CatalogUtil.deleteRemovedMetadataFiles(io, base, next);
    }

    private void put(int version, TableMetadata next) {
        if (!store.putIfAbsent(
                metadata + "/v" + version + ".metadata.json",
                TableMetadataParser.toJson(next).getBytes(UTF_8))) {
            throw new CommitFailedException("another writer has made version %s", version);
        }
    }

    @Override
    public void announce() {
        latest().map(key -> String.valueOf(versionOf(key)))
                .filter(version -> !version.equals(hint()))
                .ifPresent(version -> {
                    // Hadoop's local file system would hold the new hint against the checksum that it left for the old
                    // one.
                    store.delete(metadata + "/.version-hint.text.crc");
                    store.put(hintKey(), version.getBytes(UTF_8));
                });
    }

    private String hintKey() {
        return metadata + "/version-hint.text";
    }

    /** Whether a reader of the hint sees this version. */
    boolean hasAnnounced(TableMetadata table) {
        return hint().equals(String.valueOf(versionOf(table.metadataFileLocation())));
    }

    private String hint() {
        try (InputStream in = store.open(hintKey()).orElseGet(InputStream::nullInputStream)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw OperationFailedException.cannot("read " + hintKey(), e);
        }
    }
}
