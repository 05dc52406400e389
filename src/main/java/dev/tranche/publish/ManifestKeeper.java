package dev.tranche.publish;

import dev.tranche.plan.Coverage;
import dev.tranche.row.Periods;
import dev.tranche.row.Window;
import dev.tranche.store.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * Keeps a folder's stored manifest true while a run uploads: a window is pending there before its objects change.
 *
 * <p>The windows that follow are marked with it, and finished ones are stored now and then, so that thousands of small
 * windows do not each write the whole manifest. After a crash those are merely read again.
 */
final class ManifestKeeper {
    private static final int LEAST_MARKED_AHEAD = 64;
    private static final Duration LEAST_BETWEEN_SAVES = Duration.ofSeconds(2);

    private final Store store;
    private final String folder;
    private final Store.Lock lock;
    private final Coverage.Stamp stamp;
    private final List<Window> newlyRead = new ArrayList<>();
    private Manifest manifest;
    private final Set<String> toCome = new LinkedHashSet<>();
    private final Set<String> markedAhead = new HashSet<>();
    private final Set<String> storedAsPending = new HashSet<>();
    private boolean unsaved;
    private long nextSave = System.nanoTime();

    ManifestKeeper(Store store, String folder, Store.Lock lock, Manifest manifest, Coverage.Stamp stamp) {
        this.lock = lock;
        this.stamp = stamp;
        this.store = store;
        this.folder = folder;
        this.manifest = manifest.copy();
    }

    synchronized void expect(List<String> windows, boolean owed) {
        toCome.addAll(windows);
        if (owed) {
            manifest.pending().addAll(windows);
        }
    }

    synchronized void markPending(String window) {
        toCome.remove(window);
        markedAhead.remove(window);
        manifest.pending().add(window);
        if (!storedAsPending.contains(window)) {
            toCome.stream()
                    .limit(Math.max(LEAST_MARKED_AHEAD, manifest.windows().size() / 4))
                    .filter(manifest.pending()::add)
                    .forEach(markedAhead::add);
            save();
        }
    }

    /** Has the stored manifest list other objects for a window that is about to change. */
    synchronized void standIn(String window, Manifest.Entry copies) {
        manifest.windows().put(window, copies);
        storedAsPending.remove(window);
        markPending(window);
    }

    synchronized void cover(UnaryOperator<Coverage> change) {
        manifest = manifest.with(change.apply(manifest.coverage()));
        unsaved = true;
    }

    /** The keys of every object that it needs. */
    synchronized Set<String> objects() {
        return manifest.objects();
    }

    /** An entry with no files removes the window. */
    synchronized void record(Window done, Manifest.Entry entry, boolean isFromTheSource) {
        String window = done.name();
        if (isFromTheSource) {
            newlyRead.add(done);
        }
        entry.files().forEach(file -> manifest.retiring().remove(file.object()));
        toCome.remove(window);
        markedAhead.remove(window);
        Manifest.Entry before = entry.files().isEmpty()
                ? manifest.windows().remove(window)
                : manifest.windows().put(window, entry);
        manifest.converting().forEach(frozenFiles -> frozenFiles.objects().remove(window));
        manifest.converting().removeIf(frozenFiles -> frozenFiles.objects().isEmpty());
        boolean changed = entry.files().isEmpty() ? before != null : !entry.equals(before);
        unsaved |= manifest.pending().remove(window) || changed;
        if (changed && System.nanoTime() - nextSave > 0) {
            save();
        }
    }

    synchronized void startRetiring(UnaryOperator<String> keyOfCopy) {
        manifest.converting()
                .forEach(frozenFiles -> frozenFiles
                        .objects()
                        .replaceAll(
                                (window, keys) -> keys.stream().map(keyOfCopy).toList()));
        save();
    }

    synchronized List<String> frozenFilesOf(String window) {
        return manifest.converting().stream()
                .flatMap(frozenFiles -> frozenFiles.objects().getOrDefault(window, List.of()).stream())
                .toList();
    }

    synchronized void finishRetiring() {
        manifest.retiring().clear();
        unsaved = true;
    }

    /** Windows that were marked ahead but never touched are not left pending. */
    synchronized void finish() {
        unsaved |= manifest.pending().removeAll(markedAhead);
        markedAhead.clear();
        if (unsaved) {
            save();
        }
    }

    synchronized void save() {
        long started = System.nanoTime();
        lock.confirm();
        manifest = manifest.with(manifest.coverage().with(Periods.ofWindows(newlyRead), stamp));
        newlyRead.clear();
        // If the reply is lost, either version may be the stored one.
        storedAsPending.retainAll(manifest.pending());
        unsaved = true;
        manifest.write(store, folder);
        storedAsPending.addAll(manifest.pending());
        unsaved = false;
        long now = System.nanoTime();
        nextSave = now + Math.max(LEAST_BETWEEN_SAVES.toNanos(), 20 * (now - started));
    }
}
