package dev.tranche.rejects;

import static java.util.Objects.requireNonNullElse;

import dev.tranche.database.Dialect;
import dev.tranche.database.Session;
import dev.tranche.problem.ConfigException;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Searches, counts and pages through a job's error rows. The database does the work, so their number costs no memory. */
public record RejectBrowser(ErrorReport report) {
    public static final String VERSION_COLUMN = "ERR$$$_VERSION";
    private static final int LONGEST_IN_A_PAGE = 200;
    private static final int LONGEST_IN_A_ROW = 100_000;
    private static final int MOST_GROUPS = 200;

    /** {@code more} tells whether another page follows. */
    public record Page(String table, List<String> columns, List<RejectedRow> rows, boolean more) {}

    public record Group(String reason, String status, long rows) {}

    /** {@code reasons} has the largest groups. */
    public record Counts(Map<String, Long> statuses, List<Group> reasons) {}

    private ErrorTable table() {
        return report.table();
    }

    /** {@code sort} is {@code origin}, {@code run}, {@code status}, {@code reason}, or {@code values.} and a column. */
    public Page page(RejectFilter filter, String sort, boolean descending, long offset, int most) {
        var ids = new ArrayList<String>();
        if (table().hasRowsOfTranche()) {
            RejectFilter.Condition condition = filter.on(report);
            Set<String> keys = keys(sort);
            String order =
                    keys.stream().map(key -> descending ? key + " DESC" : key).collect(Collectors.joining(", "));
            // Only the keys go through the sort, and PostgreSQL finds them twice as fast where the numbers come first.
            ids.addAll(few(
                    "SELECT " + String.join(", ", keys) + " FROM {table} WHERE " + condition.sql() + " ORDER BY "
                            + order + table().session().dialect().page(offset, most + 1),
                    condition,
                    row -> row.getString(keys.size())));
        }
        List<String> shown = ids.subList(0, Math.min(ids.size(), most));
        Map<String, RejectedRow> rows = rows(shown, LONGEST_IN_A_PAGE);
        return new Page(
                table().name().toString(),
                table().dataColumns(),
                shown.stream().flatMap(id -> Stream.ofNullable(rows.get(id))).toList(),
                ids.size() > most);
    }

    /** Fetched at once, since PostgreSQL gives a query that is streamed only one core. */
    private <T> List<T> few(String select, RejectFilter.Condition condition, Session.RowMapper<T> mapper) {
        Session session = table().session();
        return session.call(
                "read the error table " + table().name(),
                () -> session.query(
                        table().sql(select), mapper, condition.binds().toArray()));
    }

    /** The last is the id. */
    private Set<String> keys(String sort) {
        Dialect dialect = table().session().dialect();
        String length = dialect.lengthFunction();
        var keys = new LinkedHashSet<String>();
        switch (sort) {
            case "run" -> keys.add("{RUN}");
            case "origin" -> keys.addAll(List.of(length + "({ORIGIN})", dialect.sortable("{ORIGIN}")));
            case "status" -> keys.add(dialect.sortable("{STATUS}"));
            case "reason" -> keys.add(dialect.sortable("{REASON}"));
            default -> {
                String column = table().dataColumns().stream()
                        .filter(name -> sort.equals("values." + name))
                        .findFirst()
                        .orElseThrow(() -> new ConfigException(
                                "`sort` is run, origin, status, reason, or `values.` and a column's name."));
                keys.add(table().isText(column) ? dialect.sortable(table().quoted(column)) : table().quoted(column));
            }
        }
        keys.addAll(List.of(
                "{RUN}",
                "{DETAIL}",
                length + "({ORIGIN})",
                dialect.sortable("{ORIGIN}"),
                length + "({ID})",
                dialect.sortable("{ID}")));
        return keys;
    }

    public Optional<RejectedRow> row(String id) {
        return Optional.ofNullable(rows(List.of(id), LONGEST_IN_A_ROW).get(id));
    }

    /** By id, those of up to 1,000 that are the job's, with the start of each value. */
    public Map<String, RejectedRow> rows(List<String> ids) {
        return rows(ids, LONGEST_IN_A_PAGE);
    }

    private Map<String, RejectedRow> rows(List<String> ids, int longest) {
        var rows = new HashMap<String, RejectedRow>();
        List<String> names = table().dataColumns();
        if (!ids.isEmpty()) {
            table().stream(
                    RejectedRow.columnsOf(table()),
                    "{JOB} = ? AND " + ErrorTable.idAmong(ids),
                    Stream.concat(Stream.of(report.job()), ids.stream().map(id -> StoredText.escape(id, false)))
                            .toList(),
                    "",
                    0,
                    stored -> {
                        RejectedRow row = RejectedRow.of(stored, names, longest);
                        rows.put(row.id(), row);
                    });
        }
        return rows;
    }

    /**
     * Of the rows in every status and with every reason.
     *
     * @param withoutValues a database's reason may quote the row, so this names only the column, rule or constraint
     */
    public Counts counts(RejectFilter filter, boolean withoutValues) {
        var statuses = new TreeMap<String, Long>();
        if (!table().hasRowsOfTranche()) {
            return new Counts(statuses, List.of());
        }
        RejectFilter.Condition condition = filter.inAnyStatus(report);
        String from = " FROM {table} WHERE " + condition.sql();
        String groups = (withoutValues ? "{OBJECT}" : "{REASON}") + ", {STATUS}";
        List<Group> largest = few(
                "SELECT " + groups + ", COUNT(*)" + from + " GROUP BY " + groups + " ORDER BY 3 DESC, 1, 2"
                        + table().session().dialect().page(0, MOST_GROUPS),
                condition,
                row -> new Group(
                        StoredText.unescape(requireNonNullElse(row.getString(1), "")),
                        row.getString(2),
                        row.getLong(3)));
        List<Group> all = largest.size() < MOST_GROUPS
                ? largest
                : few(
                        "SELECT {STATUS}, COUNT(*)" + from + " GROUP BY {STATUS}",
                        condition,
                        row -> new Group("", row.getString(1), row.getLong(2)));
        all.forEach(group -> statuses.merge(group.status(), group.rows(), Long::sum));
        return new Counts(statuses, largest);
    }

    /** As {@code tranche errors --csv}, with each row's version last, so that an upload can tell what has changed since. */
    public void download(RejectFilter filter, OutputStream out) throws IOException {
        List<String> header = report.header();
        int controls = header.size() - table().dataColumns().size();
        RejectFilter.Condition condition = filter.on(report);
        ErrorDownload.write(
                Stream.concat(header.stream(), Stream.of(VERSION_COLUMN)).toList(),
                write -> table().stream(header, condition.sql(), condition.binds(), table().sourceOrder(), 0, row -> {
                    row.add(RejectedRow.versionOf(row.subList(controls, row.size())));
                    write.accept(row);
                }),
                out);
    }
}
