package dev.tranche.publish;

import dev.tranche.config.Output;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.store.Store;
import dev.tranche.store.StoredObject;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A data folder as it was found: its manifest and its objects.
 *
 * @param label the store's name and the folder, for messages
 */
public record PublishedFolder(
        Store store, String folder, String label, Optional<Manifest> manifest, List<StoredObject> objects)
        implements Destination {
    public static PublishedFolder read(Store store, Output output) {
        List<StoredObject> objects = store.list(output.folder());
        return new PublishedFolder(
                store, output.folder(), output.toString(), Manifest.read(store, output.folder()), objects);
    }

    @Override
    public DestinationState plan(PublishPlan.Offer offer, PublishPlan.Permissions may) {
        return new FolderState(this, FolderPlan.plan(this, offer, may));
    }

    @Override
    public Store.Lock lock(Supplier<String> owner) {
        return Destination.lock(this, manifest, owner);
    }

    /** The objects that the manifest does not account for. */
    public List<StoredObject> strays() {
        return objects.stream()
                .filter(object -> manifest.filter(known -> accountsFor(known, object.key()))
                        .isEmpty())
                .toList();
    }

    private boolean accountsFor(Manifest known, String key) {
        return known.retiring().contains(key)
                || new ObjectNames(folder, known.layout())
                        .windowOf(key)
                        .filter(window -> known.windows().containsKey(window)
                                || known.pending().contains(window))
                        .isPresent();
    }

    /** Wildcards reach into subfolders, so the readers of the outer folder would get the inner one's files too. */
    public void refuseNesting() {
        Stream<String> outer = manifest.isEmpty() ? parents(folder) : Stream.empty();
        Stream<String> inner = strays().stream()
                .flatMap(stray -> parents(stray.key()))
                .filter(parent -> parent.length() > folder.length()
                        && !parent.substring(folder.length()).contains("="));
        Stream.concat(outer, inner.distinct())
                .forEach(other -> Manifest.read(store, other)
                        .filter(known -> !known.isEmpty())
                        .ifPresent(known -> {
                            throw new DataRefusedException(
                                    label + " and the folder " + other + " of job " + known.job()
                                            + " lie one inside the other, so readers would get the files of both. Choose another folder.");
                        }));
    }

    private static Stream<String> parents(String path) {
        return IntStream.range(0, path.length())
                .filter(at -> path.charAt(at) == '/')
                .mapToObj(at -> path.substring(0, at));
    }
}
