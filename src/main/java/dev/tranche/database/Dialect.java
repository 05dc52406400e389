package dev.tranche.database;

import static java.util.stream.Collectors.joining;

import dev.tranche.config.ConnectionConfig;
import dev.tranche.config.TableName;
import dev.tranche.config.UserSql;
import dev.tranche.row.BatchReader;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.Reject;
import dev.tranche.row.Storage;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What differs between databases. The defaults are plain JDBC, and serve any driver that has no dialect of its own. */
public interface Dialect extends Storage {
    /** How long a database may stay silent when the connection sets no {@code query-timeout}. */
    Duration LONGEST_SILENCE = Duration.ofHours(1);

    default Connection connect(Driver driver, ConnectionConfig config, Properties properties, Path projectFolder)
            throws SQLException {
        return driver.connect(config.url(), properties);
    }

    /** Tables and views. A null schema means those that need no schema to be named; a null name means all. */
    default List<TableName> tables(Session session, @Nullable String schema, @Nullable String name)
            throws SQLException {
        return JdbcCatalog.tables(session.connection(), schema, name);
    }

    /** From the catalog: an external table may not be readable before its files exist. */
    default List<DbColumn> columns(Session session, TableName table) throws SQLException {
        return JdbcCatalog.columns(session.connection(), table, this);
    }

    default ColumnType typeOf(JdbcType type) {
        return type.standardMapping();
    }

    /** For the tables that Tranche creates, and for casts. */
    default String typeName(ColumnType type) {
        return JdbcType.standardName(type);
    }

    /** What the driver is given for a value. */
    default Object bindable(Object value) {
        return value;
    }

    /** Starts a transaction that only reads, in which zone-less and zoned times compare by {@code zone}. */
    default void beginReading(Session session, ZoneId zone) throws SQLException {
        session.connection().setReadOnly(true);
        session.connection().setAutoCommit(false);
    }

    /** Present where several connections can read the same state of the data. */
    default Optional<SharedSnapshots> snapshots() {
        return Optional.empty();
    }

    default Optional<Insight> insight() {
        return Optional.empty();
    }

    /** Makes a reading transaction usable again after a statement failed. */
    default void recover(Session session) throws SQLException {
        session.connection().rollback();
    }

    /** Runs a statement that may hold the user's SQL. The caller closes it. */
    default Statement execute(Session session, Sql sql) throws SQLException {
        PreparedStatement statement = session.prepare(sql.toString(), sql.binds());
        statement.setFetchSize(1000);
        statement.execute();
        return statement;
    }

    /** The statement as the database receives it. */
    default String show(Sql sql) {
        return sql.toString();
    }

    /** The query, changed to return its columns and no rows. */
    default Sql withoutRows(Sql select, List<Sql> conditions) {
        return SourceQuery.where(
                select,
                Stream.concat(conditions.stream(), Stream.of(Sql.of("1 = 0"))).toList());
    }

    /** How to select a column so that {@link #read} understands it. */
    default Sql selectable(Sql expression, DbColumn column) {
        return expression;
    }

    /** Streams a query's rows. One longer than {@code mostRowBytes} ends the read. */
    default BatchReader read(Session session, Sql select, List<Column> columns, long mostRowBytes) throws SQLException {
        return new JdbcReader(session, execute(session, select), columns, mostRowBytes);
    }

    /** If not, only ASCII is sure to be stored. */
    default boolean storesUnicode(Session session) throws SQLException {
        return true;
    }

    /** Asks the server to stop what it is doing for a connection. */
    default void cancel(Connection connection, @Nullable Statement latest) throws SQLException {
        if (latest != null && !latest.isClosed()) {
            latest.cancel();
        }
    }

    /** Whether this database, reading a CSV file, takes bare hex digits for the bytes' own text. */
    default boolean needsHexPrefix() {
        return false;
    }

    /** A load target's columns, with what the database fills in itself. */
    default List<DbColumn> targetColumns(Session session, TableName table) throws SQLException {
        return columns(session, table);
    }

    default List<String> primaryKey(Session session, TableName table) throws SQLException {
        return JdbcCatalog.primaryKey(session.connection(), table);
    }

    /** The tables whose rows a delete from this one would delete or change. */
    default List<TableName> cascadesTo(Session session, TableName table) throws SQLException {
        return JdbcCatalog.cascadesTo(session.connection(), table);
    }

    /** Starts a load's transaction. It must see the error rows that a second connection commits meanwhile. */
    default void beginWriting(Session session, ZoneId zone) throws SQLException {
        session.connection().setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
        session.connection().setAutoCommit(false);
    }

    /** Makes deferred constraints judge each row as it is written, and not the whole load as it commits. */
    default void checkConstraintsAtOnce(Session session) throws SQLException {}

    default TableWriter writer(Session session, TableWriter.Spec spec) throws SQLException {
        return new JdbcWriter(session, spec);
    }

    /** With a bind for each column, in order. */
    default String insertStatement(Session session, TableWriter.Spec spec) {
        return JdbcWriter.insertStatement(session, spec);
    }

    /** With a bind for each column, in order. */
    default String mergeStatement(Session session, TableWriter.Spec spec) {
        return JdbcWriter.mergeStatement(
                session, spec, rowsOfBinds(session, "s", "tranche_row", DbColumn.plain(spec.columns()), 1), "");
    }

    /** A table to put after FROM: in each row its number, counted from 0, and then a bind for each column. */
    default String rowsOfBinds(Session session, String alias, String number, List<Column> columns, int rows) {
        String binds = columns.stream()
                .map(column -> ", CAST(? AS " + typeName(column.type()) + ")")
                .collect(joining());
        return IntStream.range(0, rows)
                        .mapToObj(row -> "(" + row + binds + ")")
                        .collect(joining(", ", "(VALUES ", ") "))
                + alias + " (" + number + session.list(Column.names(columns), ", %s", "") + ")";
    }

    /** Compares a column with a value of its {@link ColumnType}, which for a type of the database's own is text. */
    default String equalsText(String column, String value, DbColumn described) {
        return column + " = " + value;
    }

    /** The user's SQL, fit to stand in a prepared statement. */
    default UserSql preparable(UserSql sql) {
        return sql;
    }

    default void bind(PreparedStatement statement, int index, ColumnVector values, int row) throws SQLException {
        JdbcWriter.bind(this, statement, index, values, row);
    }

    /** False for an error that would strike any row, such as a lost connection, a full disk or a deadlock. */
    default boolean isAboutARow(SQLException error) {
        return Refusals.isAboutARow(error.getSQLState());
    }

    default Reject.Reason reason(SQLException refusal, TableName table) {
        return Refusals.reason(refusal, table);
    }

    default void release(Connection connection, Savepoint savepoint) throws SQLException {
        connection.releaseSavepoint(savepoint);
    }

    /** An insert that takes one array of texts for each column, where that is much faster than a batch. */
    default Optional<String> insertFromArrays(Session session, TableName table, List<DbColumn> columns) {
        return Optional.empty();
    }

    /** What gives an existing column another type. */
    default String alterType(String table, String column, String type) {
        return "ALTER TABLE " + table + " ALTER COLUMN " + column + " SET DATA TYPE " + type;
    }

    /** How a run reads one state of the data over several connections. */
    interface SharedSnapshots {
        /**
         * Takes a snapshot in a new reading transaction, with the tables that {@code probe} reads locked against
         * TRUNCATE and ALTER.
         *
         * @return the name by which others join while this session lives
         */
        String take(Session session, ZoneId zone, Sql probe) throws SQLException;

        /** As {@link #take}, but for the snapshot that a live session named. */
        String join(Session session, ZoneId zone, Sql probe, String snapshot) throws SQLException;
    }
}
