package dev.tranche.row;

import java.math.BigDecimal;
import java.util.stream.LongStream;

/** Writes decimal digits straight into bytes, where a {@code String} for each value would double an export's time. */
public final class Digits {
    private static final long[] POWERS_OF_TEN =
            LongStream.iterate(1, power -> power * 10).limit(19).toArray();
    private static final byte[] PAIRS = new byte[200];

    static {
        for (int pair = 0; pair < 100; pair++) {
            PAIRS[2 * pair] = (byte) ('0' + pair / 10);
            PAIRS[2 * pair + 1] = (byte) ('0' + pair % 10);
        }
    }

    private Digits() {}

    /** For exponents from 0 to 18. */
    public static long powerOfTen(int exponent) {
        return POWERS_OF_TEN[exponent];
    }

    /** The digits in a value that is not negative; zero has one. */
    public static int count(long value) {
        // 1233 / 4096 is log10(2), so the bit length gives the count to within one.
        int estimate = ((64 - Long.numberOfLeadingZeros(value | 1)) * 1233) >>> 12;
        return (value | 1) >= POWERS_OF_TEN[estimate] ? estimate + 1 : estimate;
    }

    static void appendDecimal(long unscaled, int scale, ByteSink out) {
        if (unscaled == Long.MIN_VALUE) {
            out.put(BigDecimal.valueOf(unscaled, scale).toPlainString());
            return;
        }
        if (unscaled < 0) {
            out.put('-');
        }
        long magnitude = Math.abs(unscaled);
        if (scale == 0) {
            appendPadded(magnitude, count(magnitude), out);
            return;
        }
        long whole = magnitude / POWERS_OF_TEN[scale];
        appendPadded(whole, count(whole), out);
        out.put('.');
        appendPadded(magnitude - whole * POWERS_OF_TEN[scale], scale, out);
    }

    /** Appends exactly {@code width} digits of a value that is not negative and has no more than that. */
    public static void appendPadded(long value, int width, ByteSink out) {
        int start = out.extend(width);
        byte[] text = out.array();
        int at = start + width;
        long rest = value;
        while (at - start >= 2) {
            long higher = rest / 100;
            int pair = 2 * (int) (rest - higher * 100);
            text[--at] = PAIRS[pair + 1];
            text[--at] = PAIRS[pair];
            rest = higher;
        }
        if (at > start) {
            text[start] = (byte) ('0' + rest);
        }
    }

    static void putPair(char separator, int value, byte[] text, int at) {
        text[at] = (byte) separator;
        text[at + 1] = PAIRS[2 * value];
        text[at + 2] = PAIRS[2 * value + 1];
    }
}
