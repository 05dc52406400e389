package dev.tranche.database;

import static java.util.stream.Collectors.joining;

import dev.tranche.config.UserSql;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.Period;
import dev.tranche.row.Storage;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A database's types, and how values travel to it and from it. */
public interface ValueDialect extends Storage {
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

    /** A table to put after FROM: in each row its number, counted from 0, and then a bind for each column. */
    default String rowsOfBinds(Session session, String alias, String number, List<Column> columns, int rows) {
        String binds =
                columns.stream().map(column -> ", " + typedBind(column.type())).collect(joining());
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

    /** A bind that has a type where nothing around it gives it one. */
    default String typedBind(ColumnType type) {
        return "CAST(? AS " + typeName(type) + ")";
    }

    /** A bind to store in a column or compare with it. The column must not be converted, or its index is of no use. */
    default String bindFor(DbColumn column) {
        return "?";
    }

    /** The dates that a column can be given or compared with, in UTC if it has a zone. Empty if there is no limit. */
    default Optional<Period> dateRange(DbColumn column) {
        return Optional.empty();
    }

    /** False where a column may hold a value of any type, which JDBC's typed getters would turn into zero. */
    default boolean enforcesTypes() {
        return true;
    }

    /** A value of the current row, as one of {@link Values}' objects or as any Number. */
    default @Nullable Object value(ResultSet row, int index, ColumnType type) throws SQLException {
        return JdbcReader.value(row, index, type);
    }

    /** The current row's only value, as a date in the window whose bounds select it. */
    default @Nullable Object windowKey(ResultSet row, ColumnType type) throws SQLException {
        return value(row, 1, type);
    }
}
