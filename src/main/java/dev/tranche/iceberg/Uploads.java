package dev.tranche.iceberg;

import dev.tranche.problem.OperationFailedException;
import dev.tranche.publish.ReadyFile;
import dev.tranche.publish.SpoolFile;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.jspecify.annotations.Nullable;

/** Puts data files into a table's folder, where no reader finds them until a snapshot lists them. */
final class Uploads {
    /** A commit holds the metrics of all its files in memory. Past this many values, further files get few. */
    private static final int MOST_METRICS = 150_000;

    private static final int COLUMNS_THAT_KEEP_METRICS = 4;

    /** A file that is in the folder. {@code partition} is its value under whichever spec it is added with. */
    record Uploaded(String location, long bytes, Footer footer, List<@Nullable Object> partition) {
        DataFile under(PartitionSpec spec) {
            var values = new PartitionData(spec.partitionType());
            for (int field = 0; field < partition.size(); field++) {
                values.set(field, partition.get(field));
            }
            DataFiles.Builder file = DataFiles.builder(spec)
                    .withPath(location)
                    .withFormat("parquet")
                    .withFileSizeInBytes(bytes)
                    .withMetrics(footer.metrics())
                    .withSplitOffsets(footer.rowGroupOffsets());
            return (spec.isUnpartitioned() ? file : file.withPartition(values)).build();
        }
    }

    private final IcebergTable table;
    private final TableFiles files;
    private final Commits commits;
    private final AtomicLong metrics = new AtomicLong();

    Uploads(IcebergTable table, TableFiles files, Commits commits) {
        this.table = table;
        this.files = files;
        this.commits = commits;
    }

    Uploaded move(ReadyFile file, List<@Nullable Object> partition) {
        boolean hasRoom = metrics.addAndGet(files.columns().columns().size()) <= MOST_METRICS;
        Footer footer = Footer.read(
                file::tail,
                files.columns(),
                id -> hasRoom
                        || id <= COLUMNS_THAT_KEEP_METRICS
                        || id == files.windows().fieldId());
        String key = commits.newDataKey();
        try {
            file.moveTo(table.store(), key);
        } catch (RuntimeException e) {
            commits.noteLeftovers();
            throw e;
        }
        return new Uploaded(table.io().locationOf(key), file.bytes(), footer, partition);
    }

    /** The file stays, since a commit that meets another may have to be made again. */
    Uploaded copy(SpoolFile file, List<@Nullable Object> partition) {
        Path copy = table.newScratchFile();
        try (OutputStream out = Files.newOutputStream(copy)) {
            Files.copy(file.path(), out);
        } catch (IOException e) {
            throw OperationFailedException.cannot("write " + copy, e);
        }
        return move(new SpoolFile(copy, file.rows(), file.bytes(), file.sha256()), partition);
    }

    void startNextCommit() {
        metrics.set(0);
    }
}
