package dev.tranche.plan;

import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import org.jspecify.annotations.Nullable;

/**
 * A column that a consumer wants.
 *
 * @param type null where the consumer gives only names
 * @param hasDefault whether a load may leave it to the database
 * @param typeName its database's own name for the type; empty for a file
 */
public record Target(String name, @Nullable ColumnType type, boolean nullable, boolean hasDefault, String typeName) {
    public Target(String name, @Nullable ColumnType type, boolean nullable, boolean hasDefault) {
        this(name, type, nullable, hasDefault, "");
    }

    public Target(String name, @Nullable ColumnType type, boolean nullable) {
        this(name, type, nullable, false);
    }

    public static Target named(String name) {
        return new Target(name, null, true);
    }

    public static Target of(Column column) {
        return new Target(column.name(), column.type(), column.nullable());
    }
}
