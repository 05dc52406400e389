package dev.tranche.database.postgres;

import dev.tranche.config.TableName;
import dev.tranche.database.DbColumn;
import dev.tranche.database.Session;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads pg_catalog, which unlike the driver's metadata sees through domains. */
final class PostgresCatalog {
    private static final String TABLES = """
            SELECT n.nspname, c.relname
            FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace,
                 (SELECT ?::text AS schema, ?::name AS name) wanted
            WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f')
              AND (wanted.name IS NULL OR lower(c.relname) = lower(wanted.name))
              AND CASE WHEN wanted.schema IS NULL
                       THEN pg_table_is_visible(c.oid) AND (wanted.name IS NOT NULL OR n.nspname <> 'pg_catalog')
                       ELSE lower(n.nspname) = lower(wanted.schema) END
            """;

    private static final String COLUMNS = """
            WITH RECURSIVE col AS (
              SELECT a.attnum, a.attname, a.atttypid AS type, a.atttypmod AS modifier, a.attnotnull AS required
              FROM pg_catalog.pg_attribute a
                JOIN pg_catalog.pg_class c ON c.oid = a.attrelid
                JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
              WHERE n.nspname = ? AND c.relname = ? AND a.attnum > 0 AND NOT a.attisdropped
              UNION ALL
              SELECT attnum, attname, t.typbasetype, t.typtypmod, required OR t.typnotnull
              FROM col JOIN pg_catalog.pg_type t ON t.oid = col.type AND t.typtype = 'd')
            SELECT attname, t.typname, modifier, required, format_type(t.oid, -1) AS bare, format_type(t.oid, modifier) AS exact
            FROM col JOIN pg_catalog.pg_type t ON t.oid = col.type AND t.typtype <> 'd'
            ORDER BY attnum
            """;

    private PostgresCatalog() {}

    static List<TableName> tables(Session session, @Nullable String schema, @Nullable String name) throws SQLException {
        Session.RowMapper<TableName> table = row -> new TableName(row.getString(1), row.getString(2));
        // The usual spellings are found through the catalog's index, and any other only by reading all of it.
        List<TableName> usual = name == null
                ? List.of()
                : session.query(
                        TABLES + " AND c.relname IN (wanted.name, lower(wanted.name)::name)", table, schema, name);
        return usual.isEmpty() ? session.query(TABLES, table, schema, name) : usual;
    }

    static List<Map.Entry<TableName, TableName>> partitions(Session session) throws SQLException {
        return parts(session, "p");
    }

    /** Each table whose rows are also those of a table of this {@code relkind}, with that table. */
    static List<Map.Entry<TableName, TableName>> parts(Session session, String parentKind) throws SQLException {
        return session.query(
                """
                WITH RECURSIVE part(child, parent) AS (
                  SELECT inhrelid, inhparent FROM pg_catalog.pg_inherits
                  UNION SELECT child, inhparent FROM part JOIN pg_catalog.pg_inherits ON inhrelid = parent)
                SELECT cn.nspname, c.relname, pn.nspname, p.relname FROM part
                JOIN pg_catalog.pg_class c ON c.oid = child  JOIN pg_catalog.pg_namespace cn ON cn.oid = c.relnamespace
                JOIN pg_catalog.pg_class p ON p.oid = parent AND p.relkind::text = ? JOIN pg_catalog.pg_namespace pn ON pn.oid = p.relnamespace""",
                row -> Map.entry(
                        new TableName(row.getString(1), row.getString(2)),
                        new TableName(row.getString(3), row.getString(4))),
                parentKind);
    }

    static List<DbColumn> columns(Session session, TableName table) throws SQLException {
        return session.query(
                COLUMNS,
                row -> {
                    ColumnType type = PostgresTypes.of(row.getString("typname"), row.getInt("modifier"));
                    return new DbColumn(
                            new Column(row.getString("attname"), type, !row.getBoolean("required")),
                            row.getString("typname"));
                },
                table.schema(),
                table.name());
    }

    static Map<String, PostgresTarget.Cast> casts(Session session, TableName table) throws SQLException {
        return session
                .query(
                        COLUMNS,
                        row -> Map.entry(
                                row.getString("attname"),
                                new PostgresTarget.Cast(row.getString("bare"), row.getString("exact"))),
                        table.schema(),
                        table.name())
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }
}
