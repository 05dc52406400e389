package dev.tranche.store;

import java.time.Duration;

/**
 * When an object is sent in parts, and how long a request may take.
 *
 * @param silence how long the store may say nothing; some say nothing until a whole copy is done
 */
record S3Limits(long largestSingleRequest, long smallestPart, Duration silence, long slowestBytesPerSecond) {
    static final S3Limits DEFAULT = new S3Limits(5_000_000_000L, 64L << 20, Duration.ofMinutes(2), 100_000);

    private static final int MOST_PARTS = 9_999;

    boolean needsParts(long objectBytes) {
        return objectBytes > largestSingleRequest;
    }

    /** The size of every part but the last; R2 refuses parts that differ. */
    long partBytes(long objectBytes) {
        return Math.max(smallestPart, (objectBytes + MOST_PARTS - 1) / MOST_PARTS);
    }

    Duration timeToSend(long bytes) {
        return silence.plusSeconds(bytes / slowestBytesPerSecond);
    }
}
