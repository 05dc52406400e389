package dev.tranche.store;

import dev.tranche.config.StoreConfig;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.camel.CamelContext;

/**
 * A store as others deliver to it. Keys are as in {@link Store}, and so are the exceptions. One thread uses it, but
 * another may close it to end a wait.
 */
public interface Inbox extends AutoCloseable {
    /** Contacts nothing yet. */
    static Inbox open(StoreConfig config, CamelContext camel) {
        if (config instanceof StoreConfig.Folder folder) {
            return new FolderInbox(folder.name(), folder.root());
        }
        return config instanceof StoreConfig.S3 s3
                ? S3Inbox.open(s3, camel)
                : SftpInbox.open((StoreConfig.Sftp) config, camel);
    }

    /**
     * Shows the files below a folder, which is empty or ends with a slash. A folder that is not there has none.
     *
     * @param enters says which folders below it are worth a look, by their path from it. A store may show others too.
     */
    void list(String folder, Predicate<String> enters, Consumer<StoredFile> found);

    Optional<StoredFile> find(String key);

    default boolean stillHas(StoredFile file) {
        return find(file.key()).filter(file::isSameAs).isPresent();
    }

    /** The content as it is now, which may no longer be that of the listing. */
    InputStream read(StoredFile file) throws IOException;

    /** To a key that is free. Returns false, and leaves the file, if it has changed since it was listed. */
    boolean move(StoredFile file, String key);

    /** Whether a file appears only once it is complete. */
    default boolean showsOnlyWholeFiles() {
        return false;
    }

    @Override
    void close();
}
