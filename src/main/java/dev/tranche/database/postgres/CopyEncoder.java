package dev.tranche.database.postgres;

import dev.tranche.database.Session;
import dev.tranche.row.Batch;
import dev.tranche.row.ByteSink;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.ValueText;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** Encodes rows as a binary COPY, which spares the server parsing numbers and dates. */
final class CopyEncoder {
    private static final VarHandle SHORT = MethodHandles.byteArrayViewVarHandle(short[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
    private static final byte[] HEADER = "PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0".getBytes(StandardCharsets.ISO_8859_1);
    private static final int SEND_BYTES = 64 * 1024;
    private static final int NEGATIVE = 0x4000;

    private final ByteSink out = new ByteSink(2 * SEND_BYTES);
    private final ByteSink digits = new ByteSink(64);

    /**
     * Returns how many rows the server says it took.
     *
     * @param numbered whether each row starts with its position in the batch
     */
    long copy(Session session, String into, Batch rows, int[] positions, boolean numbered) throws SQLException {
        CopyIn copy = session.connection()
                .unwrap(PGConnection.class)
                .getCopyAPI()
                .copyIn("COPY " + into + " FROM STDIN (FORMAT binary)");
        try {
            ColumnVector[] columns = rows.columns().toArray(ColumnVector[]::new);
            out.clear(4 * SEND_BYTES);
            out.put(HEADER);
            for (int row : positions) {
                putRow(columns, row, numbered);
                if (out.size() >= SEND_BYTES) {
                    copy.writeToCopy(out.array(), 0, out.size());
                    out.truncate(0);
                }
            }
            putShort(-1);
            copy.writeToCopy(out.array(), 0, out.size());
            return copy.endCopy();
        } catch (RuntimeException | OutOfMemoryError e) {
            // Until the copy ends, the driver would make the rollback wait for it.
            copy.cancelCopy();
            throw e;
        }
    }

    private void putRow(ColumnVector[] columns, int row, boolean numbered) {
        putShort(columns.length + (numbered ? 1 : 0));
        if (numbered) {
            putFixed(row, 4);
        }
        for (ColumnVector column : columns) {
            if (column.isNull(row)) {
                putInt(-1);
            } else {
                putValue(column, row);
            }
        }
    }

    private void putValue(ColumnVector column, int row) {
        switch (column.type().kind()) {
            case BOOLEAN -> putFixed(column.longAt(row), 1);
            case INTEGER -> putFixed(column.longAt(row), column.type().size() / 8);
            case FLOAT -> putFixed(column.longAt(row), 4);
            case DOUBLE -> putFixed(column.longAt(row), 8);
            case DATE -> putFixed(column.longAt(row) - CopyDecoder.EPOCH_DAYS, 4);
            case TIMESTAMP, TIMESTAMP_TZ -> putFixed(column.longAt(row) - CopyDecoder.EPOCH_MICROS, 8);
            case DECIMAL, ANY_DECIMAL -> putNumeric(column, row);
            case TEXT, OTHER, BINARY -> {
                putInt(column.end(row) - column.start(row));
                out.put(column.bytes(), column.start(row), column.end(row) - column.start(row));
            }
        }
    }

    /** Groups of four digits, counted from the point both ways. The server strips the zeros at the ends. */
    private void putNumeric(ColumnVector column, int row) {
        digits.truncate(0);
        ValueText.append(column, row, digits);
        byte[] text = digits.array();
        int end = digits.size();
        int first = text[0] == '-' ? 1 : 0;
        int point = first;
        while (point < end && text[point] != '.') {
            point++;
        }
        int scale = Math.max(0, end - point - 1);
        int wholeGroups = (point - first + 3) / 4;
        int fractionGroups = (scale + 3) / 4;
        putInt(8 + 2 * (wholeGroups + fractionGroups));
        putShort(wholeGroups + fractionGroups);
        putShort(wholeGroups - 1);
        putShort(first == 1 ? NEGATIVE : 0);
        putShort(scale);
        putGroups(text, point - 4 * wholeGroups, wholeGroups, first, point);
        putGroups(text, point + 1, fractionGroups, point + 1, end);
    }

    /** Places outside {@code first} to {@code end} count as zeros. */
    private void putGroups(byte[] text, int start, int groups, int first, int end) {
        for (int at = start; at < start + 4 * groups; at += 4) {
            int group = 0;
            for (int i = at; i < at + 4; i++) {
                group = group * 10 + (i >= first && i < end ? text[i] - '0' : 0);
            }
            putShort(group);
        }
    }

    private void putFixed(long value, int bytes) {
        int at = out.extend(12);
        INT.set(out.array(), at, bytes);
        LONG.set(out.array(), at + 4, value << (64 - 8 * bytes));
        out.truncate(at + 4 + bytes);
    }

    private void putShort(int value) {
        int at = out.extend(2);
        SHORT.set(out.array(), at, (short) value);
    }

    private void putInt(int value) {
        int at = out.extend(4);
        INT.set(out.array(), at, value);
    }
}
