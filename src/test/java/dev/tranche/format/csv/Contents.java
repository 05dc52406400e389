package dev.tranche.format.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tranche.config.CsvInput;
import dev.tranche.format.FileRows;
import dev.tranche.format.InputFiles;
import dev.tranche.row.Batch;
import dev.tranche.row.Column;
import dev.tranche.row.ValueText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** All that reading a file gives. */
record Contents(List<String> names, List<List<String>> rows, List<Long> lines, List<FileRows.BadLine> badLines) {
    static Contents of(String text, String... expected) throws IOException {
        return of(text.getBytes(UTF_8), CsvInput.DEFAULT, expected);
    }

    static Contents of(byte[] bytes, CsvInput options, String... expected) throws IOException {
        Path file = Files.write(Files.createTempFile("input", ".csv"), bytes);
        try (FileRows in = InputFiles.open(file, options, List.of(expected))) {
            var all = new Contents(Column.names(in.columns()), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
            var batches = new ArrayList<Batch>();
            for (Batch batch = in.next(); batch != null; batch = in.next()) {
                batches.add(batch);
                all.badLines.addAll(in.badLines());
                for (int row = 0; row < batch.size(); row++) {
                    all.lines.add(in.lineOf(row));
                }
            }
            // Taking the values last shows that no batch was overwritten by a later one.
            batches.forEach(all::add);
            return all;
        } finally {
            Files.delete(file);
        }
    }

    private void add(Batch batch) {
        for (int i = 0; i < batch.size(); i++) {
            int row = i;
            rows.add(batch.columns().stream()
                    .map(values -> ValueText.of(values, row))
                    .toList());
        }
    }
}
