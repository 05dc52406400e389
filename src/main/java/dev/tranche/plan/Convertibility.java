package dev.tranche.plan;

import dev.tranche.row.ColumnType;
import java.util.Locale;
import java.util.Optional;

/** Which types can become which at all. Whether one value fits is decided row by row. */
public final class Convertibility {
    public static final int UUID_BYTES = 16;

    private Convertibility() {}

    /**
     * Why no value of one type can become the other, if that is so.
     *
     * @param declared whether the job asks for this very conversion with {@code type:}
     */
    public static Optional<String> obstacle(ColumnType from, ColumnType to, boolean declared) {
        if (from.isTemporal() && to.isTemporal() && from.isZoned() != to.isZoned() && !declared) {
            return Optional.of(from + " would be shifted by a time zone to become " + to + "; to have that done in the"
                    + " job's zone, give the column `type: " + to + "`");
        }
        boolean possible = from.kind() == to.kind()
                || from.isTextual()
                || to.kind() == ColumnType.Kind.TEXT
                || (from.isTemporal() && to.isTemporal())
                || (isCountable(from) && isCountable(to));
        return possible ? Optional.empty() : Optional.of(from + " cannot convert to " + to);
    }

    /** The same for a column, whose own type may have a natural value for the source's. */
    static Optional<String> obstacle(ColumnType from, ColumnType to, Target target) {
        if (to.kind() != ColumnType.Kind.OTHER || obstacle(from, to, false).isEmpty()) {
            return obstacle(from, to, false);
        }
        String name = target.typeName().toLowerCase(Locale.ROOT);
        boolean isNatural = from.kind() == ColumnType.Kind.BINARY
                ? name.matches("uuid|uniqueidentifier") && (from.size() == 0 || from.size() >= UUID_BYTES)
                : name.matches("jsonb?")
                        ? isCountable(from)
                        : name.equals("bit")
                                && (from.kind() == ColumnType.Kind.BOOLEAN
                                        || (from.isExactNumber() && from.scale() == 0));
        return isNatural
                ? Optional.empty()
                : Optional.of(from + " cannot convert to " + (name.isEmpty() ? to : target.typeName())
                        + ". Have the source spell it as text that this type takes: `columns: {" + target.name()
                        + ": {sql: \"CAST(" + target.name() + " AS CHAR(100))\"}}`. For a file, write `{type: text}`");
    }

    /** The digits that a source shows of a float are no part of the type of a file that it is written to. */
    static ColumnType withoutShownDigits(ColumnType type) {
        return type.kind() == ColumnType.Kind.FLOAT ? ColumnType.FLOAT : type;
    }

    private static boolean isCountable(ColumnType type) {
        return type.isNumber() || type.kind() == ColumnType.Kind.BOOLEAN;
    }
}
