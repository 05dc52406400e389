package dev.tranche.database;

import static java.util.stream.Collectors.joining;

import dev.tranche.config.ConnectionConfig;
import dev.tranche.config.TableName;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.row.Column;
import dev.tranche.row.Period;
import dev.tranche.row.Reject;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** What MariaDB, Oracle and SQL Server share: errors known by number, and no dates beyond the years 1 to 9999. */
public abstract class VendorDialect implements Dialect {
    /** A bad value, a constraint, a view's check option, a trigger's refusal. Any other error rejects no row. */
    private static final Pattern ABOUT_A_ROW = Pattern.compile("(2[23]|4[45])...");

    private static final Duration LONGEST_LOCK_WAIT = Duration.ofMinutes(5);

    /** Finds in a message the name of the constraint or column at fault, as the one group that takes part. */
    protected abstract Pattern culprit();

    @Override
    public final boolean isAboutARow(SQLException error) {
        return ABOUT_A_ROW.matcher(state(error)).matches();
    }

    @Override
    public final Reject.Reason reason(SQLException refusal, TableName table) {
        String message = SqlFailures.message(refusal);
        String summary = switch (state(refusal)) {
            case "23502" -> "is NULL, but the column is NOT NULL";
            case "23503" -> "violates a foreign key";
            case "23505" -> "duplicate key";
            case "23514" -> "violates a check constraint";
            case "22001" -> "is too long";
            case "22003" -> "is out of range";
            case "44000" -> "violates the view's check option";
            case "45000" -> message.replaceFirst(" ORA-06512:.*", "");
            default ->
                state(refusal).startsWith("22") ? "is not a value of the column's type" : "violates a constraint";
        };
        return Refusals.reason(
                Integer.toString(refusal.getErrorCode()),
                Refusals.culprit(culprit(), message, table),
                summary,
                message);
    }

    @Override
    public Optional<Period> dateRange(DbColumn column) {
        return Optional.of(Period.CALENDAR);
    }

    @Override
    public final boolean nextResult(Statement statement) throws SQLException {
        return statement.getMoreResults() || statement.getUpdateCount() != -1;
    }

    /** The tables and views that a view or synonym names. */
    protected abstract List<TableName> directlyBeneath(Session session, TableName view) throws SQLException;

    @Override
    public final List<TableName> withTablesBeneath(Session session, TableName target) throws SQLException {
        var tables = new ArrayList<>(List.of(target));
        for (int next = 0; next < tables.size(); next++) {
            directlyBeneath(session, tables.get(next)).stream()
                    .filter(table -> !tables.contains(table))
                    .forEachOrdered(tables::add);
        }
        return tables;
    }

    /** How long to wait for the next bytes. The server's own timeout comes first, and gives the better message. */
    protected static String silenceMillis(ConnectionConfig config) {
        Duration timeout = config.queryTimeout();
        return Long.toString((timeout == null ? LONGEST_SILENCE : timeout.plusSeconds(10)).toMillis());
    }

    protected static Duration lockWait(ConnectionConfig config) {
        return Objects.requireNonNullElse(config.queryTimeout(), LONGEST_LOCK_WAIT);
    }

    /** {@link #rowsOfBinds} for a database that has no VALUES after FROM. */
    protected final String unionOfBinds(Session session, String alias, String number, List<Column> columns, int rows) {
        String binds = columns.stream()
                .map(column -> ", " + typedBind(column.type()) + " AS " + session.quote(column.name()))
                .collect(joining());
        return IntStream.range(0, rows)
                        .mapToObj(row -> "SELECT " + row + " AS " + number + binds + " FROM DUAL")
                        .collect(joining(" UNION ALL ", "(", ") "))
                + alias;
    }

    /** For a type whose text would not say all that its values hold. */
    protected static DataRefusedException cannotCarry(DbColumn column, String instead) {
        return new DataRefusedException("Column " + column.name() + " has the type " + column.typeName()
                + ", which Tranche cannot carry exactly. Select " + instead
                + " in a `sql:` column, or list it under `ignore`.");
    }
}
