package dev.tranche.publish;

import dev.tranche.row.Window;
import dev.tranche.store.Store;
import dev.tranche.store.StoredObject;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A folder's objects by window, as a run finds them, beside the manifest that the run begins with. */
final class FolderState implements DestinationState {
    private final PublishedFolder found;
    private final PublishPlan plan;
    private final Map<String, List<StoredObject>> objectsByWindow = new HashMap<>();
    private final List<StoredObject> leaving = new ArrayList<>();

    FolderState(PublishedFolder found, PublishPlan plan) {
        this.found = found;
        this.plan = plan;
        ObjectNames names = names();
        for (StoredObject object : found.objects()) {
            if (plan.start().retiring().contains(object.key())) {
                leaving.add(object);
            } else {
                objectsByWindow
                        .computeIfAbsent(names.windowOf(object.key()).orElseThrow(), unused -> new ArrayList<>())
                        .add(object);
            }
        }
        objectsByWindow
                .values()
                .forEach(parts -> parts.sort(
                        Comparator.comparing((StoredObject part) -> part.key().length())
                                .thenComparing(StoredObject::key)));
    }

    @Override
    public PublishPlan plan() {
        return plan;
    }

    @Override
    public boolean retiresAnything() {
        return !leaving.isEmpty();
    }

    @Override
    public Publication open(Store.Lock lock, Publication.Run run) {
        return new FolderPublication(this, lock, run);
    }

    PublishedFolder found() {
        return found;
    }

    ObjectNames names() {
        return new ObjectNames(found.folder(), manifest().layout());
    }

    List<StoredObject> objectsOf(Window window) {
        return objectsByWindow.getOrDefault(window.name(), List.of());
    }

    @Override
    public boolean hasRowsOf(Window window) {
        return !objectsOf(window).isEmpty();
    }

    /** The objects of an earlier layout or owner. */
    List<StoredObject> leaving() {
        return leaving;
    }

    @Override
    public boolean isIntact(Window window) {
        return entry(window)
                .map(entry ->
                        entry.files().stream().map(Manifest.File::asStored).toList())
                .equals(Optional.of(objectsOf(window)));
    }
}
