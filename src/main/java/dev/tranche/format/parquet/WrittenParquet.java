package dev.tranche.format.parquet;

import dev.tranche.problem.DataRefusedException;
import dev.tranche.row.Batch;
import dev.tranche.row.BatchReader;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads a file by the columns of its folder. Those that the folder gained after the file was written are NULL. */
final class WrittenParquet implements BatchReader {
    private final ParquetReader reader;
    private final List<Column> columns;
    private final int[] positions;

    WrittenParquet(Path file, List<Column> columns) {
        this.columns = columns;
        reader = ParquetReader.open(file);
        List<Column> stored = reader.columns();
        for (Column column : stored) {
            if (!columns.contains(new Column(column.name(), column.type()))) {
                reader.close();
                throw new DataRefusedException("Cannot read " + file + ": its column " + column.name() + " "
                        + column.type() + " is not in the layout.");
            }
        }
        positions = Column.names(columns).stream()
                .mapToInt(Column.names(stored)::indexOf)
                .toArray();
    }

    @Override
    public @Nullable Batch next() {
        Batch batch = reader.next();
        if (batch == null) {
            return null;
        }
        return new Batch(
                IntStream.range(0, positions.length)
                        .mapToObj(i -> positions[i] < 0
                                ? nulls(columns.get(i).type(), batch.size())
                                : batch.column(positions[i]))
                        .toList(),
                batch.size());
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
