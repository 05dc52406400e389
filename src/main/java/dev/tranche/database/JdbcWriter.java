package dev.tranche.database;

import dev.tranche.row.Batch;
import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.Reject;
import dev.tranche.row.Values;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.temporal.Temporal;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Writes to any database through JDBC batches under savepoints. */
public final class JdbcWriter implements TableWriter {
    private final Session session;
    private final Spec spec;
    private final Sifter sifter;
    private final String write;
    private final int[] allColumns;
    private final int[] keyColumns;

    JdbcWriter(Session session, Spec spec) {
        this.session = session;
        this.spec = spec;
        sifter = new Sifter(session, spec.table());
        List<String> names = DbColumn.names(spec.columns());
        write = spec.merges()
                ? session.dialect().mergeStatement(session, spec)
                : session.dialect().insertStatement(session, spec);
        allColumns = IntStream.range(0, names.size()).toArray();
        keyColumns = spec.key().stream().mapToInt(names::indexOf).toArray();
    }

    static String insertStatement(Session session, Spec spec) {
        return "INSERT INTO " + session.quote(spec.table()) + " ("
                + session.list(DbColumn.names(spec.columns()), "%s", ", ") + ") VALUES ("
                + session.list(DbColumn.names(spec.columns()), "?", ", ") + ")";
    }

    /** The standard's MERGE, a row at a time, so that of two rows with one key the later wins. */
    public static String mergeStatement(Session session, Spec spec, String oneRow, String beforeValues) {
        List<String> names = DbColumn.names(spec.columns());
        List<String> others =
                names.stream().filter(name -> !spec.key().contains(name)).toList();
        return "MERGE INTO " + session.quote(spec.table()) + " t USING " + oneRow + " ON ("
                + session.list(spec.key(), "t.%s = s.%s", " AND ") + ")"
                + (others.isEmpty() ? "" : " WHEN MATCHED THEN UPDATE SET " + session.list(others, "%s = s.%s", ", "))
                + " WHEN NOT MATCHED THEN INSERT (" + session.list(names, "%s", ", ") + ")" + beforeValues + " VALUES ("
                + session.list(names, "s.%s", ", ") + ")";
    }

    @Override
    public Map<Integer, Reject.Reason> write(Batch rows) throws SQLException {
        Sql movable = spec.movable();
        return sifter.sift(rows.size(), (from, to) -> {
            if (movable != null) {
                String delete = "DELETE FROM " + session.quote(spec.table()) + " WHERE " + movable + " AND "
                        + session.list(spec.key(), "%s = ?", " AND ");
                execute(delete, movable.binds(), keyColumns, rows, from, to);
            }
            execute(write, List.of(), allColumns, rows, from, to);
        });
    }

    private void execute(String sql, List<Temporal> first, int[] columns, Batch rows, int from, int to)
            throws SQLException {
        try (PreparedStatement statement = session.prepare(sql, List.of())) {
            for (int row = from; row < to; row++) {
                int index = 0;
                for (Temporal value : first) {
                    statement.setObject(++index, session.dialect().bindable(value));
                }
                for (int column : columns) {
                    session.dialect().bind(statement, ++index, rows.column(column), row);
                }
                statement.addBatch();
            }
            statement.executeBatch();
        }
    }

    static void bind(Dialect dialect, PreparedStatement statement, int index, ColumnVector values, int row)
            throws SQLException {
        if (values.isNull(row)) {
            statement.setNull(index, JdbcType.codeOf(values.type()));
        } else if (values.type().kind() == ColumnType.Kind.INTEGER) {
            statement.setLong(index, values.longAt(row));
        } else {
            statement.setObject(index, dialect.bindable(Values.get(values, row)));
        }
    }
}
