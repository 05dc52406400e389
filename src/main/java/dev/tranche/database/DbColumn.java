package dev.tranche.database;

import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import java.util.List;

/**
 * A column as its database describes it.
 *
 * @param typeName the database's own name for the type
 */
public record DbColumn(Column column, String typeName, Filling filling) {
    /** What happens to the column when an insert does not name it. */
    public enum Filling {
        NONE,
        DEFAULT,
        /** The database computes it, and an insert may not name it. */
        GENERATED
    }

    public DbColumn(Column column, String typeName) {
        this(column, typeName, Filling.NONE);
    }

    public String name() {
        return column.name();
    }

    public ColumnType type() {
        return column.type();
    }

    public static List<Column> plain(List<DbColumn> columns) {
        return columns.stream().map(DbColumn::column).toList();
    }

    public static List<String> names(List<DbColumn> columns) {
        return columns.stream().map(DbColumn::name).toList();
    }
}
