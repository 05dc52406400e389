package dev.tranche.quality;

import static java.util.stream.Collectors.joining;

import dev.tranche.config.Job;
import dev.tranche.config.TableName;
import dev.tranche.database.DbColumn;
import dev.tranche.database.Session;
import dev.tranche.problem.TrancheException;
import dev.tranche.row.ColumnType;
import dev.tranche.row.Reject;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One run's writing to its error table, on a connection of its own. Rows go in as {@code pending}, and get their
 * lasting status once it is known whether their window was published.
 */
public final class ErrorLog {
    private static final String PENDING_OF_JOB = " WHERE {JOB} = ? AND {STATUS} = 'pending'";

    /** A statement and its rows, for the dead-letter route to execute. */
    public record Insert(Connection connection, String sql, List<List<@Nullable Object>> rows) {}

    private final Job job;
    private final long run;
    private final List<String> targetColumns;
    private final Supplier<Session> connect;
    private final Set<String> originsWithOpenRows = new HashSet<>();
    private final Set<Long> detailsWithPendingRows = new HashSet<>();

    /** Run numbers start again with a new ledger, so ids hold chance as well. */
    private final String idStem = Integer.toString(new Random().nextInt(1 << 30), 36);

    private ErrorTable table;
    private boolean extended;
    private long logged;

    public ErrorLog(Job job, long run, List<String> targetColumns, Supplier<Session> connect) {
        this.job = job;
        this.run = run;
        this.targetColumns = targetColumns;
        this.connect = connect;
        table = new ErrorTable(connect.get(), job.errors().table().table());
        if (table.hasRowsOfTranche()) {
            // The caller holds the job's lock, so these are from a run that died.
            update("UPDATE {table} SET {STATUS} = 'rolled-back'" + PENDING_OF_JOB);
            String origins = table.sql("SELECT DISTINCT {ORIGIN} FROM {table} WHERE {JOB} = ? AND {STATUS} = 'open'");
            originsWithOpenRows.addAll(session()
                    .call("read the error table", () -> session().query(origins, row -> row.getString(1), job.name())));
        }
    }

    private Session session() {
        return table.session();
    }

    public TableName tableName() {
        return table.name();
    }

    /** The caller synchronizes on this log until the insert is done, since windows share its connection. */
    public synchronized Insert insertFor(List<Reject> rejects, long detail, String origin) {
        if (!extended) {
            table = table.extendedFor(targetColumns);
            extended = true;
        }
        detailsWithPendingRows.add(detail);
        List<DbColumn> columns = ErrorTable.columnsFor(targetColumns).stream()
                .map(column -> table.find(column.name()).orElseThrow())
                .toList();
        boolean asciiOnly = !session()
                .call("ask for the encoding", () -> session().dialect().storesUnicode(session()));
        OffsetDateTime now = OffsetDateTime.now(ZoneOffset.UTC).truncatedTo(ChronoUnit.MILLIS);
        var rows = new ArrayList<List<@Nullable Object>>();
        for (Reject reject : rejects) {
            var row = new ArrayList<@Nullable Object>(columns.size());
            for (ErrorColumn control : ErrorColumn.values()) {
                row.add(fitted(
                        control(control, reject, detail, origin, now),
                        columns.get(row.size()).type(),
                        asciiOnly));
            }
            reject.values().forEach(value -> row.add(value == null ? null : StoredText.escape(value, asciiOnly)));
            rows.add(row);
        }
        String sql = "INSERT INTO " + session().quote(table.name())
                + columns.stream().map(column -> session().quote(column.name())).collect(joining(", ", " (", ")"))
                + columns.stream().map(column -> "?").collect(joining(", ", " VALUES (", ")"));
        return new Insert(session().connection(), sql, rows);
    }

    private @Nullable Object control(
            ErrorColumn column, Reject reject, long detail, String origin, OffsetDateTime now) {
        Reject.Reason first = reject.reasons().get(0);
        return switch (column) {
            case NUMBER, ROW_ID -> null;
            case MESSAGE, REASON -> reject.reasonText();
            case OPERATION -> "I";
            case TAG -> job.errors().tag();
            case RUN -> run;
            case DETAIL -> detail;
            case KIND -> first.kind();
            case SEVERITY -> 1L;
            case JOB -> job.name();
            case OBJECT -> first.object();
            case ID -> "e" + run + idStem + "-" + ++logged;
            case LOGGED_AT -> now;
            case ORIGIN -> origin;
            case STATUS -> "pending";
        };
    }

    /** An adopted table has its own types and lengths for the control columns. */
    private @Nullable Object fitted(@Nullable Object value, ColumnType type, boolean asciiOnly) {
        if (value == null) {
            return null;
        }
        if (value instanceof OffsetDateTime time) {
            return session().dialect().bindable(type.isZoned() ? time : time.toLocalDateTime());
        }
        if (type.isNumber()) {
            return value instanceof Reject.Kind kind ? (Object) kind.code() : value;
        }
        String text = StoredText.escape(value.toString(), asciiOnly);
        return type.size() > 0 && text.length() > type.size() ? text.substring(0, type.size()) : text;
    }

    /** The window's rows are in place, so its rejects are open and those of its earlier runs are not. */
    public synchronized void commit(long detail, String origin) {
        if (originsWithOpenRows.contains(origin)) {
            update(
                    "UPDATE {table} SET {STATUS} = 'superseded' WHERE {JOB} = ? AND {STATUS} = 'open' AND {ORIGIN} = ?",
                    origin);
            originsWithOpenRows.remove(origin);
        }
        settle(detail, "UPDATE {table} SET {STATUS} = 'open'");
    }

    public synchronized void rollBack(long detail) {
        settle(detail, "UPDATE {table} SET {STATUS} = 'rolled-back'");
    }

    /** Before another try at a window, which will find the same rows again. */
    public synchronized void forget(long detail) {
        settle(detail, "DELETE FROM {table}");
    }

    private void settle(long detail, String change) {
        if (detailsWithPendingRows.contains(detail)) {
            update(change + PENDING_OF_JOB + " AND {DETAIL} = ?", detail);
            detailsWithPendingRows.remove(detail);
        }
    }

    private void update(String template, Object... afterJob) {
        if (!session().isAlive()) {
            session().close();
            table = new ErrorTable(connect.get(), table.name());
        }
        Object[] binds =
                Stream.concat(Stream.of(job.name()), Stream.of(afterJob)).toArray();
        session().run("update the error table " + table.name(), () -> session().update(table.sql(template), binds));
    }

    /** What to tell the user when an {@link Insert} fails. */
    public TrancheException insertFailed(SQLException cause) {
        return session().failure("store rejected rows in the error table " + table.name(), cause);
    }
}
