package dev.tranche.ledger;

import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The files that one job has taken from its store. This saves fetching them again; that none is loaded twice rests on
 * receipts and manifests.
 */
public final class StoreFiles {
    /** One file. {@code units} are the windows that it has rows in, where a later file may have to be loaded with it. */
    public record Known(String key, String version, long run, boolean refused, Set<String> units) {}

    private final LedgerDatabase database;
    private final String job;
    private final String scope;

    /** What was taken under another {@code scope}, which stands for the store and the destination, is not known. */
    StoreFiles(LedgerDatabase database, String job, String scope) {
        this.database = database;
        this.job = job;
        this.scope = scope;
    }

    public Map<String, Known> byKey() {
        return database
                .query(
                        "SELECT path, version, run, refused, units FROM tranche_store_files WHERE job = ? AND scope = ?",
                        row -> new Known(
                                row.getString(1),
                                row.getString(2),
                                row.getLong(3),
                                row.getInt(4) == 1,
                                row.getString(5).lines().collect(Collectors.toUnmodifiableSet())),
                        job,
                        scope)
                .stream()
                .collect(Collectors.toMap(Known::key, known -> known));
    }

    public void put(Known file) {
        database.updateIdempotently(
                "INSERT INTO tranche_store_files (job, path, scope, version, run, refused, units) VALUES (?, ?, ?, ?, ?, ?, ?)"
                        + " ON CONFLICT (job, path) DO UPDATE SET scope = excluded.scope, version = excluded.version,"
                        + " run = excluded.run, refused = excluded.refused, units = excluded.units",
                job,
                file.key(),
                scope,
                file.version(),
                file.run(),
                file.refused() ? 1 : 0,
                String.join("\n", file.units()));
    }

    public void forget(String key) {
        database.updateIdempotently("DELETE FROM tranche_store_files WHERE job = ? AND path = ?", job, key);
    }

    /** By their keys, the runs that refused them. */
    public Map<String, Long> refused() {
        return database
                .query(
                        "SELECT path, run FROM tranche_store_files WHERE job = ? AND scope = ? AND refused = 1",
                        row -> Map.entry(row.getString(1), row.getLong(2)),
                        job,
                        scope)
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }
}
