package dev.tranche.inspect.ddl;

import dev.tranche.row.ColumnType;
import java.util.Locale;

/** Quoting, and the type names that most readers share. */
final class SqlText {
    static final int MOST_DIGITS = 38;

    private SqlText() {}

    static String name(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    /** For systems that fold names to upper case, so that a plain name can be queried without quotes. */
    static String upperName(String name) {
        return name(name.matches("[A-Za-z][\\w$]*") ? name.toUpperCase(Locale.ROOT) : name);
    }

    static String literal(String text) {
        return "'" + text.replace("'", "''") + "'";
    }

    /** For systems in whose strings a backslash escapes. */
    static String escapedLiteral(String text) {
        return "'" + text.replace("\\", "\\\\").replace("'", "\\'").replace("\t", "\\t") + "'";
    }

    static String note(String text) {
        return "-- " + text.replaceAll("\\R", " ") + "\n";
    }

    /** Decimals that may have more than 38 digits are text, since these readers would round them. */
    static String type(ColumnType type, String timestamp, String binary) {
        return switch (type.kind()) {
            case BOOLEAN, INTEGER, DOUBLE, DATE -> type.toString();
            case DECIMAL -> type.size() <= MOST_DIGITS ? type.toString() : "varchar";
            case FLOAT -> "real";
            case TIMESTAMP, TIMESTAMP_TZ -> timestamp;
            case ANY_DECIMAL, TEXT, OTHER -> "varchar";
            case BINARY -> binary;
        };
    }
}
