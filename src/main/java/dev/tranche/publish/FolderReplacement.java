package dev.tranche.publish;

import dev.tranche.problem.OperationFailedException;
import dev.tranche.row.Sha256;
import dev.tranche.row.Window;
import dev.tranche.store.Store;
import dev.tranche.store.StoredObject;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One window's way into a folder. */
final class FolderReplacement implements Replacement {

    private final FolderPublication publication;
    private final FolderState state;
    private final Store store;
    private final Window window;
    private final List<? extends ReadyFile> files;
    private final List<String> keys;
    private final long rows;
    private final Optional<Manifest.Entry> before;
    private final boolean declined;
    private final boolean unchanged;
    private final List<Manifest.File> uploaded = new ArrayList<>();
    private boolean oldObjectsSafe;

    FolderReplacement(
            FolderPublication publication, Window window, List<? extends ReadyFile> files, boolean inParts, When when) {
        this.publication = publication;
        this.window = window;
        this.files = files;
        state = publication.state();
        store = state.found().store();
        keys = IntStream.rangeClosed(1, files.size())
                .mapToObj(part -> state.names().keyOf(window, inParts ? part : 0))
                .toList();
        rows = files.stream().mapToLong(ReadyFile::rows).sum();
        before = state.entry(window);
        declined = when == When.MORE_ROWS && rows <= before.orElseThrow().rows();
        unchanged = declined
                || (keys.equals(oldKeys())
                        && (files.isEmpty()
                                || (when != When.ALWAYS
                                        && state.isIntact(window)
                                        && publishedHashes().equals(newHashes()))));
    }

    private List<String> oldKeys() {
        return state.objectsOf(window).stream().map(StoredObject::key).toList();
    }

    private List<String> publishedHashes() {
        return before.stream()
                .flatMap(entry -> entry.files().stream())
                .map(Manifest.File::sha256)
                .toList();
    }

    private List<String> newHashes() {
        return files.stream().map(ReadyFile::sha256).toList();
    }

    @Override
    public boolean isUnchanged() {
        return unchanged;
    }

    @Override
    public void upload() {
        publication.prepare();
        if (unchanged) {
            return;
        }
        if (!oldObjectsSafe) {
            keepOldObjects();
            boolean isOneStep = oldKeys().size() == 1 && (keys.isEmpty() || keys.equals(oldKeys()));
            if (state.isIntact(window) && !isOneStep) {
                publication.standInFor(window, before.orElseThrow());
            }
            oldObjectsSafe = true;
        }
        publication.manifest().markPending(window.name());
        for (ReadyFile file : files.subList(uploaded.size(), files.size())) {
            StoredObject stored = file.moveTo(store, keys.get(uploaded.size()));
            uploaded.add(new Manifest.File(stored.key(), file.rows(), file.bytes(), stored.etag(), file.sha256()));
        }
        publication.keepOnly(window, Set.copyOf(keys));
    }

    private void keepOldObjects() {
        RetiredFiles retired = publication.retired();
        long rowsBefore = before.map(Manifest.Entry::rows).orElse(0L);
        boolean isAtStake = rows < rowsBefore || state.plan().hasOtherRows();
        if (before.filter(Manifest.Entry::listsStandIns).isPresent()) {
            before.get().files().stream().filter(any -> isAtStake).forEach(retired::keepStandIn);
        } else if (!state.hasRowsOf(window)) {
            return;
        } else {
            // A crashed run, a copy of the store or another tool may have left them. Only their content can say which.
            List<String> hashes = state.isIntact(window)
                    ? publishedHashes()
                    : state.objectsOf(window).stream().map(this::storedHash).toList();
            boolean isForeign = !hashes.equals(publishedHashes());
            if (hashes.equals(newHashes()) || !(isForeign || isAtStake)) {
                return;
            }
            state.objectsOf(window).forEach(retired::keep);
            if (isForeign) {
                warn("was not as the manifest had it");
                return;
            }
        }
        Replacement.lossWorthAWarning(rowsBefore, rows, state.plan().hasOtherRows())
                .ifPresent(this::warn);
    }

    private void warn(String what) {
        publication.warn("window " + window.name() + " " + what + ". The old file is kept in "
                + publication.retired().destination() + ".");
    }

    private String storedHash(StoredObject object) {
        try {
            return Sha256.of(store.open(object.key()).orElseGet(InputStream::nullInputStream));
        } catch (IOException e) {
            throw OperationFailedException.cannot("read " + object.key(), e);
        }
    }

    @Override
    public CompletableFuture<Void> confirm(@Nullable String fingerprint, boolean isFromTheSource) {
        Manifest.Entry entry = declined
                ? before.orElseThrow()
                : new Manifest.Entry(
                        rows,
                        unchanged && !files.isEmpty() ? before.orElseThrow().files() : uploaded,
                        fingerprint);
        publication.manifest().record(window, entry, isFromTheSource);
        return CompletableFuture.completedFuture(null);
    }
}
