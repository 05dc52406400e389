package dev.tranche.iceberg;

import dev.tranche.problem.DataRefusedException;
import dev.tranche.problem.RunStoppedException;
import dev.tranche.problem.Suggestions;
import dev.tranche.publish.Erasure;
import dev.tranche.publish.Manifest;
import dev.tranche.publish.RowMatch;
import dev.tranche.row.Batch;
import dev.tranche.store.Store;
import dev.tranche.store.StoredObject;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.RewriteManifests;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;

/**
 * Removes rows from a table and from its past. It searches every file in the folder, listed or not, so it can be run
 * again after a crash at any point. Iceberg's manifests hold each file's least and greatest values, so those that name
 * a file with such rows must go too, and the snapshots with them.
 */
public final class TableErasure {
    private final IcebergTable table;
    private final RowMatch match;
    private final Erasure erasure;
    private final TableFiles files;
    private final Map<String, Long> matches = new HashMap<>();
    private final Map<String, Boolean> tainted = new HashMap<>();
    private final Set<String> lacking = new TreeSet<>();
    private Set<String> objects = Set.of();
    private Manifest manifest;

    private TableErasure(IcebergTable table, Manifest manifest, RowMatch match, Erasure erasure) {
        this.table = table;
        this.manifest = manifest;
        this.match = match;
        this.erasure = erasure;
        files = new TableFiles(table, manifest);
    }

    /** {@code lock} is empty to change nothing. */
    public static void run(IcebergTable table, RowMatch match, Optional<Store.Lock> lock, Erasure erasure) {
        Failures.call("erase from " + table.fullName(), () -> {
            Optional<Manifest> manifest = table.requireManifest();
            if (manifest.isPresent()) {
                new TableErasure(table, manifest.get(), match, erasure).run(lock.map(held -> new Commits(table, held)));
            } else if (lock.isPresent()) {
                // No commit has succeeded yet, so these are the uploads of runs that died.
                table.store()
                        .list(table.folder() + "/data")
                        .forEach(left -> table.store().delete(left.key()));
            }
            return true;
        });
    }

    private void run(Optional<Commits> commits) {
        match.among(files.columns().columns()).ifPresent(any -> erasure.searched());
        TableMetadata found = table.metadata().orElseThrow();
        search();
        Set<String> live = files.live(found).stream().map(LiveFile::key).collect(Collectors.toSet());
        matches.forEach(
                (key, rows) -> erasure.found(table.label(), live.contains(key) ? "live" : "old snapshots", rows, 1));
        erasure.lackTheColumn(table.label(), lacking);
        Set<Long> doomed = taintedSnapshots(found);
        List<String> refs = found.refs().keySet().stream()
                .filter(ref -> !ref.equals(SnapshotRef.MAIN_BRANCH)
                        && doomed.contains(found.ref(ref).snapshotId()))
                .sorted()
                .toList();
        if (!doomed.isEmpty()) {
            erasure.alsoLoses(table.label() + ": " + doomed.size() + " of its "
                    + found.snapshots().size() + " snapshots, to which time travel ends"
                    + (refs.isEmpty() ? "" : ", and the tags or branches " + Suggestions.some(refs)) + ".");
        }
        commits.ifPresent(own -> erase(found, doomed, own));
    }

    private void erase(TableMetadata found, Set<Long> doomed, Commits commits) {
        // After a crash some readers may still be on a snapshot whose files are about to go.
        table.home().announce();
        if (found.currentSnapshot() != null
                && doomed.contains(found.currentSnapshot().snapshotId())) {
            var uploads = new Uploads(table, files, commits);
            manifest = commits.commit((staged, name) -> rewrite(staged, uploads, name));
        }
        search();
        SnapshotExpiry.remove(table, manifest, Optional.of(commits), staged -> {
            Set<Long> ids = taintedSnapshots(staged.current());
            if (staged.current().currentSnapshot() != null
                    && ids.contains(staged.current().currentSnapshot().snapshotId())) {
                throw new RunStoppedException(
                        "Another writer has put the rows back into " + table.label() + ". Erase again.");
            }
            staged.change(metadata ->
                    TableMetadata.buildFrom(metadata).removeSnapshots(ids).build());
        });
        commits.tidy(true);
        search();
        Set<String> needed = History.reachable(table.io(), table.load().orElseThrow());
        // Manifests go first, since only the data files say which of them are tainted.
        List<String> left = Stream.concat(
                        objects.stream().filter(this::isManifest).filter(this::isTainted),
                        objects.stream().filter(key -> matches.getOrDefault(key, 0L) > 0))
                .toList();
        left.stream().filter(key -> !needed.contains(key)).forEach(table.store()::delete);
        left.stream()
                .filter(needed::contains)
                .forEach(key ->
                        erasure.failed(table.label() + ": another writer has just listed " + key + ". Erase again."));
    }

    /** Each data file is read once, however often this is called. */
    private void search() {
        objects = table.store().list(table.folder()).stream()
                .map(StoredObject::key)
                .collect(Collectors.toCollection(TreeSet::new));
        objects.stream()
                .filter(key -> !key.startsWith(table.folder() + "/metadata/") && !key.endsWith(".crc"))
                .forEach(key -> matches.computeIfAbsent(key, this::count));
    }

    private long count(String key) {
        try {
            return files.withCopy(key, copy -> {
                long rows = 0;
                try (var reader = new DataFileReader(copy, files.columns())) {
                    Optional<Function<Batch, BitSet>> finder = match.among(reader.columns());
                    if (finder.isEmpty()) {
                        lacking.add(key);
                        return rows;
                    }
                    erasure.searched();
                    for (Batch batch = reader.next(); batch != null; batch = reader.next()) {
                        rows += finder.get().apply(batch).cardinality();
                    }
                }
                return rows;
            });
        } catch (DataRefusedException e) {
            erasure.failed(table.label() + ": " + e.getMessage());
            return 0;
        }
    }

    private Set<Long> taintedSnapshots(TableMetadata metadata) {
        return metadata.snapshots().stream()
                .filter(snapshot ->
                        History.manifestsOf(table.io(), snapshot).stream().anyMatch(this::isTainted))
                .map(Snapshot::snapshotId)
                .collect(Collectors.toSet());
    }

    private boolean isManifest(String key) {
        return key.endsWith(".avro")
                && key.startsWith(table.folder() + "/metadata/")
                && !key.contains("/metadata/snap-");
    }

    private boolean isTainted(String manifestKey) {
        return tainted.computeIfAbsent(manifestKey, unused -> {
            var found = new AtomicBoolean();
            History.forEachEntry(table.io(), manifestKey, entry -> {
                Optional<String> key = table.io().keyOf(entry.location());
                if (key.filter(objects::contains).isPresent()
                        ? matches.getOrDefault(key.orElseThrow(), 0L) > 0
                        : hasTheValue(entry)) {
                    found.set(true);
                }
            });
            return found.get();
        });
    }

    /** Of a file that has been deleted, and whose bounds are all that is left. */
    private boolean hasTheValue(History.Entry entry) {
        return files.columns().columns().stream()
                .anyMatch(column -> entry.bounds().stream()
                        .anyMatch(bounds -> bounds.get(files.columns().idOf(column)) instanceof ByteBuffer bound
                                && match.isNamedBy(column.name(), TableColumns.valueOf(column.type(), bound))));
    }

    private Manifest rewrite(StagedTable staged, Uploads uploads, String commit) {
        table.refuseForeignChanges(staged.current(), manifest);
        search();
        Manifest next = manifest.copy();
        Map<String, String> summary =
                Map.of(Commits.JOB, manifest.job(), Commits.COMMIT, commit, "tranche.erase", "true");
        List<LiveFile> holding = files.live(staged.current()).stream()
                .filter(file -> matches.getOrDefault(file.key(), 0L) > 0)
                .toList();
        if (!holding.isEmpty()) {
            OverwriteFiles overwrite = staged.table().newOverwrite();
            for (LiveFile file : holding) {
                overwrite.deleteFile(file.file());
                files.withCopy(file.key(), copy -> files.write(out -> copyTheOthers(copy, out, next)))
                        .ifPresent(rest -> overwrite.addFile(uploads.move(rest, file.partition())
                                .under(staged.current().spec(file.file().specId()))));
            }
            summary.forEach(overwrite::set);
            overwrite.commit();
        }
        // That snapshot's manifests still name the files that left, so one follows whose manifests do not.
        RewriteManifests afresh = staged.table().rewriteManifests().clusterBy(file -> 0);
        summary.forEach(afresh::set);
        afresh.commit();
        return next;
    }

    /** A window that loses rows no longer is what the source gave, so the next run that comes to it reads it. */
    private void copyTheOthers(Path file, Consumer<Batch> out, Manifest next) {
        try (var reader = new DataFileReader(file, files.columns())) {
            Function<Batch, BitSet> finder = match.among(reader.columns()).orElseThrow();
            for (Batch batch = reader.next(); batch != null; batch = reader.next()) {
                BitSet erased = finder.apply(batch);
                Batch rows = reader.asInTheTable(batch);
                files.windows().forEachRun(rows, (window, from, to) -> {
                    int lost = erased.get(from, to).cardinality();
                    if (lost > 0) {
                        next.windows()
                                .computeIfPresent(
                                        window.name(),
                                        (name, entry) -> entry.rows() == lost
                                                ? null
                                                : new Manifest.Entry(entry.rows() - lost, List.of(), null));
                    }
                });
                out.accept(rows.without(erased));
            }
        }
    }
}
