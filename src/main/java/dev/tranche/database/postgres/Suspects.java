package dev.tranche.database.postgres;

import static java.util.stream.Collectors.joining;

import dev.tranche.database.DbColumn;
import dev.tranche.database.Refusals;
import dev.tranche.database.Session;
import dev.tranche.database.Sql;
import dev.tranche.database.TableWriter;
import dev.tranche.row.Batch;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds, with set-based SQL, the staged rows that the target will probably refuse. It only saves time: a suspect still
 * gets the database's own verdict, and a bad row that is missed is found by narrowing down its stretch.
 */
final class Suspects {
    private final Session session;
    private final TableWriter.Spec spec;
    private final PostgresTarget target;
    private final CopyEncoder encoder;
    private final List<Function<Stage, String>> queries = new ArrayList<>();
    private final Set<String> columnsNeeded = new HashSet<>();
    private boolean orderMatters;
    private @Nullable Stage stage;

    Suspects(Session session, TableWriter.Spec spec, PostgresTarget target, CopyEncoder encoder) {
        this.session = session;
        this.spec = spec;
        this.target = target;
        this.encoder = encoder;
        columnsNeeded.addAll(spec.key());
        orderMatters = target.hasTriggers() || !target.plainTable();
        for (PostgresTarget.Constraint constraint : target.constraints()) {
            if (constraint.kind().equals("x") || !DbColumn.names(spec.columns()).containsAll(constraint.columns())) {
                orderMatters |= !constraint.kind().equals("c");
            } else if (constraint.kind().equals("c")) {
                queries.add(where(constraint.columns(), "NOT (" + constraint.sql() + ")"));
            } else if (constraint.toItself()) {
                orderMatters = true;
            } else if (constraint.kind().equals("f")) {
                queries.add(orphans(constraint));
            } else {
                addUnique(constraint.columns());
            }
        }
    }

    /** Whether rows must be written in their order. If not, the suspects can all come last, which is faster. */
    boolean orderMatters() {
        return orderMatters;
    }

    private void addUnique(List<String> columns) {
        boolean isKey = Set.copyOf(columns).equals(Set.copyOf(spec.key()));
        if (!(isKey && spec.merges())) {
            queries.add(repeats(columns));
        }
        if (!isKey) {
            // An earlier row's update or move may free the value.
            orderMatters |= !spec.key().isEmpty();
            String another =
                    spec.key().isEmpty() ? "" : " AND NOT (" + session.list(spec.key(), "t.%s = s.%s", " AND ") + ")";
            queries.add(where(
                    Stream.concat(columns.stream(), spec.key().stream())
                            .distinct()
                            .toList(),
                    "(SELECT true FROM " + session.quote(spec.table()) + " t WHERE "
                            + session.list(columns, "t.%s = s.%s", " AND ") + another + " LIMIT 1)"));
        }
    }

    private Function<Stage, String> where(List<String> columns, String condition) {
        columnsNeeded.addAll(columns);
        return staged -> "SELECT tranche_position FROM " + staged.typed(columns, "") + " WHERE " + condition;
    }

    private String present(List<String> columns) {
        return session.list(columns, "s.%s IS NOT NULL", " AND ");
    }

    /** Every row but the first with each value. */
    private Function<Stage, String> repeats(List<String> columns) {
        columnsNeeded.addAll(columns);
        return staged -> "SELECT tranche_position FROM (SELECT tranche_position, row_number() OVER (PARTITION BY "
                + session.list(columns, "%s", ", ") + " ORDER BY tranche_position) AS nth FROM "
                + staged.typed(columns, "") + " WHERE " + present(columns) + ") numbered WHERE nth > 1";
    }

    private Function<Stage, String> orphans(PostgresTarget.Constraint key) {
        String matches = IntStream.range(0, key.columns().size())
                .mapToObj(i -> "p." + session.quote(key.parentColumns().get(i)) + " = s."
                        + session.quote(key.columns().get(i)))
                .collect(joining(" AND "));
        return where(
                key.columns(),
                present(key.columns()) + " AND (SELECT true FROM " + key.sql() + " p WHERE " + matches
                        + " LIMIT 1) IS NULL");
    }

    /** The rows that are to be written alone. Unless {@code likelyToo}, only those that must be. */
    BitSet among(Batch rows, boolean likelyToo) throws SQLException {
        var found = new BitSet();
        if (!spec.merges() && (!likelyToo || queries.isEmpty())) {
            return found;
        }
        List<DbColumn> columns = spec.columns().stream()
                .filter(column -> columnsNeeded.contains(column.name()))
                .toList();
        if (stage == null) {
            stage = new Stage(session, spec.table(), columns, target, encoder);
        }
        var narrow = new Batch(
                columns.stream().map(spec.columns()::indexOf).map(rows::column).toList(), rows.size());
        stage.fill(narrow, IntStream.range(0, rows.size()).toArray()).keySet().forEach(found::set);
        // One statement cannot merge two rows with one key, so those must be found, or else every row goes alone.
        if (spec.merges() && !collect(repeats(spec.key()).apply(stage), found)) {
            found.set(0, rows.size());
        }
        for (Function<Stage, String> query : likelyToo ? queries : List.<Function<Stage, String>>of()) {
            collect(query.apply(stage), found);
        }
        return found;
    }

    /** A query fails on a value that does not cast, or a parent that may not be read. */
    private boolean collect(String query, BitSet found) throws SQLException {
        Savepoint before = session.connection().setSavepoint();
        try (Statement statement = session.dialect().execute(session, Sql.of("SELECT ARRAY(" + query + ")"));
                ResultSet result = statement.getResultSet()) {
            result.next();
            Stream.of((Integer[]) result.getArray(1).getArray()).forEach(found::set);
            session.connection().releaseSavepoint(before);
            return true;
        } catch (SQLException e) {
            if (!Refusals.isAboutARow(e.getSQLState())
                    && !String.valueOf(e.getSQLState()).startsWith("42")) {
                throw e;
            }
            session.connection().rollback(before);
            session.connection().releaseSavepoint(before);
            return false;
        }
    }
}
