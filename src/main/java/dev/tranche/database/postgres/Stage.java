package dev.tranche.database.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tranche.config.Resources;
import dev.tranche.database.DbColumn;
import dev.tranche.database.Refusals;
import dev.tranche.database.Session;
import dev.tranche.database.Sql;
import dev.tranche.database.TableWriter;
import dev.tranche.row.ColumnType;
import dev.tranche.row.Reject;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A temporary table that holds one batch, and a function that moves its rows into the target, stretch by stretch, each
 * in a subtransaction. So the database gives every refused row its own verdict, without a round trip for any.
 */
final class Stage {
    private static final AtomicLong STAGES = new AtomicLong();
    private static final String POSITION = "tranche_position";

    private final Session session;
    private final TableWriter.Spec spec;
    private final PostgresTarget target;
    private final String name = "pg_temp.tranche_stage_" + STAGES.incrementAndGet();

    Stage(Session session, TableWriter.Spec spec, PostgresTarget target) throws SQLException {
        this.session = session;
        this.spec = spec;
        this.target = target;
        String columns = spec.columns().stream()
                .map(column ->
                        session.quote(column.name()) + " " + session.dialect().typeName(unlimited(column.type())))
                .collect(joining(", "));
        session.execute(
                Sql.of("CREATE TEMPORARY TABLE " + name + " (" + POSITION + " int, " + columns + ") ON COMMIT DROP"));
        String body = Resources.text("postgres/sift.sql")
                .replace("{stage}", name)
                .replace("{not about a row}", Refusals.NOT_ABOUT_A_ROW)
                .replace("{write}", write());
        session.execute(Sql.of("CREATE FUNCTION " + name + "_sift(tranche_order int[], tranche_ends int[])"
                + " RETURNS TABLE (tranche_refused int, tranche_code text, tranche_object text, tranche_message text, tranche_detail text)"
                // The rows are few and the target may be large, whatever its statistics say.
                + " LANGUAGE plpgsql SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_generic_plan SET work_mem = '32MB'"
                + " AS E'" + body.replace("\\", "\\\\").replace("'", "''") + "'"));
    }

    /** Lengths were checked already, and the target checks them again. */
    private static ColumnType unlimited(ColumnType type) {
        return type.isTextual()
                ? ColumnType.TEXT
                : type.kind() == ColumnType.Kind.DECIMAL ? ColumnType.ANY_DECIMAL : type;
    }

    /** The stage's rows with the target's names and types, as {@code s}. */
    String typed(List<String> columns, String rest) {
        return columns.stream()
                .map(column -> ", " + typed(column) + " AS " + session.quote(column))
                .collect(joining("", "(SELECT " + POSITION, " FROM " + name + rest + ") s"));
    }

    private String typed(String column) {
        PostgresTarget.Cast cast = requireNonNull(target.casts().get(column));
        String value = session.quote(column) + "::" + cast.bare();
        if (cast.bare().equals(cast.exact()) || !cast.bare().matches("time with.*|interval|.*\\[]")) {
            return value;
        }
        // These types round to their precision without a word, so a value that would change is made to fail.
        return "CASE WHEN " + value + " IS NOT DISTINCT FROM " + value + "::" + cast.exact() + " THEN " + value
                + " ELSE ('too exact for the column: ' || " + session.quote(column) + ")::" + cast.bare() + " END";
    }

    /** The statements for one stretch, which leave the number of rows written in {@code tranche_written}. */
    private String write() {
        List<String> names = DbColumn.names(spec.columns());
        String table = session.quote(spec.table());
        String stretch = " WHERE ctid = ANY (tranche_stretch)";
        String sameKey = session.list(spec.key(), "t.%s = s.%s", " AND ");
        String insert =
                "INSERT INTO " + table + " (" + session.list(names, "%s", ", ") + ") OVERRIDING SYSTEM VALUE SELECT "
                        + session.list(names, "s.%s", ", ") + " FROM " + typed(names, stretch + " ORDER BY 1");
        String count =
                "; GET DIAGNOSTICS tranche_count = ROW_COUNT; tranche_written := tranche_written + tranche_count; ";
        if (spec.movable() != null) {
            String keys = "SELECT " + session.list(spec.key(), "s.%s", ", ") + " FROM " + typed(spec.key(), stretch);
            return "DELETE FROM " + table + " WHERE (" + session.list(spec.key(), "%s", ", ") + ") IN (" + keys
                    + ") AND " + session.dialect().show(spec.movable()) + "; " + insert + count;
        }
        if (!spec.merges()) {
            return insert + count;
        }
        List<String> others =
                names.stream().filter(column -> !spec.key().contains(column)).toList();
        String update = others.isEmpty()
                ? "PERFORM FROM " + table + " t, " + typed(names, stretch) + " WHERE " + sameKey
                : "UPDATE " + table + " t SET " + session.list(others, "%s = s.%s", ", ") + " FROM "
                        + typed(names, stretch) + " WHERE " + sameKey;
        return update + count + insert + " WHERE NOT EXISTS (SELECT FROM " + table + " t WHERE " + sameKey + ")"
                + count;
    }

    /** Outside any savepoint this frees the last batch's disk at once. */
    void clear() throws SQLException {
        session.execute(Sql.of("TRUNCATE " + name));
    }

    String name() {
        return name;
    }

    /**
     * Writes staged rows to the target.
     *
     * @param order their positions, in the order to write them
     * @param ends how many of them are written by the end of each stretch
     */
    Map<Integer, Reject.Reason> sift(int[] order, int[] ends) throws SQLException {
        var refused = new HashMap<Integer, Reject.Reason>();
        session.query(
                        "SELECT * FROM " + name + "_sift(?, ?)",
                        row -> Map.entry(
                                row.getInt(1),
                                PostgresDialect.reason(
                                        row.getString(2),
                                        row.getString(3),
                                        row.getString(4),
                                        row.getString(5),
                                        spec.table())),
                        order,
                        ends)
                .forEach(refusal -> refused.put(refusal.getKey(), refusal.getValue()));
        return refused;
    }
}
