package dev.tranche.upkeep;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tranche.testing.TestDatabase;
import dev.tranche.testing.TestProject;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.GZIPInputStream;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;

/** All that a set of files can be made to say, unpacked by readers other than Tranche's. */
final class Everything {
    private Everything() {}

    /** The files below a folder that have the text. */
    static List<String> having(String text, TestProject project, String folder) {
        try (TestDatabase duck = TestDatabase.duckDb()) {
            return project.files(folder).stream()
                    .filter(file -> in(project.path(folder + "/" + file), duck).contains(text))
                    .toList();
        }
    }

    private static String in(Path file, TestDatabase duck) {
        try {
            byte[] bytes = Files.readAllBytes(file);
            var text = new StringBuilder(new String(bytes, ISO_8859_1));
            if (file.toString().endsWith(".parquet")) {
                text.append(duck.rows("FROM read_parquet('" + file + "')"));
            } else if (file.toString().endsWith(".gz")) {
                text.append(
                        new String(new GZIPInputStream(new ByteArrayInputStream(bytes)).readAllBytes(), ISO_8859_1));
            } else if (file.toString().endsWith(".avro")) {
                try (var records = new DataFileStream<>(new ByteArrayInputStream(bytes), new GenericDatumReader<>())) {
                    records.forEach(text::append);
                }
            }
            return text.toString();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
