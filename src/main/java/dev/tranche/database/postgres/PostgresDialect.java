package dev.tranche.database.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tranche.config.ConnectionConfig;
import dev.tranche.config.TableName;
import dev.tranche.config.UserSql;
import dev.tranche.database.DbColumn;
import dev.tranche.database.Dialect;
import dev.tranche.database.ForeignKey;
import dev.tranche.database.ImpatientSockets;
import dev.tranche.database.JdbcType;
import dev.tranche.database.KeySequence;
import dev.tranche.database.QueryPlanner;
import dev.tranche.database.Refusals;
import dev.tranche.database.Session;
import dev.tranche.database.Snapshots;
import dev.tranche.database.SourceQuery;
import dev.tranche.database.Sql;
import dev.tranche.database.TableDesign;
import dev.tranche.database.TableWriter;
import dev.tranche.row.Batch;
import dev.tranche.row.BatchReader;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.Conversion;
import dev.tranche.row.Reject;
import dev.tranche.row.ValueText;
import dev.tranche.row.Values;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

public final class PostgresDialect implements Dialect {
    @Override
    public Connection connect(Driver driver, ConnectionConfig config, Properties properties, Path projectFolder)
            throws SQLException {
        // The server's own timeout comes first, and gives the better message.
        Duration silence = config.queryTimeout() == null
                ? LONGEST_SILENCE
                : config.queryTimeout().plusSeconds(10);
        properties.putIfAbsent("ApplicationName", "tranche");
        properties.putIfAbsent("loginTimeout", "30");
        properties.putIfAbsent("socketTimeout", Long.toString(silence.toSeconds()));
        properties.putIfAbsent("socketFactory", ImpatientSockets.class.getName());
        properties.putIfAbsent("tcpKeepAlive", "true");

        // A pooler hands the session to another client, whose driver would give its statements the same names.
        properties.putIfAbsent("prepareThreshold", "0");
        return driver.connect(config.url(), properties);
    }

    @Override
    public boolean reset(Connection connection) throws SQLException {
        String name = connection.getClientInfo("ApplicationName");
        connection.setAutoCommit(true);
        try (Statement statement = connection.createStatement()) {
            statement.execute("DISCARD ALL");
        }
        connection.setClientInfo("ApplicationName", name);
        return true;
    }

    @Override
    public List<TableName> tables(Session session, @Nullable String schema, @Nullable String name) throws SQLException {
        return PostgresCatalog.tables(session, schema, name);
    }

    @Override
    public List<Map.Entry<TableName, TableName>> partitions(Session session) throws SQLException {
        return PostgresCatalog.partitions(session);
    }

    @Override
    public List<DbColumn> columns(Session session, TableName table) throws SQLException {
        return PostgresCatalog.columns(session, table);
    }

    @Override
    public ColumnType typeOf(JdbcType type) {
        return PostgresTypes.of(type.name(), type.precision(), type.scale());
    }

    @Override
    public String typeName(ColumnType type) {
        return switch (type.kind()) {
            case TEXT, OTHER -> type.size() == 0 ? "text" : Dialect.super.typeName(type);
            case ANY_DECIMAL -> "numeric";
            case BINARY -> "bytea";
            default -> Dialect.super.typeName(type);
        };
    }

    @Override
    public void beginReading(Session session, ZoneId zone) throws SQLException {
        PostgresSnapshots.begin(session, zone, "");
    }

    @Override
    public Optional<String> hashOf(String value) {
        return Optional.of("hashtext(" + value + "::text)");
    }

    @Override
    public Snapshots snapshots() {
        return new PostgresSnapshots();
    }

    @Override
    public boolean takesSessionZone() {
        return true;
    }

    /** Infinity has no number. */
    @Override
    public Optional<Sql> asWholeNumber(Sql value, DbColumn described) {
        return Optional.of(Sql.of("(least(greatest(date_part('epoch', ")
                        .add(value)
                        .add("), -9e12), 9e12) * 1000000)::int8"))
                .filter(any -> described.type().isTimestamp());
    }

    /** Not prepared, so that a {@code ?} in the user's SQL stays the JSON operator that it is. */
    @Override
    public Statement execute(Session session, Sql sql) throws SQLException {
        Statement statement = session.connection().createStatement();
        statement.setEscapeProcessing(false);
        statement.setFetchSize(1000);
        statement.execute(show(sql));
        return statement;
    }

    @Override
    public boolean preparesStatements() {
        return false;
    }

    /** COPY takes no binds, so values become typed literals. They are rendered from dates, never from text. */
    @Override
    public String show(Sql sql) {
        return sql.render(value -> {
            boolean zoned = value instanceof OffsetDateTime;
            boolean date = value instanceof LocalDate;
            var vector = new ColumnVector(date ? ColumnType.DATE : ColumnType.timestamp(9, zoned), 1);
            if (!Values.tryAdd(vector, value)) {
                throw new IllegalArgumentException(value + " is not a date");
            }
            String text = requireNonNull(ValueText.of(vector, 0)).replace(".000000000", "");
            return (date ? "date '" : zoned ? "timestamptz '" : "timestamp '") + text + "'";
        });
    }

    /** With a false condition the planner would skip, and so not lock, a table's partitions. */
    @Override
    public Sql withoutRows(Sql select, List<Sql> conditions) {
        return SourceQuery.where(select, conditions).add(" LIMIT 0");
    }

    @Override
    public Sql selectable(Sql expression, DbColumn column) {
        return PostgresTypes.selectable(expression, column);
    }

    @Override
    public BatchReader read(Session session, Sql select, List<Column> columns, long mostRowBytes) throws SQLException {
        return new CopyReader(session, "COPY (" + show(select) + ") TO STDOUT (FORMAT binary)", columns, mostRowBytes);
    }

    @Override
    public boolean needsHexPrefix() {
        return true;
    }

    @Override
    public boolean storesUnicode(Session session) throws SQLException {
        return "UTF8".equals(session.connection().unwrap(PGConnection.class).getParameterStatus("server_encoding"));
    }

    /** PostgreSQL's text cannot hold a NUL. */
    @Override
    public Conversion spelling(ColumnType stored) {
        return !stored.isTextual()
                ? Conversion.NONE
                : (values, misfits) -> {
                    byte[] text = values.bytes();
                    for (int at = 0, row = 0, end = values.byteCount(); at < end; at++) {
                        if (text[at] == 0) {
                            while (values.end(row) <= at) {
                                row++;
                            }
                            misfits.add(row, "holds a NUL character, which PostgreSQL cannot store");
                        }
                    }
                    return values;
                };
    }

    @Override
    public List<DbColumn> targetColumns(Session session, TableName table) throws SQLException {
        return PostgresTarget.columns(session, table);
    }

    @Override
    public List<String> primaryKey(Session session, TableName table) throws SQLException {
        return PostgresTarget.primaryKey(session, table);
    }

    @Override
    public List<ForeignKey> keysTo(Session session, List<TableName> parents) throws SQLException {
        return PostgresTarget.keysTo(session, parents);
    }

    @Override
    public void deleteKeys(Session session, TableName table, List<DbColumn> key, Batch keys) throws SQLException {
        PostgresTarget.deleteKeys(session, table, key, keys);
    }

    /** By their text where equality overlooks something, as with 1.0 and 1.00, or is not defined, as for JSON. */
    @Override
    public Optional<String> differs(String one, String other, DbColumn column) {
        boolean equalMeansSame = switch (column.type().kind()) {
            case BOOLEAN, INTEGER, DECIMAL, DATE, TIMESTAMP, TIMESTAMP_TZ, BINARY -> true;
            default -> false;
        };
        return Optional.of(
                equalMeansSame
                        ? one + " IS DISTINCT FROM " + other
                        : one + "::text IS DISTINCT FROM " + other + "::text COLLATE \"C\"");
    }

    @Override
    public TableDesign design() {
        return new PostgresDesign();
    }

    @Override
    public void setZone(Session session, ZoneId zone) throws SQLException {
        session.execute(Sql.of(PostgresSnapshots.settings(session, zone)));
    }

    @Override
    public List<TableName> withTablesBeneath(Session session, TableName target) throws SQLException {
        return PostgresTarget.withTablesBeneath(session, target);
    }

    @Override
    public List<KeySequence> keySequences(Session session, TableName table) throws SQLException {
        return PostgresSequences.of(session, table);
    }

    @Override
    public void beginWriting(Session session, ZoneId zone) throws SQLException {
        Dialect.super.beginWriting(session, zone);
        setZone(session, zone);
    }

    @Override
    public void checkConstraintsAtOnce(Session session) throws SQLException {
        session.execute(Sql.of("SET CONSTRAINTS ALL IMMEDIATE"));
    }

    @Override
    public TableWriter writer(Session session, TableWriter.Spec spec) throws SQLException {
        return new PostgresWriter(session, spec);
    }

    @Override
    public String equalsText(String column, String value, DbColumn described) {
        return switch (described.typeName()) {
            case "bpchar" -> column + " = " + value + "::bpchar";
            case "uuid" ->
                column + " = CASE WHEN " + value + " ~* '^[0-9a-f]{8}(-?[0-9a-f]{4}){4}[0-9a-f]{8}$' THEN " + value
                        + "::uuid END";
            default -> PostgresTypes.selectable(Sql.of(column), described) + " = " + value;
        };
    }

    @Override
    public UserSql preparable(UserSql sql) {
        return sql.withQuestionMarksDoubled();
    }

    /** The server would cut a longer name without an error. */
    @Override
    public boolean takesTableName(Session session, String name) throws SQLException {
        return session.query("SELECT ?::text::name::text = ?", row -> row.getBoolean(1), name, name)
                .get(0);
    }

    /** The routine tells a row that is too big from other limits, in whatever language the message is. */
    @Override
    public Optional<String> widthLimit(SQLException error) {
        if ("54011".equals(error.getSQLState())) {
            return Optional.of("PostgreSQL allows a table 1,600 columns");
        }
        ServerErrorMessage said = error instanceof PSQLException own ? own.getServerErrorMessage() : null;
        return said != null && "RelationGetBufferForTuple".equals(said.getRoutine())
                ? Optional.of("PostgreSQL keeps a row's short values within one page of 8 kB")
                : Optional.empty();
    }

    static String literal(String text) {
        return "E'" + text.replace("\\", "\\\\").replace("'", "''") + "'";
    }

    static Reject.Reason reason(String code, String object, String message, String detail, TableName table) {
        // Messages about constraints keep the values in their detail; those about a value quote it.
        String summary = code.startsWith("22") ? message.replaceFirst("(?s):? \".*\"", "") : message;
        return Refusals.reason(
                code,
                object.isEmpty() ? table.name() : object,
                summary,
                detail.isEmpty() ? message : message + ". " + detail);
    }

    @Override
    public Optional<String> insertFromArrays(Session session, TableName table, List<DbColumn> columns) {
        // Texts keep their own type here, since a cast would cut one that is too long.
        return Optional.of("INSERT INTO " + session.quote(table) + " ("
                + session.list(DbColumn.names(columns), "%s", ", ") + ") SELECT "
                + columns.stream()
                        .map(column ->
                                "unnest(?::text[])" + (column.type().isTextual() ? "" : "::" + typeName(column.type())))
                        .collect(joining(", ")));
    }

    @Override
    public void cancel(Connection connection, @Nullable Statement latest) throws SQLException {
        connection.unwrap(PGConnection.class).cancelQuery();
    }

    @Override
    public Optional<QueryPlanner> planner() {
        return Optional.of(new PostgresPlanner());
    }

    @Override
    public String withoutLocale(String column) {
        return column + " COLLATE \"C\"";
    }
}
