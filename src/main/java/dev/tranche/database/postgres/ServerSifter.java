package dev.tranche.database.postgres;

import dev.tranche.config.Resources;
import dev.tranche.database.DbColumn;
import dev.tranche.database.JdbcWriter;
import dev.tranche.database.Refusals;
import dev.tranche.database.Session;
import dev.tranche.database.Sql;
import dev.tranche.database.TableWriter;
import dev.tranche.row.Batch;
import dev.tranche.row.Reject;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Writes rows through a stage and a temporary function, stretch by stretch, each in a subtransaction. So the database
 * gives every refused row its own verdict, without a round trip for any.
 */
final class ServerSifter {
    private final Session session;
    private final TableWriter.Spec spec;
    private final Stage stage;

    ServerSifter(Session session, TableWriter.Spec spec, Stage stage, boolean maySkipRows) throws SQLException {
        this.session = session;
        this.spec = spec;
        this.stage = stage;
        String body = Resources.text("postgres/sift.sql")
                .replace("{stage}", stage.name())
                .replace("{not about a row}", Refusals.NOT_ABOUT_A_ROW)
                .replace("{write}", write(maySkipRows));
        // The second parameter makes the function go with the stage, before a pooler hands the session on.
        session.execute(Sql.of("CREATE FUNCTION " + stage.name() + "_sift(tranche_ends int[], " + stage.name() + ")"
                + " RETURNS TABLE (tranche_refused int, tranche_code text, tranche_object text, tranche_message text, tranche_detail text)"
                // The rows are few and the target may be large, whatever its statistics say.
                + " LANGUAGE plpgsql SET enable_seqscan = off SET plan_cache_mode = force_generic_plan SET work_mem = '32MB'"
                + " AS " + PostgresDialect.literal(body)));
    }

    /** The statements for one stretch, which leave the number of rows written in {@code tranche_written}. */
    private String write(boolean maySkipRows) {
        List<String> names = DbColumn.names(spec.columns());
        String table = session.quote(spec.table());
        String stretch = " WHERE ctid = ANY (tranche_stretch)";
        String sameKey = session.list(spec.key(), "t.%s = s.%s", " AND ");
        String insert =
                "INSERT INTO " + table + " (" + session.list(names, "%s", ", ") + ") OVERRIDING SYSTEM VALUE SELECT "
                        + session.list(names, "s.%s", ", ") + " FROM " + stage.typed(names, stretch + " ORDER BY 1");
        String count =
                "; GET DIAGNOSTICS tranche_count = ROW_COUNT; tranche_written := tranche_written + tranche_count; ";
        if (spec.movable() != null) {
            String keys =
                    "SELECT " + session.list(spec.key(), "s.%s", ", ") + " FROM " + stage.typed(spec.key(), stretch);
            return "DELETE FROM " + table + " WHERE (" + session.list(spec.key(), "%s", ", ") + ") IN (" + keys
                    + ") AND " + session.dialect().show(spec.movable()) + "; " + insert + count;
        }
        if (!spec.merges()) {
            return insert + count;
        }
        List<String> others =
                names.stream().filter(column -> !spec.key().contains(column)).toList();
        String rows = stage.typed(names, stretch);
        String differs = JdbcWriter.anyDiffers(session, spec).orElse("false");
        String update = others.isEmpty()
                ? ""
                : "UPDATE " + table + " t SET " + session.list(others, "%s = s.%s", ", ") + " FROM " + rows + " WHERE "
                        + sameKey + " AND (" + differs + ")" + count;
        String merge =
                update + insert + " WHERE NOT EXISTS (SELECT FROM " + table + " t WHERE " + sameKey + ")" + count;
        // Equal rows are left untouched. They need counting only where something could skip one of the others.
        return maySkipRows
                ? "PERFORM FROM " + table + " t, " + rows + " WHERE " + sameKey + " AND NOT (" + differs + ")" + count
                        + merge
                : merge + "tranche_written := tranche_size;";
    }

    /**
     * Writes the rows at some positions, in order, and returns those that are refused.
     *
     * @param alone the rows that get a stretch to themselves
     */
    Map<Integer, Reject.Reason> sift(Batch rows, IntStream positions, BitSet alone) throws SQLException {
        int[] wanted = positions.toArray();
        if (wanted.length == 0) {
            return Map.of();
        }
        Map<Integer, Reject.Reason> refused = stage.fill(rows, wanted);
        int[] staged = refused.isEmpty()
                ? wanted
                : IntStream.of(wanted).filter(row -> !refused.containsKey(row)).toArray();
        int[] ends = IntStream.rangeClosed(1, staged.length)
                .filter(end -> end == staged.length || alone.get(staged[end - 1]) || alone.get(staged[end]))
                .toArray();
        session.query(
                        "SELECT * FROM " + stage.name() + "_sift(?, NULL)",
                        row -> Map.entry(
                                staged[row.getInt(1) - 1],
                                PostgresDialect.reason(
                                        row.getString(2),
                                        row.getString(3),
                                        row.getString(4),
                                        row.getString(5),
                                        spec.table())),
                        (Object) ends)
                .forEach(refusal -> refused.put(refusal.getKey(), refusal.getValue()));
        return refused;
    }
}
