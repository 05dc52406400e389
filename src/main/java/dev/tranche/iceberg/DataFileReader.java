package dev.tranche.iceberg;

import dev.tranche.format.parquet.ParquetReader;
import dev.tranche.format.parquet.WiderValues;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.publish.SpoolFile;
import dev.tranche.row.Batch;
import dev.tranche.row.BatchReader;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads a data file of any engine and any earlier schema, and finds its columns by their field ids. */
final class DataFileReader implements BatchReader {
    private final ParquetReader reader;
    private final List<Integer> ids;
    private final TableColumns table;

    DataFileReader(Path file, TableColumns table) {
        this.table = table;
        reader = ParquetReader.open(file);
        ids = Footer.fieldIds(new SpoolFile(file, 0, file.toFile().length(), "")::tail);
    }

    /** Those of {@link #next}, under the names that the table now has for them, if it still has them. */
    List<Column> columns() {
        var names = new HashMap<Integer, String>();
        table.ids().forEach((name, id) -> names.put(id, name));
        List<Column> own = reader.columns();
        return IntStream.range(0, own.size())
                .mapToObj(position -> new Column(
                        names.getOrDefault(ids.get(position), own.get(position).name()),
                        own.get(position).type()))
                .toList();
    }

    @Override
    public @Nullable Batch next() {
        return reader.next();
    }

    /** A batch of {@link #next} in the table's columns. One that was added after the file was written is NULL. */
    Batch asInTheTable(Batch own) {
        if (ids.contains(0)) {
            throw new DataRefusedException(
                    "A data file has a column with no field id, so its values cannot be placed.");
        }
        var columns = new ArrayList<ColumnVector>();
        for (Column column : table.columns()) {
            int position = ids.indexOf(table.idOf(column));
            columns.add(position < 0 ? nulls(column.type(), own.size()) : WiderValues.to(column, own.column(position)));
        }
        return new Batch(columns, own.size());
    }

    private static ColumnVector nulls(ColumnType type, int rows) {
        var values = new ColumnVector(type, rows);
        while (values.size() < rows) {
            values.addNull();
        }
        return values;
    }

    @Override
    public void close() {
        reader.close();
    }
}
