package dev.tranche.row;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/** The one spelling of each value, used in CSV files, error tables and text columns. */
public final class ValueText {
    public static final long MICROS_PER_DAY = 86_400_000_000L;

    private static final byte[] TRUE = "true".getBytes(UTF_8);
    private static final byte[] FALSE = "false".getBytes(UTF_8);
    private static final byte[] UTC = "+00:00".getBytes(UTF_8);
    private static final byte[] HEX = "0123456789abcdef".getBytes(UTF_8);

    private ValueText() {}

    /** Null for a NULL; an invalid value is given as the source spelled it. */
    public static @Nullable String of(ColumnVector values, int row) {
        if (values.isNull(row)) {
            return values.invalid().get(row);
        }
        var text = new ByteSink(32);
        append(values, row, text);
        return text.toString();
    }

    /** Appends a value that is not NULL. */
    public static void append(ColumnVector values, int row, ByteSink out) {
        if (values.isHeldAsLong()) {
            append(values.type(), values.longAt(row), out);
        } else if (values.type().kind() == ColumnType.Kind.BINARY) {
            appendHex(values.bytes(), values.start(row), values.end(row), out);
        } else {
            out.put(values.bytes(), values.start(row), values.end(row) - values.start(row));
        }
    }

    private static void append(ColumnType type, long value, ByteSink out) {
        switch (type.kind()) {
            case BOOLEAN -> out.put(value == 0 ? FALSE : TRUE);
            case INTEGER, DECIMAL -> Digits.appendDecimal(value, type.scale(), out);
            // Jackson's algorithm gives the shortest text on every JDK; the JDK's own does so only from 19.
            case FLOAT -> out.put(NumberOutput.toString(Float.intBitsToFloat((int) value), true));
            case DOUBLE -> out.put(NumberOutput.toString(Double.longBitsToDouble(value), true));
            case DATE -> appendEra(appendDay(value, out), out);
            case TIMESTAMP, TIMESTAMP_TZ ->
                appendTimestamp(
                        Math.floorDiv(value, MICROS_PER_DAY), Math.floorMod(value, MICROS_PER_DAY) * 1000, type, out);
            case ANY_DECIMAL, TEXT, OTHER, BINARY -> throw new IllegalArgumentException(type + " is held as bytes");
        }
    }

    static void appendTimestamp(long epochDay, long nanoOfDay, ColumnType type, ByteSink out) {
        int year = appendDay(epochDay, out);
        int second = (int) (nanoOfDay / 1_000_000_000);
        int at = out.extend(9);
        byte[] text = out.array();
        Digits.putPair(' ', second / 3600, text, at);
        Digits.putPair(':', second / 60 % 60, text, at + 3);
        Digits.putPair(':', second % 60, text, at + 6);
        if (type.scale() > 0) {
            out.put('.');
            Digits.appendPadded(nanoOfDay % 1_000_000_000 / Digits.powerOfTen(9 - type.scale()), type.scale(), out);
        }
        if (type.isZoned()) {
            out.put(UTC);
        }
        appendEra(year, out);
    }

    /** Returns the ISO year, in which 0 is 1 BC. */
    private static int appendDay(long epochDay, ByteSink out) {
        LocalDate day = LocalDate.ofEpochDay(epochDay);
        int year = day.getYear();
        int yearOfEra = year > 0 ? year : 1 - year;
        Digits.appendPadded(yearOfEra, yearOfEra < 10_000 ? 4 : Digits.count(yearOfEra), out);
        int at = out.extend(6);
        Digits.putPair('-', day.getMonthValue(), out.array(), at);
        Digits.putPair('-', day.getDayOfMonth(), out.array(), at + 3);
        return year;
    }

    private static void appendEra(int year, ByteSink out) {
        if (year <= 0) {
            out.put(" BC");
        }
    }

    private static void appendHex(byte[] bytes, int start, int end, ByteSink out) {
        int at = out.extend(2 * (end - start));
        byte[] text = out.array();
        for (int i = start; i < end; i++) {
            text[at++] = HEX[(bytes[i] >> 4) & 15];
            text[at++] = HEX[bytes[i] & 15];
        }
    }
}
