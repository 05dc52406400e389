package dev.tranche.publish;

import dev.tranche.row.Window;
import dev.tranche.store.Store;
import java.util.Optional;

/** What a destination holds of each window, beside the plan that a run begins with. */
public interface DestinationState {
    PublishPlan plan();

    boolean hasRowsOf(Window window);

    /** Whether the window is just as the manifest has it. */
    boolean isIntact(Window window);

    /** Whether rows of an earlier layout or owner are to leave. */
    boolean retiresAnything();

    /** Nothing is touched until a window is ready to go in. */
    Publication open(Store.Lock lock, Publication.Run run);

    default Manifest manifest() {
        return plan().start();
    }

    default Optional<Manifest.Entry> entry(Window window) {
        return Optional.ofNullable(manifest().windows().get(window.name()));
    }

    default boolean isPending(Window window) {
        return manifest().pending().contains(window.name());
    }

    /** What the source's fingerprint was when the window was published, unless anything casts doubt on its rows. */
    default Optional<String> fingerprintIfIntact(Window window) {
        return entry(window)
                .filter(entry -> isIntact(window) && !isPending(window))
                .map(Manifest.Entry::fingerprint);
    }
}
