package dev.tranche.row;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Rows as bytes, for a run's own scratch files. It is no stored format, and may change at any time. */
public final class RowBytes {
    private static final byte NULL = 0;
    private static final byte VALUE = 1;
    private static final byte INVALID = 2;
    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.nativeOrder());
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());

    private final ColumnVector[] vectors;
    private final int capacity;
    private final Consumer<Batch> consumer;
    private int rows;
    private long bytesRead;

    /** A reader, which hands over each batch as it fills. */
    public RowBytes(List<ColumnType> types, Consumer<Batch> consumer) {
        this.consumer = consumer;
        capacity = Batch.capacity(types.size());
        vectors = types.stream().map(type -> new ColumnVector(type, capacity)).toArray(ColumnVector[]::new);
    }

    public static void append(ColumnVector[] columns, int from, int to, ByteSink out) {
        for (int row = from; row < to; row++) {
            // So that even a row of no columns is there.
            out.put(VALUE);
            for (ColumnVector column : columns) {
                append(column, row, out);
            }
        }
    }

    private static void append(ColumnVector column, int row, ByteSink out) {
        if (column.isNull(row)) {
            String invalid =
                    column.invalid().isEmpty() ? null : column.invalid().get(row);
            out.put(invalid == null ? NULL : INVALID);
            if (invalid != null) {
                byte[] text = invalid.getBytes(UTF_8);
                appendBytes(text, 0, text.length, out);
            }
        } else if (column.isHeldAsLong()) {
            int at = out.extend(1 + Long.BYTES);
            out.array()[at] = VALUE;
            LONG.set(out.array(), at + 1, column.longAt(row));
        } else {
            out.put(VALUE);
            appendBytes(column.bytes(), column.start(row), column.end(row) - column.start(row), out);
        }
    }

    private static void appendBytes(byte[] bytes, int start, int length, ByteSink out) {
        int at = out.extend(Integer.BYTES);
        INT.set(out.array(), at, length);
        out.put(bytes, start, length);
    }

    /** Takes whole rows. */
    public void read(byte[] bytes) {
        for (int at = 0; at < bytes.length; ) {
            int start = at++;
            for (ColumnVector vector : vectors) {
                at = readValue(bytes, at, vector);
            }
            bytesRead += at - start;
            if (++rows == capacity || bytesRead >= Batch.FULL_BYTES) {
                flush();
            }
        }
    }

    private static int readValue(byte[] bytes, int at, ColumnVector vector) {
        if (bytes[at] == NULL) {
            vector.addNull();
            return at + 1;
        }
        if (bytes[at] == VALUE && vector.isHeldAsLong()) {
            vector.addLong((long) LONG.get(bytes, at + 1));
            return at + 1 + Long.BYTES;
        }
        int length = (int) INT.get(bytes, at + 1);
        int start = at + 1 + Integer.BYTES;
        if (bytes[at] == VALUE) {
            vector.addBytes(bytes, start, length);
        } else {
            vector.addInvalid(new String(bytes, start, length, UTF_8));
        }
        return start + length;
    }

    public void flush() {
        if (rows > 0) {
            consumer.accept(new Batch(List.of(vectors), rows));
            Stream.of(vectors).forEach(ColumnVector::clear);
            rows = 0;
            bytesRead = 0;
        }
    }
}
