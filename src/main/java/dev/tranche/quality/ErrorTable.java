package dev.tranche.quality;

import dev.tranche.config.TableName;
import dev.tranche.database.Catalog;
import dev.tranche.database.DbColumn;
import dev.tranche.database.Session;
import dev.tranche.database.Sql;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import dev.tranche.row.Names;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** An error table's shape as its database has it now, and the statements that would give it what a job needs. */
public final class ErrorTable {
    private final Session session;
    private final TableName name;
    private final List<DbColumn> existing;

    public ErrorTable(Session session, TableName wanted) {
        this.session = session;
        var catalog = new Catalog(session);
        Optional<TableName> found = catalog.find(wanted);
        name = found.orElseGet(() -> catalog.toCreate(wanted));
        existing = found.map(catalog::columns).orElse(List.of());
    }

    public TableName name() {
        return name;
    }

    Session session() {
        return session;
    }

    /** False also for a table of Oracle's or the user's own that Tranche has not yet written to. */
    boolean hasRowsOfTranche() {
        return find(ErrorColumn.STATUS.columnName()).isPresent();
    }

    Optional<DbColumn> find(String column) {
        return Names.matching(column, existing, DbColumn::name).stream().findFirst();
    }

    List<String> dataColumns() {
        return existing.stream()
                .map(DbColumn::name)
                .filter(column -> !ErrorColumn.isControl(column))
                .toList();
    }

    /** Replaces {@code {table}} and each {@code {STATUS}} or the like with its quoted name. */
    String sql(String template) {
        return Pattern.compile("\\{(\\w+)}")
                .matcher(template)
                .replaceAll(slot -> Matcher.quoteReplacement(
                        slot.group(1).equals("table")
                                ? session.quote(name)
                                : quoted(ErrorColumn.valueOf(slot.group(1)).columnName())));
    }

    String quoted(String column) {
        return session.quote(find(column).map(DbColumn::name).orElseGet(() -> session.fold(column)));
    }

    /** Control columns first, then one for each of the target's, renamed where two would differ only in case. */
    static List<Column> columnsFor(List<String> targetColumns) {
        var columns = new ArrayList<>(
                Stream.of(ErrorColumn.values()).map(ErrorColumn::column).toList());
        Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        taken.addAll(Column.names(columns));
        for (String target : targetColumns) {
            String free = target;
            for (int n = 2; !taken.add(free); n++) {
                free = target + "_" + n;
            }
            columns.add(new Column(free, ColumnType.TEXT));
        }
        return columns;
    }

    /** Empty when the table already has a column for everything. */
    public List<String> statementsFor(List<String> targetColumns) {
        List<String> missing = columnsFor(targetColumns).stream()
                .filter(column -> find(column.name()).isEmpty())
                .map(column -> quoted(column.name()) + " " + session.dialect().typeName(column.type()))
                .toList();
        return existing.isEmpty()
                ? List.of("CREATE TABLE " + session.quote(name) + " (" + String.join(", ", missing) + ")")
                : missing.stream()
                        .map(column -> "ALTER TABLE " + session.quote(name) + " ADD " + column)
                        .toList();
    }

    /** Creates or extends the table, and returns it as it then is. */
    ErrorTable extendedFor(List<String> targetColumns) {
        for (String statement : statementsFor(targetColumns)) {
            try {
                session.execute(Sql.of(statement));
            } catch (SQLException e) {
                // Another job that shares the table may have got there first.
                var now = new ErrorTable(session, name);
                if (!now.statementsFor(targetColumns).contains(statement)) {
                    return now.extendedFor(targetColumns);
                }
                throw session.failure(
                        "prepare the error table " + name + " (`tranche check` prints the statements)", e);
            }
        }
        return new ErrorTable(session, name);
    }
}
