package dev.tranche.format.csv;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Arrays.asList;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.config.CsvInput;
import dev.tranche.config.Output;
import dev.tranche.format.FileRows.BadLine;
import dev.tranche.format.InputFiles;
import dev.tranche.row.Batch;
import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CsvReaderTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "k,s,t\n1,x,y\n2,,z\n",
                "k,s,t\r\n1,x,y\r\n2,,z",
                "k,s,t\r1,x,y\r2,,z\r",
                "\uFEFFk,s,t\n1,x,y\n2,,z\n",
                "k;s;t\n1;x;y\n2;;z\n",
                "k\ts\tt\n1\tx\ty\n2\t\tz\n",
                "k|s|t\n1|x|y\n2||z\n",
                "sep=;\r\nk;s;t\r\n1;x;y\r\n2;;z\r\n",
                "sep=^\nk^s^t\n1^x^y\n2^^z\n",
                "\"k\";\"s\";\"t\"\n\"1\";\"x\";\"y\"\n\"2\";;\"z\"\n",
                " K ,S\u00A0,\tT\n1,x,y\n2,,z\n",
                "\n\nk,s,t\n\n1,x,y\n,,\n  \n2,,z\n,,\n\n",
                "Monthly report\nk,s,t\n1,x,y\n2,,z\n",
                "Sales, by month\n\nk,s,t\n1,x,y\n2,,z\n",
                "Sales, by month, in euros\nk;s;t\n1;x;y\n2;;z\n",
                "Report,,\nExported:,2025-01-31,\n,,\nk,s,t\n1,x,y\n2,,z\n",
                "# one, two, three\n#four\nk,s,t\n1,x,y\n2,,z\n",
                ",k,s,t,,\n,1,x,y,,\n,2,,z,\"\",\n"
            })
    void readsFilesAsPeopleSaveThem(String text) throws IOException {
        for (Contents read : List.of(Contents.of(text, "t", "s", "k", "other"), Contents.of(text))) {
            assertThat(read.names()).map(name -> name.toLowerCase(Locale.ROOT)).containsExactly("k", "s", "t");
            assertThat(read.rows()).containsExactly(asList("1", "x", "y"), asList("2", null, "z"));
            assertThat(read.badLines()).isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource({"UTF-16LE,", "UTF-16BE,", "UTF-8,windows-1252"})
    void followsAByteOrderMark(Charset written, Charset configured) throws IOException {
        String value = "é😀".repeat(20_000);
        var options = new CsvInput(
                null, configured, null, null, null, null, null, CsvInput.Layout.USUAL, CsvInput.Words.NONE);
        Contents read = Contents.of(("\uFEFFk\tS\r\n1\t" + value + "\r\n").getBytes(written), options);
        assertThat(read.names()).containsExactly("k", "S");
        assertThat(read.rows()).containsExactly(List.of("1", value));
    }

    @Test
    void followsTheOptions() throws IOException {
        Charset western = Charset.forName("windows-1252");
        var options =
                new CsvInput(":", western, null, null, null, "NULL", null, CsvInput.Layout.USUAL, CsvInput.Words.NONE);
        assertThat(Contents.of("a:b:c:d:e\n€,1:NULL:\"NULL\"::\"\"\n".getBytes(western), options)
                        .rows())
                .containsExactly(asList("€,1", null, "NULL", null, ""));
    }

    @Test
    void keepsTextAsItIsAndCountsItsLines() throws IOException {
        Contents read = Contents.of("k,s\n1,\"a,\r\nb\rc\nd\"\n\n2, 5\" disk \n#3,\"\"\"\"\n");
        assertThat(read.rows())
                .containsExactly(List.of("1", "a,\r\nb\rc\nd"), List.of("2", " 5\" disk "), List.of("#3", "\""));
        assertThat(read.lines()).containsExactly(2L, 7L, 8L);
    }

    @Test
    void setsBadLinesAsideWithTheirOwnText() throws IOException {
        Contents read =
                Contents.of("k,s,\n1\n2,\"a\"\"\nb\",,\n3,\"x\"y,\n4,x,stray\n\uFEFFK, s,\n5,good,\n", "k", "s");
        assertThat(read.rows()).containsExactly(List.of("5", "good"));
        assertThat(read.badLines())
                .containsExactly(
                        new BadLine(2, "1", "has 1 field, but the header has 3"),
                        new BadLine(3, "2,\"a\"\"\nb\",,", "has 4 fields, but the header has 3"),
                        new BadLine(5, "3,\"x\"y,", "has text after a closing quote"),
                        new BadLine(6, "4,x,stray", "has a value in column 3, which has no name"),
                        new BadLine(7, "\uFEFFK, s,", "repeats the header"));
    }

    @Test
    void goesOnAfterWholeBatchesOfBadLines() throws IOException {
        Contents read = Contents.of("k,s\n" + "1\n".repeat(10_000) + "2,x\n", "k", "s");
        assertThat(read.badLines()).hasSize(10_000);
        assertThat(read.lines()).containsExactly(10_002L);
    }

    @Test
    void takesAnEmptyLineOfOneColumnForNull() throws IOException {
        assertThat(Contents.of("Title\n\ns\n\na;b\n \n\n", "s").rows())
                .map(row -> row.get(0))
                .containsExactly(null, "a;b", " ", null);
    }

    @Test
    void countsTheSkippedRowsThatMayHaveBeenNulls(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("rows.csv"), "k,s\n,\n\n1,x\n,\n");
        try (var reader = InputFiles.open(file, CsvInput.DEFAULT, List.of())) {
            assertThat(reader.next().size()).isEqualTo(1);
            assertThat(reader.emptyRows()).isEqualTo(2);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"PAR1,PAR2", "PARENT,child\r\n", "PAR1,s\n\n"})
    void readsAHeaderAloneAsNoRows(String text) throws IOException {
        Contents read = Contents.of(text);
        assertThat(read.names()).hasSize(2);
        assertThat(read.rows()).isEmpty();
    }

    @Test
    void keepsColumnsThatTheJobTellsApartByCase() throws IOException {
        assertThat(Contents.of("a,A\n1,2\n", "A", "a").names()).containsExactly("a", "A");
    }

    @Test
    void readsTheSameWhereverTheBufferEnds() throws IOException {
        for (int padding = 128 * 1024 - 30; padding < 128 * 1024; padding++) {
            String filler = "x".repeat(padding);
            Contents read = Contents.of("k,s\r\n1," + filler + "\r\n\"é\"\"\r\n\",\"\"\r\n3,", "k");
            assertThat(read.rows()).containsExactly(List.of("1", filler), List.of("é\"\r\n", ""), asList("3", null));
            assertThat(read.lines()).containsExactly(2L, 3L, 5L);
        }
    }

    @Provide
    Arbitrary<List<List<String>>> tables() {
        Arbitrary<String> text = Arbitraries.of(
                        ",", ";", "\t", "|", "\"", "\r", "\n", " ", "#", "é", "😀", "\uFEFF", "NULL", "1", "x", "\0")
                .list()
                .ofMaxSize(4)
                .map(parts -> String.join("", parts))
                .injectNull(0.25);
        return Arbitraries.integers()
                .between(1, 4)
                .flatMap(width -> text.list().ofSize(width).list().ofMinSize(1).ofMaxSize(30));
    }

    @Property(seed = "20250131", tries = 400)
    void readsBackWhatWasExported(
            @ForAll("tables") List<List<String>> table,
            @ForAll @IntRange(max = 3) int separator,
            @ForAll boolean gzip,
            @ForAll boolean nullText)
            throws IOException {
        List<String> names = List.of("a", "b", "c", "d").subList(0, table.get(0).size());
        var vectors = new ArrayList<ColumnVector>();
        for (int column = 0; column < names.size(); column++) {
            var vector = new ColumnVector(ColumnType.TEXT, table.size());
            for (List<String> row : table) {
                if (row.get(column) == null) {
                    vector.addNull();
                } else {
                    vector.addText(row.get(column));
                }
            }
            vectors.add(vector);
        }
        char delimiter = ",;\t|".charAt(separator);
        var written = new Output.Csv(gzip, delimiter, true, nullText ? "NULL" : "", null, null, Output.Newlines.KEEP);
        var out = new ByteArrayOutputStream();
        var writer = new CsvWriter(
                written,
                String.join("" + delimiter, CsvRecord.of(written, names).fields()) + "\n",
                out);
        writer.write(new Batch(vectors, table.size()));
        writer.finish();

        // A single column's header does not show the separator.
        var options = new CsvInput(
                names.size() == 1 ? "" + delimiter : null,
                UTF_8,
                null,
                null,
                null,
                nullText ? "NULL" : null,
                null,
                new CsvInput.Layout(true, List.of(), '"', CsvInput.Layout.NONE, false),
                CsvInput.Words.NONE);
        Contents read = Contents.of(out.toByteArray(), options, names.toArray(String[]::new));

        var kept = new ArrayList<>(table);
        if (!nullText && names.size() > 1) {
            kept.removeIf(row -> row.stream().allMatch(Objects::isNull));
        }
        assertThat(read.names()).isEqualTo(names);
        assertThat(read.rows()).isEqualTo(kept);
        assertThat(read.badLines()).isEmpty();
    }
}
