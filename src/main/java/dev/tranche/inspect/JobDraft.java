package dev.tranche.inspect;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tranche.config.Json;
import dev.tranche.config.Resources;
import dev.tranche.config.TableName;
import dev.tranche.database.Catalog;
import dev.tranche.database.DbColumn;
import dev.tranche.database.Session;
import dev.tranche.row.Column;
import java.sql.Connection;
import java.sql.ResultSet;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The text of a commented export job for a live table. */
public final class JobDraft {
    /** Words in the names of columns that are stamped again whenever their row changes. */
    private static final Pattern RESTAMPED = Pattern.compile(
            "(?i).*(updat|modif|chang(?<!exchang)|(?<![a-z])(upd|mod|chg|edit|sync)(ed|ate|dt|ts|time|at|on)?(?![a-z])|touch|refresh|revis|version|modstamp).*");

    private static final Pattern LATEST = Pattern.compile("(?i)(.*[^a-z])?(last|latest).*");

    private record Candidate(Column column, boolean indexed) {
        @Override
        public String toString() {
            return column.name() + " (" + column.type() + (indexed ? ", indexed" : ", not indexed")
                    + (column.nullable() ? "" : ", NOT NULL") + ")";
        }
    }

    private JobDraft() {}

    /** A table's dates: those that stay, the best first; those that may change; and one that is stamped at each change. */
    private record Dates(List<Candidate> staying, List<Column> moving, Optional<Column> changedBy) {}

    /** A date that does not change, and by which an index finds a window's rows. */
    static Optional<String> indexedDate(Session session, TableName table, List<Column> columns) {
        return datesOf(session, table, columns).staying().stream()
                .filter(Candidate::indexed)
                .map(date -> date.column().name())
                .findFirst();
    }

    private static Dates datesOf(Session session, TableName table, List<Column> columns) {
        Set<String> indexed = leadingIndexColumns(session, table);
        List<String> setOnUpdate = session.call(
                "read the columns of " + table, () -> session.dialect().columnsSetOnUpdate(session, table));
        List<Column> restamped = columns.stream()
                .filter(column -> column.type().isTemporal()
                        && (setOnUpdate.contains(column.name())
                                || RESTAMPED
                                        .matcher(column.name().replaceAll("([a-z])([A-Z])", "$1_$2"))
                                        .matches()))
                .toList();
        List<Column> moving = columns.stream()
                .filter(column -> restamped.contains(column)
                        || (column.type().isTemporal()
                                && LATEST.matcher(column.name()).matches()))
                .toList();
        List<Candidate> dates = columns.stream()
                .filter(column -> column.type().isTemporal() && !moving.contains(column))
                .map(column -> new Candidate(column, indexed.contains(column.name())))
                .sorted(Comparator.comparing((Candidate date) -> !date.indexed())
                        .thenComparing(date -> date.column().nullable()))
                .toList();
        return new Dates(
                dates,
                moving,
                restamped.stream().filter(column -> column.type().isTimestamp()).findFirst());
    }

    public static String of(Session session, TableName wanted, String store, String format, String job) {
        var catalog = new Catalog(session);
        TableName table = catalog.require(wanted);
        List<Column> columns = DbColumn.plain(catalog.columns(table));
        Dates dates = datesOf(session, table, columns);
        Map<String, String> slots = Map.of(
                "job",
                job,
                "connection",
                scalar(session.config().name()),
                "table",
                scalar(table),
                "window",
                window(dates.staying(), dates.moving(), dates.changedBy()),
                "format",
                format,
                "columns",
                columns.stream()
                        .map(column -> comment("  " + column.name() + "  " + column.type()))
                        .collect(joining("\n")),
                "store",
                scalar(store),
                "folder",
                scalar(job));
        return filled("init/job.yaml", slots);
    }

    static String filled(String template, Map<String, String> slots) {
        return Pattern.compile("<(\\w+)>")
                .matcher(Resources.text(template))
                .replaceAll(slot -> Matcher.quoteReplacement(requireNonNull(slots.get(slot.group(1)))));
    }

    /** Only an index that starts with a column helps a filter on it. */
    private static Set<String> leadingIndexColumns(Session session, TableName table) {
        return session.call("read the indexes of " + table, () -> {
            Connection connection = session.connection();
            var names = new HashSet<String>();
            try (ResultSet rows = connection
                    .getMetaData()
                    .getIndexInfo(connection.getCatalog(), table.schema(), table.name(), false, true)) {
                while (rows.next()) {
                    if (rows.getInt("ORDINAL_POSITION") == 1) {
                        names.add(rows.getString("COLUMN_NAME"));
                    }
                }
            }
            return names;
        });
    }

    private static String window(List<Candidate> dates, List<Column> moving, Optional<Column> changedBy) {
        if (dates.isEmpty() && !moving.isEmpty()) {
            return comment("The table is exported whole, as the window `all`. "
                            + String.join(", ", Column.names(moving)) + " can change,")
                    + "\n"
                    + comment("which would move a row to another window and leave its old copy in the one before.");
        }
        if (dates.isEmpty()) {
            return """
                    # The table has no date or timestamp, so it is exported whole, as the window `all`.
                    # If a column is the key of a table that has the date:
                    # window: {column: load_key, lookup: {table: loads, key: id, date: loaded_on}, every: month}""";
        }
        var lines = new ArrayList<String>();
        lines.add(comment("Each window is one file. Suggested: " + dates.get(0) + "."));
        if (!dates.get(0).indexed()) {
            lines.add(comment("Without an index on it, each run scans the whole table twice."));
        }
        dates.stream().skip(1).forEach(date -> lines.add(comment("Also possible: " + date + ".")));
        lines.add("""
                window:
                  column: %s
                  every: month                        # or day, week, year; hour for a timestamp
                  # from: today - 45 days             # widened to whole windows
                  # recheck: 7d                       # with `from`: how often to look at the older windows too
                  # freeze-before: today - 12 months  # for a source that purges old rows""".formatted(scalar(dates.get(0).column().name())));
        changedBy
                .filter(column -> column.name().matches("\\w+"))
                .ifPresent(column -> lines.add("  "
                        + comment("changed-by: " + column.name()
                                + "    # if every change sets it: unchanged windows are not read")));
        return String.join("\n", lines);
    }

    static String comment(String text) {
        return "# " + text.replaceAll("[\\p{Cc}\\u2028\\u2029]", " ");
    }

    private static String part(String name) {
        return name.matches("[\\w*?{}]+") ? name : '"' + name.replace("\"", "\"\"") + '"';
    }

    static String scalar(TableName table) {
        return scalar((table.schema() == null ? "" : part(table.schema()) + ".") + part(table.name()));
    }

    /** A JSON string is a YAML one. */
    static String scalar(String text) {
        return text.matches("(?i)(?!null$)[a-z_][\\w.-]*")
                ? text
                : Json.write(text.replaceAll("\\$(?=\\{[A-Za-z_]\\w*(:-[^}]*)?})", "\\$\\$"));
    }
}
