package dev.tranche.quality;

import static java.util.stream.Collectors.joining;

import dev.tranche.database.Session;
import java.sql.PreparedStatement;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads a job's rows from its error table, for people. */
public record ErrorReport(ErrorTable table, String job) {
    /** Rows that still want attention, and those that stopped the job's last run. */
    private static final String CURRENT = " FROM {table} WHERE {JOB} = ? AND ({STATUS} IN ('open', 'reported')"
            + " OR ({STATUS} = 'rolled-back' AND {RUN} = ?))";

    public record Group(String reason, String status, long rows, String firstOrigin) {}

    public record Row(
            String id, long run, String origin, String status, String reason, Map<String, @Nullable String> values) {}

    /** The most frequent reason first. */
    public List<Group> byReason(long lastRun) {
        return query(
                table.sql("SELECT {REASON}, {STATUS}, COUNT(*), MIN({ORIGIN})" + CURRENT
                        + " GROUP BY {REASON}, {STATUS} ORDER BY 3 DESC, 1"),
                lastRun,
                Integer.MAX_VALUE,
                row -> new Group(row.getString(1), row.getString(2), row.getLong(3), row.getString(4)));
    }

    public List<Row> rows(long lastRun, int most) {
        List<String> names = table.dataColumns();
        String select = table.sql("SELECT {ID}, {RUN}, {ORIGIN}, {STATUS}, {REASON}")
                + names.stream().map(name -> ", " + table.quoted(name)).collect(joining());
        return query(select + table.sql(CURRENT), lastRun, most, row -> {
            var values = new LinkedHashMap<String, @Nullable String>();
            for (String name : names) {
                values.put(name, row.getString(6 + values.size()));
            }
            return new Row(
                    row.getString(1), row.getLong(2), row.getString(3), row.getString(4), row.getString(5), values);
        });
    }

    private <T> List<T> query(String sql, long lastRun, int most, Session.RowMapper<T> mapper) {
        if (!table.hasRowsOfTranche() || most == 0) {
            return List.of();
        }
        Session session = table.session();
        return session.call("read the error table " + table.name(), () -> {
            try (PreparedStatement statement = session.prepare(sql, List.of(job, lastRun))) {
                statement.setMaxRows(most);
                return Session.collect(statement, mapper);
            }
        });
    }
}
