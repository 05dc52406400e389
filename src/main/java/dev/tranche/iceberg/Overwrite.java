package dev.tranche.iceberg;

import dev.tranche.publish.SpoolFile;
import dev.tranche.row.Batch;
import dev.tranche.row.Window;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.expressions.Expressions;
import org.jspecify.annotations.Nullable;

/**
 * Replaces some windows of a table in one snapshot. It goes by what the files hold now, and not by what Tranche once
 * wrote, so it makes no difference how another engine has rearranged them. A file that also has other windows is
 * written again without the ones that leave.
 */
final class Overwrite {
    private static final long LARGEST_PACK = 16L << 20;

    /** Files of one place may be made one. */
    private record Place(int specId, List<@Nullable Object> partition, String pack) {}

    /** Rows that the snapshot is to have. */
    private sealed interface Piece {
        long bytes();
    }

    private record New(Arrival.Small small) implements Piece {
        @Override
        public long bytes() {
            return small.file().bytes();
        }
    }

    private record Old(LiveFile live, boolean losesRows) implements Piece {
        @Override
        public long bytes() {
            return live.file().fileSizeInBytes();
        }
    }

    private final IcebergTable table;
    private final TableFiles files;
    private final Uploads uploads;
    private final StagedTable staged;
    private final PartitionSpec spec;
    private final OverwriteFiles snapshot;
    private final Map<Window, Long> leaving;
    private final Map<Window, Long> found = new HashMap<>();
    private final Map<Place, List<Piece>> places = new LinkedHashMap<>();

    /** {@code leaving} has the windows that give way, each with the rows that the manifest has for it. */
    Overwrite(
            IcebergTable table,
            TableFiles files,
            Uploads uploads,
            StagedTable staged,
            PartitionSpec spec,
            Map<Window, Long> leaving) {
        this.table = table;
        this.files = files;
        this.uploads = uploads;
        this.staged = staged;
        this.spec = spec;
        this.leaving = leaving;
        snapshot = staged.table().newOverwrite();
    }

    void stage(Collection<Arrival> arrivals, boolean replacesEverything, Map<String, String> summary) {
        List<LiveFile> untouched = List.of();
        if (replacesEverything) {
            snapshot.overwriteByRowFilter(Expressions.alwaysTrue());
        } else if (staged.current().currentSnapshot() != null) {
            untouched = removeLeaving(files.live(staged.current()));
        }
        for (Arrival arrival : arrivals) {
            arrival.uploaded().forEach(file -> snapshot.addFile(file.under(spec)));
            String pack = files.windows()
                    .packOf(TableWindows.Span.of(arrival.window()))
                    .orElseThrow();
            arrival.small()
                    .forEach(small -> piecesOf(new Place(spec.specId(), small.partition(), pack))
                            .add(new New(small)));
        }
        for (LiveFile file : untouched) {
            if (file.file().fileSizeInBytes() < Arrival.SMALL_BYTES && places.containsKey(placeOf(file))) {
                piecesOf(placeOf(file)).add(0, new Old(file, false));
            }
        }
        places.forEach((place, pieces) -> packs(pieces).forEach(pack -> add(place, pack)));
        summary.forEach(snapshot::set);
        snapshot.commit();
    }

    /** Returns the files that have none of their rows. */
    private List<LiveFile> removeLeaving(List<LiveFile> live) {
        NavigableSet<String> names =
                leaving.keySet().stream().map(Window::name).collect(Collectors.toCollection(TreeSet::new));
        var others = new ArrayList<LiveFile>();
        live.stream()
                .filter(file -> !file.span().reaches(names) || !remove(file))
                .forEach(others::add);
        // Undated rows may lie in almost any file, so those are read only as long as some are missing.
        var undated = new Window.Undated();
        others.removeIf(file -> file.span().mayHaveUndated()
                && !file.span().reaches(names)
                && found.getOrDefault(undated, 0L) < leaving.getOrDefault(undated, 0L)
                && remove(file));
        leaving.forEach((window, rows) -> {
            if (!rows.equals(found.get(window))) {
                throw table.changedByAnother("it has " + found.getOrDefault(window, 0L) + " rows for window "
                        + window.name() + ", which was given " + rows);
            }
        });
        return others;
    }

    /** False if the file has no rows that leave. */
    private boolean remove(LiveFile file) {
        Map<Window, Long> rows = files.rowsByWindow(file);
        boolean keepsSome = rows.keySet().retainAll(leaving.keySet());
        rows.forEach((window, count) -> found.merge(window, count, Long::sum));
        if (!rows.isEmpty() && keepsSome) {
            piecesOf(placeOf(file)).add(new Old(file, true));
        } else if (!rows.isEmpty()) {
            snapshot.deleteFile(file.file());
        }
        return !rows.isEmpty();
    }

    private Place placeOf(LiveFile file) {
        return new Place(
                file.file().specId(),
                file.partition(),
                files.windows().packOf(file.span()).orElse(file.key()));
    }

    private List<Piece> piecesOf(Place place) {
        return places.computeIfAbsent(place, unused -> new ArrayList<>());
    }

    private List<List<Piece>> packs(List<Piece> pieces) {
        long most = table.mostFileBytes() > 0 ? Math.min(table.mostFileBytes(), LARGEST_PACK) : LARGEST_PACK;
        var packs = new ArrayList<List<Piece>>();
        long bytes = 0;
        for (Piece piece : pieces) {
            if (packs.isEmpty() || bytes + piece.bytes() > most) {
                packs.add(new ArrayList<>());
                bytes = 0;
            }
            packs.get(packs.size() - 1).add(piece);
            bytes += piece.bytes();
        }
        return packs;
    }

    private void add(Place place, List<Piece> pack) {
        PartitionSpec itsSpec = staged.current().spec(place.specId());
        if (pack.size() == 1 && pack.get(0) instanceof New alone) {
            snapshot.addFile(
                    uploads.copy(alone.small().file(), place.partition()).under(itsSpec));
        } else if (pack.size() > 1 || ((Old) pack.get(0)).losesRows()) {
            SpoolFile packed =
                    files.write(out -> pack.forEach(piece -> move(piece, out))).orElseThrow();
            snapshot.addFile(uploads.move(packed, place.partition()).under(itsSpec));
        }
    }

    private void move(Piece piece, Consumer<Batch> out) {
        if (piece instanceof Old old) {
            files.read(old.live(), rows -> out.accept(files.without(rows, leaving::containsKey)));
            snapshot.deleteFile(old.live().file());
        } else {
            files.read(((New) piece).small().file().path(), out);
        }
    }
}
