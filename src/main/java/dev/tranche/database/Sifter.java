package dev.tranche.database;

import dev.tranche.config.TableName;
import dev.tranche.row.Reject;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Finds the rows that a database refuses by trying stretches of them, each under a savepoint. A stretch shrinks after
 * a failure and grows after a success, so k bad rows among n cost about k log(n/k) tries. Update counts, on which
 * drivers disagree, play no part.
 */
public final class Sifter {
    @FunctionalInterface
    public interface Attempt {
        /** Writes the rows from {@code from} up to {@code to}. */
        void write(int from, int to) throws SQLException;
    }

    private final Session session;
    private final TableName table;
    private int stretch = Integer.MAX_VALUE / 2;

    public Sifter(Session session, TableName table) {
        this.session = session;
        this.table = table;
    }

    public Map<Integer, Reject.Reason> sift(int rows, Attempt attempt) throws SQLException {
        var refused = new HashMap<Integer, Reject.Reason>();
        for (int from = 0; from < rows; ) {
            int start = from;
            int size = Math.min(stretch, rows - from);
            Optional<SQLException> refusal = session.tryRows(() -> attempt.write(start, start + size));
            if (refusal.isEmpty()) {
                from += size;
                stretch = Math.max(stretch, 2 * size);
            } else if (size == 1) {
                refused.put(from++, session.dialect().reason(refusal.get(), table));
            } else {
                stretch = Math.max(1, size / 4);
            }
        }
        return refused;
    }
}
