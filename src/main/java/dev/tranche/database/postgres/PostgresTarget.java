package dev.tranche.database.postgres;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.TableName;
import dev.tranche.database.DbColumn;
import dev.tranche.database.ForeignKey;
import dev.tranche.database.Session;
import dev.tranche.row.Batch;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import dev.tranche.row.ValueText;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * What PostgreSQL's catalog says of a load's target.
 *
 * @param plainTable whether COPY can write it just as INSERT would
 * @param hasTriggers whether a row's fate may hang on the rows before it in ways that no constraint shows
 */
record PostgresTarget(boolean plainTable, boolean hasTriggers, List<Constraint> constraints, Map<String, Cast> casts) {
    /**
     * A unique index, or a check or foreign key constraint.
     *
     * @param kind {@code u}, {@code c} or {@code f}; {@code x} for an index that is more than a list of columns
     * @param sql a check's expression, or a foreign key's parent table
     */
    record Constraint(String kind, List<String> columns, String sql, List<String> parentColumns, boolean toItself) {}

    /** A column's type beneath its domains, without and with its length or precision. */
    record Cast(String bare, String exact) {}

    /** A view's tables, and a table's partitions, at any depth. */
    private static final String FAMILY = """
            WITH RECURSIVE family(member) AS (
              SELECT ?::regclass::oid
              UNION
              SELECT link.member FROM family, LATERAL (
                SELECT inhrelid FROM pg_inherits WHERE inhparent = family.member
                UNION ALL
                SELECT d.refobjid FROM pg_rewrite r
                  JOIN pg_depend d ON d.objid = r.oid AND d.classid = 'pg_rewrite'::regclass AND d.refclassid = 'pg_class'::regclass
                WHERE r.ev_class = family.member) link(member))
            """;

    private static final String NAMES = """
            ARRAY(SELECT a.attname::text FROM unnest(%s) WITH ORDINALITY k(number, place)
                  JOIN pg_attribute a ON a.attrelid = %s AND a.attnum = k.number ORDER BY place)""";

    private static final String CONSTRAINTS = "SELECT contype::text, " + NAMES.formatted("conkey", "conrelid")
            + ", coalesce(pg_get_expr(conbin, conrelid), confrelid::regclass::text), "
            + NAMES.formatted("confkey", "confrelid")
            + ", confrelid = conrelid FROM pg_constraint WHERE conrelid = ?::regclass AND contype IN ('c', 'f') AND conparentid = 0"
            + " UNION ALL SELECT CASE WHEN indisexclusion OR indexprs IS NOT NULL OR indpred IS NOT NULL THEN 'x' ELSE 'u' END, "
            + NAMES.formatted("(indkey::int2[])[0:indnkeyatts - 1]", "indrelid")
            + ", '', '{}', false FROM pg_index WHERE indrelid = ?::regclass AND (indisunique OR indisexclusion)";

    static PostgresTarget read(Session session, TableName table) throws SQLException {
        String name = session.quote(table);
        boolean plain = session.query(
                        "SELECT relkind IN ('r', 'p') AND NOT relhasrules AND NOT relrowsecurity FROM pg_class WHERE oid = ?::regclass",
                        row -> row.getBoolean(1),
                        name)
                .get(0);
        List<Constraint> constraints = session.query(
                CONSTRAINTS,
                row -> new Constraint(
                        row.getString(1), texts(row, 2), row.getString(3), texts(row, 4), row.getBoolean(5)),
                name,
                name);
        return new PostgresTarget(
                plain, hasTriggers(session, table, 0), constraints, PostgresCatalog.casts(session, table));
    }

    private static List<String> texts(ResultSet row, int index) throws SQLException {
        return List.of((String[]) row.getArray(index).getArray());
    }

    /** With any of the {@code timing} bits of pg_trigger.tgtype, or with any timing if that is 0. */
    private static boolean hasTriggers(Session session, TableName table, int timing) throws SQLException {
        return !session.query(
                        FAMILY
                                + "SELECT 1 FROM pg_trigger JOIN family ON tgrelid = member WHERE NOT tgisinternal AND (? = 0 OR tgtype & ? <> 0)",
                        row -> true,
                        session.quote(table),
                        timing,
                        timing)
                .isEmpty();
    }

    /** A view's column takes the default of its namesake beneath, and a BEFORE trigger may fill a NOT NULL column. */
    static List<DbColumn> columns(Session session, TableName table) throws SQLException {
        int beforeOrInstead = 2 | 64;
        boolean rowsMayChange = hasTriggers(session, table, beforeOrInstead);
        var fillings = new HashMap<String, DbColumn.Filling>();
        session.query(
                        FAMILY + """
                SELECT attname, bool_or(attgenerated <> '' OR (attrelid = ?::regclass AND NOT pg_column_is_updatable(attrelid, attnum, true)))
                FROM pg_attribute WHERE attrelid = ANY (ARRAY(SELECT member FROM family)) AND attnum > 0
                        AND (atthasdef OR attidentity <> '' OR (SELECT typdefault FROM pg_type t WHERE t.oid = atttypid) IS NOT NULL
                                      OR (attrelid = ?::regclass AND NOT pg_column_is_updatable(attrelid, attnum, true)))
                GROUP BY 1""",
                        row -> Map.entry(
                                row.getString(1),
                                row.getBoolean(2) ? DbColumn.Filling.GENERATED : DbColumn.Filling.DEFAULT),
                        session.quote(table),
                        session.quote(table),
                        session.quote(table))
                .forEach(entry -> fillings.put(entry.getKey(), entry.getValue()));
        return PostgresCatalog.columns(session, table).stream()
                .map(column -> new DbColumn(
                        new Column(column.name(), column.type(), column.column().nullable() || rowsMayChange),
                        column.typeName(),
                        fillings.getOrDefault(column.name(), DbColumn.Filling.NONE)))
                .toList();
    }

    static List<ForeignKey> keysTo(Session session, List<TableName> parents) throws SQLException {
        String sql = """
                WITH RECURSIVE under(parent, member) AS (
                  SELECT name::regclass::oid, name::regclass::oid FROM unnest(?::text[]) name
                  UNION SELECT parent, inhrelid FROM under JOIN pg_inherits ON inhparent = member)
                SELECT conname, cn.nspname, c.relname, %s, pn.nspname, p.relname, %s, confdeltype IN ('c', 'n', 'd'), condeferrable
                FROM pg_constraint JOIN under ON confrelid = member
                JOIN pg_class c ON c.oid = coalesce(pg_partition_root(conrelid), conrelid) JOIN pg_namespace cn ON cn.oid = c.relnamespace
                JOIN pg_class p ON p.oid = parent JOIN pg_namespace pn ON pn.oid = p.relnamespace
                WHERE contype = 'f' AND (conparentid = 0 OR member = parent)""".formatted(NAMES.formatted("conkey", "conrelid"), NAMES.formatted("confkey", "confrelid"));
        return session
                .query(
                        sql,
                        row -> new ForeignKey(
                                row.getString(1),
                                new TableName(row.getString(2), row.getString(3)),
                                texts(row, 4),
                                new TableName(row.getString(5), row.getString(6)),
                                texts(row, 7),
                                row.getBoolean(8),
                                row.getBoolean(9)),
                        (Object) parents.stream().map(session::quote).toArray(String[]::new))
                .stream()
                .distinct()
                .toList();
    }

    static List<String> primaryKey(Session session, TableName table) throws SQLException {
        return session.query(
                "SELECT attname FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey)"
                        + " WHERE conrelid = ?::regclass AND contype = 'p' ORDER BY array_position(conkey, attnum)",
                row -> row.getString(1),
                session.quote(table));
    }

    /** In one statement, so that rows which refer to each other can go together. */
    static void deleteKeys(Session session, TableName table, List<DbColumn> key, Batch keys) throws SQLException {
        Map<String, Cast> casts = PostgresCatalog.casts(session, table);
        String values = key.stream()
                .map(column -> column.type().kind() == ColumnType.Kind.BINARY
                        ? "decode(unnest(?::text[]), 'hex')"
                        : "unnest(?::text[])::"
                                + requireNonNull(casts.get(column.name())).exact())
                .collect(Collectors.joining(", "));
        session.update(
                "DELETE FROM " + session.quote(table) + " WHERE (" + session.list(DbColumn.names(key), "%s", ", ")
                        + ") IN (SELECT " + values + ")",
                keys.columns().stream()
                        .map(column -> IntStream.range(0, keys.size())
                                .mapToObj(row -> ValueText.of(column, row))
                                .toArray(String[]::new))
                        .toArray());
    }

    /** A partition has its parent's defaults, so it is left out. */
    static List<TableName> withTablesBeneath(Session session, TableName target) throws SQLException {
        String name = session.quote(target);
        return session.query(
                FAMILY
                        + "SELECT (SELECT nspname FROM pg_namespace n WHERE n.oid = relnamespace), relname FROM pg_class WHERE oid = ANY (ARRAY(SELECT member FROM family))"
                        + " AND (oid = ?::regclass OR (relkind IN ('r', 'p', 'v') AND NOT relispartition))",
                row -> new TableName(row.getString(1), row.getString(2)),
                name,
                name);
    }
}
