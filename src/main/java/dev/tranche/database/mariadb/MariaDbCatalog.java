package dev.tranche.database.mariadb;

import dev.tranche.config.TableName;
import dev.tranche.database.DbColumn;
import dev.tranche.database.ForeignKey;
import dev.tranche.database.Session;
import dev.tranche.problem.ConfigException;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Tables and keys from {@code information_schema}. What JDBC calls a catalog is a table name's schema here. */
final class MariaDbCatalog {
    /** Equality with constants makes the server open just that table, by its exact name. */
    private static final String OF_TABLE = " WHERE table_schema = ? AND table_name = ?";

    /** The server rewrites a view's query with every table as {@code `schema`.`name`}. */
    private static final Pattern QUALIFIED = Pattern.compile("`((?:[^`]|``)++)`\\.`((?:[^`]|``)++)`");

    private static final Pattern READ_FROM = Pattern.compile("(?:from|join) \\(*" + QUALIFIED.pattern());

    private MariaDbCatalog() {}

    static List<TableName> tables(Session session, @Nullable String schema, @Nullable String name) throws SQLException {
        String wanted = schema == null ? session.connection().getCatalog() : schema;
        if (wanted == null) {
            throw new ConfigException("The url of " + session.config()
                    + " names no database. Add one, as in jdbc:mariadb://host/shop, or write the table as shop.name.");
        }
        var tables = new ArrayList<TableName>();
        for (String database : session.query("SHOW DATABASES", row -> row.getString(1))) {
            if (database.equalsIgnoreCase(wanted)) {
                session.query("SHOW TABLES FROM " + session.quote(database), row -> row.getString(1)).stream()
                        .filter(table -> name == null || name.equalsIgnoreCase(table))
                        .forEach(table -> tables.add(new TableName(database, table)));
            }
        }
        return tables;
    }

    private static <T> List<T> about(Session session, TableName table, String sql, Session.RowMapper<T> mapper)
            throws SQLException {
        String schema = table.schema() == null ? session.connection().getCatalog() : table.schema();
        return session.query(sql, mapper, schema, table.name());
    }

    /** Those that the planner may use, if one of them can serve a range of this column; else none. */
    static List<String> indexesIfOneLeadsWith(Session session, TableName table, String column) throws SQLException {
        record Index(String name, boolean hidden, boolean serves) {}
        List<Index> usable = about(
                        session,
                        table,
                        "SELECT * FROM information_schema.statistics" + OF_TABLE + " AND seq_in_index = 1",
                        row -> new Index(
                                row.getString("index_name"),
                                isHidden(row),
                                column.equalsIgnoreCase(row.getString("column_name"))
                                        && "BTREE".equals(row.getString("index_type"))))
                .stream()
                .filter(index -> !index.hidden())
                .toList();
        return usable.stream().anyMatch(Index::serves)
                ? usable.stream().map(Index::name).toList()
                : List.of();
    }

    /** MariaDB and MySQL each have their own column for it, and older versions have none. */
    private static boolean isHidden(ResultSet index) throws SQLException {
        for (int i = 1; i <= index.getMetaData().getColumnCount(); i++) {
            String fact = index.getMetaData().getColumnLabel(i) + "=" + index.getString(i);
            if (fact.equalsIgnoreCase("ignored=YES") || fact.equalsIgnoreCase("is_visible=NO")) {
                return true;
            }
        }
        return false;
    }

    static List<DbColumn> columns(Session session, TableName table) throws SQLException {
        return about(
                session,
                table,
                "SELECT column_name, column_type, collation_name, COALESCE(numeric_precision, character_maximum_length),"
                        + " COALESCE(numeric_scale, datetime_precision), is_nullable, column_default, extra"
                        + " FROM information_schema.columns" + OF_TABLE + " ORDER BY ordinal_position",
                MariaDbCatalog::column);
    }

    private static DbColumn column(ResultSet row) throws SQLException {
        String declared = row.getString(2);
        String collation = row.getString(3);
        ColumnType type = MariaDbTypes.of(
                declared.replaceFirst("(?s)\\(.*\\)", ""),
                (int) Math.min(row.getLong(4), Integer.MAX_VALUE),
                row.getInt(5));
        // MariaDB shows the lack of a default as the word NULL.
        boolean hasDefault =
                !Objects.requireNonNullElse(row.getString(7), "NULL").equals("NULL");
        String extra = Objects.requireNonNullElse(row.getString(8), "");
        DbColumn.Filling filling = extra.contains(" GENERATED") && !extra.contains("DEFAULT_GENERATED")
                ? DbColumn.Filling.GENERATED
                : hasDefault || extra.contains("auto_increment") ? DbColumn.Filling.DEFAULT : DbColumn.Filling.NONE;
        return new DbColumn(
                new Column(row.getString(1), type, row.getString(6).equals("YES")),
                collation == null ? declared : declared + " COLLATE " + collation,
                filling);
    }

    static List<String> primaryKey(Session session, TableName table) throws SQLException {
        return about(
                session,
                table,
                "SELECT column_name FROM information_schema.statistics" + OF_TABLE
                        + " AND index_name = 'PRIMARY' ORDER BY seq_in_index",
                row -> row.getString(1));
    }

    /** An index on a column's first characters, or on an expression, is not an index on the key. */
    static boolean isOnlyUniqueIndex(Session session, TableName table, List<String> key) throws SQLException {
        List<Map.Entry<String, String>> parts = about(
                session,
                table,
                "SELECT index_name, IF(sub_part IS NULL, COALESCE(column_name, ''), '')"
                        + " FROM information_schema.statistics" + OF_TABLE + " AND non_unique = 0",
                row -> Map.entry(row.getString(1), row.getString(2)));
        return parts.stream().map(Map.Entry::getKey).distinct().count() == 1
                && parts.stream()
                        .map(Map.Entry::getValue)
                        .collect(Collectors.toSet())
                        .equals(Set.copyOf(key));
    }

    /** The server looks at every table for each of these queries, so they are not joined, nor sent for each parent. */
    static List<ForeignKey> keysTo(Session session, List<TableName> parents) throws SQLException {
        String schema = session.connection().getCatalog();
        Set<TableName> wanted = parents.stream()
                .map(table -> table.schema() == null ? new TableName(schema, table.name()) : table)
                .collect(Collectors.toSet());
        // The rules are hidden from a user who may only read the child, so any that is not shown may cascade.
        Set<List<String>> restricting = Set.copyOf(session.query(
                "SELECT constraint_schema, table_name, constraint_name FROM information_schema.referential_constraints WHERE delete_rule IN ('RESTRICT', 'NO ACTION')",
                row -> List.of(row.getString(1), row.getString(2), row.getString(3))));
        return ForeignKey.joined(session
                .query(
                        "SELECT table_schema, table_name, constraint_name, column_name, referenced_table_schema, referenced_table_name,"
                                + " referenced_column_name FROM information_schema.key_column_usage WHERE referenced_table_name IS NOT NULL ORDER BY ordinal_position",
                        row -> new ForeignKey(
                                row.getString(3),
                                new TableName(row.getString(1), row.getString(2)),
                                List.of(row.getString(4)),
                                new TableName(row.getString(5), row.getString(6)),
                                List.of(row.getString(7)),
                                !restricting.contains(List.of(row.getString(1), row.getString(2), row.getString(3))),
                                false))
                .stream()
                .filter(key -> wanted.contains(key.parent()))
                .toList());
    }

    static Optional<String> engineWithoutTransactions(Session session, TableName table) throws SQLException {
        return about(
                        session,
                        table,
                        "SELECT engine FROM information_schema.tables" + OF_TABLE + " AND engine NOT IN (SELECT engine"
                                + " FROM information_schema.engines WHERE transactions = 'YES' AND savepoints = 'YES')",
                        row -> row.getString(1))
                .stream()
                .findFirst();
    }

    static List<String> columnsSetOnUpdate(Session session, TableName table) throws SQLException {
        return about(
                session,
                table,
                "SELECT column_name FROM information_schema.columns" + OF_TABLE
                        + " AND LOWER(extra) LIKE '%on update%'",
                row -> row.getString(1));
    }

    static void requireTransactions(Session session, TableName table) throws SQLException {
        Optional<String> unfit = engineWithoutTransactions(session, table);
        if (unfit.isPresent()) {
            throw new ConfigException(table + " is stored by " + unfit.get() + ", which cannot roll back, so a"
                    + " failed load would leave it half written. Run: ALTER TABLE " + session.quote(table)
                    + " ENGINE=InnoDB");
        }
    }

    /** None for a table. It is empty text for a user who lacks SHOW VIEW. */
    static List<String> viewQuery(Session session, TableName view) throws SQLException {
        return about(
                session,
                view,
                "SELECT view_definition FROM information_schema.views" + OF_TABLE,
                row -> row.getString(1));
    }

    static List<TableName> namedBy(Session session, TableName view) throws SQLException {
        List<String> queries = viewQuery(session, view);
        if (queries.contains("")) {
            throw new ConfigException("Tranche must see which tables the view " + view
                    + " writes. Grant SHOW VIEW on it to the user of " + session.config() + ".");
        }
        return namesIn(queries);
    }

    /** A view runs with its definer's rights, so it may read tables that the catalog does not show this user. */
    static boolean namesHiddenTables(Session session, List<String> queries) throws SQLException {
        List<TableName> read = queries.stream()
                .flatMap(query -> READ_FROM.matcher(query).results())
                .flatMap(clause -> namesIn(List.of(clause.group())).stream())
                .toList();
        for (TableName table : read) {
            if (about(session, table, "SELECT 1 FROM information_schema.tables" + OF_TABLE, row -> true)
                    .isEmpty()) {
                return true;
            }
        }
        return false;
    }

    /** Some of the names are those of an alias and its column, which match no table. */
    static List<TableName> namesIn(List<String> queries) {
        return queries.stream()
                .flatMap(query -> QUALIFIED.matcher(query).results())
                .map(name -> new TableName(
                        name.group(1).replace("``", "`"), name.group(2).replace("``", "`")))
                .toList();
    }
}
