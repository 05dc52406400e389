package dev.tranche.row;

import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One column's values for a batch of rows, held as longs or as bytes: {@link ColumnType.Kind} says which. */
public final class ColumnVector {
    private static final int BYTES_KEPT_PER_ROW = 256;

    private final ColumnType type;
    private final boolean heldAsLong;
    private final boolean[] nulls;
    private final long[] longs;
    private final int[] offsets;
    private final ByteSink bytes;
    private final Map<Integer, String> invalid;
    private @Nullable BitSet typed;
    private int size;
    private int nullCount;

    public ColumnVector(ColumnType type, int capacity) {
        this(type, capacity, capacity * 8);
    }

    private ColumnVector(ColumnType type, int capacity, int byteCapacity) {
        this.type = type;
        heldAsLong = type.isHeldAsLong();
        nulls = new boolean[capacity];
        longs = new long[heldAsLong ? capacity : 0];
        offsets = new int[heldAsLong ? 0 : capacity + 1];
        bytes = new ByteSink(heldAsLong ? 0 : byteCapacity);
        invalid = new HashMap<>();
    }

    private ColumnVector(ColumnVector original, ColumnType type) {
        this.type = type;
        heldAsLong = original.heldAsLong;
        nulls = original.nulls;
        longs = original.longs;
        offsets = original.offsets;
        bytes = original.bytes;
        invalid = original.invalid;
        typed = original.typed;
        size = original.size;
        nullCount = original.nullCount;
    }

    /** With just this value. */
    public static ColumnVector ofText(String value) {
        var vector = new ColumnVector(ColumnType.TEXT, 1);
        vector.addText(value);
        return vector;
    }

    /** A view for reading these values as a type that holds them in just the same way. */
    public ColumnVector as(ColumnType otherType) {
        return new ColumnVector(this, otherType);
    }

    public ColumnType type() {
        return type;
    }

    public boolean isHeldAsLong() {
        return heldAsLong;
    }

    public int size() {
        return size;
    }

    public int nullCount() {
        return nullCount;
    }

    public boolean isNull(int row) {
        return nulls[row];
    }

    /** Zero for a NULL. */
    public long longAt(int row) {
        return longs[row];
    }

    /** The bytes of all values, back to back; {@link #start} and {@link #end} find one. A NULL has none. */
    public byte[] bytes() {
        return bytes.array();
    }

    public int start(int row) {
        return offsets[row];
    }

    public int end(int row) {
        return offsets[row + 1];
    }

    public int byteCount() {
        return bytes.size();
    }

    /** By row, the source's text for values that this type cannot hold, such as an infinite date. They read as NULL. */
    public Map<Integer, String> invalid() {
        return invalid;
    }

    public void addNull() {
        if (heldAsLong) {
            longs[size] = 0;
        } else {
            offsets[size + 1] = bytes.size();
        }
        nulls[size++] = true;
        nullCount++;
    }

    public void addInvalid(String sourceText) {
        invalid.put(size, sourceText);
        addNull();
    }

    /** For a file's text that stands for a number or a date of a typed format, and so follows no local custom. */
    public void markLastAsTyped() {
        markAsTyped(size - 1);
    }

    private void markAsTyped(int row) {
        if (typed == null) {
            typed = new BitSet(nulls.length);
        }
        typed.set(row);
    }

    public boolean isTyped(int row) {
        return typed != null && typed.get(row);
    }

    public void addLong(long value) {
        longs[size++] = value;
    }

    public void addBytes(byte[] source, int start, int length) {
        bytes.put(source, start, length);
        endValue();
    }

    public void addText(String text) {
        bytes.put(text);
        endValue();
    }

    /** Where to build the next value in place; {@link #endValue} adds it. */
    public ByteSink nextValue() {
        return bytes;
    }

    public void endValue() {
        offsets[++size] = bytes.size();
    }

    /** For loops that fill many rows from {@link #size} on, and then call {@link #endRows}. */
    public long[] longs() {
        return longs;
    }

    /** As {@link #longs}. Past {@link #size} they are all false. */
    public boolean[] nulls() {
        return nulls;
    }

    /** As {@link #longs}. A row's bytes, which go to {@link #nextValue}, end at the offset after its own. */
    public int[] offsets() {
        return offsets;
    }

    public void endRows(int rows, int nullsAmongThem) {
        size += rows;
        nullCount += nullsAmongThem;
    }

    /** As {@link #addInvalid}, for a long that has been added. */
    public void invalidate(int row, String sourceText) {
        invalid.put(row, sourceText);
        longs[row] = 0;
        nulls[row] = true;
        nullCount++;
    }

    /** Adds a value from a vector that holds its values the same way. */
    public void addFrom(ColumnVector other, int row) {
        if (other.nulls[row]) {
            addNull();
        } else if (heldAsLong) {
            addLong(other.longs[row]);
        } else {
            addBytes(other.bytes(), other.start(row), other.end(row) - other.start(row));
        }
    }

    /** As {@link #addFrom}, for the rows from {@code from} up to {@code to}. */
    public void addRange(ColumnVector other, int from, int to) {
        int count = to - from;
        if (heldAsLong) {
            System.arraycopy(other.longs, from, longs, size, count);
        } else {
            int shift = bytes.size() - other.offsets[from];
            for (int i = 1; i <= count; i++) {
                offsets[size + i] = other.offsets[from + i] + shift;
            }
            bytes.put(other.bytes(), other.offsets[from], other.offsets[to] - other.offsets[from]);
        }
        for (int i = 0; other.nullCount > 0 && i < count; i++) {
            nulls[size + i] = other.nulls[from + i];
            nullCount += other.nulls[from + i] ? 1 : 0;
        }
        for (int i = 0; other.typed != null && i < count; i++) {
            if (other.isTyped(from + i)) {
                markAsTyped(size + i);
            }
        }
        size += count;
    }

    ColumnVector copy() {
        var copy = new ColumnVector(type, size, byteCount());
        copy.addRange(this, 0, size);
        copy.invalid.putAll(invalid);
        return copy;
    }

    public ColumnVector without(BitSet rows) {
        var kept = new ColumnVector(type, size, byteCount());
        for (int from = rows.nextClearBit(0), to; from < size; from = rows.nextClearBit(to)) {
            to = rows.nextSetBit(from) < 0 ? size : rows.nextSetBit(from);
            kept.addRange(this, from, to);
        }
        return kept;
    }

    public void clear() {
        if (nullCount > 0) {
            Arrays.fill(nulls, 0, size, false);
            invalid.clear();
        }
        typed = null;
        size = 0;
        nullCount = 0;
        bytes.clear(nulls.length * BYTES_KEPT_PER_ROW);
    }
}
