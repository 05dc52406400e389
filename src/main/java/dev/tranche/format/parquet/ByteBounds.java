package dev.tranche.format.parquet;

import dev.tranche.row.Words;
import java.util.Arrays;
import org.apache.parquet.format.Statistics;
import org.jspecify.annotations.Nullable;

/** Text and binary values sort as unsigned bytes. Those of a fixed width are decimals, whose first bit is a sign. */
final class ByteBounds implements Bounds {
    private static final int LONGEST = 64;

    private final int width;
    private final boolean text;
    private final long signFlip;
    private byte[] min = {};
    private byte[] max = {};
    private long minHead = Long.MAX_VALUE;
    private long maxHead = Long.MIN_VALUE;

    ByteBounds(int width, boolean text) {
        this.width = width;
        this.text = text;
        signFlip = width == StoredColumn.VARIABLE ? Long.MIN_VALUE : 0;
    }

    @Override
    public void include(byte[] plain, int size) {
        int prefix = width == StoredColumn.VARIABLE ? Integer.BYTES : 0;
        int at = 0;
        while (at < size) {
            int length = prefix == 0 ? width : Words.intAt(plain, at);
            at += prefix;
            // The first eight bytes, as a number that sorts like them, settle most comparisons.
            long head = Long.reverseBytes(Words.head(plain, at, length)) ^ signFlip;
            if (head <= minHead || head >= maxHead) {
                consider(head, plain, at, at + Math.min(length, LONGEST + 1));
            }
            at += length;
        }
    }

    private void consider(long head, byte[] plain, int start, int end) {
        boolean first = minHead > maxHead;
        if (first || head < minHead || (head == minHead && compare(plain, start, end, min) < 0)) {
            minHead = head;
            min = copy(plain, start, end, min);
        }
        if (first || head > maxHead || (head == maxHead && compare(plain, start, end, max) > 0)) {
            maxHead = head;
            max = copy(plain, start, end, max);
        }
    }

    private static int compare(byte[] plain, int start, int end, byte[] bound) {
        return Arrays.compareUnsigned(plain, start, end, bound, 0, bound.length);
    }

    /** In a sorted column every value is a new bound, so the old one's array is used again. */
    private static byte[] copy(byte[] plain, int start, int end, byte[] old) {
        byte[] bound = old.length == end - start ? old : new byte[end - start];
        System.arraycopy(plain, start, bound, 0, bound.length);
        return bound;
    }

    @Override
    public void addTo(Statistics statistics) {
        byte[] upper = max.length <= LONGEST ? max : shortAbove(max);
        if (minHead <= maxHead && upper != null) {
            statistics
                    .setMin_value(min.length <= LONGEST ? min : shortBelow(min))
                    .setMax_value(upper);
            statistics.setIs_min_value_exact(min.length <= LONGEST).setIs_max_value_exact(max.length <= LONGEST);
        }
    }

    private byte[] shortBelow(byte[] value) {
        int length = LONGEST;
        while (length > 0 && splitsCharacter(value, length)) {
            length--;
        }
        return Arrays.copyOf(value, length);
    }

    /** A prefix with its last byte raised, where that leaves valid text. */
    private byte @Nullable [] shortAbove(byte[] value) {
        for (int length = LONGEST; length > 0; length--) {
            int last = value[length - 1] & 0xFF;
            boolean highest = last == 0xFF || (text && (last == 0x7F || last == 0xBF));
            if (!highest && !splitsCharacter(value, length)) {
                byte[] above = Arrays.copyOf(value, length);
                above[length - 1]++;
                return above;
            }
        }
        return null;
    }

    private boolean splitsCharacter(byte[] value, int length) {
        return text && (value[length] & 0xC0) == 0x80;
    }
}
