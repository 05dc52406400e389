package dev.tranche.database.sqlite;

import dev.tranche.database.Dialect;
import dev.tranche.database.JdbcType;
import dev.tranche.database.Session;
import dev.tranche.row.ColumnType;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.temporal.Temporal;

/** SQLite has no date types, and lets any column hold any value. */
public final class SqliteDialect implements Dialect {
    @Override
    public ColumnType typeOf(JdbcType type) {
        ColumnType standard = type.standardMapping();
        return switch (standard.kind()) {
            case INTEGER, BOOLEAN -> ColumnType.INT64;
            case FLOAT, DOUBLE -> ColumnType.DOUBLE;
            case BINARY -> ColumnType.BINARY;
            default -> ColumnType.TEXT;
        };
    }

    @Override
    public String typeName(ColumnType type) {
        return type.isNumber() ? "INTEGER" : "TEXT";
    }

    /** In the spelling of SQLite's date functions. */
    @Override
    public Object bindable(Object value) {
        if (value instanceof LocalDateTime time) {
            return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time).replace('T', ' ');
        }
        return value instanceof Temporal ? value.toString() : value;
    }

    @Override
    public void beginReading(Session session, ZoneId zone) throws SQLException {
        session.update("PRAGMA query_only = true");
        session.connection().setAutoCommit(false);
    }

    @Override
    public boolean enforcesTypes() {
        return false;
    }

    @Override
    public String page(long offset, int rows) {
        return " LIMIT " + rows + " OFFSET " + offset;
    }
}
