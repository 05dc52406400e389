package dev.tranche.iceberg;

import dev.tranche.problem.DataRefusedException;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.publish.Layout;
import dev.tranche.row.Batch;
import dev.tranche.row.Sha256;
import dev.tranche.row.Window;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A table's present rows by window, for {@code verify}. Each file is read once, when a window that it may have is due. */
public final class TableRows {
    /** A data file as it was found. */
    public record Found(String key, long rows, long bytes, String sha256, Set<Window> windows) {}

    private final IcebergTable table;
    private final TableFiles files;
    private final List<LiveFile> unread;

    /** The table has a manifest. */
    public TableRows(IcebergTable table) {
        this.table = table;
        Layout layout = table.manifest().orElseThrow().layout();
        files = new TableFiles(table, layout, TableColumns.of(table.manifest().orElseThrow()));
        unread = Failures.call(
                "read " + table.fullName(), () -> files.live(table.metadata().orElseThrow()));
    }

    /** In words: all that is wrong with a table, as far as it shows without reading a data file. */
    public static List<String> faultsOf(IcebergTable table) {
        if (table.manifest().isEmpty()) {
            return table
                    .metadata()
                    .filter(found -> found.currentSnapshot() != null)
                    .map(any -> "the table has no manifest that fits it")
                    .stream()
                    .toList();
        }
        boolean isHintBehind = table.home() instanceof FolderHome folder
                && !folder.hasAnnounced(table.metadata().orElseThrow());
        return Stream.concat(
                        Failures.call("read " + table.fullName(), table::foreignChange)
                                .map(change -> "the table is not as its job left it: " + change)
                                .stream(),
                        Stream.of("metadata/version-hint.text does not name the last commit; run the job again")
                                .filter(any -> isHintBehind))
                .toList();
    }

    /**
     * Reads the files that have not been read and may have the window, or without one all of them.
     *
     * @param unreadable is given a file's key and what is wrong with it
     */
    public List<Found> read(
            Optional<Window> wanted, BiConsumer<Window, Batch> rows, BiConsumer<String, String> unreadable) {
        Predicate<LiveFile> isDue = file -> wanted.map(file.span()::mayHave).orElse(true);
        List<LiveFile> due = unread.stream().filter(isDue).toList();
        unread.removeIf(isDue);
        var found = new ArrayList<Found>();
        for (LiveFile file : due) {
            try {
                found.add(files.withCopy(file.key(), copy -> read(file, copy, rows)));
            } catch (DataRefusedException e) {
                unreadable.accept(file.key(), e.getMessage());
            }
        }
        return found;
    }

    private Found read(LiveFile file, Path copy, BiConsumer<Window, Batch> rows) {
        var windows = new HashSet<Window>();
        long count = files.read(
                file,
                copy,
                batch -> files.windows().forEachRun(batch, (window, from, to) -> {
                    if (windows.add(window) && !file.span().mayHave(window)) {
                        throw new DataRefusedException(file.key() + " has rows of window " + window.name()
                                + ", which readers would skip by the bounds that " + table.label() + " lists for it");
                    }
                    rows.accept(window, batch.range(from, to));
                }));
        try {
            return new Found(file.key(), count, Files.size(copy), Sha256.of(Files.newInputStream(copy)), windows);
        } catch (IOException e) {
            throw OperationFailedException.cannot("read " + copy, e);
        }
    }
}
