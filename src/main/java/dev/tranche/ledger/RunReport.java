package dev.tranche.ledger;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A run as {@code --json} shows it and the ledger keeps it.
 *
 * @param run null if it was refused before it began
 * @param status {@code running}, {@code succeeded} or {@code failed}
 * @param parameters a value is null where it is no bound
 * @param started ISO 8601 in UTC, as is {@code finished}
 */
public record RunReport(
        @Nullable Long run,
        String job,
        String status,
        Map<String, @Nullable String> parameters,
        RowCounts rows,
        WindowCounts windows,
        List<String> warnings,
        String started,
        @Nullable String finished,
        @Nullable Integer exit,
        @Nullable String error) {
    public static final String RUNNING = "running";
    public static final String SUCCEEDED = "succeeded";
    public static final String FAILED = "failed";

    /** For a run that could not begin. */
    public static RunReport refused(String job, int exit, String error) {
        String now = Instant.now().truncatedTo(ChronoUnit.MILLIS).toString();
        return new RunReport(
                null, job, FAILED, Map.of(), RowCounts.NONE, WindowCounts.NONE, List.of(), now, now, exit, error);
    }
}
