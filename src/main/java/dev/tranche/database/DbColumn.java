package dev.tranche.database;

import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import java.util.List;

/**
 * A column as its database describes it.
 *
 * @param typeName the database's own name for the type
 */
public record DbColumn(Column column, String typeName) {
    public String name() {
        return column.name();
    }

    public ColumnType type() {
        return column.type();
    }

    public static List<Column> plain(List<DbColumn> columns) {
        return columns.stream().map(DbColumn::column).toList();
    }
}
