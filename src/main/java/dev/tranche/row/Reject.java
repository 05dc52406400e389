package dev.tranche.row;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A row that offends, with all its reasons.
 *
 * @param values the text of each column of the error table, as the source gave it
 */
public record Reject(List<@Nullable String> values, List<Reason> reasons) {
    /**
     * One thing wrong with a row.
     *
     * @param object the column, rule or constraint at fault
     * @param text leaves the value out, so that like rejects can be counted together
     */
    public record Reason(Kind kind, String object, String text) {}

    /** Error tables store a kind's word or, in a numeric column, its code; neither may change. */
    public enum Kind {
        CONVERSION(1),
        NOT_NULL(2);

        private final int code;

        Kind(int code) {
            this.code = code;
        }

        public int code() {
            return code;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    public String reasonText() {
        return reasons.stream()
                .map(reason -> reason.object() + ": " + reason.text())
                .collect(joining("; "));
    }
}
