package dev.tranche.format.parquet;

import dev.tranche.problem.DataRefusedException;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.problem.TrancheException;
import dev.tranche.row.Batch;
import dev.tranche.row.BatchReader;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnVector;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.format.RowGroup;
import org.jspecify.annotations.Nullable;
import shaded.parquet.org.apache.thrift.TException;

/**
 * Reads the flat columns of a Parquet file from any writer. It holds one page and the dictionary of each column, never
 * a row group. Damage in a page is found when that page is reached.
 */
public final class ParquetReader implements BatchReader {
    private final Path file;
    private final FileChannel channel;
    private final FileRange bytes;
    private final FooterReader footer;
    private final List<FileColumn> columns;
    private final List<ColumnVector> vectors;
    private final int[] heldAsBytes;
    private final int capacity;
    private final List<ColumnReader> chunks = new ArrayList<>();
    private long rowsLeftInGroup;

    private ParquetReader(Path file, FileChannel channel, long size, Predicate<String> ignored)
            throws IOException, TException {
        this.file = file;
        this.channel = channel;
        bytes = new FileRange(file, channel, 0, size);
        footer = new FooterReader(bytes);
        columns = FileColumn.of(footer.schema(), ignored);
        capacity = Batch.capacity(columns.size());
        vectors = columns.stream()
                .map(column -> new ColumnVector(column.decoding().type(), capacity))
                .toList();
        heldAsBytes = IntStream.range(0, vectors.size())
                .filter(i -> !vectors.get(i).isHeldAsLong())
                .toArray();
    }

    public static ParquetReader open(Path file) {
        return open(file, name -> false);
    }

    /** Leaves out the nested and repeated columns that are {@code ignored}, and refuses any other. Flat ones all stay. */
    public static ParquetReader open(Path file, Predicate<String> ignored) {
        try {
            long size = Files.size(file);
            FileChannel channel = FileChannel.open(file);
            try {
                return refusingDamage(file, () -> new ParquetReader(file, channel, size, ignored));
            } catch (RuntimeException e) {
                channel.close();
                throw e;
            }
        } catch (IOException e) {
            throw OperationFailedException.cannot("read " + file, e);
        }
    }

    public List<Column> columns() {
        return columns.stream().map(FileColumn::column).toList();
    }

    @Override
    public @Nullable Batch next() {
        int rows = refusingDamage(file, this::fill);
        return rows == 0 ? null : new Batch(vectors, rows);
    }

    private int fill() throws IOException, TException {
        while (rowsLeftInGroup <= 0) {
            chunks.clear();
            RowGroup group = footer.nextRowGroup();
            if (group == null) {
                return 0;
            }
            rowsLeftInGroup = group.num_rows;
            for (int i = 0; i < columns.size() && rowsLeftInGroup > 0; i++) {
                chunks.add(columns.get(i).open(bytes, group));
            }
        }
        vectors.forEach(ColumnVector::clear);
        int rows = fillBytes((int) Math.min(capacity, rowsLeftInGroup));
        for (int i = 0; i < vectors.size(); i++) {
            fillTo(rows, i);
        }
        rowsLeftInGroup -= rows;
        return rows;
    }

    /** Goes row by row, to stop when the batch is full. Returns how many rows it read. */
    private int fillBytes(int mostRows) throws IOException {
        int rows = 0;
        long held = 0;
        while (rows < mostRows && held < Batch.FULL_BYTES) {
            rows++;
            held = 0;
            for (int column : heldAsBytes) {
                fillTo(rows, column);
                held += vectors.get(column).byteCount();
            }
        }
        return rows;
    }

    private void fillTo(int rows, int index) throws IOException {
        FileColumn column = columns.get(index);
        ColumnReader chunk = chunks.get(index);
        ColumnVector vector = vectors.get(index);
        while (vector.size() < rows) {
            column.readValue(chunk, vector);
        }
    }

    /** Given damaged bytes, the decoders throw all manner of exceptions, or allocate whatever length they find. */
    private static <T> T refusingDamage(Path file, Callable<T> reading) {
        String lead = "Cannot read " + file + ": ";
        try {
            return reading.call();
        } catch (DataRefusedException e) {
            throw new DataRefusedException(lead + e.getMessage(), e);
        } catch (TrancheException e) {
            throw e;
        } catch (Exception e) {
            throw new DataRefusedException(lead + "it is corrupt (" + rootMessage(e) + "). Write or send it again.", e);
        } catch (OutOfMemoryError e) {
            throw new DataRefusedException(
                    lead + "a page of each column does not fit in memory. Unless the file is corrupt, a larger heap"
                            + " (JAVA_OPTS=-Xmx2g) or smaller row groups will help.",
                    e);
        }
    }

    private static String rootMessage(Throwable thrown) {
        Throwable cause = thrown.getCause();
        if (cause != null) {
            return rootMessage(cause);
        }
        return Objects.requireNonNullElse(thrown.getMessage(), thrown.getClass().getSimpleName());
    }

    @Override
    public void close() {
        try {
            channel.close();
        } catch (IOException e) {
            throw OperationFailedException.cannot("close " + file, e);
        }
    }
}
