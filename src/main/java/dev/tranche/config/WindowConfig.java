package dev.tranche.config;

import static dev.tranche.config.Key.optional;
import static dev.tranche.config.Key.required;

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

    private static final Shape.Section LOOKUP = Shape.section(
            required("table", Shape.TABLE, "The table that has the dates, on the source's connection."),
            required("key", Shape.COLUMN, "Its column that `window.column` refers to."),
            required("date", Shape.COLUMN, "Its column that holds the date."));

    static final Shape.Section KEYS = Shape.section(
            required("column", Shape.COLUMN, "The column that decides a row's window."),
            optional("lookup", LOOKUP, "Where the date is found when `column` holds a key."),
            required("every", Shape.choice(WindowUnit.values()), "The length of a window."),
            optional("from", Shape.DATE, "Where the range starts, widened to the edge of its window.")
                    .otherwise("no bound"),
            optional("to", Shape.DATE, "Where the range ends, exclusive, widened to the edge of its window.")
                    .otherwise("no bound"),
            optional("freeze-before", Shape.DATE, "Published windows that start earlier are final."),
            optional(
                            "undated",
                            Shape.choice("include", "skip"),
                            "Whether rows with no calendar date form the window `undated` or are left out.")
                    .byDefault("include"));

    /** Where the date is found when the window column holds a key. */
    public record Lookup(TableName table, String key, String date) {}

    /** What decides a row's window. Files cut by one key cannot be mixed with files cut by another. */
    public String key() {
        String key =
                lookup == null ? column : column + " -> " + lookup.table() + "(" + lookup.key() + ")." + lookup.date();
        return key.toLowerCase(Locale.ROOT);
    }
}
