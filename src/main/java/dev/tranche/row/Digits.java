package dev.tranche.row;

import java.util.stream.LongStream;

/**
 * Writes decimal digits straight into bytes, eight at a time, where a {@code String} for each value would double an
 * export's time. The {@code put} methods return where the digits end, and may scribble on the eight bytes after that.
 */
public final class Digits {
    private static final long[] POWERS_OF_TEN =
            LongStream.iterate(1, power -> power * 10).limit(19).toArray();
    private static final long EIGHT_DIGITS = 100_000_000;
    private static final long ZEROS = 0x3030_3030_3030_3030L;

    private Digits() {}

    /** For exponents from 0 to 18. */
    public static long powerOfTen(int exponent) {
        return POWERS_OF_TEN[exponent];
    }

    /** The digits in a value that is not negative; zero has one. */
    public static int count(long value) {
        // 1233 / 4096 is log10(2), so the bit length gives the count to within one.
        int estimate = ((64 - Long.numberOfLeadingZeros(value | 1)) * 1233) >>> 12;
        return estimate + (int) ((POWERS_OF_TEN[estimate] - 1 - (value | 1)) >>> 63);
    }

    /** Eight characters, the first in the lowest byte. Each step divides every lane at once, by multiplying. */
    static long eight(int value) {
        long halves = (value / 10_000) | ((long) (value % 10_000) << 32);
        long hundreds = ((halves * 10_486) >>> 20) & 0x7F_0000_007FL;
        long pairs = hundreds | ((halves - 100 * hundreds) << 16);
        long tens = ((pairs * 103) >>> 10) & 0x000F_000F_000F_000FL;
        return tens | ((pairs - 10 * tens) << 8) | ZEROS;
    }

    static int putDecimal(long unscaled, int scale, byte[] out, int start) {
        out[start] = '-';
        int at = start + (int) (unscaled >>> 63);
        if (unscaled == Long.MIN_VALUE) {
            // It has no opposite, and only an integer can have it.
            return putPadded(8, 1, out, putPadded(-(unscaled / 10), 18, out, at));
        }
        long magnitude = Math.abs(unscaled);
        long whole = scale == 0 ? magnitude : magnitude / POWERS_OF_TEN[scale];
        at = putPadded(whole, count(whole), out, at);
        if (scale == 0) {
            return at;
        }
        out[at] = '.';
        return putPadded(magnitude - whole * POWERS_OF_TEN[scale], scale, out, at + 1);
    }

    /** Exactly {@code width} digits of a value that is not negative and has no more than that. */
    static int putPadded(long value, int width, byte[] out, int at) {
        if (width > Long.BYTES) {
            putWide(value, width, out, at);
        } else {
            Words.putLong(out, at, eight((int) value) >>> (Long.SIZE - Byte.SIZE * width));
        }
        return at + width;
    }

    private static void putWide(long value, int width, byte[] out, int at) {
        int last = putPadded(value / EIGHT_DIGITS, width - Long.BYTES, out, at);
        Words.putLong(out, last, eight((int) (value % EIGHT_DIGITS)));
    }

    /** As {@link #putPadded}. */
    public static void appendPadded(long value, int width, ByteSink out) {
        int at = out.extend(width + Long.BYTES);
        out.truncate(putPadded(value, width, out.array(), at));
    }
}
