package dev.tranche.database.postgres;

import dev.tranche.database.DbColumn;
import dev.tranche.database.Session;
import dev.tranche.database.Sifter;
import dev.tranche.database.TableWriter;
import dev.tranche.row.Batch;
import dev.tranche.row.Reject;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes by COPY for as long as the database takes every row, and through a {@link Stage} when it does not. */
final class PostgresWriter implements TableWriter {
    private final Session session;
    private final Spec spec;
    private final PostgresTarget target;
    private final CopyEncoder encoder = new CopyEncoder();
    private final Sifter staging;
    private final boolean canCopy;
    private @Nullable Stage stage;
    private boolean lastHadRefusals;

    PostgresWriter(Session session, Spec spec) throws SQLException {
        this.session = session;
        this.spec = spec;
        target = PostgresTarget.read(session, spec.table());
        staging = new Sifter(session, spec.table());
        canCopy = target.plainTable()
                && !spec.merges()
                && spec.columns().stream().allMatch(PostgresTypes::hasKnownBinaryForm);
    }

    @Override
    public Map<Integer, Reject.Reason> write(Batch rows) throws SQLException {
        if (canCopy
                && !lastHadRefusals
                && movesOnlyByConstraint()
                && session.tryRows(() -> copy(rows)).isEmpty()) {
            return Map.of();
        }
        Map<Integer, Reject.Reason> refused = writeThroughStage(rows);
        lastHadRefusals = !refused.isEmpty();
        return refused;
    }

    /** A row that must move from another window shows itself by breaking a unique index on the key, if there is one. */
    private boolean movesOnlyByConstraint() {
        return spec.movable() == null
                || target.constraints().stream()
                        .anyMatch(
                                index -> index.kind().equals("u") && spec.key().containsAll(index.columns()));
    }

    private void copy(Batch rows) throws SQLException {
        String into =
                session.quote(spec.table()) + " (" + session.list(DbColumn.names(spec.columns()), "%s", ", ") + ")";
        if (encoder.copy(session, into, rows, 0, rows.size(), false) != rows.size()) {
            throw new SQLException("A trigger skipped rows", "09000");
        }
    }

    private Map<Integer, Reject.Reason> writeThroughStage(Batch rows) throws SQLException {
        if (stage == null) {
            stage = new Stage(session, spec, target);
        }
        Stage staged = stage;
        staged.clear();
        // Even the stage refuses some values: a character that the server's encoding lacks, a date before 4713 BC.
        var refused = new HashMap<>(
                staging.sift(rows.size(), (from, to) -> encoder.copy(session, staged.name(), rows, from, to, true)));
        var suspects = new Suspects(session, spec, target, staged);
        BitSet alone = suspects.certain(rows.size());
        if (canCopy || lastHadRefusals) {
            suspects.addLikely(alone);
        }
        // A merge that has had no refusal yet was not searched for suspects, so it too keeps its order.
        IntStream positions = suspects.orderMatters() || !(canCopy || lastHadRefusals)
                ? IntStream.range(0, rows.size())
                : IntStream.concat(IntStream.range(0, rows.size()).filter(row -> !alone.get(row)), alone.stream());
        int[] order = positions
                .filter(row -> refused.isEmpty() || !refused.containsKey(row))
                .toArray();
        int[] ends = IntStream.rangeClosed(1, order.length)
                .filter(end -> end == order.length || alone.get(order[end - 1]) || alone.get(order[end]))
                .toArray();
        refused.putAll(staged.sift(order, ends));
        return refused;
    }
}
