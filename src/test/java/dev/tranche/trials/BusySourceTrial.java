package dev.tranche.trials;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.testing.TestProject;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/** Runs against a source that never stops changing. Each must deliver a state that the source has had. */
final class BusySourceTrial {
    private static final List<String> CHANGES = List.of(
            "UPDATE t SET d = date '2025-01-01' + (k * 7 + %1$d) %% 6, n = n + 1 WHERE k %% 11 = %1$d %% 11",
            "UPDATE t SET d = date '2025-01-01' + %1$d %% 9 WHERE k = %1$d %% 300",
            "CREATE TEMP TABLE c ON COMMIT DROP AS TABLE t; TRUNCATE t; INSERT INTO t (k, d, v, n) SELECT k, d, 'r%d', n FROM c",
            "ALTER TABLE t ALTER n TYPE int USING n + %d %% 3",
            "ALTER TABLE t DROP v; ALTER TABLE t ADD v text DEFAULT 'a%d'",
            "ALTER TABLE t RENAME k TO x; ALTER TABLE t RENAME n TO k; ALTER TABLE t RENAME x TO n",
            "CREATE INDEX IF NOT EXISTS by_day ON t (d); ANALYZE t",
            "DROP INDEX IF EXISTS by_day");

    private final Site site;
    private final boolean exports;
    private final Lanes totals;
    private final Set<List<String>> states = ConcurrentHashMap.newKeySet();

    BusySourceTrial(Site site, boolean exports, Lanes totals) {
        this.site = site;
        this.exports = exports;
        this.totals = totals;
        site.db.execute(
                "CREATE TABLE t (" + Row.COLUMNS + "); CREATE TABLE g (LIKE t)",
                "INSERT INTO t SELECT k, date '2025-01-01' + k % 6, 'first', k + 1 FROM generate_series(0, 299) k");
        site.project.job(
                "source: {connection: db, table: t}",
                "window: {column: d, every: day, from: 2025-01-01, to: 2025-01-10}",
                exports
                        ? "export: [{store: lake, folder: out, format: csv, consumer: {columns: [k, d, v, n]}}]\nparallel: 3"
                        : "load: {connection: db, table: g, mode: replace-window}");
    }

    void run(int runs) {
        for (int run = 0; run < runs && totals.hasTime(); run++) {
            states.clear();
            states.add(site.lines("t"));
            var over = new AtomicBoolean();
            var random = new Random(site.random.nextLong());
            CompletableFuture<?> writer = CompletableFuture.runAsync(() -> keepChanging(random, over), Lanes.THREADS);
            TestProject.Result result;
            try {
                result = site.project.run();
            } finally {
                over.set(true);
                writer.join();
            }
            result.succeeded();
            assertThat(states.contains(delivered()))
                    .as("the source once held %s", delivered())
                    .isTrue();
            totals.count("runs on a busy source", 1);
        }
        site.project.run().succeeded();
        assertThat(delivered()).isEqualTo(site.lines("t"));
    }

    private List<String> delivered() {
        return exports ? site.project.csvRows("lake/out").stream().sorted().toList() : site.lines("g");
    }

    private void keepChanging(Random random, AtomicBoolean over) {
        while (!over.get()) {
            // Statements that lock the table wait for the run, so most changes are those that need not.
            int change = random.nextInt(random.nextInt(3) == 0 ? CHANGES.size() : 2);
            site.db.execute(CHANGES.get(change).formatted(random.nextInt(100_000)));
            states.add(site.lines("t"));
            totals.count("changes to a busy source", 1);
            LockSupport.parkNanos(random.nextInt(60_000_000));
        }
    }
}
