package dev.tranche.ledger;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A run as {@code --json} shows it and the ledger keeps it.
 *
 * @param run null if it was refused before it began
 * @param status {@code running}, {@code succeeded} or {@code failed}
 * @param parameters a value is null where it is no bound
 * @param trigger {@code command}, {@code schedule}, {@code catch-up}, {@code drop}, {@code api}, {@code needs} or {@code route}
 * @param started ISO 8601 in UTC, as is {@code finished}
 * @param output the end of what a command printed
 */
public record RunReport(
        @Nullable Long run,
        String job,
        String status,
        Map<String, @Nullable String> parameters,
        RowCounts rows,
        WindowCounts windows,
        List<String> warnings,
        @Nullable String trigger,
        String started,
        @Nullable String finished,
        @Nullable Integer exit,
        @Nullable String error,
 @Nullable String output) {
    public static final String RUNNING = "running";
    public static final String SUCCEEDED = "succeeded";
    public static final String FAILED = "failed";

    /** Not in the ledger: the job did not start, since one that it needs had failed. */
    public static final String SKIPPED = "skipped";

    /** Empty for a run that has not ended. */
    public Optional<Duration> duration() {
        return Optional.ofNullable(finished).map(end -> Duration.between(Instant.parse(started), Instant.parse(end)));
    }

    public String durationText() {
        return duration()
                .map(taken -> taken.toMinutes() < 2
                        ? String.format(Locale.ROOT, "%.1f s", taken.toMillis() / 1000.0)
                        : taken.toMinutes() + " min")
                .orElse("");
    }

    public String summary() {
        if (output != null) {
            return job + ": run " + run + " " + status + " in " + durationText() + ".";
        }
        return String.format(
                Locale.ROOT,
                "%s: %s %s%s. Rows: %,d read, %,d written, %,d rejected%s%s%s. Windows: %,d written, %,d unchanged, %,d emptied, %,d failed.",
                job,
                run == null ? "dry run" : "run " + run,
                status,
                finished == null ? "" : " in " + durationText(),
                rows.read(),
                rows.written(),
                rows.rejected(),
                rows.reported() == 0 ? "" : String.format(Locale.ROOT, ", %,d reported", rows.reported()),
                rows.corrected() == 0 ? "" : String.format(Locale.ROOT, ", %,d corrected", rows.corrected()),
                rows.deleted() == 0 ? "" : String.format(Locale.ROOT, ", %,d deleted", rows.deleted()),
                windows.written(),
                windows.unchanged(),
                windows.emptied(),
                windows.failed());
    }

    /** For a run that could not begin. */
    public static RunReport refused(String job, int exit, String error) {
        return notBegun(job, FAILED, exit, error);
    }

    public static RunReport notBegun(String job, String status, int exit, String error) {
        String now = Instant.now().truncatedTo(ChronoUnit.MILLIS).toString();
        return new RunReport(
                null, job, status, Map.of(), RowCounts.NONE, WindowCounts.NONE, List.of(), null, now, now, exit, error, null);
    }
}
