package dev.tranche.run;

import dev.tranche.config.DateExpression;
import dev.tranche.config.Job;
import dev.tranche.config.Moment;
import dev.tranche.config.WindowConfig;
import dev.tranche.problem.ConfigException;
import dev.tranche.row.Period;
import dev.tranche.row.WindowUnit;
import java.time.LocalDateTime;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A run's {@code from}, {@code to} and {@code freeze-before} in wall time, before they are widened to whole windows. */
public record Bounds(
        @Nullable LocalDateTime from,
        @Nullable LocalDateTime to,
        @Nullable LocalDateTime freezeBefore) {
    public static final Bounds NONE = new Bounds(null, null, null);

    static Bounds evaluate(Job job, RunRequest request, Parameters parameters) {
        WindowConfig window = job.window();
        boolean overridden = request.from() != null || request.to() != null;
        if (window == null || job.database().isEmpty()) {
            if (overridden) {
                throw new ConfigException(
                        "--from and --to choose windows, and job " + job.name() + " has no `window` on a database.");
            }
            return NONE;
        }
        LocalDateTime from = bound("--from", request.from(), window.from(), parameters);
        if (from != null && request.from() == null && window.to() != null && parameters.usedLastSuccess()) {
            // That run stopped at its `to`, and no other will read the windows from there to its start.
            from = parameters
                    .atLastSuccess(window.to())
                    .map(Moment::wallTime)
                    .filter(from::isAfter)
                    .orElse(from);
        }
        LocalDateTime to = bound("--to", request.to(), window.to(), parameters);
        // `from: last-success` with `to: today` is rightly empty when the job runs twice in a day.
        if (from != null
                && to != null
                && (overridden ? !from.isBefore(to) : from.isAfter(to) && !parameters.usedLastSuccess())) {
            throw new ConfigException("`from` (" + from + ") is not before `to` (" + to + "). `to` is exclusive.");
        }
        return new Bounds(from, to, bound("freeze-before", null, window.freezeBefore(), parameters));
    }

    private static @Nullable LocalDateTime bound(
            String option, @Nullable String override, @Nullable DateExpression configured, Parameters parameters) {
        Optional<Moment> value = override != null
                ? parameters.evaluate(option, override)
                : Optional.ofNullable(configured).flatMap(expression -> expression.evaluate(parameters));
        return value.map(Moment::wallTime).orElse(null);
    }

    Period inWhole(WindowUnit unit) {
        return Period.within(
                from == null ? Period.CALENDAR.start() : unit.floor(from),
                to == null ? Period.CALENDAR.end() : unit.ceiling(to));
    }
}
