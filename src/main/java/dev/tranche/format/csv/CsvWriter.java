package dev.tranche.format.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tranche.config.Output;
import dev.tranche.row.Batch;
import dev.tranche.row.BatchWriter;
import dev.tranche.row.ByteSink;
import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.ValueText;
import dev.tranche.row.Words;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.zip.GZIPOutputStream;

/** Encodes rows straight to bytes, with RFC 4180 quoting. Only an unquoted field can be NULL. */
final class CsvWriter implements BatchWriter {
    private static final int FLUSH_BYTES = 128 * 1024;
    private static final long EACH_BYTE = 0x0101_0101_0101_0101L;

    /** Higher levels cost several times the CPU for files about a tenth smaller. */
    private static final int GZIP_LEVEL = 2;

    /** Alone on a line, PostgreSQL takes it for the end of the file. */
    private static final byte[] END_MARKER = "\\.".getBytes(UTF_8);

    private static final byte[] BYTE_ORDER_MARK = "\uFEFF".getBytes(UTF_8);

    private final OutputStream out;
    private final byte delimiter;
    private final byte[] nullText;
    private final boolean[] special = new boolean[256];
    private final boolean[] doubtfulEdge = new boolean[256];
    private final long delimiters;
    private final boolean anythingMayNeedQuotes;
    private final ByteSink buffer = new ByteSink(4096);
    private long unflushed;
    private final ByteSink scratch = new ByteSink(64);

    CsvWriter(Output.Csv options, List<String> header, OutputStream target) throws IOException {
        out = options.gzip() ? gzip(target) : target;
        delimiter = (byte) options.delimiter();
        nullText = options.nullText().getBytes(UTF_8);
        special[delimiter] = special['"'] = special['\n'] = special['\r'] = true;
        doubtfulEdge[' '] = doubtfulEdge[END_MARKER[0]] = doubtfulEdge[BYTE_ORDER_MARK[0] & 0xff] = true;
        delimiters = delimiter * EACH_BYTE;
        anythingMayNeedQuotes = nullText.length > 0 || "+-.: ".indexOf(options.delimiter()) >= 0;
        if (options.header()) {
            for (String name : header) {
                byte[] text = name.getBytes(UTF_8);
                putText(text, 0, text.length);
                buffer.put(delimiter);
            }
            endLine();
        }
    }

    private static GZIPOutputStream gzip(OutputStream target) throws IOException {
        return new GZIPOutputStream(
                new FilterOutputStream(target) {
                    @Override
                    public void write(byte[] bytes, int start, int length) throws IOException {
                        target.write(bytes, start, length);
                    }

                    @Override
                    public void close() {
                        // The stream is the caller's; closing the compressor only frees its native memory.
                    }
                },
                FLUSH_BYTES) {
            {
                def.setLevel(GZIP_LEVEL);
            }
        };
    }

    @Override
    public void write(Batch batch) throws IOException {
        ColumnVector[] columns = batch.columns().toArray(ColumnVector[]::new);
        for (int row = 0; row < batch.size(); row++) {
            putRow(columns, row);
            if (buffer.size() >= FLUSH_BYTES) {
                flush();
            }
        }
    }

    /** Most values go straight into room that is set aside for the row; the others make their own. */
    private void putRow(ColumnVector[] columns, int row) {
        int room = ValueText.ROOM * columns.length;
        int at = buffer.extend(room);
        byte[] line = buffer.array();
        for (ColumnVector column : columns) {
            int end = anythingMayNeedQuotes ? -1 : tryPut(column, row, line, at);
            if (end < 0) {
                buffer.truncate(at);
                putCarefully(column, row);
                end = buffer.extend(room);
                line = buffer.array();
            }
            line[end] = delimiter;
            at = end + 1;
        }
        buffer.truncate(at);
        endLine();
    }

    /** Returns where the value ends, or -1. */
    private int tryPut(ColumnVector column, int row, byte[] line, int at) {
        if (column.isNull(row)) {
            return at;
        }
        if (column.isHeldAsLong()) {
            return ValueText.put(column.type(), column.longAt(row), line, at);
        }
        return column.type().kind() == ColumnType.Kind.BINARY
                ? -1
                : tryCopy(column.bytes(), column.start(row), column.end(row), line, at);
    }

    /** Copies a short text eight bytes at a time, unless it has a byte that could call for quotes. */
    private int tryCopy(byte[] text, int start, int end, byte[] line, int at) {
        int length = end - start;
        if (length == 0
                || length > ValueText.ROOM - Long.BYTES
                || end + Long.BYTES > text.length
                || doubtfulEdge[text[start] & 0xff]
                || text[end - 1] == ' ') {
            return -1;
        }
        long suspicious = 0;
        long last = 0;
        for (int i = 0; i < length; i += Long.BYTES) {
            long word = Words.longAt(text, start + i);
            Words.putLong(line, at + i, word);
            suspicious |= last;
            last = suspiciousBytes(word);
        }
        // The last word runs on into the next value.
        return (suspicious | (last << ((-Byte.SIZE * length) & 63))) == 0 ? at + length : -1;
    }

    /** Not zero if there is a delimiter, a quote, or a control character up to CR; and zero in the bytes before the first. */
    private long suspiciousBytes(long word) {
        return (below(word ^ delimiters, 1) | below(word ^ ('"' * EACH_BYTE), 1) | below(word, '\r' + 1))
                & (EACH_BYTE << 7);
    }

    private static long below(long word, int limit) {
        return (word - limit * EACH_BYTE) & ~word;
    }

    private void putCarefully(ColumnVector column, int row) {
        if (column.isNull(row)) {
            buffer.put(nullText);
        } else if (column.type().isTextual()) {
            putText(column.bytes(), column.start(row), column.end(row));
        } else {
            scratch.clear(FLUSH_BYTES);
            ValueText.append(column, row, scratch);
            putText(scratch.array(), 0, scratch.size());
        }
    }

    private void endLine() {
        buffer.array()[buffer.size() - 1] = '\n';
    }

    private void putText(byte[] text, int start, int end) {
        if (needsQuotes(text, start, end)) {
            putQuoted(text, start, end);
        } else {
            buffer.put(text, start, end - start);
        }
    }

    private boolean needsQuotes(byte[] text, int start, int end) {
        if (start == end || isBlank(text[start]) || isBlank(text[end - 1])) {
            return true;
        }
        int from = start;
        while (from + Long.BYTES <= end && suspiciousBytes(Words.longAt(text, from)) == 0) {
            from += Long.BYTES;
        }
        for (int i = from; i < end; i++) {
            if (special[text[i] & 0xff]) {
                return true;
            }
        }
        return is(nullText, text, start, end)
                || is(END_MARKER, text, start, end)
                || is(BYTE_ORDER_MARK, text, start, Math.min(end, start + BYTE_ORDER_MARK.length));
    }

    private static boolean isBlank(byte character) {
        return character == ' ' || character == '\t';
    }

    private static boolean is(byte[] word, byte[] text, int start, int end) {
        return word.length == end - start
                && word[0] == text[start]
                && Arrays.equals(word, 0, word.length, text, start, end);
    }

    private void putQuoted(byte[] text, int start, int end) {
        buffer.put('"');
        int from = start;
        for (int i = start; i < end; i++) {
            if (text[i] == '"') {
                // The next stretch starts with this quote again, which doubles it.
                buffer.put(text, from, i + 1 - from);
                from = i;
            }
        }
        buffer.put(text, from, end - from);
        buffer.put('"');
    }

    private void flush() throws IOException {
        out.write(buffer.array(), 0, buffer.size());
        unflushed += buffer.size();
        buffer.clear(4 * FLUSH_BYTES);
    }

    @Override
    public long buffered() {
        // The compressor holds back up to a block.
        return buffer.size() + (out instanceof GZIPOutputStream ? Math.min(unflushed, 64 * 1024) : 0);
    }

    @Override
    public void finish() throws IOException {
        flush();
        if (out instanceof GZIPOutputStream gzip) {
            gzip.close();
        }
    }
}
