package dev.tranche.iceberg;

import dev.tranche.problem.OperationFailedException;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.InternalData;
import org.apache.iceberg.PartitionStatisticsFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.StatisticsFile;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;

/** The files that a table's snapshots are made of. */
final class History {
    private static final int DELETED = 2;

    private static final Schema ENTRY = new Schema(
            Types.NestedField.required(0, "status", Types.IntegerType.get()),
            Types.NestedField.required(
                    2,
                    "data_file",
                    Types.StructType.of(DataFile.FILE_PATH, DataFile.LOWER_BOUNDS, DataFile.UPPER_BOUNDS)));

    /**
     * A line of one of Iceberg's manifests. One for a file that has left stays for a while, with that file's bounds.
     *
     * @param bounds the least and the greatest values, by field id
     */
    record Entry(String location, boolean hasLeft, List<Map<?, ?>> bounds) {}

    private History() {}

    /** Iceberg's own reader passes over the files that have left. */
    static void forEachEntry(StoreFileIo io, String manifest, Consumer<Entry> action) {
        try (CloseableIterable<StructLike> lines = InternalData.read(
                        FileFormat.AVRO, io.newInputFile(io.locationOf(manifest)))
                .project(ENTRY)
                .build()) {
            for (StructLike line : lines) {
                StructLike file = line.get(1, StructLike.class);
                action.accept(new Entry(
                        file.get(0, Object.class).toString(),
                        line.get(0, Integer.class) == DELETED,
                        Stream.of(file.get(1, Object.class), file.get(2, Object.class))
                                .filter(Objects::nonNull)
                                .<Map<?, ?>>map(bounds -> (Map<?, ?>) bounds)
                                .toList()));
            }
        } catch (IOException e) {
            throw OperationFailedException.cannot("read " + manifest, e);
        }
    }

    /** The keys of a snapshot's manifests. They are read anew, since Iceberg would keep every snapshot's in memory. */
    static List<String> manifestsOf(StoreFileIo io, Snapshot snapshot) {
        return SnapshotParser.fromJson(SnapshotParser.toJson(snapshot)).allManifests(io).stream()
                .map(manifest -> io.requireKeyOf(manifest.path()))
                .toList();
    }

    /** The keys of all the objects that some snapshot needs. */
    static Set<String> reachable(StoreFileIo io, TableMetadata table) {
        var keys = new HashSet<String>();
        for (Snapshot snapshot : table.snapshots()) {
            keys.add(io.requireKeyOf(snapshot.manifestListLocation()));
            for (String manifest : manifestsOf(io, snapshot)) {
                if (keys.add(manifest)) {
                    forEachEntry(
                            io,
                            manifest,
                            entry -> io.keyOf(entry.location())
                                    .filter(any -> !entry.hasLeft())
                                    .ifPresent(keys::add));
                }
            }
        }
        Stream.concat(
                        table.statisticsFiles().stream().map(StatisticsFile::path),
                        table.partitionStatisticsFiles().stream().map(PartitionStatisticsFile::path))
                .forEach(location -> io.keyOf(location).ifPresent(keys::add));
        return keys;
    }
}
