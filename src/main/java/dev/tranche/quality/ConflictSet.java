package dev.tranche.quality;

import dev.tranche.problem.OperationFailedException;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds the keys that came with more than one dependent value, among more keys than memory holds.
 *
 * <p>Keys are spread over files by their first bits. At the first question each file is boiled down to its conflicting
 * keys, in order, and those are searched where they lie.
 */
final class ConflictSet implements AutoCloseable {
    /** A dependent value that conflicts even with itself. */
    static final long DIFFERS_FROM_ALL = 0;

    private static final int BUCKET_BITS = 7;
    private static final int ENTRY_BYTES = 3 * Long.BYTES;

    /** A bucket with more entries is read in several passes, each for a share of its keys. */
    private static final int MOST_KEYS_IN_MEMORY = 200_000;

    private record Key(long high, long low) implements Comparable<Key> {
        @Override
        public int compareTo(Key other) {
            return high != other.high ? Long.compare(high, other.high) : Long.compare(low, other.low);
        }
    }

    private record Bucket(Path file, DataOutputStream out) {}

    private final Supplier<Path> newFile;
    private final Map<Integer, Bucket> buckets = new HashMap<>();
    private volatile @Nullable Map<Integer, LongBuffer> conflicts;

    ConflictSet(Supplier<Path> newFile) {
        this.newFile = newFile;
    }

    private static int bucketOf(long high) {
        return (int) (high >>> (64 - BUCKET_BITS));
    }

    private Bucket newBucket() throws IOException {
        Path file = newFile.get();
        return new Bucket(file, new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(file))));
    }

    synchronized void add(long high, long low, long dependent) {
        try {
            Bucket bucket = buckets.get(bucketOf(high));
            if (bucket == null) {
                bucket = newBucket();
                buckets.put(bucketOf(high), bucket);
            }
            bucket.out().writeLong(high);
            bucket.out().writeLong(low);
            bucket.out().writeLong(dependent);
        } catch (IOException e) {
            throw OperationFailedException.cannot("write to var/spool", e);
        }
    }

    boolean hasAny() {
        return !conflicts().isEmpty();
    }

    boolean contains(long high, long low) {
        LongBuffer sorted = conflicts().get(bucketOf(high));
        var wanted = new Key(high, low);
        for (int from = 0, to = sorted == null ? 0 : sorted.limit() / 2; sorted != null && from < to; ) {
            int middle = (from + to) >>> 1;
            int order = wanted.compareTo(new Key(sorted.get(2 * middle), sorted.get(2 * middle + 1)));
            if (order == 0) {
                return true;
            }
            from = order > 0 ? middle + 1 : from;
            to = order < 0 ? middle : to;
        }
        return false;
    }

    private Map<Integer, LongBuffer> conflicts() {
        Map<Integer, LongBuffer> known = conflicts;
        return known == null ? boilDown() : known;
    }

    private synchronized Map<Integer, LongBuffer> boilDown() {
        if (conflicts == null) {
            var found = new HashMap<Integer, LongBuffer>();
            try {
                for (Map.Entry<Integer, Bucket> bucket : buckets.entrySet()) {
                    bucket.getValue().out().close();
                    LongBuffer keys = conflictsIn(bucket.getValue().file());
                    Files.delete(bucket.getValue().file());
                    if (keys.hasRemaining()) {
                        found.put(bucket.getKey(), keys);
                    }
                }
            } catch (IOException e) {
                throw OperationFailedException.cannot("compare rows in var/spool", e);
            }
            conflicts = found;
        }
        return conflicts;
    }

    private LongBuffer conflictsIn(Path file) throws IOException {
        long entries = Files.size(file) / ENTRY_BYTES;
        int passBits = 64 - Long.numberOfLeadingZeros(entries / MOST_KEYS_IN_MEMORY);
        Bucket result = newBucket();
        try (DataOutputStream out = result.out()) {
            for (long pass = 0; pass < 1L << passBits; pass++) {
                for (Key key : conflictsIn(file, entries, passBits, pass)) {
                    out.writeLong(key.high());
                    out.writeLong(key.low());
                }
            }
        }
        try (FileChannel channel =
                FileChannel.open(result.file(), StandardOpenOption.READ, StandardOpenOption.DELETE_ON_CLOSE)) {
            return channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size()).asLongBuffer();
        }
    }

    private static Set<Key> conflictsIn(Path file, long entries, int passBits, long pass) throws IOException {
        var first = new HashMap<Key, Long>();
        var conflicting = new TreeSet<Key>();
        try (var in = new DataInputStream(new BufferedInputStream(Files.newInputStream(file)))) {
            for (long entry = 0; entry < entries; entry++) {
                var key = new Key(in.readLong(), in.readLong());
                long dependent = in.readLong();
                if (((key.high() >>> (64 - BUCKET_BITS - passBits)) & ((1L << passBits) - 1)) == pass) {
                    Long earlier = first.putIfAbsent(key, dependent);
                    if (earlier != null && (earlier != dependent || dependent == DIFFERS_FROM_ALL)) {
                        conflicting.add(key);
                    }
                }
            }
        }
        return conflicting;
    }

    @Override
    public synchronized void close() {
        for (Bucket bucket : buckets.values()) {
            try {
                bucket.out().close();
            } catch (IOException stillFull) {
                // The spool is about to be cleared.
            }
        }
    }
}
