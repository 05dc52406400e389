package dev.tranche.plan;

import dev.tranche.row.ColumnType;
import java.util.Optional;

/** Which type holds the values of two others, where that is still the same kind of thing. */
public final class Widening {
    private Widening() {}

    /** Empty if {@code have} holds all that {@code wanted} does, or is something else altogether. */
    public static Optional<ColumnType> of(ColumnType have, ColumnType wanted) {
        return Optional.of(both(have, wanted)).filter(wider -> !wider.equals(have));
    }

    private static ColumnType both(ColumnType have, ColumnType wanted) {
        if (have.isExactNumber() && wanted.isExactNumber()) {
            return numbers(have, wanted);
        }
        if (have.kind() == wanted.kind()) {
            boolean longer = have.size() > 0 && (wanted.size() == 0 || wanted.size() > have.size());
            return longer || wanted.scale() > have.scale() ? wanted : have;
        }
        boolean finer = (have.kind() == ColumnType.Kind.FLOAT && wanted.kind() == ColumnType.Kind.DOUBLE)
                || (have.kind() == ColumnType.Kind.DATE && wanted.kind() == ColumnType.Kind.TIMESTAMP);
        return finer ? wanted : have;
    }

    private static ColumnType numbers(ColumnType have, ColumnType wanted) {
        if (have.equals(ColumnType.ANY_DECIMAL) || wanted.equals(ColumnType.ANY_DECIMAL)) {
            return ColumnType.ANY_DECIMAL;
        }
        if (have.kind() == ColumnType.Kind.INTEGER && wanted.kind() == ColumnType.Kind.INTEGER) {
            return wanted.size() > have.size() ? wanted : have;
        }
        // An integer's first digit does not go up to 9.
        if (have.kind() == ColumnType.Kind.INTEGER && wanted.scale() == 0 && wholeDigits(wanted) < wholeDigits(have)) {
            return have;
        }
        int scale = Math.max(have.scale(), wanted.scale());
        return ColumnType.decimal(Math.max(wholeDigits(have), wholeDigits(wanted)) + scale, scale);
    }

    private static int wholeDigits(ColumnType type) {
        return type.kind() == ColumnType.Kind.INTEGER
                ? Long.toString(Long.MAX_VALUE >> (Long.SIZE - type.size())).length()
                : type.size() - type.scale();
    }
}
