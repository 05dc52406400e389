package dev.tranche.format.parquet;

import dev.tranche.config.CsvInput;
import dev.tranche.format.FileRows;
import dev.tranche.format.ReadRequest;
import dev.tranche.format.Respellings;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.problem.TrancheException;
import dev.tranche.row.Batch;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.Conversion;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.apache.parquet.format.RowGroup;
import org.jspecify.annotations.Nullable;
import shaded.parquet.org.apache.thrift.TException;

/**
 * Reads a Parquet file from any writer. It holds one page and the dictionary of each column, never
 * a row group. Damage in a page is found when that page is reached. Each batch has vectors of its own.
 */
public final class ParquetReader implements FileRows {
    private final Path file;
    private final FileChannel channel;
    private final FileRange bytes;
    private final FooterReader footer;
    private final List<SourceColumn> columns;
    private final Respellings respellings;
    private final int[] heldAsBytes;
    private final int capacity;
    private final List<SourceColumn.Values> chunks = new ArrayList<>();
    private List<ColumnVector> vectors = List.of();
    private long rowsLeftInGroup;
    private long rowsBeforeBatch;
    private int rowsInBatch;

    private ParquetReader(ReadRequest request, FileChannel channel, long size) throws IOException, TException {
        file = request.file();
        this.channel = channel;
        bytes = new FileRange(file, channel, 0, size);
        footer = new FooterReader(bytes);
        columns = FileColumn.of(footer, request.expected());
        capacity = Batch.capacity(columns.size());
        respellings = new Respellings(request, "row", this::lineOf, false);
        heldAsBytes = IntStream.range(0, columns.size())
                .filter(i -> !columns.get(i).column().type().isHeldAsLong())
                .toArray();
    }

    public static ParquetReader open(Path file) {
        return open(ReadRequest.of(file, CsvInput.DEFAULT, List.of()));
    }

    public static ParquetReader open(ReadRequest request) {
        Path file = request.file();
        if (request.options().trailer() != null) {
            throw request.refusal(
                    "it is Parquet, which has no lines, and so no trailer. Take source.trailer out of the job.");
        }
        try {
            long size = Files.size(file);
            FileChannel channel = FileChannel.open(file);
            try {
                return refusingDamage(file, () -> new ParquetReader(request, channel, size));
            } catch (RuntimeException e) {
                channel.close();
                throw e;
            }
        } catch (IOException e) {
            throw OperationFailedException.cannot("read " + file, e);
        }
    }

    @Override
    public List<Column> columns() {
        return columns.stream().map(SourceColumn::column).toList();
    }

    @Override
    public @Nullable Batch next() {
        rowsBeforeBatch += rowsInBatch;
        rowsInBatch = refusingDamage(file, this::fill);
        return rowsInBatch == 0 ? null : new Batch(vectors, rowsInBatch);
    }

    @Override
    public long lineOf(int row) {
        return rowsBeforeBatch + row + 1;
    }

    @Override
    public List<BadLine> badLines() {
        return List.of();
    }

    @Override
    public Conversion respelling(String column, ColumnType target) {
        boolean text = columns().stream()
                .anyMatch(own -> own.name().equals(column) && own.type().isTextual());
        return text ? respellings.of(column, target) : Conversion.NONE;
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
        vectors = columns.stream()
                .map(column -> new ColumnVector(column.column().type(), capacity))
                .toList();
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
        SourceColumn.Values chunk = chunks.get(index);
        ColumnVector vector = vectors.get(index);
        while (vector.size() < rows) {
            chunk.addNext(vector);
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
