package dev.tranche.config;

import java.math.BigDecimal;

/** The most rows that may be rejected among those that commit together. */
public sealed interface RejectLimit {
    RejectLimit NONE = new Count(Long.MAX_VALUE);

    boolean allows(long rejected, long read);

    record Count(long most) implements RejectLimit {
        @Override
        public boolean allows(long rejected, long read) {
            return rejected <= most;
        }

        @Override
        public String toString() {
            return Long.toString(most);
        }
    }

    record Percentage(BigDecimal most) implements RejectLimit {
        @Override
        public boolean allows(long rejected, long read) {
            return BigDecimal.valueOf(rejected).movePointRight(2).compareTo(most.multiply(BigDecimal.valueOf(read)))
                    <= 0;
        }

        @Override
        public String toString() {
            return most.toPlainString() + "%";
        }
    }

    static RejectLimit parse(String written) {
        String text = written.replace(" ", "");
        if (text.equalsIgnoreCase("unlimited")) {
            return NONE;
        }
        if (text.matches("\\d{1,18}")) {
            return new Count(Long.parseLong(text));
        }
        if (text.matches("(100|\\d{1,2}(\\.\\d{1,9})?)%")) {
            return new Percentage(new BigDecimal(text.replace("%", "")));
        }
        throw new IllegalArgumentException(
                "`" + written + "` is not a count, a percentage such as 0.5%, or `unlimited`.");
    }
}
