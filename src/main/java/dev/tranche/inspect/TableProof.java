package dev.tranche.inspect;

import dev.tranche.export.ExportTarget;
import dev.tranche.iceberg.IcebergTable;
import dev.tranche.iceberg.TableRows;
import dev.tranche.inspect.VerifyReport.Kind;
import dev.tranche.publish.Manifest;
import dev.tranche.row.Window;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Of an Iceberg table's present snapshot. A file may have many windows, so each row is counted by its own date. */
final class TableProof extends FolderProof {
    private final IcebergTable table;
    private final Map<Window, RowTally> ahead = new TreeMap<>(Window.order());
    private final Map<Window, List<VerifyReport.File>> files = new HashMap<>();
    private @Nullable TableRows rows;
    private boolean hasUnreadable;

    TableProof(ExportTarget target, IcebergTable table) {
        super(target);
        this.table = table;
    }

    @Override
    void checkObjects() {
        TableRows.faultsOf(table).forEach(fault -> differs(Kind.CHANGED, null, fault));
    }

    @Override
    Optional<RowTally> tally(String name, Manifest.Entry entry, List<String> summed, List<VerifyReport.File> found) {
        Window window = Window.named(name);
        readFiles(Optional.of(window), summed);
        found.addAll(Objects.requireNonNullElse(files.remove(window), List.of()));
        RowTally tally = Objects.requireNonNullElseGet(ahead.remove(window), () -> new RowTally(columns(), summed));
        if (tally.rows() == entry.rows()) {
            return Optional.of(tally);
        }
        if (hasUnreadable) {
            return Optional.empty();
        }
        differs(Kind.CHANGED, name, "window " + name + ": rows " + tally.rows() + ", in the manifest " + entry.rows());
        return Optional.of(tally);
    }

    private void readFiles(Optional<Window> wanted, List<String> summed) {
        if (rows == null) {
            rows = new TableRows(table);
        }
        List<TableRows.Found> read = rows.read(
                wanted,
                (window, batch) -> ahead.computeIfAbsent(window, unused -> new RowTally(columns(), summed))
                        .add(batch.columns(), batch.size()),
                (key, why) -> {
                    hasUnreadable = true;
                    differs(Kind.UNREADABLE, key, why);
                });
        for (TableRows.Found file : read) {
            var reported = new VerifyReport.File(file.key(), file.rows(), file.bytes(), file.sha256());
            file.windows()
                    .forEach(window -> files.computeIfAbsent(window, unused -> new ArrayList<>())
                            .add(reported));
        }
    }

    @Override
    void checkTheRest() {
        if (table.manifest().isPresent()) {
            readFiles(Optional.empty(), List.of());
            ahead.forEach((window, tally) -> differs(
                    Kind.STRAY,
                    window.name(),
                    "the table has " + tally.rows() + " rows of window " + window.name()
                            + " that the manifest does not account for"));
        }
    }
}
