package dev.tranche.row;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A row that offends, with all its reasons.
 *
 * @param origin its window, or {@code file:line}
 * @param values the text of each of the target's {@code columns}
 */
public record Reject(String origin, List<String> columns, List<@Nullable String> values, List<Reason> reasons) {
    public enum Effect {
        /** The row is logged, and kept. */
        REPORT,
        REJECT,
        /** The row is logged, and the run fails. */
        FAIL
    }

    /**
     * One thing wrong with a row.
     *
     * @param object the column, rule or constraint at fault
     * @param text leaves the value out, so that like rejects can be counted together
     * @param code the database's, if it refused the row
     * @param detail the database's whole message, or the raw text of a line
     */
    public record Reason(
            Kind kind,
            String object,
            String text,
            Effect effect,
            int severity,
            @Nullable String code,
            @Nullable String detail) {
        public Reason(Kind kind, String object, String text) {
            this(kind, object, text, Effect.REJECT, 1, null, null);
        }

        public Reason withDetail(@Nullable String newCode, String newDetail) {
            return new Reason(kind, object, text, effect, severity, newCode, newDetail);
        }

        @Override
        public String toString() {
            return object + ": " + text;
        }
    }

    /** Error tables store a kind's word or, in a numeric column, its code; neither may change. */
    public enum Kind {
        CONVERSION(1),
        NOT_NULL(2),
        IN(3),
        RANGE(4),
        PATTERN(5),
        FORMAT(6),
        REFERENCES(7),
        SQL(8),
        UNIQUE(9),
        DETERMINES(10),
        DATABASE(11),
        LINE(12);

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
        return reasons.size() == 1
                ? reasons.get(0).toString()
                : reasons.stream().map(Reason::toString).collect(joining("; "));
    }

    /** The gravest of its reasons' effects. */
    public Effect effect() {
        Effect gravest = Effect.REPORT;
        for (Reason reason : reasons) {
            gravest = reason.effect().compareTo(gravest) > 0 ? reason.effect() : gravest;
        }
        return gravest;
    }
}
