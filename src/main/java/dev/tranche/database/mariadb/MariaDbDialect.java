package dev.tranche.database.mariadb;

import dev.tranche.config.ConnectionConfig;
import dev.tranche.config.TableName;
import dev.tranche.config.UserSql;
import dev.tranche.database.DbColumn;
import dev.tranche.database.ForeignKey;
import dev.tranche.database.ImpatientSockets;
import dev.tranche.database.ImplicitCommits;
import dev.tranche.database.JdbcType;
import dev.tranche.database.JdbcWriter;
import dev.tranche.database.Session;
import dev.tranche.database.Snapshots;
import dev.tranche.database.Sql;
import dev.tranche.database.TableDesign;
import dev.tranche.database.TableWriter;
import dev.tranche.database.ValueCheck;
import dev.tranche.database.VendorDialect;
import dev.tranche.row.Batch;
import dev.tranche.row.BatchReader;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import dev.tranche.row.Conversion;
import dev.tranche.row.Period;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An instance serves one connection. Its session is in UTC, the one zone in which a TIMESTAMP's text is its instant. */
public final class MariaDbDialect extends VendorDialect {
    /** They come last in the URL, so that nothing overrides them. */
    private static final String DRIVER_OPTIONS = "tinyInt1isBit=false&yearIsDateType=false&useAffectedRows=false"
            + "&allowLocalInfile=false&useServerPrepStmts=false&cachePrepStmts=false&autocommit=true";

    private static final Pattern CULPRIT = Pattern.compile(
            "for key '(?:[^'.]*\\.)?([^']+)'$|CONSTRAINT `([^`]+)`"
                    + "|^Check constraint '([^']+)'|[Cc]olumn (?:'([^']+)'|(?:`[^`]*`\\.)*`([^`]+)`) (?:at row \\d+|cannot be null)$");

    private final Optional<BinaryReader.Fields> driverFields = BinaryReader.Fields.find();
    private @Nullable String xaTransaction;
    private boolean isMariaDb;
    private boolean timestampsAreUnsigned;
    private PacketLimit packetLimit = new PacketLimit(Long.MAX_VALUE);

    @Override
    public String url(ConnectionConfig config) {
        String url = config.url().replaceFirst("^jdbc:mysql:", "jdbc:mariadb:");
        return url + (url.contains("?") ? "&" : "?") + DRIVER_OPTIONS;
    }

    @Override
    public Connection connect(Driver driver, ConnectionConfig config, Properties properties, Path projectFolder)
            throws SQLException {
        properties.putIfAbsent("socketTimeout", silenceMillis(config));
        properties.putIfAbsent("socketFactory", ImpatientSockets.class.getName());
        Connection connection = driver.connect(url(config), properties);
        try (Statement statement = connection.createStatement()) {
            isMariaDb = connection.getMetaData().getDatabaseProductName().equals("MariaDB");
            statement.execute(settings(config));
            timestampsAreUnsigned = isMariaDb
                    && Session.collect(
                                    statement.executeQuery("SELECT FROM_UNIXTIME(1 << 31) IS NOT NULL"),
                                    row -> row.getBoolean(1))
                            .get(0);
            packetLimit = new PacketLimit(
                    Session.collect(statement.executeQuery("SELECT @@max_allowed_packet"), row -> row.getLong(1))
                            .get(0));
            return connection;
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }

    /** The server's other SQL modes stay, since the user's SQL is written for them. */
    private String settings(ConnectionConfig config) {
        return "SET time_zone = '+00:00', sql_select_limit = 18446744073709551615, foreign_key_checks = 1,"
                + " unique_checks = 1, net_write_timeout = " + LONGEST_SILENCE.toSeconds()
                + ", lock_wait_timeout = " + lockWait(config).toSeconds()
                + ", sql_mode = TRIM(BOTH ',' FROM REPLACE(CONCAT(',', @@sql_mode,"
                + " ',STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION'), ',EMPTY_STRING_IS_NULL,', ','))"
                // InnoDB would refuse a wide error table for the longest row that it could ever have.
                + (isMariaDb ? ", innodb_strict_mode = OFF" : "");
    }

    @Override
    public List<TableName> tables(Session session, @Nullable String schema, @Nullable String name) throws SQLException {
        return MariaDbCatalog.tables(session, schema, name);
    }

    @Override
    public List<DbColumn> columns(Session session, TableName table) throws SQLException {
        return MariaDbCatalog.columns(session, table);
    }

    /**
     * For a window that is a sixth of the table the planner prefers a full scan, not knowing that the other five follow.
     * Naming every index leaves it the choice among them.
     */
    @Override
    public String indexHint(Session session, TableName table, String windowColumn) throws SQLException {
        List<String> indexes = MariaDbCatalog.indexesIfOneLeadsWith(session, table, windowColumn);
        return indexes.isEmpty() ? "" : " FORCE INDEX (" + session.list(indexes, "%s", ", ") + ")";
    }

    @Override
    public ColumnType typeOf(JdbcType type) {
        return MariaDbTypes.of(type.name(), type.precision(), type.scale());
    }

    @Override
    public String typeName(ColumnType type) {
        return MariaDbTypes.name(type);
    }

    /** An index takes a bound that no TIMESTAMP can hold for the zero date. They end in 2038, or from 11.5 in 2106. */
    @Override
    public Optional<Period> dateRange(DbColumn column) {
        return column.type().isZoned()
                ? Optional.of(new Period(
                        LocalDateTime.ofEpochSecond(1, 0, ZoneOffset.UTC),
                        LocalDateTime.ofEpochSecond(1L << (timestampsAreUnsigned ? 32 : 31), 0, ZoneOffset.UTC)))
                : super.dateRange(column);
    }

    /** A float's shortest text, read as a double and then narrowed, is not always that float. */
    @Override
    public Object bindable(Object value) {
        if (value instanceof OffsetDateTime time) {
            return LocalDateTime.ofInstant(time.toInstant(), ZoneOffset.UTC);
        }
        return value instanceof Float single ? (Object) single.doubleValue() : value;
    }

    /** The driver would give a TIMESTAMP the JVM's zone. */
    @Override
    public @Nullable Object value(ResultSet row, int index, ColumnType type) throws SQLException {
        if (!type.isZoned()) {
            return super.value(row, index, type);
        }
        LocalDateTime time = row.getObject(index, LocalDateTime.class);
        return time == null ? null : time.atOffset(ZoneOffset.UTC);
    }

    @Override
    public @Nullable Object windowKey(ResultSet row, ColumnType type) throws SQLException {
        return driverFields.isPresent()
                ? BinaryReader.windowKey(driverFields.get(), row, type)
                : GetterReader.windowKey(row, type);
    }

    @Override
    public String typedBind(ColumnType type) {
        return type.isTemporal() ? super.typedBind(type) : "?";
    }

    @Override
    public String rowsOfBinds(Session session, String alias, String number, List<Column> columns, int rows) {
        return unionOfBinds(session, alias, number, columns, rows);
    }

    @Override
    public String equalsText(String column, String value, DbColumn described) {
        return column + " = " + (value.equals("?") ? value : MariaDbTypes.inCollationOf(described, value));
    }

    @Override
    public void beginReading(Session session, ZoneId zone) throws SQLException {
        session.command("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY");
        session.connection().setAutoCommit(false);
    }

    @Override
    public Optional<String> hashOf(String value) {
        return Optional.of("CRC32(" + value + ")");
    }

    @Override
    public Snapshots snapshots() {
        return new MariaDbSnapshots();
    }

    @Override
    public List<String> columnsSetOnUpdate(Session session, TableName table) throws SQLException {
        return MariaDbCatalog.columnsSetOnUpdate(session, table);
    }

    @Override
    public Optional<Sql> asWholeNumber(Sql value, DbColumn described) {
        return Optional.of(Sql.of("TIMESTAMPDIFF(MICROSECOND, '1970-01-01', ")
                        .add(value)
                        .add(")"))
                .filter(any -> described.type().isTimestamp());
    }

    /** A query is described just as it will be read. Not every other statement can be prepared on the server. */
    @Override
    public Statement execute(Session session, Sql sql) throws SQLException {
        if (!sql.toString().startsWith("SELECT ")) {
            return super.execute(session, sql);
        }
        PreparedStatement statement = BinaryReader.prepare(session, sql);
        statement.setFetchSize(1000);
        statement.execute();
        return statement;
    }

    /** MySQL's MIN gives NULL for a date such as 2024-02-31, as if there were no more rows. */
    @Override
    public Sql earliest(String column, Function<String, Sql> select) {
        return isMariaDb
                ? super.earliest(column, select)
                : select.apply(column).add(" ORDER BY " + column + " LIMIT 1");
    }

    @Override
    public Sql selectable(Sql expression, DbColumn column) {
        if (column.typeName().equals("TIME")
                || (driverFields.isEmpty() && column.type().isTemporal())) {
            return Sql.of("CAST(").add(expression).add(" AS CHAR)");
        }
        return column.typeName().equals("BIT") ? Sql.of("CAST(").add(expression).add(" AS UNSIGNED)") : expression;
    }

    @Override
    public BatchReader read(Session session, Sql select, List<Column> columns, long mostRowBytes) throws SQLException {
        return driverFields.isPresent()
                ? new BinaryReader(driverFields.get(), session, select, columns, mostRowBytes)
                : new GetterReader(session, select, columns, mostRowBytes);
    }

    @Override
    public List<String> explain(Session session, Sql select) throws SQLException {
        return session.lines(Sql.of("EXPLAIN FORMAT=JSON ").add(select));
    }

    @Override
    public List<DbColumn> targetColumns(Session session, TableName table) throws SQLException {
        for (TableName written : withTablesBeneath(session, table)) {
            MariaDbCatalog.requireTransactions(session, written);
        }
        return columns(session, table);
    }

    @Override
    public List<String> primaryKey(Session session, TableName table) throws SQLException {
        return MariaDbCatalog.primaryKey(session, table);
    }

    @Override
    protected List<TableName> directlyBeneath(Session session, TableName view) throws SQLException {
        return MariaDbCatalog.namedBy(session, view);
    }

    @Override
    public List<ForeignKey> keysTo(Session session, List<TableName> parents) throws SQLException {
        return MariaDbCatalog.keysTo(session, parents);
    }

    @Override
    public TableDesign design() {
        return new MariaDbDesign(isMariaDb);
    }

    /** In an XA transaction the server refuses whatever would commit, even deep in a procedure. */
    @Override
    public void forbidCommits(Session session, List<UserSql> statements) throws SQLException {
        ImplicitCommits.refuse(session, statements);
        xaTransaction = "'tranche-" + UUID.randomUUID() + "'";
        session.command("XA START " + xaTransaction);
    }

    @Override
    public void commit(Session session) throws SQLException {
        if (xaTransaction == null) {
            super.commit(session);
        } else {
            session.command("XA END " + xaTransaction);
            session.command("XA COMMIT " + xaTransaction + " ONE PHASE");
        }
    }

    /** ON DUPLICATE KEY heeds every unique index, and so would overwrite a row that has another key. */
    @Override
    public TableWriter writer(Session session, TableWriter.Spec spec) throws SQLException {
        TableWriter writer = spec.merges() && !MariaDbCatalog.isOnlyUniqueIndex(session, spec.table(), spec.key())
                ? JdbcWriter.updatingFirst(session, spec)
                : super.writer(session, spec);
        return packetLimit.around(writer, session, spec.table());
    }

    @Override
    public String mergeStatement(Session session, TableWriter.Spec spec) {
        return insertStatement(session, spec) + " ON DUPLICATE KEY UPDATE "
                + session.list(DbColumn.names(spec.columns()), "%s = VALUES(%s)", ", ");
    }

    @Override
    public Conversion guard(Session session, TableWriter.Spec spec, DbColumn column) {
        return MariaDbTypes.guard(column);
    }

    @Override
    public List<ValueCheck> serverChecks(Session session, TableName table, DbColumn column) {
        return MariaDbChecks.of(session, table, column);
    }

    @Override
    public void requireSendable(Session session, TableName table, Batch row) {
        packetLimit.require(session, table, row, 0);
    }

    @Override
    public Optional<String> widthLimit(SQLException error) {
        return switch (error.getErrorCode()) {
            case 1117 -> Optional.of("InnoDB allows a table 1,017 columns");
            case 1118 -> Optional.of("InnoDB keeps a row's short values within half of innodb_page_size");
            default -> Optional.empty();
        };
    }

    @Override
    public String tableOptions() {
        return " ENGINE=InnoDB ROW_FORMAT=DYNAMIC CHARACTER SET utf8mb4 COLLATE utf8mb4_bin";
    }

    @Override
    public String alterType(String table, String column, String type) {
        return "ALTER TABLE " + table + " MODIFY " + column + " " + type;
    }

    @Override
    public String state(SQLException error) {
        return switch (error.getErrorCode()) {
            case 1048 -> "23502";
            case 1216, 1217, 1451, 1452 -> "23503";
            case 1062, 1586 -> "23505";
            case 3819, 4025 -> "23514";
            case 1526 -> "23000"; // No partition takes the row.
            case 1265, 1366 -> "22000";
            case 1369 -> "44000";
            case 1644 -> "45000";
            case 1044, 1142, 1143, 1227, 1370 -> "42501";
            case 1399 -> "2D000";
            case 1205 -> "55P03"; // A wait for a lock timed out.
            default -> super.state(error);
        };
    }

    @Override
    protected Pattern culprit() {
        return CULPRIT;
    }

    @Override
    public String page(long offset, int rows) {
        return " LIMIT " + rows + " OFFSET " + offset;
    }
}
