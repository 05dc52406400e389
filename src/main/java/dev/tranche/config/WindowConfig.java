package dev.tranche.config;

import dev.tranche.row.WindowUnit;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

public record WindowConfig(
        String column,
        @Nullable Lookup lookup,
        WindowUnit unit,
        @Nullable DateExpression from,
        @Nullable DateExpression to,
        @Nullable DateExpression freezeBefore,
        boolean includeUndated) {

    /** Where the date is found when the window column holds a key. */
    public record Lookup(TableName table, String key, String date) {}

    /** What decides a row's window. Files cut by one key cannot be mixed with files cut by another. */
    public String key() {
        String key =
                lookup == null ? column : column + " -> " + lookup.table() + "(" + lookup.key() + ")." + lookup.date();
        return key.toLowerCase(Locale.ROOT);
    }
}
