package dev.tranche.format.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.config.CsvInput;
import dev.tranche.format.FileRows;
import dev.tranche.format.InputFiles;
import dev.tranche.row.Batch;
import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.Conversion;
import dev.tranche.row.ValueText;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ParquetInputTest {
    @Test
    void readsParquetUnderAnyNameAsNumberedRows(@TempDir Path folder) throws IOException {
        Path file = Table.ofRows(5000)
                .with("id", ColumnType.INT64, row -> (long) row)
                .with("amount", ColumnType.TEXT, row -> row + ",5")
                .write(folder.resolve("rows.csv"));
        try (FileRows rows = InputFiles.open(file, CsvInput.DEFAULT, List.of())) {
            Batch first = rows.next();
            Batch second = rows.next();
            assertThat(first.column(0).longAt(0)).isZero();
            assertThat(rows.lineOf(0)).isEqualTo(first.size() + 1);
            assertThat(rows.respelling("id", ColumnType.DOUBLE)).isSameAs(Conversion.NONE);
            ColumnVector amounts =
                    rows.respelling("amount", ColumnType.DOUBLE).apply(second.column(1), (row, reason) -> {});
            assertThat(ValueText.of(amounts, 0)).isEqualTo(first.size() + ".5");
        }
    }
}
