package dev.tranche.inspect;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.DateExpression;
import dev.tranche.config.Job;
import dev.tranche.config.Moment;
import dev.tranche.config.WindowConfig;
import dev.tranche.problem.TrancheException;
import dev.tranche.row.Period;
import dev.tranche.row.Periods;
import dev.tranche.row.WindowUnit;
import dev.tranche.run.Parameters;
import dev.tranche.run.RunRequest;
import dev.tranche.run.Workspace;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The windows that a job's runs should have delivered by now.
 *
 * @param lastCall when a usual run last began, or was scheduled to
 */
record DueWindows(Periods periods, @Nullable LocalDateTime freezeBefore, Instant lastCall) {
    /** As {@code verify} has it, the range reaches back to the first time that the job has covered. */
    static DueWindows of(Workspace workspace, Job job, List<Holding> holdings, Consumer<String> warn) {
        WindowConfig window = requireNonNull(job.window());
        WindowUnit unit = window.unit();
        ZonedDateTime now = workspace.project().now().atZone(job.zone());
        Optional<Instant> firing = Optional.ofNullable(job.schedule()).flatMap(cron -> cron.previous(now.toInstant()));
        Optional<Instant> lastRun =
                workspace.ledger().history(job.name()).lastEnded(false).map(run -> Instant.parse(run.started()));
        Instant lastCall = Stream.concat(firing.stream(), lastRun.stream())
                .max(Instant::compareTo)
                .orElse(Instant.EPOCH);
        // What has ended since a schedule last fired is not late.
        ZonedDateTime dueBy = firing.isPresent() ? lastCall.atZone(job.zone()) : now;

        List<Period> known = Periods.of(holdings.stream().flatMap(holding -> holding.known().list().stream()))
                .list();
        var starts = new ArrayList<LocalDateTime>();
        known.stream()
                .limit(1)
                .forEach(first ->
                        starts.add(first.start().equals(Period.CALENDAR.start()) ? first.end() : first.start()));
        holdings.forEach(holding -> {
            Periods.ofWindows(holding.rows().keySet()).span().map(Period::start).ifPresent(starts::add);
            Optional.ofNullable(holding.coverage().course().since())
                    .filter(Period.CALENDAR.start()::isBefore)
                    .ifPresent(starts::add);
        });
        LocalDateTime lastRead = known.isEmpty()
                ? Period.CALENDAR.start()
                : known.get(known.size() - 1).start();
        LocalDateTime end = earlier(lastRead, now.toLocalDateTime());
        LocalDateTime freezeBefore = null;
        try {
            var present = new Parameters(workspace, RunRequest.of(job.name()), now);
            wallTime(window.from(), present).ifPresent(starts::add);
            freezeBefore = wallTime(window.freezeBefore(), present).orElse(null);
            LocalDateTime reached = earlier(
                    dueBy.toLocalDateTime(),
                    wallTime(window.to(), new Parameters(workspace, RunRequest.of(job.name()), dueBy))
                            .map(unit::ceiling)
                            .orElse(LocalDateTime.MAX));
            end = earlier(
                    reached.isAfter(end) ? reached : end,
                    wallTime(window.to(), present).map(unit::ceiling).orElse(LocalDateTime.MAX));
        } catch (TrancheException problem) {
            warn.accept("The job's range is not known, so more may be missing at its ends. "
                    + workspace.project().secrets().hide(problem.getMessage()));
        }
        LocalDateTime start = starts.stream().min(LocalDateTime::compareTo).orElse(end);
        return new DueWindows(Periods.of(Period.within(unit.floor(start), unit.floor(end))), freezeBefore, lastCall);
    }

    private static Optional<LocalDateTime> wallTime(@Nullable DateExpression date, Parameters parameters) {
        return Optional.ofNullable(date)
                .flatMap(given -> given.evaluate(parameters))
                .map(Moment::wallTime);
    }

    private static LocalDateTime earlier(LocalDateTime one, LocalDateTime other) {
        return one.isBefore(other) ? one : other;
    }
}
