package dev.tranche.iceberg;

import dev.tranche.format.parquet.IcebergFiles;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.publish.Layout;
import dev.tranche.publish.Manifest;
import dev.tranche.publish.SpoolFile;
import dev.tranche.row.Batch;
import dev.tranche.row.BatchWriter;
import dev.tranche.row.Window;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.iceberg.TableMetadata;

/** Reads and writes a table's data files in one set of columns, by way of local files. */
final class TableFiles {
    private static final long WRITER_BYTES = 16L << 20;

    private final IcebergTable table;
    private final TableColumns columns;
    private final TableWindows windows;

    TableFiles(IcebergTable table, Layout layout, TableColumns columns) {
        this.table = table;
        this.columns = columns;
        windows = new TableWindows(layout, columns);
    }

    TableFiles(IcebergTable table, Manifest manifest) {
        this(table, manifest.layout(), TableColumns.of(manifest));
    }

    TableColumns columns() {
        return columns;
    }

    TableWindows windows() {
        return windows;
    }

    List<LiveFile> live(TableMetadata metadata) {
        return LiveFile.of(table.io(), metadata, windows);
    }

    /** Lends the work a local copy of an object. */
    <T> T withCopy(String key, Function<Path, T> work) {
        Path copy = table.newScratchFile();
        try {
            try (InputStream content =
                            table.store().open(key).orElseThrow(() -> new DataRefusedException(key + " is missing."));
                    OutputStream out = Files.newOutputStream(copy)) {
                content.transferTo(out);
            }
            return work.apply(copy);
        } catch (IOException e) {
            throw OperationFailedException.cannot("copy " + key + " to " + copy, e);
        } catch (DataRefusedException e) {
            throw e.reworded(e.getMessage().replace(copy.toString(), key));
        } finally {
            delete(copy);
        }
    }

    static void delete(Path local) {
        try {
            Files.deleteIfExists(local);
        } catch (IOException e) {
            throw OperationFailedException.cannot("delete " + local, e);
        }
    }

    /** Hands over a local file's rows in the table's columns, and returns how many there were. */
    long read(Path local, Consumer<Batch> rows) {
        long count = 0;
        try (var reader = new DataFileReader(local, columns)) {
            for (Batch batch = reader.next(); batch != null; batch = reader.next()) {
                rows.accept(reader.asInTheTable(batch));
                count += batch.size();
            }
        }
        return count;
    }

    /** As {@link #read(Path, Consumer)}. */
    void read(LiveFile file, Consumer<Batch> rows) {
        withCopy(file.key(), copy -> read(file, copy, rows));
    }

    long read(LiveFile file, Path copy, Consumer<Batch> rows) {
        if (file.hasDeletes()) {
            throw new DataRefusedException("Another tool has marked rows of " + file.key()
                    + " as deleted, and Tranche reads no delete files. Compact the table with that tool first.");
        }
        long count = read(copy, rows);
        if (count != file.file().recordCount()) {
            throw new DataRefusedException(file.key() + " has " + count + " rows, and the table lists it with "
                    + file.file().recordCount() + ".");
        }
        return count;
    }

    /** The file is read only if its metrics leave a doubt. */
    Map<Window, Long> rowsByWindow(LiveFile file) {
        var rows = new HashMap<Window, Long>();
        file.span()
                .only()
                .ifPresentOrElse(
                        window -> rows.put(window, file.file().recordCount()),
                        () -> read(
                                file,
                                batch -> windows.forEachRun(
                                        batch, (window, from, to) -> rows.merge(window, (long) to - from, Long::sum))));
        return rows;
    }

    Batch without(Batch rows, Predicate<Window> leaves) {
        var left = new BitSet();
        windows.forEachRun(rows, (window, from, to) -> left.set(from, to, leaves.test(window)));
        return rows.without(left);
    }

    /** Makes a local file of the batches that {@code source} hands over. With no rows there is none. */
    Optional<SpoolFile> write(Consumer<Consumer<Batch>> source) {
        Path path = table.newScratchFile();
        var rows = new AtomicLong();
        try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(path))) {
            BatchWriter writer =
                    new IcebergFiles(table.compression(), columns.ids()).open(columns.columns(), "", out, WRITER_BYTES);
            source.accept(batch -> {
                try {
                    writer.write(batch);
                } catch (IOException e) {
                    throw OperationFailedException.cannot("write " + path, e);
                }
                rows.addAndGet(batch.size());
            });
            writer.finish();
        } catch (IOException e) {
            throw OperationFailedException.cannot("write " + path, e);
        }
        if (rows.get() == 0) {
            delete(path);
            return Optional.empty();
        }
        return Optional.of(new SpoolFile(path, rows.get(), path.toFile().length(), ""));
    }
}
