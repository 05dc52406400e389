package dev.tranche.publish;

import dev.tranche.problem.JobRunningException;
import dev.tranche.store.Store;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Where an output's windows go, as it was found: a folder of files, or an Iceberg table. */
public interface Destination {
    Store store();

    String folder();

    /** The store's name and the folder, for messages. */
    String label();

    Optional<Manifest> manifest();

    /** Decides whether a run may write here, and refuses if not. Nothing is written. */
    DestinationState plan(PublishPlan.Offer offer, PublishPlan.Permissions may);

    /** How a layout differs from that of the rows here. */
    default List<String> changesTo(Layout layout) {
        return manifest()
                .filter(known -> !known.isEmpty())
                .map(known -> layout.changesFrom(known.layout()))
                .orElse(List.of());
    }

    /** For a run that has planned by what was found, and now means to write. */
    Store.Lock lock(Supplier<String> owner);

    /** The lock, unless another holds it or has changed the stored manifest since it was {@code seen}. */
    static Store.Lock lock(Destination found, Optional<Manifest> seen, Supplier<String> owner) {
        Store.Lock lock = found.store()
                .tryLock(found.folder(), owner)
                .orElseThrow(() -> JobRunningException.writing(found.label()));
        try {
            if (!Manifest.read(found.store(), found.folder()).equals(seen)) {
                throw JobRunningException.writing(found.label());
            }
            return lock;
        } catch (RuntimeException e) {
            lock.close();
            throw e;
        }
    }
}
