package dev.tranche.quality;

import dev.tranche.row.ByteSink;
import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.Digits;
import dev.tranche.row.ValueText;
import java.time.LocalDate;
import java.time.Month;
import java.time.Year;

/**
 * Reads the commonest spellings of numbers and dates straight from their bytes.
 *
 * <p>It only ever saves time: what it declines, valid or not, goes to {@link Coercion}, which decides.
 */
final class PlainText {
    private PlainText() {}

    static boolean tryAdd(byte[] text, int start, int end, ColumnVector out) {
        return switch (out.type().kind()) {
            case INTEGER, DECIMAL ->
                out.isHeldAsLong() ? addLong(text, start, end, out) : addWide(text, start, end, out);
            case ANY_DECIMAL -> addWide(text, start, end, out);
            case DATE -> end - start == 10 && add(out, epochDay(text, start));
            case TIMESTAMP, TIMESTAMP_TZ -> out.isHeldAsLong() && addTimestamp(text, start, end, out);
            case BOOLEAN ->
                end - start == 1 && (text[start] == 't' || text[start] == 'f') && add(out, text[start] == 't' ? 1 : 0);
            case FLOAT, DOUBLE, TEXT, OTHER, BINARY -> false;
        };
    }

    private static boolean add(ColumnVector out, long value) {
        if (value == Long.MIN_VALUE) {
            return false;
        }
        out.addLong(value);
        return true;
    }

    private static boolean addLong(byte[] text, int start, int end, ColumnVector out) {
        boolean negative = start < end && text[start] == '-';
        int first = negative ? start + 1 : start;
        int point = skipDigits(text, first, end);
        int fractionDigits = fractionDigits(text, point, end);
        int scale = out.type().scale();
        if (point == first
                || fractionDigits < 0
                || fractionDigits > scale
                || point - first + scale > ColumnType.LONG_DIGITS) {
            return false;
        }
        long value = number(text, first, point - first) * Digits.powerOfTen(scale)
                + number(text, point + 1, fractionDigits) * Digits.powerOfTen(scale - fractionDigits);
        return value <= Conversions.largest(out.type()) && add(out, negative ? -value : value);
    }

    private static boolean addWide(byte[] text, int start, int end, ColumnVector out) {
        int first = start < end && text[start] == '-' ? start + 1 : start;
        int point = skipDigits(text, first, end);
        int fractionDigits = fractionDigits(text, point, end);
        // Leading zeros, and a minus that may stand before zero, are not the canonical spelling.
        if (point == first || fractionDigits < 0 || (text[first] == '0' && (point - first > 1 || first > start))) {
            return false;
        }
        ColumnType type = out.type();
        int scale = type.kind() == ColumnType.Kind.DECIMAL ? type.scale() : fractionDigits;
        if (fractionDigits > scale || point - first + scale > (type.size() == 0 ? 1000 : type.size())) {
            return false;
        }
        ByteSink value = out.nextValue();
        value.put(text, start, end - start);
        if (fractionDigits == 0 && scale > 0) {
            value.put('.');
        }
        for (int digit = fractionDigits; digit < scale; digit++) {
            value.put('0');
        }
        out.endValue();
        return true;
    }

    private static boolean addTimestamp(byte[] text, int start, int textEnd, ColumnVector out) {
        int end = out.type().isZoned() ? beforeUtcOffset(text, start, textEnd) : textEnd;
        if (end - start < 19
                || (text[start + 10] != ' ' && text[start + 10] != 'T')
                || text[start + 13] != ':'
                || text[start + 16] != ':') {
            return false;
        }
        long day = epochDay(text, start);
        long hour = number(text, start + 11, 2);
        long minute = number(text, start + 14, 2);
        long second = number(text, start + 17, 2);
        int fractionDigits = fractionDigits(text, start + 19, end);
        if (day == Long.MIN_VALUE
                || (hour | minute | second | fractionDigits) < 0
                || hour > 23
                || minute > 59
                || second > 59
                || fractionDigits > out.type().scale()) {
            return false;
        }
        long micros =
                number(text, start + 20, fractionDigits) * Digits.powerOfTen(ColumnType.MICRO_DIGITS - fractionDigits);
        return add(out, day * ValueText.MICROS_PER_DAY + ((hour * 60 + minute) * 60 + second) * 1_000_000 + micros);
    }

    /** Where {@code +00} or {@code +00:00} begins at the end of the text; with neither, its start. */
    private static int beforeUtcOffset(byte[] text, int start, int end) {
        int hoursEnd = end - start > 6 && text[end - 3] == ':' && number(text, end - 2, 2) == 0 ? end - 3 : end;
        return hoursEnd - start > 3 && text[hoursEnd - 3] == '+' && number(text, hoursEnd - 2, 2) == 0
                ? hoursEnd - 3
                : start;
    }

    /** {@link Long#MIN_VALUE} unless the ten bytes are a date. */
    private static long epochDay(byte[] text, int at) {
        int year = (int) number(text, at, 4);
        int month = (int) number(text, at + 5, 2);
        int day = (int) number(text, at + 8, 2);
        boolean valid = text[at + 4] == '-'
                && text[at + 7] == '-'
                && year >= 1
                && month >= 1
                && month <= 12
                && day >= 1
                && (day <= 28 || day <= Month.of(month).length(Year.isLeap(year)));
        return valid ? LocalDate.of(year, month, day).toEpochDay() : Long.MIN_VALUE;
    }

    /** The digits after a point that run to the end: 0 if the text has ended, -1 if anything else follows. */
    private static int fractionDigits(byte[] text, int point, int end) {
        if (point == end) {
            return 0;
        }
        return text[point] == '.' && point + 1 < end && skipDigits(text, point + 1, end) == end ? end - point - 1 : -1;
    }

    private static int skipDigits(byte[] text, int from, int end) {
        int at = from;
        while (at < end && text[at] >= '0' && text[at] <= '9') {
            at++;
        }
        return at;
    }

    /** Negative unless all are digits. */
    private static long number(byte[] text, int at, int count) {
        long value = 0;
        for (int i = at; i < at + count; i++) {
            int digit = text[i] - '0';
            if (digit < 0 || digit > 9) {
                return -1;
            }
            value = value * 10 + digit;
        }
        return value;
    }
}
