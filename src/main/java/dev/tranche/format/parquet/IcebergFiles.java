package dev.tranche.format.parquet;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.Compression;
import dev.tranche.format.FileFormat;
import dev.tranche.row.BatchReader;
import dev.tranche.row.BatchWriter;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import dev.tranche.row.Conversion;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * The data files of an Iceberg table: Parquet whose columns carry the table's field ids.
 *
 * @param fieldIds by column; empty until the run has seen the table
 */
public record IcebergFiles(Compression compression, Map<String, Integer> fieldIds) implements FileFormat {
    @Override
    public String extension() {
        return "iceberg";
    }

    @Override
    public Map<String, String> options() {
        return Map.of();
    }

    @Override
    public boolean isReadByName() {
        return true;
    }

    @Override
    public ColumnType storedAs(ColumnType type) {
        return new ParquetFormat(compression).storedAs(type);
    }

    @Override
    public BatchWriter open(List<Column> columns, String header, OutputStream out, long memoryBytes)
            throws IOException {
        List<StoredColumn> stored = columns.stream()
                .map(column -> StoredColumn.of(column).withFieldId(requireNonNull(fieldIds.get(column.name()))))
                .toList();
        return new ParquetWriter(stored, new PageCompressor(compression), out, memoryBytes);
    }

    @Override
    public BatchReader read(Path file, List<Column> columns, Function<ColumnType, Conversion> parser) {
        return new WrittenParquet(file, columns);
    }
}
