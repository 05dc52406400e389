package dev.tranche.store;

import java.io.InputStream;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Objects under one root. A key is a relative path with {@code /} between its parts, and is always literal text.
 *
 * <p>Methods may be called from several threads. They throw {@link dev.tranche.problem.ConfigException} where trying
 * again cannot help (no such bucket, wrong keys), and otherwise {@link dev.tranche.problem.OperationFailedException}.
 */
public interface Store extends AutoCloseable {
    /** Every object below the folder, at any depth, in key order. It writes nothing, even if the folder is missing. */
    List<StoredObject> list(String folder);

    /** Those of {@link #list} that were last written before a time, by the store's own clock. */
    List<StoredObject> listWrittenBefore(String folder, Instant time);

    /** The last bytes of an object that has at least so many. */
    byte[] tail(StoredObject object, int bytes);

    /** The object's content, or nothing if there is no such object. */
    Optional<InputStream> open(String key);

    /**
     * Creates or replaces an object, so that a reader sees all of the old one or all of the new. On success the file is
     * gone; on failure it is still there, for another try.
     */
    StoredObject moveIn(Path file, String key);

    /** As {@link #moveIn}, for small content. */
    void put(String key, byte[] content);

    /** As {@link #put}, unless there is such an object. False may also mean that an earlier try of this call made it. */
    boolean putIfAbsent(String key, byte[] content);

    /** The copy appears whole, and stays as it is when the original is replaced. */
    StoredObject copy(StoredObject original, String key);

    /** As {@link #moveIn}, for an object of this store. The original may be left, for the caller to delete. */
    StoredObject promote(StoredObject original, String key);

    /** Does nothing if there is no such object. */
    void delete(String key);

    /** Removes what uploads into this folder left behind when their process died. The caller holds the job's lock. */
    void clearUnfinished(String folder);

    /** The right to write one folder, among all projects. */
    interface Lock extends AutoCloseable {
        /** Throws if it has been lost. */
        default void confirm() {}

        @Override
        void close();
    }

    /**
     * Empty while another holds it.
     *
     * @param owner is the same for runs that cannot be under way together, so that one need not wait out a dead one's lock
     */
    Optional<Lock> tryLock(String folder, Supplier<String> owner);

    @Override
    void close();
}
