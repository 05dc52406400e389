package dev.tranche.publish;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One window's way into a destination. */
public interface Replacement {
    /** When the published rows give way to the new. */
    enum When {
        CHANGED,
        ALWAYS,
        MORE_ROWS
    }

    boolean isUnchanged();

    /** Called again after a failure, it goes on from where that was. */
    void upload();

    /**
     * After the upload, and after whatever else must be done for the window to count as finished. The result completes
     * when readers can see the window, or fails when it is certain that this run will not show it to them.
     */
    CompletableFuture<Void> confirm(@Nullable String fingerprint, boolean isFromTheSource);

    /** Empty where the loss is under a tenth, which is ordinary deleting. */
    static Optional<String> lossWorthAWarning(long before, long now, boolean hasOtherRows) {
        return Optional.of("had " + before + " rows and now has " + now
                        + (hasOtherRows ? "" : "; the source may have been purged"))
                .filter(any -> now < before && (before - now) * 10 >= before);
    }
}
