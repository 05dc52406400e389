package dev.tranche.ledger;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What a run did with one window.
 *
 * @param detail its number within the run, by which error rows refer to it
 * @param unchangedRows those that an unchanged window has, where they are not among the run's
 */
public record WindowResult(
        long detail,
        String window,
        State state,
        RowCounts rows,
        @Nullable String error,
        @Nullable Long unchangedRows) {
    public WindowResult(long detail, String window, State state, RowCounts rows, @Nullable String error) {
        this(detail, window, state, rows, error, null);
    }

    public enum State {
        WRITTEN,
        UNCHANGED,
        EMPTIED,
        FAILED;

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public WindowResult plusDeleted(long deleted) {
        return new WindowResult(detail, window, state, rows.plusDeleted(deleted), error);
    }

    /** What is left of a load's result when its transaction does not commit. */
    public WindowResult rolledBack() {
        return state == State.UNCHANGED
                ? this
                : new WindowResult(detail, window, State.FAILED, rows.noneWritten(), error);
    }

    /** An unchanged window's rows were not written, so they stay out of the totals, unless that would hide rejects. */
    WindowResult asTheTotalsCountIt() {
        return state == State.UNCHANGED && rows.written() > 0 && rows.rejected() + rows.reported() == 0
                ? new WindowResult(detail, window, state, RowCounts.NONE, error, rows.written())
                : this;
    }

    /** Whether it has failed with its load, and with no fault of its own. */
    boolean wasOnlyRolledBack() {
        return state == State.FAILED && error == null && rows.rejected() == 0;
    }
}
