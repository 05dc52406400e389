package dev.tranche.config;

import static dev.tranche.config.Key.optional;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A job's {@code keep}. What has no duration is kept for ever. */
public record Retention(
        @Nullable Duration retired,
        @Nullable Duration snapshots,
        @Nullable Duration errors,
        @Nullable Duration files) {
    public static final Retention FOR_EVER = new Retention(null, null, null, null);

    static final Shape.Section KEYS = Shape.section(
            optional("retired", Shape.DURATION, "How long a retired file is kept.")
                    .otherwise("for ever"),
            optional("snapshots", Shape.DURATION, "How long an Iceberg snapshot is kept once another has followed it.")
                    .otherwise("for ever"),
            optional("errors", Shape.DURATION, "How long an error row is kept that needs nothing more.")
                    .otherwise("for ever"),
            optional("files", Shape.DURATION, "How long a dropped file is kept in `done/`.")
                    .otherwise("for ever"));

    static Retention read(Setting keep) {
        keep.withKeys();
        return new Retention(of(keep, "retired"), of(keep, "snapshots"), of(keep, "errors"), of(keep, "files"));
    }

    private static @Nullable Duration of(Setting keep, String key) {
        // A bare number is seconds elsewhere, and whoever writes 30 here means days.
        if (keep.find(key).filter(given -> given.text().strip().matches("\\d+")).isPresent()) {
            throw keep.get(key).wrong("give the unit, as in 30d.");
        }
        if (keep.find(key)
                .filter(given -> given.text().strip().matches("(?i)\\d+ ?m"))
                .isPresent()) {
            throw keep.get(key)
                    .wrong(
                            "`m` would be minutes. For months write days, as in 90d, and for less than an hour, seconds.");
        }
        return keep.find(key).map(Setting::duration).orElse(null);
    }
}
