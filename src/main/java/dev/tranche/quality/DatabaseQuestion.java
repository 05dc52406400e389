package dev.tranche.quality;

import dev.tranche.database.JdbcType;
import dev.tranche.database.Session;
import dev.tranche.row.Batch;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnVector;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.temporal.Temporal;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** Asks a database about many rows at a time, by sending their values as a table of binds. */
record DatabaseQuestion(String rule, Session session, List<Column> columns) {
    /** Under every supported database's limit on binds and on the branches of a UNION. */
    private static final int MOST_BINDS = 2000;

    private static final int MOST_ROWS = 400;

    /** Returns those of the {@code rows} for which a condition holds. It calls their table {@code candidate}. */
    BitSet where(String condition, List<Temporal> conditionBinds, Batch values, int[] rows) {
        var found = new BitSet();
        int step = Math.max(1, Math.min(MOST_ROWS, MOST_BINDS / Math.max(1, columns.size())));
        synchronized (session) {
            session.run("evaluate rule " + rule, () -> {
                // Asked about no rows, it still tries the SQL, so that a slip in it is found before any row moves.
                for (int from = 0; from == 0 || from < rows.length; from += step) {
                    ask(
                            condition,
                            conditionBinds,
                            values,
                            Arrays.copyOfRange(rows, from, Math.min(rows.length, from + step)),
                            found);
                }
            });
        }
        return found;
    }

    private void ask(String condition, List<Temporal> conditionBinds, Batch values, int[] rows, BitSet found)
            throws SQLException {
        String sql = "SELECT tranche_row FROM "
                + session.dialect().rowsOfBinds(session, "candidate", "tranche_row", columns, Math.max(1, rows.length))
                + " WHERE " + condition;
        try (PreparedStatement statement = session.prepare(sql, List.of())) {
            int index = 0;
            for (int row : rows) {
                for (ColumnVector column : values.columns()) {
                    session.dialect().bind(statement, ++index, column, row);
                }
            }
            while (index < columns.size()) {
                statement.setNull(
                        index + 1, JdbcType.codeOf(columns.get(index++).type()));
            }
            for (Temporal bind : conditionBinds) {
                statement.setObject(++index, session.dialect().bindable(bind));
            }
            Session.collect(statement, row -> row.getInt(1)).stream()
                    .filter(place -> place < rows.length)
                    .forEach(place -> found.set(rows[place]));
        }
    }
}
