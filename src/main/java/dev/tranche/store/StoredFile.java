package dev.tranche.store;

import java.time.Instant;

/**
 * A file in a store that a job reads.
 *
 * @param etag empty where the store has none
 */
public record StoredFile(String key, long bytes, Instant modified, String etag) {
    /** Changes whenever the file does. Receipts have room for 100 characters. */
    public String version() {
        String version = bytes + " " + modified + (etag.isEmpty() ? "" : " " + etag);
        return version.substring(0, Math.min(version.length(), 100));
    }

    public static Instant modifiedOf(String version) {
        return Instant.parse(version.split(" ", -1)[1]);
    }

    /** S3 gives a file's time less exactly when it is asked for that one file, so there the ETag decides. */
    public boolean isSameAs(StoredFile other) {
        return bytes == other.bytes && (etag.isEmpty() ? modified.equals(other.modified) : etag.equals(other.etag));
    }
}
