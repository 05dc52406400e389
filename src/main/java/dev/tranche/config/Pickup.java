package dev.tranche.config;

import dev.tranche.row.Names;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a job takes its files from a store.
 *
 * @param moveTo the folder for files that are loaded, with its last slash; null to leave them where they are
 * @param poll null where the job does not say
 * @param settle how long a file that may be seen half written must stay unchanged
 */
public record Pickup(
        StoreConfig store,
        @Nullable String moveTo,
        List<String> except,
        @Nullable Duration poll,
        Duration settle) {
    public static final Duration USUAL_POLL = Duration.ofSeconds(10);

    public boolean leavesOut(String key) {
        return (moveTo != null && key.startsWith(moveTo))
                || except.stream()
                        .anyMatch(pattern -> Names.wildcard(pattern)
                                        .matcher(key)
                                        .matches()
                                || Names.wildcard("*/" + pattern).matcher(key).matches());
    }
}
