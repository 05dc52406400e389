package dev.tranche.format.parquet;

import dev.tranche.row.ByteSink;
import dev.tranche.row.Words;
import java.util.Arrays;

/** The distinct values of a column chunk. It works on PLAIN bytes, so one hash table serves every type. */
final class DictionaryEncoder {
    private static final int MOST_ENTRIES = 16 * 1024;
    private static final int TABLE_BYTES_PER_ENTRY = 32;
    private static final long MIXER = 0x9E37_79B9_7F4A_7C15L;

    /** A column with fewer repeats than this among its first values has some 8,000 distinct ones, or more. */
    private static final int SAMPLE = 1024;

    private static final int REPEATS_IN_SAMPLE = 64;

    private final int width;
    private final long mostBytes;
    private final ByteSink entries = new ByteSink(0);
    private long[] keys = new long[8];
    private int[] starts = new int[8];
    /** One more than an entry's id; zero is free. */
    private char[] slots = new char[4 * 8];

    private int size;
    private int cursor;
    private long valuesSeen;
    private long bytesSeen;

    DictionaryEncoder(int width, long mostBytes) {
        this.width = width;
        this.mostBytes = mostBytes;
    }

    int size() {
        return size;
    }

    /** The values in order of id, as a dictionary page holds them. */
    ByteSink entries() {
        return entries;
    }

    int idBits() {
        return Integer.SIZE - Integer.numberOfLeadingZeros(Math.max(1, size - 1));
    }

    long memoryBytes() {
        return entries.size() * 3L / 2 + (long) size * TABLE_BYTES_PER_ENTRY;
    }

    /**
     * Finds the ids of a page's values.
     *
     * @param last whether the chunk ends with this page
     * @return false if the page is better left plain. The entries are then as they were, and no page may follow.
     */
    boolean encode(ByteSink page, int count, char[] ids, boolean last) {
        int sizeBefore = size;
        int bytesBefore = entries.size();
        int sample = sizeBefore == 0 ? Math.min(count, SAMPLE) : 0;
        cursor = 0;
        valuesSeen += count;
        bytesSeen += page.size();
        boolean worthwhile = lookUp(page.array(), 0, sample, ids)
                && (sample == 0 || repeatsEnough(sample))
                && lookUp(page.array(), sample, count, ids)
                && (mayYetRepay(sizeBefore, last) || entries.size() + valuesSeen * idBits() / 8 < bytesSeen);
        if (!worthwhile) {
            size = sizeBefore;
            entries.truncate(bytesBefore);
        }
        return worthwhile;
    }

    /** Chance repeats grow with the square of the sample. */
    private boolean repeatsEnough(int sample) {
        return sample - size > REPEATS_IN_SAMPLE * sample * sample / (SAMPLE * SAMPLE);
    }

    /** The first values pay for most of the entries, and later ones reap the gain. */
    private boolean mayYetRepay(int sizeBefore, boolean last) {
        return last ? sizeBefore > 0 : valuesSeen < MOST_ENTRIES;
    }

    private boolean lookUp(byte[] page, int from, int to, char[] ids) {
        int prefix = width == StoredColumn.VARIABLE ? Integer.BYTES : 0;
        int at = cursor;
        for (int i = from; i < to; i++) {
            int length = prefix == 0 ? width : Words.intAt(page, at);
            int end = at + prefix + length;
            // A short value is its own key, and a sign bit keeps the hashes of longer ones apart from those.
            boolean exact = length < Long.BYTES || width == Long.BYTES;
            long key = exact ? exactKey(page, at + prefix, length) : hash(page, at, end) | Long.MIN_VALUE;
            int id = find(key, exact, page, at, end);
            if (id < 0) {
                if (size == MOST_ENTRIES || memoryBytes() + end - at > mostBytes) {
                    return false;
                }
                id = add(key, page, at, end);
            }
            ids[i] = (char) id;
            at = end;
        }
        cursor = at;
        return true;
    }

    private static long exactKey(byte[] page, int at, int length) {
        return Words.head(page, at, length) | ((long) (length % Long.BYTES) << 56);
    }

    private static long hash(byte[] page, int start, int end) {
        long hash = Words.longAt(page, end - Long.BYTES);
        for (int at = start; at < end - Long.BYTES; at += Long.BYTES) {
            hash = Long.rotateLeft(hash * MIXER, 29) ^ Words.longAt(page, at);
        }
        return hash;
    }

    private int find(long key, boolean exact, byte[] page, int start, int end) {
        for (int slot = home(key); ; slot = (slot + 1) & (slots.length - 1)) {
            int id = slots[slot] - 1;
            if (id < 0 || (keys[id] == key && (exact || holds(id, page, start, end)))) {
                return id;
            }
        }
    }

    private boolean holds(int id, byte[] page, int start, int end) {
        return Arrays.equals(entries.array(), starts[id], starts[id + 1], page, start, end);
    }

    private int home(long key) {
        return (int) ((key * MIXER) >>> Long.numberOfLeadingZeros(slots.length - 1));
    }

    private int add(long key, byte[] page, int start, int end) {
        if (size + 1 == keys.length) {
            grow();
        }
        entries.put(page, start, end - start);
        keys[size] = key;
        starts[size + 1] = entries.size();
        place(size);
        return size++;
    }

    private void grow() {
        keys = Arrays.copyOf(keys, 2 * keys.length);
        starts = Arrays.copyOf(starts, keys.length);
        slots = new char[4 * keys.length];
        for (int id = 0; id < size; id++) {
            place(id);
        }
    }

    private void place(int id) {
        int slot = home(keys[id]);
        while (slots[slot] != 0) {
            slot = (slot + 1) & (slots.length - 1);
        }
        slots[slot] = (char) (id + 1);
    }
}
