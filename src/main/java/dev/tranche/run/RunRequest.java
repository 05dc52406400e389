package dev.tranche.run;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Which job to run, and how this run differs from the job's usual ones. Dates are date expressions, as written. */
public record RunRequest(
        String job,
        @Nullable String from,
        @Nullable String to,
        @Nullable String asOf,
        Map<String, String> params,
        List<Path> files,
        Set<Flag> flags) {
    public enum Flag {
        FORCE,
        REBUILD,
        ADOPT,
        REPLAY,
        DRY_RUN
    }

    public static RunRequest of(String job) {
        return new RunRequest(job, null, null, null, Map.of(), List.of(), Set.of());
    }

    public boolean has(Flag flag) {
        return flags.contains(flag);
    }

    boolean overridesParameters() {
        return asOf != null || !params.isEmpty();
    }

    /** Such a run did not cover the job's own range, so {@code last-success} does not count it. */
    boolean hasOverrides() {
        return from != null || to != null || overridesParameters() || has(Flag.REPLAY);
    }
}
