package dev.tranche.store;

import dev.tranche.problem.ConfigException;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** An inbox of real folders, which are listed one at a time, and whose files can be renamed. */
abstract class TreeInbox implements Inbox {
    /** Links can make a tree endless. */
    private static final int MOST_DEPTH = 32;

    /** What one folder has. The folders are given by their keys, without the last slash. */
    record Content(List<StoredFile> files, List<String> folders) {}

    abstract Content contentOf(String folder);

    /** Makes the folders that the new key needs. */
    abstract void rename(String from, String to);

    @Override
    public final void list(String folder, Predicate<String> enters, Consumer<StoredFile> found) {
        walk(folder, 0, key -> enters.test(key.substring(folder.length())), found);
    }

    private void walk(String folder, int depth, Predicate<String> enters, Consumer<StoredFile> found) {
        Content content = contentOf(folder);
        content.files().forEach(found);
        for (String child : content.folders()) {
            if (enters.test(child)) {
                if (depth == MOST_DEPTH) {
                    throw new ConfigException("The folder " + child + " lies over " + MOST_DEPTH
                            + " levels deep, which is the limit. Narrow source.files.");
                }
                walk(child + "/", depth + 1, enters, found);
            }
        }
    }

    @Override
    public final boolean move(StoredFile file, String key) {
        if (!stillHas(file)) {
            return false;
        }
        rename(file.key(), key);
        // The sender may have replaced it between the look and the rename. That delivery must not pass for loaded.
        if (find(key).filter(moved -> !moved.isSameAs(file)).isPresent()
                && find(file.key()).isEmpty()) {
            rename(key, file.key());
            return false;
        }
        return true;
    }
}
