package dev.tranche.database;

import static java.util.stream.Collectors.joining;

import dev.tranche.config.TableName;
import dev.tranche.row.Batch;
import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.Conversion;
import dev.tranche.row.Reject;
import dev.tranche.row.Values;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.temporal.Temporal;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Writes to any database through JDBC batches under savepoints. */
public final class JdbcWriter implements TableWriter {
    private final Session session;
    private final Spec spec;
    private final Sifter sifter;
    private final boolean updatesFirst;
    private final String write;
    private final ColumnChecks checks = new ColumnChecks();
    private final int[] allColumns;
    private final int[] keyColumns;

    JdbcWriter(Session session, Spec spec) throws SQLException {
        this(session, spec, false);
    }

    /** Merges without a statement for it: each row is updated, and inserted if that finds none. */
    public static TableWriter updatingFirst(Session session, Spec spec) throws SQLException {
        return new JdbcWriter(session, spec, true);
    }

    private JdbcWriter(Session session, Spec spec, boolean updatesFirst) throws SQLException {
        this.session = session;
        this.spec = spec;
        this.updatesFirst = updatesFirst;
        sifter = new Sifter(session, spec.table());
        Dialect dialect = session.dialect();
        List<String> names = DbColumn.names(spec.columns());
        write = spec.merges() && !updatesFirst
                ? dialect.mergeStatement(session, spec)
                : dialect.insertStatement(session, spec);
        allColumns = IntStream.range(0, names.size()).toArray();
        keyColumns = spec.key().stream().mapToInt(names::indexOf).toArray();
        for (int place : allColumns) {
            DbColumn column = spec.columns().get(place);
            Conversion guard = dialect.dateRange(column)
                    .filter(range -> column.type().isTemporal())
                    .map(range -> Guards.within(range, column))
                    .orElse(Conversion.NONE)
                    .then(dialect.guard(session, spec, column));
            checks.add(place, ValueCheck.of(column, guard));
            for (ValueCheck check : dialect.serverChecks(session, spec.table(), column)) {
                checks.add(place, check);
            }
        }
    }

    public static String insertStatement(Session session, Spec spec) {
        return "INSERT INTO " + session.quote(spec.table()) + " ("
                + session.list(DbColumn.names(spec.columns()), "%s", ", ") + ") VALUES "
                + spec.columns().stream().map(session.dialect()::bindFor).collect(joining(", ", "(", ")"));
    }

    /** The standard's MERGE, a row at a time, so that of two rows with one key the later wins. */
    public static String mergeStatement(Session session, Spec spec, String oneRow, String beforeValues) {
        List<String> names = DbColumn.names(spec.columns());
        List<String> others =
                names.stream().filter(name -> !spec.key().contains(name)).toList();
        return "MERGE INTO " + session.quote(spec.table()) + " t USING " + oneRow + " ON ("
                + sameKey(session, spec, "t.", column -> "s." + session.quote(column.name())) + ")"
                + (others.isEmpty() ? "" : whenMatched(session, spec, others))
                + " WHEN NOT MATCHED THEN INSERT (" + session.list(names, "%s", ", ") + ")" + beforeValues + " VALUES ("
                + session.list(names, "s.%s", ", ") + ")";
    }

    /** An equal row is left untouched, so that it fires no trigger and leaves no new version. */
    private static String whenMatched(Session session, Spec spec, List<String> others) {
        String update = "UPDATE SET " + session.list(others, "%s = s.%s", ", ");
        return anyDiffers(session, spec)
                .map(condition -> session.dialect().whenMatched(condition, update))
                .orElse(" WHEN MATCHED THEN " + update);
    }

    /** Whether the rows {@code t} and {@code s} differ outside their key. */
    public static Optional<String> anyDiffers(Session session, Spec spec) {
        List<Optional<String>> tests = spec.columns().stream()
                .filter(column -> !spec.key().contains(column.name()))
                .map(column -> session.dialect()
                        .differs("t." + session.quote(column.name()), "s." + session.quote(column.name()), column))
                .toList();
        return Optional.of(tests)
                .filter(all -> !all.isEmpty() && all.stream().allMatch(Optional::isPresent))
                .map(all -> all.stream().map(Optional::orElseThrow).collect(joining(" OR ")));
    }

    static void deleteKeys(Session session, TableName table, List<DbColumn> key, Batch keys) throws SQLException {
        Dialect dialect = session.dialect();
        String sameKey = sameKey(session, new Spec(table, key, DbColumn.names(key), null), "", dialect::bindFor);
        try (PreparedStatement delete =
                session.prepare("DELETE FROM " + session.quote(table) + " WHERE " + sameKey, List.of())) {
            for (int row = 0; row < keys.size(); row++) {
                for (int column = 0; column < key.size(); column++) {
                    dialect.bind(delete, column + 1, keys.column(column), row);
                }
                delete.addBatch();
            }
            dialect.send(session, delete::executeBatch);
        }
    }

    private static String sameKey(Session session, Spec spec, String qualifier, Function<DbColumn, String> value) {
        List<String> names = DbColumn.names(spec.columns());
        return spec.key().stream()
                .map(name -> spec.columns().get(names.indexOf(name)))
                .map(key -> session.dialect().equalsText(qualifier + session.quote(key.name()), value.apply(key), key))
                .collect(joining(" AND "));
    }

    private String sameKey() {
        return sameKey(session, spec, "", session.dialect()::bindFor);
    }

    @Override
    public Map<Integer, Reject.Reason> write(Batch rows) throws SQLException {

        Map<Integer, Reject.Reason> refused = checks.refusals(rows);
        int[] fitting = IntStream.range(0, rows.size())
                .filter(row -> !refused.containsKey(row))
                .toArray();
        sifter.sift(fitting.length, (from, to) -> attempt(rows, Arrays.copyOfRange(fitting, from, to)))
                .forEach((place, reason) -> refused.put(fitting[place], reason));
        return refused;
    }

    private void attempt(Batch batch, int[] rows) throws SQLException {
        Sql movable = spec.movable();
        if (movable != null) {
            String delete = "DELETE FROM " + session.quote(spec.table()) + " WHERE " + movable + " AND " + sameKey();
            execute(delete, movable.binds(), keyColumns, batch, rows);
        }
        if (updatesFirst) {
            updateOrInsert(batch, rows);
        } else {
            execute(write, List.of(), allColumns, batch, rows);
        }
    }

    private void execute(String sql, List<Temporal> first, int[] columns, Batch batch, int[] rows) throws SQLException {
        try (PreparedStatement statement = session.prepare(sql, List.of())) {
            for (int row : rows) {
                for (int i = 0; i < first.size(); i++) {
                    statement.setObject(i + 1, session.dialect().bindable(first.get(i)));
                }
                bindRow(statement, first.size(), columns, batch, row);
                statement.addBatch();
            }
            session.dialect().send(session, statement::executeBatch);
        }
    }

    private void updateOrInsert(Batch batch, int[] rows) throws SQLException {
        String sql = "UPDATE " + session.quote(spec.table()) + " SET "
                + session.list(DbColumn.names(spec.columns()), "%s = ?", ", ") + " WHERE " + sameKey();
        try (PreparedStatement update = session.prepare(sql, List.of());
                PreparedStatement insert = session.prepare(write, List.of())) {
            for (int row : rows) {
                bindRow(update, 0, allColumns, batch, row);
                bindRow(update, allColumns.length, keyColumns, batch, row);
                if (session.dialect().send(session, update::executeUpdate) == 0) {
                    bindRow(insert, 0, allColumns, batch, row);
                    session.dialect().send(session, insert::executeUpdate);
                }
            }
        }
    }

    private void bindRow(PreparedStatement statement, int bound, int[] columns, Batch batch, int row)
            throws SQLException {
        for (int i = 0; i < columns.length; i++) {
            session.dialect().bind(statement, bound + i + 1, batch.column(columns[i]), row);
        }
    }

    static void bind(ValueDialect dialect, PreparedStatement statement, int index, ColumnVector values, int row)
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
