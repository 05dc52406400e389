package dev.tranche.database.postgres;

import static java.util.stream.Collectors.joining;

import dev.tranche.database.DbColumn;
import dev.tranche.database.Refusals;
import dev.tranche.database.Session;
import dev.tranche.database.Sql;
import dev.tranche.database.TableWriter;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds, with set-based SQL, the staged rows that the target will probably refuse. It only saves time: a suspect still
 * gets the database's own verdict, and a bad row that is missed is found by narrowing down its stretch.
 */
final class Suspects {
    private final Session session;
    private final Stage stage;
    private final List<String> queries = new ArrayList<>();
    private final Optional<String> repeatedMergeKeys;
    private boolean orderMatters;

    Suspects(Session session, TableWriter.Spec spec, PostgresTarget target, Stage stage) {
        this.session = session;
        this.stage = stage;
        repeatedMergeKeys = spec.merges() ? Optional.of(repeats(spec.key())) : Optional.empty();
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
                addUnique(constraint.columns(), spec);
            }
        }
    }

    /** Whether rows must be written in their order. If not, the suspects can all come last, which is faster. */
    boolean orderMatters() {
        return orderMatters;
    }

    private void addUnique(List<String> columns, TableWriter.Spec spec) {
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

    private String where(List<String> columns, String condition) {
        return "SELECT tranche_position FROM " + stage.typed(columns, "") + " WHERE " + condition;
    }

    private String present(List<String> columns) {
        return session.list(columns, "s.%s IS NOT NULL", " AND ");
    }

    /** Every row but the first with each value. */
    private String repeats(List<String> columns) {
        return "SELECT tranche_position FROM (SELECT tranche_position, row_number() OVER (PARTITION BY "
                + session.list(columns, "%s", ", ") + " ORDER BY tranche_position) AS nth FROM "
                + stage.typed(columns, "") + " WHERE " + present(columns) + ") numbered WHERE nth > 1";
    }

    private String orphans(PostgresTarget.Constraint key) {
        String matches = IntStream.range(0, key.columns().size())
                .mapToObj(i -> "p." + session.quote(key.parentColumns().get(i)) + " = s."
                        + session.quote(key.columns().get(i)))
                .collect(joining(" AND "));
        return where(
                key.columns(),
                present(key.columns()) + " AND (SELECT true FROM " + key.sql() + " p WHERE " + matches
                        + " LIMIT 1) IS NULL");
    }

    /** One statement cannot merge two rows with one key, so those must be found, or else every row goes alone. */
    BitSet certain(int rows) throws SQLException {
        var found = new BitSet();
        if (repeatedMergeKeys.isPresent() && !collect(repeatedMergeKeys.get(), found)) {
            found.set(0, rows);
        }
        return found;
    }

    void addLikely(BitSet found) throws SQLException {
        for (String query : queries) {
            collect(query, found);
        }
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
