package dev.tranche.database;

import dev.tranche.config.ConnectionConfig;
import dev.tranche.config.TableName;
import dev.tranche.row.BatchReader;
import dev.tranche.row.Column;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What differs between databases. The defaults are plain JDBC, and serve any driver that has no dialect of its own. */
public interface Dialect extends ValueDialect, WritingDialect, ErrorDialect {
    /** How long a database may stay silent when the connection sets no {@code query-timeout}. */
    Duration LONGEST_SILENCE = Duration.ofHours(1);

    /** The URL as its driver takes it. */
    default String url(ConnectionConfig config) {
        return config.url();
    }

    default Connection connect(Driver driver, ConnectionConfig config, Properties properties, Path projectFolder)
            throws SQLException {
        return driver.connect(url(config), properties);
    }

    /** Tables and views. A null schema means those that need no schema to be named; a null name means all. */
    default List<TableName> tables(Session session, @Nullable String schema, @Nullable String name)
            throws SQLException {
        return JdbcCatalog.tables(session.connection(), schema, name);
    }

    /** Each partition that is listed as a table, with each table that it is a part of. */
    default List<Map.Entry<TableName, TableName>> partitions(Session session) throws SQLException {
        return List.of();
    }

    /** From the catalog: an external table may not be readable before its files exist. */
    default List<DbColumn> columns(Session session, TableName table) throws SQLException {
        return JdbcCatalog.columns(session.connection(), table, this);
    }

    /** Starts a transaction that only reads, in which zone-less and zoned times compare by {@code zone}. */
    default void beginReading(Session session, ZoneId zone) throws SQLException {
        session.connection().setReadOnly(true);
        session.connection().setAutoCommit(false);
    }

    /** Within a transaction, gives it the zone of another job. */
    default void setZone(Session session, ZoneId zone) throws SQLException {}

    default Snapshots snapshots() {
        return Snapshots::byIsolationLevel;
    }

    /** What follows a table's name where it is read window by window, to keep each from scanning all of it. */
    default String indexHint(Session session, TableName table, String windowColumn) throws SQLException {
        return "";
    }

    /** True also for a view, whose tables may well have such an index. */
    default boolean leadsAnIndex(Session session, TableName table, String column) throws SQLException {
        return JdbcCatalog.leadsAnIndex(session.connection(), table, column);
    }

    /** A query for all of a table in another database, if the name is of that kind. */
    default Optional<Sql> remoteTable(Session session, TableName name) {
        return Optional.empty();
    }

    /** If not, a query's WITH goes before the statement of which the query becomes a part. */
    default boolean allowsWithInSubquery() {
        return true;
    }

    /** Makes a connection with no transaction as good as new. False where the database has no sure way. */
    default boolean reset(Connection connection) throws SQLException {
        return false;
    }

    default Optional<QueryPlanner> planner() {
        return Optional.empty();
    }

    /** The columns that the database itself sets whenever a row is updated, as far as its catalog shows. */
    default List<String> columnsSetOnUpdate(Session session, TableName table) throws SQLException {
        return List.of();
    }

    /** Whether {@link #beginReading} can make a wall time compare with a zoned column by the job's zone. */
    default boolean takesSessionZone() {
        return false;
    }

    /** A whole number made from a value of any type. */
    default Optional<String> hashOf(String value) {
        return Optional.empty();
    }

    default Sql remainder(Sql dividend, long divisor) {
        return dividend.inParentheses().add(" % " + divisor).inParentheses();
    }

    /** A whole number that differs for any two values of a timestamp, or of a version of the database's own kind. */
    default Optional<Sql> asWholeNumber(Sql value, DbColumn described) {
        return Optional.of(Sql.of("CAST(EXTRACT(EPOCH FROM ").add(value).add(") * 1000000 AS BIGINT)"))
                .filter(any -> described.type().isTimestamp());
    }

    /** Runs a statement that may hold the user's SQL. The caller closes it. */
    default Statement execute(Session session, Sql sql) throws SQLException {
        PreparedStatement statement = session.prepare(sql.toString(), sql.binds());
        statement.setFetchSize(1000);
        statement.execute();
        return statement;
    }

    /** Moves to a statement's next result, where a procedure's error may wait behind those before it. */
    default boolean nextResult(Statement statement) throws SQLException {
        return false;
    }

    /** If not, {@link #show} puts a statement's values into its text. */
    default boolean preparesStatements() {
        return true;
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

    /** A query for a column's smallest date, given the one that selects an expression from rows that have a date. */
    default Sql earliest(String column, Function<String, Sql> select) {
        return select.apply("MIN(" + column + ")");
    }

    /** How to select a column so that {@link #read} understands it. */
    default Sql selectable(Sql expression, DbColumn column) {
        return expression;
    }

    /** Streams a query's rows. One longer than {@code mostRowBytes} ends the read. */
    default BatchReader read(Session session, Sql select, List<Column> columns, long mostRowBytes) throws SQLException {
        return new JdbcReader(session, select, columns, mostRowBytes);
    }

    /** The database's plan for a query, line by line. */
    default List<String> explain(Session session, Sql select) throws SQLException {
        return session.lines(Sql.of("EXPLAIN ").add(select));
    }

    /** What follows a table's name so that a query does not wait for rows that others have not yet committed. */
    default String withoutWaiting() {
        return "";
    }

    /** The function that counts a text's characters. */
    default String lengthFunction() {
        return "LENGTH";
    }

    /** What follows an ORDER BY so that only some of the rows are sorted and sent. */
    default String page(long offset, int rows) {
        return " OFFSET " + offset + " ROWS FETCH NEXT " + rows + " ROWS ONLY";
    }

    /** A text column as ASCII's rules see it, where those are much faster than a locale's. */
    default String withoutLocale(String column) {
        return column;
    }

    /** A text column of any length, as something to sort by. */
    default String sortable(String column) {
        return withoutLocale(column);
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
}
