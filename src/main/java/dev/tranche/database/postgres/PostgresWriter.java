package dev.tranche.database.postgres;

import dev.tranche.database.ColumnChecks;
import dev.tranche.database.DbColumn;
import dev.tranche.database.Session;
import dev.tranche.database.TableWriter;
import dev.tranche.row.Batch;
import dev.tranche.row.Reject;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes by COPY whatever the database will take, and through a {@link ServerSifter} what it may not. */
final class PostgresWriter implements TableWriter {
    private final Session session;
    private final Spec spec;
    private final PostgresTarget target;
    private final CopyEncoder encoder = new CopyEncoder();
    private final ColumnChecks checks;
    private final Suspects suspects;
    private final boolean canCopy;
    private @Nullable ServerSifter sifter;
    private boolean lastHadRefusals;

    /** A merge into an empty table is plain inserts, until the key's index refuses one. */
    private boolean hasOnlyNewKeys;

    PostgresWriter(Session session, Spec spec) throws SQLException {
        this.session = session;
        this.spec = spec;
        target = PostgresTarget.read(session, spec.table());
        checks = PostgresChecks.of(session, spec, target);
        suspects = new Suspects(session, spec, target, encoder);
        boolean keyIsUnique = target.constraints().stream()
                .anyMatch(index -> index.kind().equals("u") && spec.key().containsAll(index.columns()));
        boolean copyable = target.plainTable() && spec.columns().stream().allMatch(PostgresTypes::hasKnownBinaryForm);
        // A row that must move from another window shows itself by breaking a unique index on the key, if there is one.
        canCopy = copyable && !spec.merges() && (spec.movable() == null || keyIsUnique);
        hasOnlyNewKeys = copyable
                && spec.merges()
                && keyIsUnique
                && !target.hasTriggers()
                && session.query("SELECT FROM " + session.quote(spec.table()) + " LIMIT 1", row -> true)
                        .isEmpty();
    }

    @Override
    public Map<Integer, Reject.Reason> write(Batch rows) throws SQLException {
        Map<Integer, Reject.Reason> refused = checks.refusals(rows);
        if (refused.isEmpty()) {
            return writeChecked(rows);
        }
        var misfits = new BitSet();
        refused.keySet().forEach(misfits::set);
        int[] fitting =
                IntStream.range(0, rows.size()).filter(row -> !misfits.get(row)).toArray();
        if (fitting.length > 0) {
            writeChecked(rows.without(misfits)).forEach((place, reason) -> refused.put(fitting[place], reason));
        }
        return refused;
    }

    private Map<Integer, Reject.Reason> writeChecked(Batch rows) throws SQLException {
        if ((hasOnlyNewKeys || (canCopy && !lastHadRefusals)) && copies(rows, IntStream.range(0, rows.size()))) {
            return Map.of();
        }
        hasOnlyNewKeys = false;
        // Suspects are looked for only once there has been a refusal.
        boolean searched = canCopy || lastHadRefusals;
        BitSet alone = suspects.among(rows, searched);
        var refused = new HashMap<Integer, Reject.Reason>();
        if (!searched || suspects.orderMatters()) {
            refused.putAll(sifter().sift(rows, IntStream.range(0, rows.size()), alone));
        } else {
            Supplier<IntStream> others = () -> IntStream.range(0, rows.size()).filter(row -> !alone.get(row));
            if (!canCopy || !copies(rows, others.get())) {
                refused.putAll(sifter().sift(rows, others.get(), alone));
            }
            refused.putAll(sifter().sift(rows, alone.stream(), alone));
        }
        lastHadRefusals = !refused.isEmpty();
        return refused;
    }

    /** False, with nothing written, if the database refuses any of the rows. */
    private boolean copies(Batch rows, IntStream positions) throws SQLException {
        String into =
                session.quote(spec.table()) + " (" + session.list(DbColumn.names(spec.columns()), "%s", ", ") + ")";
        int[] wanted = positions.toArray();
        return session.tryRows(() -> {
                    if (encoder.copy(session, into, rows, wanted, false) != wanted.length) {
                        throw new SQLException("A trigger skipped rows", "09000");
                    }
                })
                .isEmpty();
    }

    private ServerSifter sifter() throws SQLException {
        if (sifter == null) {
            sifter = new ServerSifter(
                    session,
                    spec,
                    new Stage(session, spec.table(), spec.columns(), target, encoder),
                    target.hasTriggers() || !target.plainTable());
        }
        return sifter;
    }
}
