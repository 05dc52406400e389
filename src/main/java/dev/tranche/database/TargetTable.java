package dev.tranche.database;

import dev.tranche.config.TableName;
import dev.tranche.plan.WindowCalendar;
import dev.tranche.row.Reject;
import java.sql.PreparedStatement;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The table or updatable view that a load writes, on the load's connection. */
public record TargetTable(Session session, TableName name, List<DbColumn> columns) {
    public static TargetTable find(Session session, TableName wanted) {
        return of(session, new Catalog(session).require(wanted));
    }

    /** For a name in the catalog's spelling. */
    public static TargetTable of(Session session, TableName name) {
        return new TargetTable(
                session,
                name,
                session.call(
                        "read the columns of " + name, () -> session.dialect().targetColumns(session, name)));
    }

    public DbColumn column(String wanted, String key) {
        return Catalog.column(wanted, columns, key, name.toString());
    }

    public DateColumn dateColumn(String column, WindowCalendar calendar) {
        return new DateColumn(session.quote(column), column(column, "window.column"), session.dialect(), calendar);
    }

    public List<String> primaryKey() {
        return session.call(
                "read the primary key of " + name, () -> session.dialect().primaryKey(session, name));
    }

    /** The tables whose rows a delete here would delete or change. */
    public List<TableName> cascadesTo() {
        return session.call(
                "read the foreign keys to " + name, () -> session.dialect().cascadesTo(session, name));
    }

    /** Those to the tables beneath a view too. */
    public List<ForeignKey> keysToIt() {
        return session.call(
                "read the foreign keys to " + name,
                () -> session.dialect().keysTo(session, session.dialect().withTablesBeneath(session, name)));
    }

    /** Tells the refusals that come from the table's foreign keys to itself. The catalog is asked at the first. */
    public Predicate<Reject.Reason> refusalsByItself() {
        var known = new HashMap<TableName, List<String>>();
        return refusal -> known
                .computeIfAbsent(
                        name,
                        table -> session.call(
                                "read the foreign keys of " + table,
                                () -> session.dialect().keysToItself(session, table)))
                .stream()
                .anyMatch(refusal.object()::equalsIgnoreCase);
    }

    public boolean isEmpty() {
        return session.call("read " + name, () -> {
            try (PreparedStatement any = session.prepare("SELECT 1 FROM " + session.quote(name), List.of())) {
                any.setMaxRows(1);
                return Session.collect(any, row -> true).isEmpty();
            }
        });
    }

    /** Not TRUNCATE: readers must see the old rows until the load commits. Returns how many there were. */
    public long delete(Sql condition) {
        return session.call("delete from " + name, () -> {
            try (Statement delete = session.dialect()
                    .execute(
                            session,
                            Sql.of("DELETE FROM " + session.quote(name) + " WHERE ")
                                    .add(condition))) {
                return (long) delete.getUpdateCount();
            }
        });
    }

    public long count(Sql condition) {
        return countBy(Sql.of("0"), condition).getOrDefault(0, 0L);
    }

    /** The rows that meet a condition, counted by the whole number that an expression gives them. */
    public Map<Integer, Long> countBy(Sql number, Sql condition) {
        Sql select = Sql.of("SELECT tranche_group, COUNT(*) FROM (SELECT ")
                .add(number)
                .add(" AS tranche_group FROM " + session.quote(name) + " WHERE ")
                .add(condition)
                .add(") counted GROUP BY tranche_group");
        return session.call("count the rows of " + name, () -> {
            try (Statement count = session.dialect().execute(session, select)) {
                return Session.collect(count.getResultSet(), row -> Map.entry(row.getInt(1), row.getLong(2))).stream()
                        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
            }
        });
    }

    /** With those of the tables beneath a view. */
    public List<KeySequence> keySequences() {
        return session.call("read the sequences of " + name, () -> {
            var sequences = new ArrayList<KeySequence>();
            for (TableName table : session.dialect().withTablesBeneath(session, name)) {
                sequences.addAll(session.dialect().keySequences(session, table));
            }
            return sequences;
        });
    }

    public TableWriter writer(List<String> columnNames, List<String> key, @Nullable Sql movable) {
        var spec = new TableWriter.Spec(
                name, columnNames.stream().map(column -> column(column, "load")).toList(), key, movable);
        return session.call("prepare to write " + name, () -> session.dialect().writer(session, spec));
    }
}
