package dev.tranche.config;

import static dev.tranche.config.Key.optional;
import static dev.tranche.config.Key.required;

import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A job's {@code load}.
 *
 * @param key what identifies a row; if empty, the target's primary key
 * @param batchSize the most rows sent to the database at a time
 * @param maxShrink the percentage of its rows that a run may take from what it replaces; null if the job sets none
 */
public record LoadConfig(
        ConnectionConfig connection,
        TableName table,
        Mode mode,
        List<String> key,
        int batchSize,
        @Nullable BigDecimal maxShrink,
        boolean create,
        boolean deleteMissing) {
    static final Shape.Section KEYS = Shape.section(
            required("connection", Shape.CONNECTION, "The database to load."),
            required("table", Shape.TABLE, "The target table or updatable view."),
            required(
                    "mode",
                    Shape.choice(Mode.values()),
                    "With a `window`, `replace-window` or `merge`; without one, `append`, `replace`, `replace-file` or `merge`."),
            optional("key", Shape.COLUMNS, "What identifies a row, for `merge` and `replace-window` only.")
                    .otherwise("the target's primary key"),
            optional("batch-size", new Shape.Whole(1, 1_000_000), "The most rows sent to the database at a time.")
                    .byDefault("32768"),
            optional(
                            "max-shrink",
                            new Shape.Text("percentage"),
                            "Refuses a run that would take more than this from the table, a window or a file that it replaces.")
                    .otherwise("50% where a file's rows choose the windows; elsewhere such a loss is a warning"),
            optional("create", Shape.FLAG, "Creates the table if it is missing, adds new columns and widens types.")
                    .byDefault("false"),
            optional(
                            "delete-missing",
                            Shape.FLAG,
                            "Makes a merge delete the keys that the source lacks, within the run's windows.")
                    .byDefault("false"));

    public enum Mode {
        APPEND,
        REPLACE,
        REPLACE_WINDOW,
        REPLACE_FILE,
        MERGE;

        public boolean deletes() {
            return this != APPEND && this != MERGE;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    static LoadConfig read(Setting load, boolean windowed, Project project) {
        load.withKeys();
        String modes = windowed ? "replace-window or merge" : "append, replace or merge";
        Setting modeSetting =
                load.find("mode").orElseThrow(() -> load.wrong("`mode` has no default. Choose " + modes + "."));
        Mode mode = modeSetting.choice(Mode.class);
        if (mode != Mode.MERGE && windowed != (mode == Mode.REPLACE_WINDOW)) {
            throw modeSetting.wrong("a job " + (windowed ? "with" : "without") + " a `window` loads by " + modes + ".");
        }
        boolean keyed = mode == Mode.MERGE || mode == Mode.REPLACE_WINDOW;
        if (!keyed) {
            load.refuse("key", "only merge and replace-window use a key.");
        }
        if (mode != Mode.MERGE && load.get("delete-missing").flag()) {
            load.refuse("delete-missing", "this goes with `mode: merge`.");
        }
        boolean deleteMissing = mode == Mode.MERGE && load.get("delete-missing").flag();
        if (!mode.deletes() && !deleteMissing) {
            load.refuse("max-shrink", "`mode: " + mode + "` deletes nothing.");
        }
        return new LoadConfig(
                project.connection(load.get("connection")),
                load.get("table").parsed(TableName::parse),
                mode,
                keyed ? load.texts("key") : List.of(),
                load.get("batch-size").integer(),
                load.find("max-shrink")
                        .map(given -> given.parsed(LoadConfig::percentage))
                        .orElse(null),
                load.get("create").flag(),
                deleteMissing);
    }

    /** What mirrors a table that has no key. */
    public LoadConfig replacing(boolean windowed) {
        return new LoadConfig(
                connection,
                table,
                windowed ? Mode.REPLACE_WINDOW : Mode.REPLACE,
                key,
                batchSize,
                maxShrink,
                create,
                false);
    }

    /** Whether a run may take rows out of the target. */
    public boolean deletes() {
        return mode.deletes() || deleteMissing;
    }

    private static BigDecimal percentage(String written) {
        String text = written.replace(" ", "");
        if (!text.matches("(100|\\d{1,2}(\\.\\d{1,9})?)%")) {
            throw new IllegalArgumentException("`" + written + "` is not a percentage from 0% to 100%.");
        }
        return new BigDecimal(text.replace("%", ""));
    }
}
