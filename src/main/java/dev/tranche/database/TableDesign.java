package dev.tranche.database;

import dev.tranche.config.TableName;
import dev.tranche.row.ColumnType;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** How a database holds another's columns, for the targets that Tranche creates. The defaults are the SQL standard's. */
public interface TableDesign {
    /** Types that {@link ColumnType} knows only as text, and that several databases have. */
    enum Special {
        NONE,
        UUID,
        JSON,
        TIME;

        /** By a database's own name for a column's type. */
        public static Special of(DbColumn column) {
            return column.type().kind() != ColumnType.Kind.OTHER
                    ? NONE
                    : switch (column.typeName().toLowerCase(Locale.ROOT).replaceFirst("\\(.*", "")) {
                        case "uuid", "uniqueidentifier" -> UUID;
                        case "json", "jsonb" -> JSON;
                        case "time" -> TIME;
                        default -> NONE;
                    };
        }
    }

    /** {@code indexed} is how many columns the index has that this one is in; zero for none. */
    record Wanted(ColumnType type, Special special, int indexed) {}

    /**
     * A type that changes no value of the wanted one.
     *
     * @param holds how the catalog will describe it
     * @param limit what it holds, in words, if that is not every value; else empty
     */
    record Counterpart(String sql, ColumnType holds, String limit) {
        public static Optional<Counterpart> exact(String sql, ColumnType holds) {
            return Optional.of(new Counterpart(sql, holds, ""));
        }

        public static Optional<Counterpart> limited(String sql, ColumnType holds, String limit) {
            return Optional.of(new Counterpart(sql, holds, limit));
        }

        /** For text or bytes in an index, which takes only so many. */
        public static Optional<Counterpart> indexable(String format, Wanted wanted, int mostInAll) {
            int most = mostInAll / wanted.indexed();
            int size = wanted.type().size();
            boolean fits = size > 0 && size <= most;
            boolean binary = wanted.type().kind() == ColumnType.Kind.BINARY;
            int length = fits ? size : most;
            return limited(
                    format.replace("%d", Integer.toString(length)),
                    binary ? ColumnType.binary(length) : ColumnType.text(length),
                    fits ? "" : "up to " + most + (binary ? " bytes" : " characters") + ", as it is indexed");
        }
    }

    /** Empty where ordinary values would fit no type. */
    default Optional<Counterpart> counterpart(Session session, Wanted wanted) {
        ColumnType type = wanted.type();
        return Counterpart.exact(
                session.dialect().typeName(type),
                type.kind() == ColumnType.Kind.OTHER
                        ? ColumnType.TEXT
                        : type.kind() == ColumnType.Kind.BINARY ? ColumnType.BINARY : type);
    }

    /** By column, a source table's declared types that serve as they are in another database of the same product. */
    default Map<String, String> ownTypes(Session session, TableName table) throws SQLException {
        return Map.of();
    }

    /** Whether a table may have columns that {@code SELECT *} leaves out. */
    default boolean mayHideColumns() {
        return true;
    }

    /** Each table that inherits from another, with each of its ancestors. */
    default List<Map.Entry<TableName, TableName>> heirs(Session session) throws SQLException {
        return List.of();
    }

    default String createSchema(Session session, String schema) {
        return "CREATE SCHEMA " + session.quote(schema);
    }

    default boolean hasSchema(Session session, String schema) throws SQLException {
        return Session.collect(session.connection().getMetaData().getSchemas(), row -> row.getString("TABLE_SCHEM"))
                .contains(schema);
    }

    /** What follows the columns. */
    default String options() {
        return "";
    }

    /** Keeps all else that the column has. */
    default String widen(Session session, TableName table, DbColumn column, String type) throws SQLException {
        return session.dialect().alterType(session.quote(table), session.quote(column.name()), type);
    }

    /** {@code widened} is the type that an earlier statement gives the column. */
    default String allowNull(Session session, TableName table, DbColumn column, Optional<String> widened)
            throws SQLException {
        return "ALTER TABLE " + session.quote(table) + " ALTER COLUMN " + session.quote(column.name())
                + " DROP NOT NULL";
    }
}
