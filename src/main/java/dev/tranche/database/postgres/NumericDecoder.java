package dev.tranche.database.postgres;

import dev.tranche.row.ByteSink;
import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.Digits;
import dev.tranche.row.Values;
import java.math.BigDecimal;

/** Decodes PostgreSQL's numeric: a count, a weight, a sign and a display scale, then digits in base 10,000. */
final class NumericDecoder {
    private static final int POSITIVE = 0;
    private static final int NEGATIVE = 0x4000;
    private static final int INFINITY = 0xD000;
    private static final int NEGATIVE_INFINITY = 0xF000;
    private static final int HEADER_BYTES = 8;

    private NumericDecoder() {}

    static void add(ColumnVector vector, byte[] message, int at) {
        int sign = CopyDecoder.shortAt(message, at + 4) & 0xffff;
        if (sign != POSITIVE && sign != NEGATIVE) {
            vector.addInvalid(sign == INFINITY ? "Infinity" : sign == NEGATIVE_INFINITY ? "-Infinity" : "NaN");
            return;
        }
        long magnitude = vector.isHeldAsLong() ? unscaled(message, at, vector.type()) : -1;
        if (magnitude >= 0) {
            vector.addLong(sign == NEGATIVE ? -magnitude : magnitude);
        } else {
            addAsText(vector, message, at, sign == NEGATIVE);
        }
    }

    /** Negative if the value does not fit the type. */
    private static long unscaled(byte[] message, int at, ColumnType type) {
        int count = CopyDecoder.shortAt(message, at) & 0xffff;
        int exponent = 4 * CopyDecoder.shortAt(message, at + 2) + type.scale();
        long value = 0;
        for (int i = 0; i < count; i++, exponent -= 4) {
            int digit = CopyDecoder.shortAt(message, at + HEADER_BYTES + 2 * i);
            if (exponent >= 0) {
                if (exponent >= type.size() || digit >= Digits.powerOfTen(type.size() - exponent)) {
                    return -1;
                }
                value += digit * Digits.powerOfTen(exponent);
            } else {
                int divisor = (int) Digits.powerOfTen(Math.min(4, -exponent));
                if (digit % divisor != 0) {
                    return -1;
                }
                value += digit / divisor;
            }
        }
        return value < Digits.powerOfTen(type.size()) ? value : -1;
    }

    private static void addAsText(ColumnVector vector, byte[] message, int at, boolean negative) {
        ColumnType type = vector.type();
        int scale = CopyDecoder.shortAt(message, at + 6);
        int weight = CopyDecoder.shortAt(message, at + 2);
        // Foreign tables and functions can return values that their declared type would not hold.
        boolean surelyFits = type.kind() == ColumnType.Kind.ANY_DECIMAL
                || (!vector.isHeldAsLong() && scale == type.scale() && 4 * (weight + 1) <= type.size() - scale);
        ByteSink text = surelyFits ? vector.nextValue() : new ByteSink(64);
        appendText(message, at, negative, text);
        if (surelyFits) {
            vector.endValue();
        } else if (!Values.tryAdd(vector, new BigDecimal(text.toString()))) {
            vector.addInvalid(text.toString());
        }
    }

    private static void appendText(byte[] message, int at, boolean negative, ByteSink text) {
        int weight = CopyDecoder.shortAt(message, at + 2);
        int scale = CopyDecoder.shortAt(message, at + 6);
        if (negative) {
            text.put('-');
        }
        int first = weight < 0 ? 0 : digit(message, at, 0);
        Digits.appendPadded(first, Digits.count(first), text);
        for (int i = 1; i <= weight; i++) {
            Digits.appendPadded(digit(message, at, i), 4, text);
        }
        if (scale > 0) {
            text.put('.');
            int end = text.size() + scale;
            for (int i = weight + 1; text.size() < end; i++) {
                Digits.appendPadded(digit(message, at, i), 4, text);
            }
            text.truncate(end);
        }
    }

    /** Zeros at either end are not sent. */
    private static int digit(byte[] message, int at, int index) {
        int count = CopyDecoder.shortAt(message, at) & 0xffff;
        return index < 0 || index >= count ? 0 : CopyDecoder.shortAt(message, at + HEADER_BYTES + 2 * index);
    }
}
