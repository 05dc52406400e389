package dev.tranche.rejects;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a job's rows from its error table, for people.
 *
 * @param lastRun version 1 of the table never settled rolled-back rows, so of those only this run's are shown
 */
public record ErrorReport(ErrorTable table, String job, long lastRun) {
    private static final List<ErrorColumn> SHOWN =
            List.of(ErrorColumn.ORIGIN, ErrorColumn.ID, ErrorColumn.STATUS, ErrorColumn.REASON, ErrorColumn.MESSAGE);
    private static final int MOST_GROUPS = 1000;

    /** A download has the whole of a longer value. */
    private static final int LONGEST_SHOWN = 32_768;

    private static final Comparator<Group> MOST_FREQUENT_FIRST =
            Comparator.comparingLong(Group::rows).reversed().thenComparing(Group::reason);

    public record Group(String reason, String status, long rows, String firstOrigin) {}

    public record Row(
            String id,
            String origin,
            String status,
            String reason,
            String message,
            Map<String, @Nullable String> values) {}

    public record Summary(String job, String table, long total, List<Group> reasons, List<Row> rows) {}

    /** With the first rows, or the first of those that have one reason. */
    public Summary summary(int mostRows, Optional<String> reason) {
        var groups = new Groups();
        // Origins of one length sort as their lines do, so the first of these smaller groups has the first line.
        String smaller = "{REASON}, {STATUS}, {RUN}, {DETAIL}, "
                + table.session().dialect().lengthFunction() + "({ORIGIN})";
        table.stream(
                "SELECT {REASON}, {STATUS}, COUNT(*), MIN({ORIGIN}) FROM {table} WHERE " + listed() + " GROUP BY "
                        + smaller + " ORDER BY " + smaller,
                List.of(job, lastRun),
                row -> groups.add(new Group(text(row, 0), text(row, 1), Long.parseLong(text(row, 2)), text(row, 3))));
        return new Summary(job, table.name().toString(), groups.total, groups.mostFrequent(), rows(mostRows, reason));
    }

    /** Adds up neighbours of one reason and status, and keeps the largest sums. */
    private static final class Groups {
        private final PriorityQueue<Group> largest = new PriorityQueue<>(MOST_FREQUENT_FIRST.reversed());
        private @Nullable Group last;
        private long total;

        void add(Group next) {
            total += next.rows();
            if (last != null
                    && last.reason().equals(next.reason())
                    && last.status().equals(next.status())) {
                last = new Group(last.reason(), last.status(), last.rows() + next.rows(), last.firstOrigin());
                return;
            }
            Optional.ofNullable(last).ifPresent(largest::add);
            last = next;
            if (largest.size() > MOST_GROUPS) {
                largest.remove();
            }
        }

        List<Group> mostFrequent() {
            return Stream.concat(largest.stream(), Stream.ofNullable(last))
                    .sorted(MOST_FREQUENT_FIRST)
                    .limit(MOST_GROUPS)
                    .toList();
        }
    }

    private String listed() {
        return current() + " AND {STATUS} IN (" + StoredRows.LISTED + ")";
    }

    /** A condition that takes the job and its last run. */
    String current() {
        return "{JOB} = ? AND ({STATUS} <> 'rolled-back' OR {RUN} = ?"
                + (table.has(ErrorColumn.FINGERPRINT.columnName()) ? " OR {FINGERPRINT} IS NOT NULL)" : ")");
    }

    private List<Row> rows(int most, Optional<String> reason) {
        var rows = new ArrayList<Row>();
        List<String> names = table.dataColumns();
        if (most > 0) {
            table.stream(
                    header(),
                    listed() + (reason.isPresent() ? " AND {REASON} = ?" : ""),
                    Stream.<Object>concat(Stream.of(job, lastRun), reason.stream())
                            .toList(),
                    table.sourceOrder(),
                    most,
                    row -> {
                        row.replaceAll(value -> value == null || value.length() <= LONGEST_SHOWN
                                ? value
                                : value.substring(0, LONGEST_SHOWN) + "...");
                        var values = new LinkedHashMap<String, @Nullable String>();
                        names.forEach(name -> values.put(name, row.get(SHOWN.size() + values.size())));
                        rows.add(new Row(text(row, 1), text(row, 0), text(row, 2), text(row, 3), text(row, 4), values));
                    });
        }
        return rows;
    }

    private static String text(List<@Nullable String> row, int column) {
        return requireNonNullElse(row.get(column), "");
    }

    List<String> header() {
        return Stream.concat(SHOWN.stream().map(ErrorColumn::columnName), table.dataColumns().stream())
                .toList();
    }

    /** In the order of their sources, each with the {@link #header}'s columns. */
    void forEach(Consumer<List<@Nullable String>> action) {
        table.stream(header(), listed(), List.of(job, lastRun), table.sourceOrder(), 0, action);
    }
}
