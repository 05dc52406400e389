package dev.tranche.ledger;

import dev.tranche.row.Period;
import java.time.LocalDateTime;
import org.jspecify.annotations.Nullable;

/** Whole windows, in wall time. {@code to} is exclusive, and null is no bound. */
public record RunRange(@Nullable String from, @Nullable String to) {
    public static RunRange of(Period period) {
        return new RunRange(edge(period.start(), Period.CALENDAR.start()), edge(period.end(), Period.CALENDAR.end()));
    }

    private static @Nullable String edge(LocalDateTime time, LocalDateTime unbounded) {
        return time.equals(unbounded) ? null : time.toString().replace("T00:00", "");
    }
}
