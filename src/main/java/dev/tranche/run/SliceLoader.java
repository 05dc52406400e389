package dev.tranche.run;

import dev.tranche.database.Session;
import dev.tranche.database.TableWriter;
import dev.tranche.problem.TrancheException;
import dev.tranche.quality.RowChecker;
import dev.tranche.quality.SourceRows;
import dev.tranche.row.Batch;
import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.Reject;
import dev.tranche.row.ValueText;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Moves one slice's rows into the target. This thread reads and checks the next rows, and stores the rejects, while
 * another waits for the database.
 */
final class SliceLoader {
    private static final int MOST_CELLS = 400_000;
    private static final int MOST_BYTES = 4 * 1024 * 1024;
    private static final int MOST_IN_FLIGHT = 2;

    /** Hears of each row that the database has judged. */
    interface Listener {
        void settled(Batch rows, IntFunction<String> origins, IntPredicate written);
    }

    /** Checked rows on their way to the database, with what is needed to cite one that it refuses. */
    private final class Chunk {
        final List<ColumnVector> columns =
                types.stream().map(type -> new ColumnVector(type, capacity)).toList();
        final List<IntFunction<String>> origins = new ArrayList<>();
        final int[] sourceRows = new int[capacity];
        final Map<Integer, Reject> reported = new HashMap<>();
        CompletableFuture<Map<Integer, Reject.Reason>> refusals = new CompletableFuture<>();

        Batch rows() {
            return new Batch(columns, origins.size());
        }

        String origin(int row) {
            return origins.get(row).apply(sourceRows[row]);
        }
    }

    private final RowChecker checker;
    private final Session session;
    private final TableWriter writer;
    private final RowAccount account;
    private final Listener listener;
    private final Executor sender;
    private final List<ColumnType> types;
    private final int capacity;
    private final Deque<Chunk> inFlight = new ArrayDeque<>();
    private @Nullable Chunk filling;

    SliceLoader(
            RowChecker checker,
            Session session,
            TableWriter writer,
            int batchSize,
            RowAccount account,
            Listener listener,
            Executor sender) {
        this.checker = checker;
        this.session = session;
        this.writer = writer;
        this.account = account;
        this.listener = listener;
        this.sender = sender;
        types = checker.mappings().stream()
                .map(mapping -> mapping.target().type())
                .toList();
        capacity = Math.min(batchSize, Math.max(1, MOST_CELLS / types.size()));
    }

    void load(Slice slice, long mostRowBytes) {
        try {
            slice.read(checker.reads(), mostRowBytes, this::add);
            send();
            while (!inFlight.isEmpty()) {
                settleOldest();
            }
        } finally {
            // The connection is about to be rolled back or reused, so the other thread must be done with it.
            inFlight.forEach(
                    chunk -> chunk.refusals.exceptionally(failure -> Map.of()).join());
        }
    }

    private void add(SourceRows rows) {
        account.read(rows.batch().size() + rows.badLines().size());
        RowChecker.Checked checked = checker.check(rows);
        account.log(checked.rejects());
        Batch kept = checked.outputs().get(0);
        int sourceRow = -1;
        for (int from = 0, to; from < kept.size(); from = to) {
            Chunk chunk = filling == null ? new Chunk() : filling;
            filling = chunk;
            to = Math.min(kept.size(), from + capacity - chunk.origins.size());
            for (int column = 0; column < types.size(); column++) {
                chunk.columns.get(column).addRange(kept.column(column), from, to);
            }
            for (int row = from; row < to; row++) {
                if (!checked.reported().isEmpty() && checked.reported().containsKey(row)) {
                    chunk.reported.put(chunk.origins.size(), checked.reported().get(row));
                }
                sourceRow = checked.rejected().nextClearBit(sourceRow + 1);
                chunk.sourceRows[chunk.origins.size()] = sourceRow;
                chunk.origins.add(rows.origins());
            }
            if (chunk.origins.size() == capacity
                    || chunk.columns.stream().mapToLong(ColumnVector::byteCount).sum() >= MOST_BYTES) {
                send();
            }
        }
    }

    private void send() {
        Chunk chunk = filling;
        if (chunk == null) {
            return;
        }
        filling = null;
        // Each waits for the one before, so that nothing more is sent after a failure.
        CompletableFuture<?> before =
                inFlight.isEmpty() ? CompletableFuture.completedFuture(null) : inFlight.getLast().refusals;
        chunk.refusals = before.thenApplyAsync(
                unused -> {
                    synchronized (session) {
                        return session.call("write rows", () -> writer.write(chunk.rows()));
                    }
                },
                sender);
        inFlight.add(chunk);
        if (inFlight.size() > MOST_IN_FLIGHT) {
            settleOldest();
        }
    }

    private void settleOldest() {
        Chunk chunk = inFlight.remove();
        Map<Integer, Reject.Reason> refusals;
        try {
            refusals = chunk.refusals.join();
        } catch (CompletionException e) {
            throw TrancheException.from(e);
        }
        account.wrote(chunk.origins.size() - refusals.size());
        listener.settled(chunk.rows(), chunk::origin, row -> !refusals.containsKey(row));
        var offenders = new TreeMap<>(chunk.reported);
        refusals.forEach((row, reason) -> {
            Reject reported = chunk.reported.get(row);
            List<Reject.Reason> reasons = reported == null
                    ? List.of(reason)
                    : Stream.concat(reported.reasons().stream(), Stream.of(reason))
                            .toList();
            var values = new ArrayList<@Nullable String>(types.size());
            chunk.columns.forEach(column -> values.add(ValueText.of(column, row)));
            offenders.put(row, new Reject(chunk.origin(row), checker.columnNames(), values, reasons));
        });
        account.log(offenders.values());
    }
}
