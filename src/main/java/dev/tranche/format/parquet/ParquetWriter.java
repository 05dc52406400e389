package dev.tranche.format.parquet;

import dev.tranche.row.Batch;
import dev.tranche.row.BatchWriter;
import dev.tranche.row.ColumnVector;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.RowGroup;

/**
 * Cuts rows into row groups that fit its memory. Pages and row groups end only after a stride, a run of rows that
 * depends on nothing but the rows, so the file is the same however they were batched.
 */
final class ParquetWriter implements BatchWriter {
    private static final int WIDEST_VALUE = 10;

    /** Its name twice, its statistics and its page headers. */
    private static final int BYTES_PER_COLUMN = 500;

    private final OutputStream out;
    private final long memoryBytes;
    private final List<ChunkWriter> chunks = new ArrayList<>();
    private final FooterWriter footer;
    private final int mostStrideRows;
    private final long mostStrideBytes;
    private int strideRows;
    private long strideBytes;
    private long groupRows;
    private long groupBytes;
    private long position;

    ParquetWriter(List<StoredColumn> columns, PageCompressor compressor, OutputStream out, long memoryBytes)
            throws IOException {
        this.out = out;
        this.memoryBytes = memoryBytes;
        var encoder = new PageEncoder(compressor);
        for (StoredColumn column : columns) {
            chunks.add(new ChunkWriter(column, encoder, memoryBytes / columns.size()));
        }
        footer = new FooterWriter(columns);
        mostStrideRows = Batch.capacity(columns.size());
        mostStrideBytes = Math.max(1, Math.min(Batch.FULL_BYTES / 2, memoryBytes / 16));
        this.out.write(FooterWriter.MAGIC);
        position = FooterWriter.MAGIC.length;
    }

    @Override
    public void write(Batch batch) throws IOException {
        int from = 0;
        while (from < batch.size()) {
            int to = endOfStride(batch, from);
            append(batch, from, to);
            if (strideRows == mostStrideRows || strideBytes >= mostStrideBytes) {
                endStride();
            }
            from = to;
        }
    }

    private void append(Batch batch, int from, int to) {
        for (int i = 0; i < chunks.size(); i++) {
            chunks.get(i).append(batch.column(i), from, to);
        }
        groupRows += to - from;
        groupBytes += bytes(batch, from, to) + (long) WIDEST_VALUE * chunks.size() * (to - from);
        strideRows += to - from;
        strideBytes += bytes(batch, from, to);
    }

    /** Where the stride or the batch ends, whichever is first. */
    private int endOfStride(Batch batch, int from) {
        long room = mostStrideBytes - strideBytes;
        int high = Math.min(batch.size(), from + mostStrideRows - strideRows);
        int low = bytes(batch, from, high) < room ? high : from + 1;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (bytes(batch, from, middle) < room) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return high;
    }

    private static long bytes(Batch batch, int from, int to) {
        long bytes = 0;
        for (ColumnVector values : batch.columns()) {
            if (!values.isHeldAsLong()) {
                bytes += values.start(to) - values.start(from);
            }
        }
        return bytes;
    }

    private void endStride() throws IOException {
        strideRows = 0;
        strideBytes = 0;
        for (ChunkWriter chunk : withFullPage()) {
            chunk.endPage(false);
        }
        // The footer grows with each row group. Once it outweighs them, larger ones take less memory in all.
        if (heldBytes() >= Math.max(memoryBytes, footer.memoryBytes())) {
            endRowGroup();
        }
    }

    /** A loop of its own, or the JIT compiler would spend a short export inlining all page encoding into it. */
    private List<ChunkWriter> withFullPage() {
        var full = new ArrayList<ChunkWriter>();
        for (ChunkWriter chunk : chunks) {
            if (chunk.isPageFull()) {
                full.add(chunk);
            }
        }
        return full;
    }

    private long heldBytes() {
        long held = 0;
        for (ChunkWriter chunk : chunks) {
            held += chunk.memoryBytes();
        }
        return held;
    }

    private void endRowGroup() throws IOException {
        long start = position;
        long uncompressedBytes = 0;
        var written = new ArrayList<ColumnChunk>();
        for (ChunkWriter chunk : chunks) {
            ColumnMetaData column = chunk.writeTo(out, position, groupRows);
            written.add(new ColumnChunk(0).setMeta_data(column));
            position += column.total_compressed_size;
            uncompressedBytes += column.total_uncompressed_size;
        }
        footer.add(new RowGroup(written, uncompressedBytes, groupRows)
                .setFile_offset(start)
                .setTotal_compressed_size(position - start));
        groupRows = 0;
        groupBytes = 0;
    }

    @Override
    public long buffered() {
        return groupBytes + footer.memoryBytes() + (long) BYTES_PER_COLUMN * chunks.size();
    }

    @Override
    public void finish() throws IOException {
        if (groupRows > 0) {
            endRowGroup();
        }
        footer.writeTo(out);
        out.flush();
    }
}
