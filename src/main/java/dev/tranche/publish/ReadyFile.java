package dev.tranche.publish;

import dev.tranche.store.Store;
import dev.tranche.store.StoredObject;
import java.io.IOException;
import java.nio.file.Path;

/** A finished file that waits to be published: on local disk, or where a worker staged it. */
public interface ReadyFile {
    long rows();

    long bytes();

    String sha256();

    /** Its last bytes. */
    byte[] tail(int length);

    /** Puts its content into a local file. It may be gone from where it was. */
    void moveTo(Path file) throws IOException;

    /** As {@link Store#moveIn}. */
    StoredObject moveTo(Store store, String key);
}
