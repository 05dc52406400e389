package dev.tranche.config;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A table or view. Its parts are names, never SQL. */
public record TableName(@Nullable String schema, String name) {
    private static final String PART = "(\"(?:[^\"]|\"\"){1,256}\"|[^.\"]{1,256})";
    private static final Pattern QUALIFIED = Pattern.compile("(?:" + PART + "\\.)?" + PART);

    public static TableName parse(String text) {
        Matcher parts = QUALIFIED.matcher(text.strip());
        if (!parts.matches()) {
            throw new IllegalArgumentException("`" + text
                    + "` is not `table` or `schema.table`. Put double quotes round a name that holds a dot.");
        }
        return new TableName(parts.group(1) == null ? null : unquote(parts.group(1)), unquote(parts.group(2)));
    }

    private static String unquote(String part) {
        return part.startsWith("\"") ? part.substring(1, part.length() - 1).replace("\"\"", "\"") : part;
    }

    @Override
    public String toString() {
        return schema == null ? name : schema + "." + name;
    }

    /** A table of another name in the same schema. */
    public TableName sibling(String otherName) {
        return new TableName(schema, otherName);
    }
}
