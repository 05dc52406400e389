package dev.tranche.upkeep;

import dev.tranche.config.Job;
import dev.tranche.config.LoadConfig;
import dev.tranche.config.Output;
import dev.tranche.config.Retention;
import dev.tranche.iceberg.IcebergTable;
import dev.tranche.iceberg.SnapshotExpiry;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.publish.Destination;
import dev.tranche.publish.Manifest;
import dev.tranche.publish.RetiredFiles;
import dev.tranche.rejects.ErrorRemoval;
import dev.tranche.run.Workspace;
import dev.tranche.store.Store;
import dev.tranche.store.StoredObject;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.camel.impl.DefaultCamelContext;
import org.jspecify.annotations.Nullable;

/** Removes what a job's {@code keep} no longer asks for. Live rows and open rejects have no age. */
public final class Prune {
    /** {@code kind} is a key of {@code keep}. {@code count} is of files, snapshots or rows. */
    public record Removed(String place, String kind, long count, long bytes) {}

    /** {@code status} is {@code pruned}, or for a dry run {@code planned}. */
    public record Report(String job, String status, List<Removed> removed) {}

    private final Workspace workspace;
    private final Job job;
    private final boolean changes;
    private final Instant now;
    private final List<Removed> removed = new ArrayList<>();

    public Prune(Workspace workspace, Job job, boolean changes) {
        this.workspace = workspace;
        this.job = job;
        this.changes = changes;
        now = workspace.project().now();
    }

    public Report run() {
        Retention keep = job.keep();
        if (!keep.equals(Retention.FOR_EVER)) {
            // Only uploads need a started context.
            try (var upkeep = new Upkeep(workspace, job, changes, new DefaultCamelContext(false))) {
                cutoff(keep.errors()).ifPresent(this::pruneErrors);
                cutoff(keep.files()).ifPresent(this::pruneDroppedFiles);
                for (Output output : job.outputs()) {
                    cutoff(output.format() instanceof Output.Iceberg ? keep.snapshots() : keep.retired())
                            .ifPresent(cutoff -> upkeep.with(output, (found, lock) -> prune(found, lock, cutoff)));
                }
            }
        }
        return new Report(
                job.name(),
                changes ? "pruned" : "planned",
                removed.stream().filter(some -> some.count() + some.bytes() > 0).toList());
    }

    private Optional<Instant> cutoff(@Nullable Duration kept) {
        return Optional.ofNullable(kept).map(now::minus);
    }

    private void prune(Destination found, Optional<Store.Lock> lock, Instant cutoff) {
        if (found instanceof IcebergTable table) {
            SnapshotExpiry.Result expired = SnapshotExpiry.before(cutoff, table, lock);
            removed.add(new Removed(found.label(), "snapshots", expired.snapshots(), expired.bytes()));
            return;
        }
        // An interrupted rebuild has its frozen windows nowhere else.
        Set<String> needed = found.manifest().map(Manifest::objects).orElse(Set.of());
        List<StoredObject> old = found.store().listWrittenBefore(RetiredFiles.of(found.folder()), cutoff).stream()
                .filter(object -> !needed.contains(object.key()))
                .toList();
        lock.ifPresent(held -> old.forEach(object -> found.store().delete(object.key())));
        removed.add(new Removed(
                found.label(),
                "retired",
                old.size(),
                old.stream().mapToLong(StoredObject::bytes).sum()));
    }

    private void pruneErrors(Instant cutoff) {
        boolean keepsCorrections = job.load() != null && job.load().mode() != LoadConfig.Mode.APPEND;
        removed.add(workspace.withErrorTable(
                job,
                table -> new Removed(
                        table.name().toString(),
                        "errors",
                        new ErrorRemoval(table, job.name()).expire(cutoff, keepsCorrections, !changes),
                        0)));
    }

    /** Those in {@code failed/} have not been loaded, and stay. */
    private void pruneDroppedFiles(Instant cutoff) {
        Path done = workspace.project().inbox(job.name()).resolve("done");
        if (!Files.isDirectory(done)) {
            return;
        }
        long count = 0;
        long bytes = 0;
        try (DirectoryStream<Path> files = Files.newDirectoryStream(done)) {
            for (Path file : files) {
                if (Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)
                        && Files.getLastModifiedTime(file).toInstant().isBefore(cutoff)) {
                    count++;
                    bytes += Files.size(file);
                    if (changes) {
                        Files.delete(file);
                    }
                }
            }
        } catch (IOException e) {
            throw OperationFailedException.cannot("prune " + done, e);
        }
        removed.add(new Removed("inbox/" + job.name() + "/done", "files", count, bytes));
    }
}
