package dev.tranche.plan;

import dev.tranche.row.ColumnType;
import java.util.Optional;

/** Which types can become which at all. Whether one value fits is decided row by row. */
public final class Convertibility {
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

    private static boolean isCountable(ColumnType type) {
        return type.isNumber() || type.kind() == ColumnType.Kind.BOOLEAN;
    }
}
