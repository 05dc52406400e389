package dev.tranche.inspect;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.tranche.ledger.RunRange;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The state of each of a job's windows.
 *
 * @param every null for a job that has no windows on a database
 * @param now the window that has the present
 * @param spans in order. A window that is in none has not been read, and is not due
 * @param windows those that have rows, rejects or a failure
 * @param gaps the ranges whose runs would leave no window failed, missing or incomplete that is due
 */
public record CalendarReport(
        @Nullable String every,
        @Nullable String now,
        List<Span> spans,
        List<Entry> windows,
        List<RunRange> gaps,
        List<String> warnings) {
    static final CalendarReport NONE = new CalendarReport(null, null, List.of(), List.of(), List.of(), List.of());

    public enum State {
        COMPLETE,
        EMPTY,
        INCOMPLETE,
        FAILED,
        FROZEN,
        MISSING;

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /**
     * Neighbouring windows in one state.
     *
     * @param gap false also for an incomplete window that the job's next run is to finish
     */
    public record Span(State state, String first, String last, long windows, boolean gap) {}

    /** {@code error} is there just if the window's last try failed. */
    public record Entry(
            String window,
            long rows,
            long rejected,
            @Nullable Long run,
            @Nullable String error) {}
}
