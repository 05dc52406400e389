package dev.tranche.iceberg;

import dev.tranche.problem.OperationFailedException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.io.CloseableIterable;
import org.jspecify.annotations.Nullable;

/**
 * A data file of a table's present snapshot.
 *
 * @param file with metrics only for the column that tells the window
 * @param hasDeletes whether another tool has marked some of its rows as deleted
 */
record LiveFile(String key, DataFile file, TableWindows.Span span, boolean hasDeletes) {
    static List<LiveFile> of(StoreFileIo io, TableMetadata table, TableWindows windows) {
        TableScan scan = new StagedTable(io, table, "").table().newScan();
        String column = table.schema().findColumnName(windows.fieldId());
        var files = new ArrayList<LiveFile>();
        try (CloseableIterable<FileScanTask> tasks =
                (column == null ? scan : scan.includeColumnStats(List.of(column))).planFiles()) {
            tasks.forEach(task -> files.add(new LiveFile(
                    io.requireKeyOf(task.file().location()),
                    task.file(),
                    windows.spanOf(task.file()),
                    !task.deletes().isEmpty())));
        } catch (IOException e) {
            throw OperationFailedException.cannot("list the table's files", e);
        }
        files.sort(Comparator.comparing((LiveFile file) -> file.span().least()).thenComparing(LiveFile::key));
        return files;
    }

    List<@Nullable Object> partition() {
        var values = new ArrayList<@Nullable Object>();
        while (values.size() < file.partition().size()) {
            values.add(file.partition().get(values.size(), Object.class));
        }
        return values;
    }
}
