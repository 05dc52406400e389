package dev.tranche.iceberg;

import dev.tranche.problem.DataRefusedException;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.publish.ReadyFile;
import dev.tranche.publish.SpoolFile;
import dev.tranche.row.Window;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.iceberg.Metrics;
import org.jspecify.annotations.Nullable;

/** A window's new rows while they wait for a commit. */
final class Arrival {
    /** A smaller file waits on local disk, to be made one with its neighbours. */
    static final long SMALL_BYTES = 1L << 20;

    private static final long MOST_BYTES_WAITING = 2L << 30;

    /** A small file on local disk. */
    record Small(SpoolFile file, List<@Nullable Object> partition) {}

    private final IcebergTable table;
    private final TableFiles files;
    private final Uploads uploads;
    private final Window window;
    private final AtomicLong bytesWaiting;
    private final List<Uploads.Uploaded> uploaded = new ArrayList<>();
    private final List<Small> small = new ArrayList<>();
    private final Deque<ReadyFile> toTake;

    /** {@code bytesWaiting} counts the small files of all the run's windows. */
    Arrival(
            IcebergTable table,
            TableFiles files,
            Uploads uploads,
            Window window,
            List<? extends ReadyFile> written,
            AtomicLong bytesWaiting) {
        this.table = table;
        this.files = files;
        this.uploads = uploads;
        this.window = window;
        this.bytesWaiting = bytesWaiting;
        toTake = new ArrayDeque<>(written);
    }

    Window window() {
        return window;
    }

    List<Uploads.Uploaded> uploaded() {
        return uploaded;
    }

    List<Small> small() {
        return small;
    }

    /** Called again after a failure, it goes on from where that was. */
    void take() {
        while (!toTake.isEmpty()) {
            ReadyFile file = toTake.getFirst();
            Metrics metrics = Footer.read(
                            file::tail,
                            files.columns(),
                            id -> id == files.windows().fieldId())
                    .metrics();
            refuseOtherWindows(files.windows().spanOf(metrics));
            Optional<List<@Nullable Object>> partition = files.windows().partitionOf(metrics);
            List<SpoolFile> pieces = List.of();
            if (partition.isEmpty()) {
                pieces = byPartition(file);
            } else if (file.bytes() < SMALL_BYTES && bytesWaiting.get() < MOST_BYTES_WAITING) {
                small.add(new Small(local(file), partition.get()));
                bytesWaiting.addAndGet(file.bytes());
            } else {
                uploaded.add(uploads.move(file, partition.get()));
            }
            toTake.removeFirst();
            toTake.addAll(pieces);
        }
    }

    /** A later run finds the window's rows by their dates, and would leave behind any that it did not expect there. */
    private void refuseOtherWindows(TableWindows.Span span) {
        boolean isUndatedAndUnknown = window instanceof Window.Undated && span.equals(TableWindows.Span.ANY);
        if (!isUndatedAndUnknown
                && !(span.mayHave(window) && (span.least().equals(span.greatest()) || window instanceof Window.File))) {
            throw new DataRefusedException("The source gave rows for " + window.name()
                    + " whose dates lie in other windows, where " + table.label() + " could not find them again.");
        }
    }

    private SpoolFile local(ReadyFile file) {
        Path path = table.newScratchFile();
        try {
            file.moveTo(path);
        } catch (IOException e) {
            throw OperationFailedException.cannot("write " + path, e);
        }
        return new SpoolFile(path, file.rows(), file.bytes(), file.sha256());
    }

    /** One pass for each partition, of which a week or a day in another zone than UTC has two. */
    private List<SpoolFile> byPartition(ReadyFile file) {
        SpoolFile whole = local(file);
        // A second try must find it where it is now.
        toTake.removeFirst();
        toTake.addFirst(whole);
        var partitions = new ArrayList<List<@Nullable Object>>();
        var pieces = new ArrayList<SpoolFile>();
        do {
            pieces.add(files.write(out -> files.read(whole.path(), rows -> {
                        var others = new BitSet();
                        for (int row = 0; row < rows.size(); row++) {
                            List<@Nullable Object> partition = files.windows().partitionOf(rows, row);
                            if (!partitions.contains(partition)) {
                                partitions.add(partition);
                            }
                            others.set(row, !partition.equals(partitions.get(pieces.size())));
                        }
                        out.accept(rows.without(others));
                    }))
                    .orElseThrow());
        } while (pieces.size() < partitions.size());
        TableFiles.delete(whole.path());
        return pieces;
    }

    /** Once it has been committed. */
    void release() {
        for (Small each : small) {
            bytesWaiting.addAndGet(-each.file().bytes());
            TableFiles.delete(each.file().path());
        }
        small.clear();
        uploaded.clear();
    }
}
