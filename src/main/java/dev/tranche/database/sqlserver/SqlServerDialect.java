package dev.tranche.database.sqlserver;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tranche.config.ConnectionConfig;
import dev.tranche.config.TableName;
import dev.tranche.database.DbColumn;
import dev.tranche.database.ImpatientSockets;
import dev.tranche.database.JdbcType;
import dev.tranche.database.JdbcWriter;
import dev.tranche.database.Session;
import dev.tranche.database.Snapshots;
import dev.tranche.database.Sql;
import dev.tranche.database.TableDesign;
import dev.tranche.database.TableWriter;
import dev.tranche.database.VendorDialect;
import dev.tranche.row.ColumnType;
import dev.tranche.row.Conversion;
import dev.tranche.row.Period;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.time.Duration;
import java.time.ZoneId;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** For SQL Server 2016 and later. An instance serves one connection. */
public final class SqlServerDialect extends VendorDialect {
    private static final int SNAPSHOT_ISOLATION = 4096;
    private static final String ALLOWS_SNAPSHOTS = "snapshot_isolation_state";
    private static final Pattern CULPRIT =
            Pattern.compile("(?:constraint|unique index) ['\"]([^'\"]+)['\"]|(?:into|,) column '([^']+)'");

    /** It needs VIEW SERVER STATE. A secondary knows nothing of its primary's writers. */
    private static final String OLDEST_TRANSACTION =
            "SELECT CASE WHEN DATABASEPROPERTYEX(DB_NAME(), 'Updateability') = 'READ_WRITE'"
                    + " THEN DATEDIFF(second, MIN(database_transaction_begin_time), GETDATE()) ELSE -1 END"
                    + " FROM sys.dm_tran_database_transactions WHERE database_id = DB_ID()";

    private @Nullable TransactionGuard load;

    @Override
    public Connection connect(Driver driver, ConnectionConfig config, Properties properties, Path projectFolder)
            throws SQLException {
        // Properties outrank the URL, so a default must stand back for what the URL says.
        Map.of(
                        "applicationName", "tranche",
                        "socketTimeout", silenceMillis(config),
                        "socketFactoryClass", ImpatientSockets.class.getName(),
                        "lockTimeout", Long.toString(lockWait(config).toMillis()))
                .forEach((name, value) -> {
                    if (!url(config).matches("(?is).*;\\s*" + name + "\\s*=.*")) {
                        properties.putIfAbsent(name, value);
                    }
                });
        // These would hold a whole result in memory, lose characters, and skip constraints and triggers.
        properties.put("responseBuffering", "adaptive");
        properties.put("sendStringParametersAsUnicode", "true");
        properties.put("useBulkCopyForBatchInsert", "false");
        // And these would take a trigger's count for the statement's, and every error for one of syntax.
        properties.put("lastUpdateCount", "true");
        properties.put("xopenStates", "false");
        return driver.connect(url(config), properties);
    }

    @Override
    public List<DbColumn> columns(Session session, TableName table) throws SQLException {
        return SqlServerCatalog.columns(session, table);
    }

    @Override
    protected List<TableName> directlyBeneath(Session session, TableName view) throws SQLException {
        return SqlServerCatalog.namedBy(session, view);
    }

    @Override
    public ColumnType typeOf(JdbcType type) {
        return SqlServerTypes.of(type.name(), type.precision(), type.scale());
    }

    @Override
    public String typeName(ColumnType type) {
        return SqlServerTypes.name(type);
    }

    @Override
    public Optional<Period> dateRange(DbColumn column) {
        return Optional.of(SqlServerTypes.dateRange(column));
    }

    @Override
    public Object bindable(Object value) {
        return value instanceof Temporal time ? SqlServerTypes.bindable(time) : value;
    }

    /** The driver sends a datetime2, to which a datetime of .003 is widened as .0033333, and then differs. */
    @Override
    public String bindFor(DbColumn column) {
        return column.typeName().matches("(small)?datetime") ? "CAST(? AS " + column.typeName() + ")" : "?";
    }

    /** A cast cuts text, whose length SQL Server counts in UTF-16, and rounds a decimal. */
    @Override
    public String typedBind(ColumnType type) {
        if (type.kind() == ColumnType.Kind.ANY_DECIMAL) {
            return "?";
        }
        return super.typedBind(type.isTextual() ? ColumnType.TEXT : type);
    }

    /**
     * Text is sent as nvarchar. Under a {@code SQL_*} collation the server would convert a varchar column to that, and scan
     * it for each value. The cast replaces characters that the code page lacks, so the value as sent is compared too; a
     * bare bind is a writer's, whose {@link #guard} has refused those.
     */
    @Override
    public String equalsText(String column, String value, DbColumn described) {
        int collation = described.typeName().indexOf(SqlServerCatalog.COLLATE);
        String asSent = column + " = " + value;
        if (collation < 0) {
            return asSent;
        }
        String seek = column + " = CAST(" + value + described.typeName().substring(collation) + " AS varchar(8000))";
        return value.equals("?") ? seek : seek + " AND " + asSent;
    }

    @Override
    public boolean allowsWithInSubquery() {
        return false;
    }

    @Override
    public Optional<Sql> transactionId() {
        return Optional.of(Sql.of("SELECT CURRENT_TRANSACTION_ID()"));
    }

    /** There is no read-only transaction. This one is never committed. */
    @Override
    public void beginReading(Session session, ZoneId zone) throws SQLException {
        if (databaseHas(session, ALLOWS_SNAPSHOTS)) {
            session.connection().setTransactionIsolation(SNAPSHOT_ISOLATION);
        }
        super.beginReading(session, zone);
    }

    /** By name, since on Azure DB_ID() need not be the database_id. */
    private static boolean databaseHas(Session session, String option) throws SQLException {
        return !session.query("SELECT 1 FROM sys.databases WHERE name = DB_NAME() AND " + option + " = 1", row -> true)
                .isEmpty();
    }

    @Override
    public Optional<String> hashOf(String value) {
        return Optional.of("BINARY_CHECKSUM(" + value + ")");
    }

    /** READ_COMMITTED_SNAPSHOT gives each statement a moment of its own. */
    @Override
    public Snapshots snapshots() {
        return (session, zone, subject) -> {
            if (!databaseHas(session, ALLOWS_SNAPSHOTS)
                    && !(subject.isOneStatement() && databaseHas(session, "is_read_committed_snapshot_on"))) {
                throw Snapshots.noSingleMoment(
                        session,
                        "its database does not allow snapshot isolation",
                        "run ALTER DATABASE CURRENT SET ALLOW_SNAPSHOT_ISOLATION ON there");
            }
            Optional<Duration> oldest = Snapshots.oldestTransaction(session, OLDEST_TRANSACTION);
            beginReading(session, zone);
            return Snapshots.Taken.alone(oldest);
        };
    }

    /** The driver calls a rowversion by its older name, timestamp. */
    @Override
    public Optional<Sql> asWholeNumber(Sql value, DbColumn described) {
        return described.typeName().equals("timestamp")
                ? Optional.of(Sql.of("CAST(").add(value).add(" AS bigint)"))
                : Optional.of(Sql.of("DATEDIFF_BIG(microsecond, CAST('19700101' AS datetime2), ")
                                .add(value)
                                .add(")"))
                        .filter(any -> described.type().isTimestamp());
    }

    /** Only as an update does a DELETE wait for its triggers, to give their errors and its own count. */
    @Override
    public Statement execute(Session session, Sql sql) throws SQLException {
        if (!sql.toString().startsWith("DELETE FROM \"")) {
            return super.execute(session, sql);
        }
        PreparedStatement statement = session.prepare(sql.toString(), sql.binds());
        statement.executeUpdate();
        return statement;
    }

    @Override
    public Sql selectable(Sql expression, DbColumn column) {
        return switch (column.typeName()) {
            case "uniqueidentifier" -> Sql.of("LOWER(CAST(").add(expression).add(" AS char(36)))");
            case "sql_variant" -> throw cannotCarry(column, "a CAST of it");
            default -> expression;
        };
    }

    /** A prepared statement would show only the call of the procedure that runs it. */
    @Override
    public List<String> explain(Session session, Sql select) throws SQLException {
        var lines = new ArrayList<String>();
        session.command("SET SHOWPLAN_TEXT ON");
        try (Statement statement = session.connection().createStatement()) {
            for (boolean more = statement.execute(select.render(SqlServerTypes::literal));
                    more;
                    more = statement.getMoreResults()) {
                lines.addAll(Session.collect(statement.getResultSet(), row -> row.getString(1)));
            }
        } finally {
            session.command("SET SHOWPLAN_TEXT OFF");
        }
        return lines;
    }

    /** Under READ_COMMITTED_SNAPSHOT, READPAST is allowed only together with locks. */
    @Override
    public String withoutWaiting() {
        return " WITH (READCOMMITTEDLOCK, READPAST)";
    }

    @Override
    public String lengthFunction() {
        return "LEN";
    }

    /** Otherwise a refused row would end the transaction, and text that is too long would be cut. */
    @Override
    public void beginWriting(Session session, ZoneId zone) throws SQLException {
        session.command("SET XACT_ABORT OFF; SET ANSI_WARNINGS ON; SET NOCOUNT OFF");
        super.beginWriting(session, zone);
        load = TransactionGuard.begin(session);
    }

    @Override
    public void commit(Session session) throws SQLException {
        requireNonNull(load).commit(session);
    }

    @Override
    public void rollBackTo(Session session, Savepoint savepoint) throws SQLException {
        requireNonNull(load).rollBackTo(session, savepoint);
    }

    @Override
    public List<DbColumn> targetColumns(Session session, TableName target) throws SQLException {
        for (TableName table : withTablesBeneath(session, target)) {
            SqlServerCatalog.refuseIgnoredDuplicates(session, table);
        }
        return columns(session, target);
    }

    @Override
    public String insertStatement(Session session, TableWriter.Spec spec) {
        return keepingIdentity(session, spec) + super.insertStatement(session, spec);
    }

    @Override
    public String mergeStatement(Session session, TableWriter.Spec spec) {
        String row = spec.columns().stream().map(this::bindFor).collect(joining(", ", "(VALUES (", ")) s ("))
                + session.list(DbColumn.names(spec.columns()), "%s", ", ") + ")";
        return keepingIdentity(session, spec) + JdbcWriter.mergeStatement(session, spec, row, "") + ";";
    }

    /** EXCEPT takes two NULLs for equal. Text is compared by its bytes and their number, whatever the collation. */
    @Override
    public Optional<String> differs(String one, String other, DbColumn column) {
        String bytes = column.type().isTextual()
                ? "CAST(CAST(%s AS nvarchar(max)) AS varbinary(max))"
                : "CAST(%s AS varbinary(max))";
        String form = column.type().isTextual() || column.type().kind() == ColumnType.Kind.BINARY
                ? bytes + ", DATALENGTH(" + bytes + ")"
                : "%s";
        return Optional.of(
                "EXISTS (SELECT " + form.replace("%s", one) + " EXCEPT SELECT " + form.replace("%s", other) + ")");
    }

    @Override
    public TableDesign design() {
        return new SqlServerDesign();
    }

    /** The setting ends with the prepared statement that makes it. */
    private static String keepingIdentity(Session session, TableWriter.Spec spec) {
        return spec.columns().stream().anyMatch(column -> column.typeName().endsWith(" identity"))
                ? "SET IDENTITY_INSERT " + session.quote(spec.table()) + " ON; "
                : "";
    }

    @Override
    public Conversion guard(Session session, TableWriter.Spec spec, DbColumn column) throws SQLException {
        return switch (column.typeName().split(" ", 2)[0]) {
            case "char", "varchar", "text" ->
                SqlServerTypes.inCodePage(SqlServerCatalog.codePage(session, spec.table(), column));
            case "time" -> SqlServerTypes.timeOfDay(SqlServerCatalog.scale(session, spec.table(), column));
            default -> SqlServerTypes.guard(column);
        };
    }

    /** SQL Server cannot release a savepoint. They end with the transaction. */
    @Override
    public void release(Connection connection, Savepoint savepoint) {}

    @Override
    public String alterType(String table, String column, String type) {
        return "ALTER TABLE " + table + " ALTER COLUMN " + column + " " + type;
    }

    /** The driver makes most of its states from a number that only tells Microsoft where an error was raised. */
    @Override
    public String state(SQLException error) {
        int code = error.getErrorCode();
        return switch (code) {
            case 515 -> "23502";
            case 547 -> String.valueOf(error.getMessage()).contains(" CHECK ") ? "23514" : "23503";
            case 2601, 2627 -> "23505";
            case 2628, 8152 -> "22001";
            case 220, 232, 242, 8115 -> "22003";
            case 511, 1946 -> "22001"; // For a page, and for an index.
            case 241, 245, 8114, 8134, 8169 -> "22000";
            case 513 -> "23514"; // A rule.
            case 550 -> "44000";
            case 3609 -> "45000"; // A trigger ended the transaction.
            case 1222 -> "55P03"; // A wait for a lock timed out.
            case 18456 -> "28000";
            case 4060 -> "3D000";
            case 229, 230, 262, 297, 916, 1088, 2760 -> "42501";
            case 102, 156, 195, 207, 208, 2812, 4104, 8102, 8105 -> "42000";
            default -> code >= 50_000 ? "45000" : isAboutXml(code) ? "22000" : super.state(error);
        };
    }

    private static boolean isAboutXml(int code) {
        return code >= 9400 && code <= 9467;
    }

    @Override
    protected Pattern culprit() {
        return CULPRIT;
    }
}
