package dev.tranche.format.parquet;

import dev.tranche.row.ByteSink;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.Words;

/** Parquet's PLAIN encoding of the values that are not NULL. A boolean takes a byte here, until its page is packed. */
final class PlainValues {
    private static final long LOW_HALF = 0xFFFF_FFFFL;

    private PlainValues() {}

    /** @param rows a bit for each row to append, counted from {@code first}: unlike a test for NULL, it never surprises the processor */
    static void append(ColumnVector values, int first, long rows, int width, ByteSink out) {
        int count = Long.bitCount(rows);
        if (values.isHeldAsLong()) {
            int at = out.extend(count * width + Long.BYTES);
            putLongs(values, first, rows, width, out.array(), at);
            out.truncate(at + count * width);
        } else if (width == StoredColumn.VARIABLE) {
            int end = first + Long.SIZE - Long.numberOfLeadingZeros(rows);
            int at = out.extend(count * Integer.BYTES + values.start(end) - values.start(first));
            putBytes(values, first, rows, out.array(), at);
        } else {
            for (long rest = rows; rest != 0; rest &= rest - 1) {
                int row = first + Long.numberOfTrailingZeros(rest);
                appendDecimal(values.bytes(), values.start(row), values.end(row), width, out);
            }
        }
    }

    /** Each value overwrites the excess of the one before, so one loop serves every width. */
    private static void putLongs(ColumnVector values, int first, long rows, int width, byte[] out, int start) {
        int at = start;
        for (long rest = rows; rest != 0; rest &= rest - 1) {
            Words.putLong(out, at, values.longAt(first + Long.numberOfTrailingZeros(rest)));
            at += width;
        }
    }

    private static void putBytes(ColumnVector values, int first, long rows, byte[] out, int start) {
        byte[] bytes = values.bytes();
        int at = start;
        for (long rest = rows; rest != 0; rest &= rest - 1) {
            int row = first + Long.numberOfTrailingZeros(rest);
            int length = values.end(row) - values.start(row);
            Words.putInt(out, at, length);
            System.arraycopy(bytes, values.start(row), out, at + Integer.BYTES, length);
            at += Integer.BYTES + length;
        }
    }

    /** Turns plain text into the unscaled value, in big-endian two's complement. */
    private static void appendDecimal(byte[] text, int start, int end, int width, ByteSink out) {
        long high = 0;
        long low = 0;
        for (int i = start; i < end; i++) {
            int digit = text[i] - '0';
            // The sign and the point sort before the digits.
            if (digit >= 0) {
                long lowest = (low & LOW_HALF) * 10 + digit;
                long middle = (low >>> 32) * 10 + (lowest >>> 32);
                low = (middle << 32) | (lowest & LOW_HALF);
                high = high * 10 + (middle >>> 32);
            }
        }
        if (text[start] == '-') {
            high = low == 0 ? -high : ~high;
            low = -low;
        }
        int at = out.extend(width);
        int highBytes = width - Long.BYTES;
        Words.putLong(out.array(), at, Long.reverseBytes(high << (64 - 8 * highBytes)));
        Words.putLong(out.array(), at + highBytes, Long.reverseBytes(low));
    }

    /** Packs booleans eight to a byte, in place. */
    static void packBooleans(ByteSink values) {
        byte[] bytes = values.array();
        int count = values.size();
        for (int i = 0; i < count; i += 8) {
            // The product gathers the lowest bit of each byte in its top byte.
            bytes[i / 8] = (byte) ((Words.head(bytes, i, count - i) * 0x0102_0408_1020_4080L) >>> 56);
        }
        values.truncate((count + 7) / 8);
    }
}
