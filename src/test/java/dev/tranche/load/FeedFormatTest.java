package dev.tranche.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tranche.config.Json;
import dev.tranche.testing.Feeds;
import dev.tranche.testing.TestDatabase;
import dev.tranche.testing.TestProject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.csv.CSVFormat;
import org.dhatim.fastexcel.Worksheet;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What every input format must do. A new one joins {@link Format}, with a writer that is not Tranche's. */
class FeedFormatTest {
    private static final List<String> NAMES = List.of("k", "name", "amount", "sold");

    /** {@code amount} is a number, or else text that is none. */
    record Row(int k, String name, Object amount, LocalDate sold) {
        @Override
        public String toString() {
            return k + "|" + Objects.requireNonNullElse(name, "NULL") + "|" + amount + "|"
                    + Objects.toString(sold, "NULL");
        }
    }

    enum Format {
        CSV(1, ""),
        HEADERLESS(0, ", csv: {header: false, delimiter: '~|', escape: '\\'}"),
        JSONL(0, ""),
        FIXED(0, ", fixed: {k: 1-6, name: 7-26, amount: 27-38, sold: 39-48}"),
        XLSX(1, ""),
        PARQUET(0, "");

        final int linesAbove;
        final String keys;

        Format(int linesAbove, String keys) {
            this.linesAbove = linesAbove;
            this.keys = keys;
        }
    }

    private final TestDatabase db = TestDatabase.h2();
    private TestProject project;

    @BeforeEach
    void createProject(@TempDir Path folder) {
        project = new TestProject(folder, db);
        db.execute(
                "CREATE TABLE g (k int PRIMARY KEY, name varchar(20), amount decimal(11,3), sold date, src varchar(99))");
    }

    @AfterEach
    void closeDatabase() {
        db.close();
    }

    /** {@code closing} is a last line, or null. */
    private byte[] write(Format format, List<Row> rows, String closing) {
        return switch (format) {
            case CSV ->
                text(
                        "k,name,amount,sold\n",
                        rows.stream()
                                .map(row -> CSVFormat.DEFAULT.format(row.k, row.name, row.amount, row.sold))
                                .toList(),
                        closing);
            case HEADERLESS ->
                text(
                        "",
                        rows.stream()
                                .map(row -> row.k + "~|"
                                        + (row.name == null ? "\\N" : row.name.replaceAll("[\\\\\"~]", "\\\\$0")) + "~|"
                                        + row.amount + "~|" + Objects.toString(row.sold, ""))
                                .toList(),
                        closing);
            case JSONL -> text("", rows.stream().map(FeedFormatTest::json).toList(), closing);
            case FIXED -> text("", rows.stream().map(FeedFormatTest::fixed).toList(), closing);
            case XLSX -> Feeds.workbook(book -> fill(book.newWorksheet("data"), rows, closing));
            case PARQUET -> parquet(rows);
        };
    }

    private static byte[] text(String header, List<String> lines, String closing) {
        return (header
                        + lines.stream().map(line -> line + "\n").collect(Collectors.joining())
                        + (closing == null ? "" : closing + "\n"))
                .getBytes(UTF_8);
    }

    private static String json(Row row) {
        ObjectNode object = Json.MAPPER.createObjectNode().put("k", row.k).putPOJO("amount", row.amount);
        // A NULL is written in both of the usual ways.
        return Json.write(
                row.sold == null
                        ? object.put("name", row.name)
                        : object.put("sold", row.sold.toString()).put("name", row.name));
    }

    private static String fixed(Row row) {
        String name = Objects.requireNonNullElse(row.name, "");
        return "%06d%s%12s%-10s"
                .formatted(
                        row.k,
                        name + " ".repeat(20 - name.codePointCount(0, name.length())),
                        row.amount,
                        Objects.toString(row.sold, ""));
    }

    private static void fill(Worksheet sheet, List<Row> rows, String closing) {
        IntStream.range(0, NAMES.size()).forEach(column -> sheet.value(0, column, NAMES.get(column)));
        for (int at = 1; at <= rows.size(); at++) {
            Row row = rows.get(at - 1);
            sheet.value(at, 0, row.k);
            sheet.value(at, 1, row.name);
            if (row.amount instanceof BigDecimal number) {
                sheet.value(at, 2, number.doubleValue());
            } else {
                sheet.value(at, 2, (String) row.amount);
            }
            sheet.value(at, 3, row.sold);
            sheet.style(at, 3).format("dd/mm/yyyy").set();
        }
        sheet.value(rows.size() + 1, 0, closing);
    }

    private byte[] parquet(List<Row> rows) {
        Path lines = project.write("scratch/rows.csv", write(Format.CSV, rows, null));
        try (TestDatabase duck = TestDatabase.duckDb()) {
            duck.execute("COPY (FROM read_csv('" + lines
                    + "', auto_detect = false, header = true, new_line = '\\n', columns = {k: 'int', name: 'text', amount: 'text', sold: 'date'}))"
                    + " TO '" + lines + ".parquet'");
            return Files.readAllBytes(Path.of(lines + ".parquet"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static List<Row> rows(int from, int count) {
        var random = new Random(from);
        List<String> pieces = List.of("a", "Z", "é", "😀", "\"", ",", ";", "~", "|", "\\", "<&>", "x y", "1,5", "{");
        return IntStream.range(from, from + count)
                .mapToObj(k -> new Row(
                        k,
                        k % 7 == 0
                                ? null
                                : random.ints(1 + random.nextInt(5), 0, pieces.size())
                                        .mapToObj(pieces::get)
                                        .collect(Collectors.joining()),
                        BigDecimal.valueOf(random.nextInt(-99_999_999, 99_999_999), 3),
                        k % 11 == 0 ? null : LocalDate.of(1901, 1, 1).plusDays(random.nextInt(60_000))))
                .toList();
    }

    private TestProject.Result load(Format format, String more, String name, byte[] content) {
        project.job(
                "source: {files: '*'" + format.keys + more + "}",
                "columns: {src: {file: name}}",
                "load: {connection: db, table: g, mode: replace-file}",
                "errors: {limit: 5}");
        return project.run("--file", project.write(name, content).toString());
    }

    private void assertLoaded(List<Row> rows) {
        assertThat(db.rows("SELECT k, name, amount, sold FROM g ORDER BY k"))
                .isEqualTo(rows.stream().map(Row::toString).toList());
    }

    @ParameterizedTest
    @EnumSource
    void everyValueArrivesAndABadOneIsCitedByItsPlace(Format format) {
        List<Row> good = rows(1, 5000);
        var all = new ArrayList<>(good);
        all.add(4499, new Row(9999, "bad", "n/a", null));
        assertThat(load(format, "", "feed.dat", write(format, all, null))
                        .succeeded()
                        .rows())
                .containsExactly(5001L, 5000L, 1L);
        assertLoaded(good);
        assertThat(db.rows("SELECT DISTINCT src FROM g")).containsExactly("feed.dat");
        assertThat(db.rows("SELECT err$$$_origin, amount, src FROM g_err"))
                .containsExactly("feed.dat:" + (4500 + format.linesAbove) + "|n/a|feed.dat");
    }

    @ParameterizedTest
    @EnumSource
    void aZipIsOneDeliveryWhoseRejectsNameTheirEntry(Format format) {
        var second = new ArrayList<>(rows(21, 20));
        second.add(new Row(99, "bad", "n/a", null));
        byte[] zip = Feeds.zip(
                "../../b",
                write(format, second, null),
                "../../a",
                write(format, rows(1, 20), null),
                "README.txt",
                "Hello",
                "__MACOSX/._a",
                "\0\5");
        assertThat(load(format, "", "feed.zip", zip).succeeded().rows()).containsExactly(41L, 40L, 1L);
        assertThat(db.rows("SELECT err$$$_origin, src FROM g_err"))
                .containsExactly("feed.zip!/../../b:" + (21 + format.linesAbove) + "|feed.zip");
        load(format, "", "feed.zip", Feeds.zip("all", write(format, rows(1, 41), null)))
                .succeeded();
        assertLoaded(rows(1, 41));
        assertThat(db.rows("SELECT err$$$_status FROM g_err")).containsExactly("superseded");
        assertThat(project.files("")).noneMatch(file -> file.matches("(.*/)?[ab]") || file.endsWith(".spool"));
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "PARQUET")
    void aTrailerMustAgreeWithTheRows(Format format) {
        List<Row> rows = rows(1, 30);
        BigDecimal sum = rows.stream().map(row -> (BigDecimal) row.amount).reduce(BigDecimal.ZERO, BigDecimal::add);
        String trailer = ", trailer: {pattern: '^TRL (?<rows>\\d+) (?<amount>\\S+)$'}";
        load(format, trailer, "a", write(format, rows, null)).failed(3, "has no trailer");
        load(format, trailer, "a", write(format, rows.subList(1, 30), "TRL 30 " + sum))
                .failed(3, "states 30 rows, but the file has 29");
        load(format, trailer, "a", write(format, rows, "TRL 30 " + sum.add(new BigDecimal("0.001"))))
                .failed(3, "the rows add up to " + sum.stripTrailingZeros().toPlainString());
        assertThat(db.count("g")).isZero();
        assertThat(load(format, trailer, "a", write(format, rows, "TRL 0030 " + sum))
                        .succeeded()
                        .rows())
                .containsExactly(30L, 30L, 0L);
        assertLoaded(rows);
    }

    @ParameterizedTest
    @EnumSource
    void aFileThatIsCutNeverGivesAChangedRow(Format format) {
        List<Row> rows = rows(1, 30);
        byte[] whole = write(format, rows, null);
        TestProject.Result cut = load(format, "", "a", Arrays.copyOf(whole, whole.length - 14));
        if (format == Format.XLSX || format == Format.PARQUET) {
            cut.failed(3, "cut off");
        } else {
            assertThat(cut.succeeded().rows()).containsExactly(30L, 29L, 1L);
            assertLoaded(rows.subList(0, 29));
        }
    }
}
