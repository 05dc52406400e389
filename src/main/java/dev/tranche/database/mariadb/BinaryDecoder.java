package dev.tranche.database.mariadb;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tranche.problem.OperationFailedException;
import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.Values;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.math.BigDecimal;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.mariadb.jdbc.client.ColumnDecoder;
import org.mariadb.jdbc.client.DataType;

/** Reads rows of the binary protocol: a zero byte, a bitmap of the NULLs that starts at its third bit, and the values. */
final class BinaryDecoder {
    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private enum Form {
        WHOLE,
        FLOAT,
        DOUBLE,
        DATE,
        TIMESTAMP,
        DECIMAL,
        BYTES
    }

    /** @param width of a whole number, in bytes */
    private record Field(Form form, int width, boolean signed, ColumnVector out) {}

    private final Field[] fields;

    BinaryDecoder(ColumnDecoder[] columns, ColumnVector[] vectors) {
        fields = new Field[vectors.length];
        Arrays.setAll(fields, i -> field(columns[i], vectors[i]));
    }

    private static Field field(ColumnDecoder column, ColumnVector out) {
        ColumnType type = out.type();
        int width = switch (column.getType()) {
            case TINYINT -> 1;
            case SMALLINT, YEAR -> 2;
            case MEDIUMINT, INTEGER -> 4;
            case BIGINT -> 8;
            default -> 0;
        };
        Form form = switch (column.getType()) {
            case FLOAT -> Form.FLOAT;
            case DOUBLE -> Form.DOUBLE;
            case DATE, NEWDATE -> Form.DATE;
            case DATETIME, TIMESTAMP -> Form.TIMESTAMP;
            case DECIMAL, OLDDECIMAL -> Form.DECIMAL;
            default -> width > 0 ? Form.WHOLE : Form.BYTES;
        };
        boolean expected = switch (form) {
            case WHOLE -> type.kind() == ColumnType.Kind.BOOLEAN || (type.isExactNumber() && type.scale() == 0);
            case FLOAT -> type.kind() == ColumnType.Kind.FLOAT;
            case DOUBLE -> type.kind() == ColumnType.Kind.DOUBLE;
            case DATE -> type.kind() == ColumnType.Kind.DATE;
            case TIMESTAMP -> type.isTimestamp();
            case DECIMAL -> type.isExactNumber();
            case BYTES ->
                (type.isTextual() || type.kind() == ColumnType.Kind.BINARY) && column.getType() != DataType.TIME;
        };
        if (!expected && column.getType() != DataType.NULL) {
            throw new OperationFailedException("Column " + column.getColumnAlias() + " was " + type
                    + " when the run began, and now arrives as " + column.getType() + ". Run the job again.");
        }
        return new Field(form, width, column.isSigned(), out);
    }

    static boolean isNull(byte[] row, int column) {
        return (row[1 + ((column + 2) >> 3)] & (1 << ((column + 2) & 7))) != 0;
    }

    static int firstValue(int columns) {
        return 1 + (columns + 9) / 8;
    }

    static int intAt(byte[] row, int at) {
        return (int) INT.get(row, at);
    }

    void decode(byte[] row) {
        int at = firstValue(fields.length);
        for (int i = 0; i < fields.length; i++) {
            if (isNull(row, i)) {
                fields[i].out.addNull();
            } else {
                at = add(fields[i], row, at);
            }
        }
    }

    /** Returns where the next value starts. */
    private static int add(Field field, byte[] row, int at) {
        ColumnVector out = field.out;
        return switch (field.form) {
            case WHOLE -> addWhole(field, row, at);
            case FLOAT -> {
                out.addLong(intAt(row, at));
                yield at + 4;
            }
            case DOUBLE -> {
                out.addLong((long) LONG.get(row, at));
                yield at + 8;
            }
            case DATE, TIMESTAMP -> BinaryDates.add(row, at, field.form == Form.TIMESTAMP, out);
            case DECIMAL, BYTES -> addCounted(field, row, at);
        };
    }

    private static int addWhole(Field field, byte[] row, int at) {
        long value = switch (field.width) {
            case 1 -> row[at];
            case 2 -> row[at + 1] << 8 | (row[at] & 0xff);
            case 4 -> intAt(row, at);
            default -> (long) LONG.get(row, at);
        };
        if (!field.signed) {
            value &= -1L >>> (64 - 8 * field.width);
        }
        ColumnType type = field.out.type();
        int spareBits = type.kind() == ColumnType.Kind.BOOLEAN ? 0 : 64 - type.size();
        if (type.kind() != ColumnType.Kind.DECIMAL
                && value << spareBits >> spareBits == value
                && (field.signed || value >= 0)) {
            field.out.addLong(value);
        } else {
            addNumber(field.signed ? Long.toString(value) : Long.toUnsignedString(value), field.out);
        }
        return at + field.width;
    }

    /** The length comes first: in one byte, or after a marker in two, three or eight. */
    private static int addCounted(Field field, byte[] row, int at) {
        int length = row[at] & 0xff;
        int start = at + 1;
        if (length >= 0xfc) {
            int bytes = length == 0xfc ? 2 : length == 0xfd ? 3 : 8;
            length = bytes == 8 ? intAt(row, start) : intAt(row, start) & ((1 << (8 * bytes)) - 1);
            start += bytes;
        }
        if (field.form == Form.BYTES) {
            field.out.addBytes(row, start, length);
        } else if (!tryAddDecimal(row, start, start + length, field.out)) {
            addNumber(new String(row, start, length, UTF_8), field.out);
        }
        return start + length;
    }

    /** The server writes a decimal with all its column's fraction digits, so the digits are the unscaled value. */
    private static boolean tryAddDecimal(byte[] text, int start, int end, ColumnVector out) {
        ColumnType type = out.type();
        int first = text[start] == '-' ? start + 1 : start;
        int point = type.scale() == 0 ? end : end - type.scale() - 1;
        if (type.kind() != ColumnType.Kind.DECIMAL
                || point <= first
                || point - first + type.scale() > type.size()
                || (point < end && text[point] != '.')) {
            return false;
        }
        long value = 0;
        for (int i = first; i < end; i++) {
            if (text[i] != '.') {
                value = value * 10 + (text[i] - '0');
            } else if (i != point) {
                return false;
            }
        }
        if (out.isHeldAsLong()) {
            out.addLong(first > start ? -value : value);
        } else if (text[first] == '0') {
            // ZEROFILL's zeros, or a minus before zero, are not the one spelling of a number.
            return false;
        } else {
            out.addBytes(text, start, end - start);
        }
        return true;
    }

    private static void addNumber(String text, ColumnVector out) {
        if (!Values.tryAdd(out, new BigDecimal(text))) {
            out.addInvalid(text);
        }
    }
}
