package dev.tranche.plan;

import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import org.jspecify.annotations.Nullable;

/**
 * A column that a consumer wants.
 *
 * @param type null where the consumer gives only names
 */
public record Target(String name, @Nullable ColumnType type, boolean nullable) {
    public static Target named(String name) {
        return new Target(name, null, true);
    }

    public static Target of(Column column) {
        return new Target(column.name(), column.type(), column.nullable());
    }
}
