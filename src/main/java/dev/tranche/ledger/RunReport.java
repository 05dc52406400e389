package dev.tranche.ledger;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.tranche.problem.Suggestions;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A run as {@code --json} shows it and the ledger keeps it.
 *
 * @param run null if it was refused before it began
 * @param status {@code running}, {@code succeeded}, {@code failed} or {@code skipped}
 * @param parameters a value is null where it is no bound
 * @param trigger {@code command}, {@code schedule}, {@code catch-up}, {@code drop}, {@code api}, {@code console}, {@code poll}, {@code needs} or {@code route}
 * @param started ISO 8601 in UTC, as is {@code finished}
 * @param command null for a job that moves rows
 * @param request null for a usual run
 * @param range what its {@code from} and {@code to} came to; null for a job with no windows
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
        @Nullable CommandResult command,
        @Nullable RunOrder request,
        @Nullable RunRange range) {
    /** The error of a run that a user stopped. */
    public static final String CANCELLED = "The run was cancelled.";

    public static final String SERVER_STOPPED = "The server was stopped.";

    public static final String RUNNING = "running";
    public static final String SUCCEEDED = "succeeded";
    public static final String FAILED = "failed";

    /** A job that it needs had failed. */
    public static final String SKIPPED = "skipped";

    /** For what has no request or range. */
    public RunReport(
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
            @Nullable CommandResult command) {
        this(
                run,
                job,
                status,
                parameters,
                rows,
                windows,
                warnings,
                trigger,
                started,
                finished,
                exit,
                error,
                command,
                null,
                null);
    }

    /** {@code cancelled} or {@code interrupted}, for a failed run that met no fault. */
    @JsonProperty
    public @Nullable String ending() {
        if (CANCELLED.equals(error)) {
            return "cancelled";
        }
        return Ledger.INTERRUPTED.equals(error) || SERVER_STOPPED.equals(error) ? "interrupted" : null;
    }

    public String outcome() {
        return Objects.requireNonNullElse(ending(), status);
    }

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
        if (command != null || status.equals(SKIPPED)) {
            return job + ": run " + run + " " + status + " in " + durationText() + ".";
        }
        return String.format(
                Locale.ROOT,
                "%s: %s %s%s. Rows: %,d read, %,d written, %,d rejected%s%s%s. Windows: %,d written, %,d unchanged, %,d emptied, %,d failed%s.",
                job,
                run == null ? "dry run" : "run " + run,
                outcome(),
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
                windows.failed(),
                windows.left() == 0 ? "" : String.format(Locale.ROOT, ", %,d left", windows.left()));
    }

    public static String summaryOfFamily(String family, List<RunReport> runs) {
        RowCounts rows = runs.stream().map(RunReport::rows).reduce(RowCounts.NONE, RowCounts::plus);
        String statuses = Stream.of(SUCCEEDED, FAILED, SKIPPED)
                .flatMap(status -> {
                    List<String> jobs = runs.stream()
                            .filter(run -> run.status.equals(status))
                            .map(RunReport::job)
                            .toList();
                    return status.equals(SUCCEEDED)
                            ? Stream.of(jobs.size() + " " + status)
                            : Stream.of(jobs.size() + " " + status + " (" + Suggestions.some(jobs) + ")")
                                    .filter(any -> !jobs.isEmpty());
                })
                .collect(Collectors.joining(", "));
        return String.format(
                Locale.ROOT,
                "%s: %d tables, %s. Rows: %,d read, %,d written, %,d rejected, %,d deleted.",
                family,
                runs.size(),
                statuses,
                rows.read(),
                rows.written(),
                rows.rejected(),
                rows.deleted());
    }

    /** For a run that could not begin. */
    public static RunReport refused(String job, int exit, String error) {

        String now = Instant.now().truncatedTo(ChronoUnit.MILLIS).toString();
        return new RunReport(
                null,
                job,
                FAILED,
                Map.of(),
                RowCounts.NONE,
                WindowCounts.NONE,
                List.of(),
                null,
                now,
                now,
                exit,
                error,
                null);
    }
}
