package dev.tranche.publish;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that a folder's files must have in common for a consumer to read them as one table.
 *
 * @param window null for a job that has none
 */
public record Layout(
        String format,
        Map<String, String> options,
        List<Field> columns,
        @Nullable Windows window,
        boolean hive) {
    public static final String ICEBERG = "iceberg";

    /** An option of a table: its column whose dates tell each row's window. */
    public static final String WINDOW_COLUMN = "window-column";

    /** An option of a table: how that column holds dates, if it is of numbers or text. */
    public static final String WINDOW_ENCODING = "window-encoding";

    /** An option of a table that has no such column: the one that is added to hold each row's window by name. */
    public static final String WINDOW_LABEL = "window-label";

    /** {@code mask} is the id of the one that the values have been through. */
    public record Field(String name, String type, @Nullable String mask) {
        @Override
        public String toString() {
            return name + " " + type + (mask == null ? "" : " masked by " + mask);
        }
    }

    public record Windows(String every, String zone, String key) {
        @Override
        public String toString() {
            return "every " + every + " of " + key + " in " + zone;
        }
    }

    /** In words; empty if there are none. */
    public List<String> changesFrom(Layout old) {
        var changes = new ArrayList<String>();
        note(changes, "format", old.format, format);
        note(changes, "window", old.window, window);
        note(changes, "layout", old.hive ? "hive" : "flat", hive ? "hive" : "flat");
        Stream.concat(options.keySet().stream(), old.options.keySet().stream())
                .distinct()
                .filter(key -> format.equals(old.format))
                .forEach(key -> note(changes, key, old.options.get(key), options.get(key)));
        for (int i = 0; i < Math.max(columns.size(), old.columns.size()); i++) {
            note(
                    changes,
                    "column " + (i + 1),
                    i < old.columns.size() ? old.columns.get(i) : null,
                    i < columns.size() ? columns.get(i) : null);
        }
        return changes;
    }

    private static void note(List<String> changes, String what, @Nullable Object before, @Nullable Object now) {
        if (!Objects.equals(before, now)) {
            changes.add(what + " was " + shown(before) + ", is " + shown(now));
        }
    }

    private static String shown(@Nullable Object value) {
        return value == null ? "absent" : "`" + value + "`";
    }

    /** The columns that this layout adds, if that is all that it changes. */
    public List<String> onlyAddsTo(Layout old) {
        List<Field> kept = columns.stream().filter(old.columns::contains).toList();
        return new Layout(format, options, kept, window, hive).equals(old)
                ? columns.stream()
                        .filter(column -> !kept.contains(column))
                        .map(Field::name)
                        .toList()
                : List.of();
    }
}
