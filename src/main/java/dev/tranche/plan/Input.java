package dev.tranche.plan;

import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import org.jspecify.annotations.Nullable;

/** Where a target column's values come from. */
public sealed interface Input {
    ColumnType type();

    /** The source's column at this position. Columns that {@code sql:} adds follow the source's own. */
    record Read(int position, Column column) implements Input {
        @Override
        public ColumnType type() {
            return column.type();
        }
    }

    record Constant(@Nullable String text, ColumnType type) implements Input {}
}
