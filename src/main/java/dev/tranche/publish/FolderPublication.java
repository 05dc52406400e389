package dev.tranche.publish;

import dev.tranche.plan.Coverage;
import dev.tranche.row.Batch;
import dev.tranche.row.Window;
import dev.tranche.run.Run;
import dev.tranche.store.Store;
import dev.tranche.store.StoredObject;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One run's changes to one folder. Nothing there is touched until a window is ready to go in. */
public final class FolderPublication implements Publication {
    private final PublishedFolder found;
    private final FolderState state;
    private final Store.Lock lock;
    private final ManifestKeeper manifest;
    private final RetiredFiles retired;
    private final Consumer<String> warn;
    private final Map<String, List<String>> leavingByWindow;
    private final Set<String> gone = ConcurrentHashMap.newKeySet();
    private List<FolderPublication> ofTheRun = List.of(this);
    private boolean announced;
    private boolean prepared;
    private boolean hasStaging;
    private volatile boolean hasStandIns;

    /** After a change of layout or definition all the run's windows are owed, whichever run gets to finish them. */
    FolderPublication(FolderState state, Store.Lock lock, Run run) {
        this.state = state;
        this.lock = lock;
        warn = run.warn();
        found = state.found();
        manifest = new ManifestKeeper(found.store(), found.folder(), lock, state.manifest(), run.stamp());
        retired = new RetiredFiles(found.store(), found.folder(), run.id());
        manifest.expect(
                run.windows().stream().map(Window::name).toList(),
                state.plan().rebuilt().isPresent() || !state.plan().redefined().isEmpty());
        leavingByWindow =
                state.leaving().stream().map(StoredObject::key).collect(Collectors.groupingBy(ObjectNames::stemOf));
        hasStandIns = state.manifest().windows().values().stream().anyMatch(Manifest.Entry::listsStandIns);
    }

    @Override
    public void leave(Window window) {
        manifest.record(window, state.entry(window).orElseThrow(), false);
    }

    /** No folder then loses a file until every manifest knows of the rebuild, so that any later run can finish it. */
    public static void retireTogether(List<Publication> publications) {
        List<FolderPublication> folders = publications.stream()
                .filter(FolderPublication.class::isInstance)
                .map(FolderPublication.class::cast)
                .toList();
        folders.forEach(publication -> publication.ofTheRun = folders);
    }

    /** Keeps a copy of all that the run is to remove. */
    @Override
    public void prepare() {
        lock.confirm();
        ofTheRun.forEach(FolderPublication::announceRetiring);
        clearUnfinished();
    }

    private synchronized void announceRetiring() {
        if (!announced && !state.manifest().retiring().isEmpty()) {
            // Copied first, so that the manifest never points to a copy that is not there.
            state.leaving().forEach(retired::keep);
            manifest.startRetiring(retired::keyOfCopy);
            announced = true;
        }
    }

    private synchronized void clearUnfinished() {
        if (!prepared && !hasStaging) {
            found.store().clearUnfinished(found.folder());
        }
        prepared = true;
    }

    @Override
    public synchronized Staging staging(String run) {
        hasStaging = true;
        return new Staging(found.store(), found.folder(), run);
    }

    @Override
    public void readFrozen(Window window, Layout old, ObjectReader objects, Consumer<Batch> rows) {
        prepare();
        manifest.frozenFilesOf(window.name()).forEach(key -> objects.read(old, key, rows));
    }

    @Override
    public Replacement replace(Window window, List<? extends ReadyFile> files, boolean inParts, Replacement.When when) {
        return new FolderReplacement(this, window, files, inParts, when);
    }

    FolderState state() {
        return state;
    }

    ManifestKeeper manifest() {
        return manifest;
    }

    RetiredFiles retired() {
        return retired;
    }

    void warn(String warning) {
        warn.accept(found.label() + ": " + warning);
    }

    /** Parts cannot be replaced in one step, so meanwhile the manifest lists copies of the old ones. */
    void standInFor(Window window, Manifest.Entry old) {
        hasStandIns = true;
        manifest.standIn(
                window.name(),
                new Manifest.Entry(
                        old.rows(),
                        old.files().stream().map(retired::standInFor).toList(),
                        null));
    }

    /** Removes a window's other objects, now that these are in place. */
    void keepOnly(Window window, Set<String> current) {
        gone.addAll(current);
        Stream.concat(
                        state.objectsOf(window).stream().map(StoredObject::key),
                        leavingByWindow.getOrDefault(window.name(), List.of()).stream())
                .forEach(this::remove);
    }

    private void remove(String key) {
        if (!gone.contains(key)) {
            found.store().delete(key);
            gone.add(key);
        }
    }

    /** Only now do the old objects leave that none has replaced, so none was ever absent. */
    @Override
    public void complete(UnaryOperator<Coverage> cover) {
        prepare();
        state.leaving().forEach(object -> remove(object.key()));
        manifest.finishRetiring();
        manifest.cover(cover);
        if (!state.leaving().isEmpty()) {
            warn(state.leaving().size() + " objects were retired to " + retired.destination() + ".");
        }
    }

    /** It stores the manifest if that lags behind. */
    @Override
    public void finish() {
        manifest.finish();
        if (hasStandIns) {
            Set<String> needed = manifest.objects();
            found.store().list(retired.standInFolder()).stream()
                    .map(StoredObject::key)
                    .filter(key -> !needed.contains(key))
                    .forEach(found.store()::delete);
        }
        long left = state.leaving().stream()
                .filter(object -> !gone.contains(object.key()))
                .count();
        if (announced && left > 0) {
            warn(left + " objects of the earlier layout or owner lie beside the new ones until a run succeeds.");
        }
    }
}
