package dev.tranche.row;

import java.util.List;

public record Column(String name, ColumnType type, boolean nullable) {
    public Column(String name, ColumnType type) {
        this(name, type, true);
    }

    public static List<String> names(List<Column> columns) {
        return columns.stream().map(Column::name).toList();
    }
}
