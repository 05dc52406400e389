package dev.tranche.database.sqlserver;

import dev.tranche.config.TableName;
import dev.tranche.database.DbColumn;
import dev.tranche.database.Session;
import dev.tranche.database.TableDesign;
import dev.tranche.row.ColumnType;
import java.sql.SQLException;
import java.util.Optional;

final class SqlServerDesign implements TableDesign {
    private static final int MOST_DIGITS = 38;
    private static final int MOST_FRACTION_DIGITS = 7;
    private static final int MOST_INDEXED_BYTES = 900;

    @Override
    public Optional<Counterpart> counterpart(Session session, Wanted wanted) {
        ColumnType type = wanted.type();
        if (wanted.special() == Special.UUID) {
            return Counterpart.exact("uniqueidentifier", ColumnType.OTHER);
        }
        if (wanted.special() == Special.TIME) {
            return Counterpart.limited("time", ColumnType.OTHER, "times of day");
        }
        Optional<Counterpart> usual = TableDesign.super.counterpart(session, wanted);
        return switch (type.kind()) {
            case DECIMAL -> usual.filter(any -> type.size() <= MOST_DIGITS);
            case ANY_DECIMAL ->
                Counterpart.limited(
                        "decimal(38,10)",
                        ColumnType.decimal(MOST_DIGITS, 10),
                        "28 digits before the point and 10 after it");
            case TIMESTAMP, TIMESTAMP_TZ -> usual.filter(any -> type.scale() <= MOST_FRACTION_DIGITS);
            // Keys that differ at the source in letter case must stay apart.
            case TEXT, OTHER ->
                wanted.indexed() > 0
                        ? Counterpart.indexable(
                                "nvarchar(%d) COLLATE Latin1_General_100_BIN2", wanted, MOST_INDEXED_BYTES / 2)
                        : usual;
            case BINARY ->
                wanted.indexed() > 0 ? Counterpart.indexable("varbinary(%d)", wanted, MOST_INDEXED_BYTES) : usual;
            default -> usual;
        };
    }

    /** ALTER COLUMN would otherwise allow NULL, and give text the database's collation. */
    @Override
    public String widen(Session session, TableName table, DbColumn column, String type) throws SQLException {
        return alter(session, table, column, type) + (column.column().nullable() ? " NULL" : " NOT NULL");
    }

    @Override
    public String allowNull(Session session, TableName table, DbColumn column, Optional<String> widened)
            throws SQLException {
        String declared = widened.isPresent() ? widened.get() : described(session, table, column, "system_type_name");
        return alter(session, table, column, declared) + " NULL";
    }

    private static String alter(Session session, TableName table, DbColumn column, String type) throws SQLException {
        String collation = described(session, table, column, "COALESCE(' COLLATE ' + collation_name, '')");
        return session.dialect()
                .alterType(
                        session.quote(table),
                        session.quote(column.name()),
                        type.replaceFirst(" COLLATE .*", "") + collation);
    }

    private static String described(Session session, TableName table, DbColumn column, String fact)
            throws SQLException {
        return session.query(
                        "SELECT " + fact + " FROM sys.dm_exec_describe_first_result_set(?, NULL, 0)",
                        row -> row.getString(1),
                        "SELECT " + session.quote(column.name()) + " FROM " + session.quote(table))
                .get(0);
    }
}
