package dev.tranche.publish;

import dev.tranche.store.Store;
import dev.tranche.store.StoreKeys;
import dev.tranche.store.StoredObject;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Keeps copies of the objects that one run replaces or removes. */
public final class RetiredFiles {
    private final Store store;
    private final String folder;
    private final long run;
    private final Set<String> kept = ConcurrentHashMap.newKeySet();
    private @Nullable String destination;

    RetiredFiles(Store store, String folder, long run) {
        this.store = store;
        this.folder = folder;
        this.run = run;
    }

    /** Each object is copied once: by a second try, it may already have been replaced or removed. */
    void keep(StoredObject object) {
        if (!kept.contains(object.key())) {
            store.copy(object, keyOfCopy(object.key()));
            kept.add(object.key());
        }
    }

    /** A stand-in is kept under the name of the part that it stood in for. */
    void keepStandIn(Manifest.File standIn) {
        store.copy(
                standIn.asStored(),
                destination() + standIn.object().substring(standInFolder().length()));
    }

    /** Where copies lie while the parts of a window are replaced. */
    String standInFolder() {
        return standInsOf(folder);
    }

    public static String standInsOf(String folder) {
        return StoreKeys.OWN_FOLDER + "/" + folder + "/replaced";
    }

    /** Where the copies of all runs lie. */
    public static String of(String folder) {
        return StoreKeys.OWN_FOLDER + "/" + folder + "/retired";
    }

    Manifest.File standInFor(Manifest.File part) {
        StoredObject copy =
                store.copy(part.asStored(), standInFolder() + part.object().substring(folder.length()));
        return new Manifest.File(copy.key(), part.rows(), part.bytes(), copy.etag(), part.sha256());
    }

    /** A key that is already a copy's stays as it is. */
    String keyOfCopy(String key) {
        return key.startsWith(folder + "/") ? destination() + key.substring(folder.length()) : key;
    }

    /** A new ledger counts its runs from 1 again, and must not overwrite what an earlier one kept. */
    synchronized String destination() {
        String first = of(folder) + "/" + run;
        for (int n = 1; destination == null; n++) {
            String candidate = n == 1 ? first : first + "-" + n;
            destination = store.list(candidate).isEmpty() ? candidate : null;
        }
        return destination;
    }
}
