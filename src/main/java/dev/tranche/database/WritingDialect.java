package dev.tranche.database;

import dev.tranche.config.TableName;
import dev.tranche.config.UserSql;
import dev.tranche.row.Batch;
import dev.tranche.row.Conversion;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** How a database takes a load, and the tables that Tranche keeps in it. */
public interface WritingDialect {
    /** A load target's columns, with what the database fills in itself. */
    default List<DbColumn> targetColumns(Session session, TableName table) throws SQLException {
        return session.dialect().columns(session, table);
    }

    default List<String> primaryKey(Session session, TableName table) throws SQLException {
        return JdbcCatalog.primaryKey(session.connection(), table);
    }

    /** A target, and all that a write to it may reach. */
    default List<TableName> withTablesBeneath(Session session, TableName target) throws SQLException {
        return List.of(target);
    }

    /** None where an insert of a value moves its column's counter by itself. */
    default List<KeySequence> keySequences(Session session, TableName table) throws SQLException {
        return List.of();
    }

    /** The foreign keys that refer to these tables. */
    default List<ForeignKey> keysTo(Session session, List<TableName> parents) throws SQLException {
        var keys = new ArrayList<ForeignKey>();
        for (TableName parent : parents) {
            keys.addAll(JdbcCatalog.keysTo(session.connection(), parent));
        }
        return keys;
    }

    /** The tables whose rows a delete from this one would delete or change. */
    default List<TableName> cascadesTo(Session session, TableName table) throws SQLException {
        return keysTo(session, withTablesBeneath(session, table)).stream()
                .filter(ForeignKey::cascades)
                .map(ForeignKey::child)
                .toList();
    }

    /** The names of the table's foreign keys to itself. */
    default List<String> keysToItself(Session session, TableName table) throws SQLException {
        return keysTo(session, List.of(table)).stream()
                .filter(ForeignKey::isToItself)
                .map(ForeignKey::name)
                .toList();
    }

    /** Starts a load's transaction. It must see the error rows that a second connection commits meanwhile. */
    default void beginWriting(Session session, ZoneId zone) throws SQLException {
        session.connection().setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
        session.connection().setAutoCommit(false);
    }

    /** Makes deferred constraints judge each row as it is written, and not the whole load as it commits. */
    default void checkConstraintsAtOnce(Session session) throws SQLException {}

    /** Has a key that is {@link ForeignKey#deferrable} wait for {@link #checkConstraintsAtOnce}. */
    default void defer(Session session, ForeignKey key) throws SQLException {
        session.command("SET CONSTRAINTS " + session.quote(key.child().sibling(key.name())) + " DEFERRED");
    }

    /** Deletes the rows whose values in the {@code key} columns are those of a row of the batch. */
    default void deleteKeys(Session session, TableName table, List<DbColumn> key, Batch keys) throws SQLException {
        JdbcWriter.deleteKeys(session, table, key, keys);
    }

    /** Whether two values of a column's type differ in any way, NULL being like NULL. Empty where that cannot be told. */
    default Optional<String> differs(String one, String other, DbColumn column) {
        return Optional.empty();
    }

    /** The clause of a MERGE that updates a row only under a condition. */
    default String whenMatched(String condition, String update) {
        return " WHEN MATCHED AND (" + condition + ") THEN " + update;
    }

    default TableDesign design() {
        return new TableDesign() {};
    }

    default TableWriter writer(Session session, TableWriter.Spec spec) throws SQLException {
        return new JdbcWriter(session, spec);
    }

    /** With a bind for each column, in order. */
    default String insertStatement(Session session, TableWriter.Spec spec) {
        return JdbcWriter.insertStatement(session, spec);
    }

    /** With a bind for each column, in order. */
    default String mergeStatement(Session session, TableWriter.Spec spec) {
        String row = session.dialect().rowsOfBinds(session, "s", "tranche_row", DbColumn.plain(spec.columns()), 1);
        return JdbcWriter.mergeStatement(session, spec, row, "");
    }

    /** Fails if the savepoint is gone, and with it what was written before. */
    default void rollBackTo(Session session, Savepoint savepoint) throws SQLException {
        session.connection().rollback(savepoint);
    }

    default void release(Connection connection, Savepoint savepoint) throws SQLException {
        connection.releaseSavepoint(savepoint);
    }

    /** What gives an existing column another type. */
    default String alterType(String table, String column, String type) {
        return "ALTER TABLE " + table + " ALTER COLUMN " + column + " SET DATA TYPE " + type;
    }

    /** What follows the columns when Tranche creates a table of its own. */
    default String tableOptions() {
        return "";
    }

    /** Called once a load's transaction has begun, if the user's statements will run in it. They must not commit it. */
    default void forbidCommits(Session session, List<UserSql> statements) throws SQLException {}

    /** A query for the open transaction's id, where a procedure can end that transaction all the same. */
    default Optional<Sql> transactionId() {
        return Optional.empty();
    }

    /** Whether a statement's binds for such a column must follow those for all others. */
    default boolean bindsLast(DbColumn column) {
        return false;
    }

    /** Runs a call that sends rows in one message. */
    default <T> T send(Session session, Session.Call<T> call) throws SQLException {
        return call.call();
    }

    default void commit(Session session) throws SQLException {
        session.connection().commit();
    }

    /** Finds the values that a column of the target would take, but would change without a word. */
    default Conversion guard(Session session, TableWriter.Spec spec, DbColumn column) throws SQLException {
        return Conversion.NONE;
    }

    /** Finds more such values, where only the server can tell. */
    default List<ValueCheck> serverChecks(Session session, TableName table, DbColumn column) throws SQLException {
        return List.of();
    }

    /** Fails, naming the limit, if a batch of one row is more than the server takes in a statement. */
    default void requireSendable(Session session, TableName table, Batch row) {}

    /** Whether a new table would get this name whole. */
    default boolean takesTableName(Session session, String name) throws SQLException {
        int most = session.connection().getMetaData().getMaxTableNameLength();
        return most == 0 || name.length() <= most;
    }
}
