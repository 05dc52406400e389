package dev.tranche.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tranche.problem.OperationFailedException;
import dev.tranche.publish.Manifest;
import dev.tranche.store.Store;
import dev.tranche.store.StoreKeys;
import dev.tranche.store.StoredObject;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.util.SnapshotUtil;

/** Takes snapshots out of a table, and deletes the files that only they needed. */
public final class SnapshotExpiry {
    /** What went, or would go. */
    public record Result(int snapshots, int files, long bytes) {}

    /** The first line of the list of files to delete, which then has a key on each. */
    private static final String LIST_VERSION = "version 1";

    private SnapshotExpiry() {}

    /**
     * Leaves what a query as of {@code cutoff}, or any later time, would read, and whatever a tag or branch holds.
     *
     * @param lock empty to change nothing
     */
    public static Result before(Instant cutoff, IcebergTable table, Optional<Store.Lock> lock) {
        return Failures.call("expire the snapshots of " + table.fullName(), () -> {
            if (table.requireManifest().isEmpty()) {
                return new Result(0, 0, 0);
            }
            return remove(table, table.manifest().orElseThrow(), lock.map(held -> new Commits(table, held)), staged -> {
                Snapshot current = staged.current().currentSnapshot();
                if (current != null) {
                    for (Snapshot snapshot :
                            SnapshotUtil.ancestorsOf(current.snapshotId(), staged.current()::snapshot)) {
                        if (snapshot.timestampMillis() <= cutoff.toEpochMilli()) {
                            staged.table()
                                    .expireSnapshots()
                                    .expireOlderThan(snapshot.timestampMillis())
                                    .cleanupLevel(ExpireSnapshots.CleanupLevel.NONE)
                                    .commit();
                            return;
                        }
                    }
                }
            });
        });
    }

    /** The files are listed before the commit, so that after a crash the next expiry still knows of them. */
    static Result remove(
            IcebergTable table, Manifest manifest, Optional<Commits> commits, Consumer<StagedTable> removal) {
        TableMetadata before = table.load().orElseThrow();
        var trial = new StagedTable(table.io(), before, "");
        removal.accept(trial);
        int snapshots = before.snapshots().size() - trial.current().snapshots().size();
        String listKey = StoreKeys.OWN_FOLDER + "/" + table.folder() + "/expiring.txt";
        var doomed = new TreeSet<>(lines(table.store(), listKey));
        if (snapshots == 0 && doomed.isEmpty()) {
            return new Result(0, 0, 0);
        }
        doomed.addAll(History.reachable(table.io(), before));
        doomed.removeAll(History.reachable(table.io(), trial.current()));
        if (commits.isPresent() && snapshots > 0) {
            table.store().put(listKey, (LIST_VERSION + "\n" + String.join("\n", doomed)).getBytes(UTF_8));
            commits.get().commit((staged, name) -> {
                table.refuseForeignChanges(staged.current(), manifest);
                removal.accept(staged);
                return manifest;
            });
            doomed.removeAll(History.reachable(table.io(), table.load().orElseThrow()));
        }
        List<StoredObject> objects = table.store().list(table.folder()).stream()
                .filter(object -> doomed.contains(object.key()))
                .toList();
        if (commits.isPresent()) {
            objects.forEach(object -> table.store().delete(object.key()));
            table.store().delete(listKey);
            commits.get().tidy(true);
        }
        return new Result(
                snapshots,
                objects.size(),
                objects.stream().mapToLong(StoredObject::bytes).sum());
    }

    private static List<String> lines(Store store, String key) {
        try (InputStream in = store.open(key).orElseGet(InputStream::nullInputStream)) {
            return new String(in.readAllBytes(), UTF_8).lines().skip(1).toList();
        } catch (IOException e) {
            throw OperationFailedException.cannot("read " + key, e);
        }
    }
}
