package dev.tranche.database;

import dev.tranche.config.TableName;
import dev.tranche.row.Column;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;

/** Tables and columns from a driver's metadata. */
final class JdbcCatalog {
    private JdbcCatalog() {}

    static List<TableName> tables(Connection connection, @Nullable String schema, @Nullable String name)
            throws SQLException {
        String wantedSchema = schema == null ? connection.getSchema() : schema;
        // Metadata patterns heed case. The usual spellings spare listing a large catalog.
        Set<String> spellings = name == null
                ? Set.of()
                : new HashSet<>(List.of(name, name.toUpperCase(Locale.ROOT), name.toLowerCase(Locale.ROOT)));
        var found = new LinkedHashSet<TableName>();
        for (String spelling : spellings) {
            collect(connection, wantedSchema, spelling, name, found);
        }
        if (found.isEmpty()) {
            collect(connection, wantedSchema, "%", name, found);
        }
        return List.copyOf(found);
    }

    private static void collect(
            Connection connection, @Nullable String schema, String pattern, @Nullable String name, Set<TableName> found)
            throws SQLException {
        try (ResultSet tables = connection.getMetaData().getTables(connection.getCatalog(), null, pattern, null)) {
            while (tables.next()) {
                var table = new TableName(tables.getString("TABLE_SCHEM"), tables.getString("TABLE_NAME"));
                if ((schema == null || schema.equalsIgnoreCase(table.schema()))
                        && (name == null || name.equalsIgnoreCase(table.name()))) {
                    found.add(table);
                }
            }
        }
    }

    static List<DbColumn> columns(Connection connection, TableName table, Dialect dialect) throws SQLException {
        var columns = new TreeMap<Integer, DbColumn>();
        DatabaseMetaData metadata = connection.getMetaData();
        try (ResultSet rows = metadata.getColumns(
                connection.getCatalog(), literal(table.schema(), metadata), literal(table.name(), metadata), "%")) {
            while (rows.next()) {
                var type = new JdbcType(
                        rows.getInt("DATA_TYPE"),
                        rows.getString("TYPE_NAME"),
                        rows.getInt("COLUMN_SIZE"),
                        rows.getInt("DECIMAL_DIGITS"));
                var column = new Column(
                        rows.getString("COLUMN_NAME"),
                        dialect.typeOf(type),
                        rows.getInt("NULLABLE") != DatabaseMetaData.columnNoNulls);
                boolean hasDefault = rows.getString("COLUMN_DEF") != null;
                int position = rows.getInt("ORDINAL_POSITION");
                DbColumn.Filling filling = says(rows, "IS_AUTOINCREMENT")
                        ? DbColumn.Filling.DEFAULT
                        : says(rows, "IS_GENERATEDCOLUMN")
                                ? DbColumn.Filling.GENERATED
                                : hasDefault ? DbColumn.Filling.DEFAULT : DbColumn.Filling.NONE;
                columns.put(position, new DbColumn(column, type.name(), filling));
            }
        }
        return List.copyOf(columns.values());
    }

    private static boolean says(ResultSet column, String question) {
        try {
            return "YES".equals(column.getString(question));
        } catch (SQLException driverPredatesIt) {
            return false;
        }
    }

    static List<String> primaryKey(Connection connection, TableName table) throws SQLException {
        try (ResultSet rows =
                connection.getMetaData().getPrimaryKeys(connection.getCatalog(), table.schema(), table.name())) {
            return Session.collect(rows, row -> Map.entry(row.getInt("KEY_SEQ"), row.getString("COLUMN_NAME"))).stream()
                    .sorted(Map.Entry.comparingByKey())
                    .map(Map.Entry::getValue)
                    .toList();
        }
    }

    /** True also for a view, whose tables may well have one. */
    static boolean leadsAnIndex(Connection connection, TableName table, String column) throws SQLException {
        DatabaseMetaData metadata = connection.getMetaData();
        String catalog = connection.getCatalog();
        List<String> kinds = Session.collect(
                metadata.getTables(catalog, literal(table.schema(), metadata), literal(table.name(), metadata), null),
                row -> row.getString("TABLE_TYPE"));
        return kinds.stream().noneMatch(kind -> kind.endsWith("TABLE"))
                || Session.collect(
                                metadata.getIndexInfo(catalog, table.schema(), table.name(), false, true),
                                row -> row.getInt("ORDINAL_POSITION") == 1
                                        && column.equals(row.getString("COLUMN_NAME")))
                        .contains(true);
    }

    static List<ForeignKey> keysTo(Connection connection, TableName table) throws SQLException {
        return ForeignKey.joined(Session.collect(
                connection.getMetaData().getExportedKeys(connection.getCatalog(), table.schema(), table.name()),
                key -> new ForeignKey(
                        String.valueOf(key.getString("FK_NAME")),
                        new TableName(key.getString("FKTABLE_SCHEM"), key.getString("FKTABLE_NAME")),
                        List.of(key.getString("FKCOLUMN_NAME")),
                        table,
                        List.of(key.getString("PKCOLUMN_NAME")),
                        key.getInt("DELETE_RULE") != DatabaseMetaData.importedKeyNoAction
                                && key.getInt("DELETE_RULE") != DatabaseMetaData.importedKeyRestrict,
                        key.getInt("DEFERRABILITY") == DatabaseMetaData.importedKeyInitiallyDeferred
                                || key.getInt("DEFERRABILITY") == DatabaseMetaData.importedKeyInitiallyImmediate)));
    }

    /** In a metadata pattern {@code _} is any character, so {@code a_b} would bring the columns of {@code axb} too. */
    private static @Nullable String literal(@Nullable String name, DatabaseMetaData metadata) throws SQLException {
        return name == null
                ? null
                : name.replaceAll("[\\\\_%]", Matcher.quoteReplacement(metadata.getSearchStringEscape()) + "$0");
    }

    /** A result's columns count as nullable, since drivers miss what an outer join does. */
    static List<DbColumn> columns(ResultSetMetaData result, Dialect dialect) throws SQLException {
        var columns = new ArrayList<DbColumn>();
        for (int i = 1; i <= result.getColumnCount(); i++) {
            var type = new JdbcType(
                    result.getColumnType(i), result.getColumnTypeName(i), result.getPrecision(i), result.getScale(i));
            columns.add(new DbColumn(new Column(result.getColumnLabel(i), dialect.typeOf(type)), type.name()));
        }
        return columns;
    }

    /** Of the schema of {@code sibling}. MariaDB's are catalogs to its driver. */
    static List<TableName> views(Connection connection, TableName sibling, String pattern) throws SQLException {
        DatabaseMetaData metadata = connection.getMetaData();
        boolean hasSchemas = metadata.supportsSchemasInTableDefinitions();
        return Session.collect(
                metadata.getTables(
                        hasSchemas ? connection.getCatalog() : sibling.schema(),
                        hasSchemas ? literal(sibling.schema(), metadata) : null,
                        pattern,
                        new String[] {"VIEW", "MATERIALIZED VIEW"}),
                row -> sibling.sibling(row.getString("TABLE_NAME")));
    }
}
