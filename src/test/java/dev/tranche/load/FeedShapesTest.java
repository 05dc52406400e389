package dev.tranche.load;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.testing.Feeds;
import dev.tranche.testing.Lines;
import dev.tranche.testing.TestDatabase;
import dev.tranche.testing.TestProject;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.dhatim.fastexcel.Worksheet;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Files as people send them. In the tables, {@code ¶} is a line end, {@code →} a tab, and {@code /} parts the rows of a result. */
class FeedShapesTest {
    private final TestDatabase db = TestDatabase.h2();
    private TestProject project;

    @BeforeEach
    void createProject(@TempDir Path folder) {
        project = new TestProject(folder, db);
    }

    @AfterEach
    void closeDatabase() {
        db.close();
    }

    private TestProject.Result load(String columns, String source, String more, byte[] content) {
        db.execute("DROP ALL OBJECTS", "CREATE TABLE g (" + columns + ")");
        project.job(
                "source: {files: '*'" + (source == null ? "" : ", " + source) + "}",
                "load: {connection: db, table: g, mode: append}",
                "errors: {limit: unlimited}",
                more == null ? "" : more);
        return project.run("--file", project.write("a", content).toString());
    }

    /** {@code expected} is the rows and then the reasons of the rejects, or else words of the refusal after an exclamation mark. */
    private void assertOutcome(String columns, String source, String more, String text, String expected) {
        TestProject.Result result = load(
                columns,
                source,
                more,
                text.replace('¶', '\n').replace('→', '\t').getBytes(StandardCharsets.UTF_8));
        if (expected.startsWith("!")) {
            result.failed(3, expected.substring(1));
            assertThat(db.count("g")).isZero();
            return;
        }
        var found = new ArrayList<>(db.rows("SELECT * FROM g"));
        if (result.succeeded().rows().get(2) > 0) {
            found.addAll(db.rows("SELECT err$$$_error_reason FROM g_err ORDER BY err$$$_origin"));
        }
        assertThat(String.join(" / ", found).replace('\n', '¶').replace('\t', '→'))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '^', quoteCharacter = '§', textBlock = """
            ^ ^ a→b→c¶1→"Open→0¶2→Mid→0¶3→Disc 12"→1¶ ^ !`quote: none`
            ^ ^ a,b,c¶1,"Open,0¶2,Mid,0¶3,Disc 12",1¶ ^ !`quote: none`
            csv: {quote: none} ^ ^ a→b→c¶1→"Open→0¶2→Mid→0¶3→Disc 12"→1¶ ^ 1|"Open|0 / 2|Mid|0 / 3|Disc 12"|1
            csv: {quote: '"'} ^ ^ a,b,c¶1,"x,0¶2,y",1¶ ^ 1|x,0¶2,y|1
            ^ ^ a,b,c¶1,"Hi, Bo¶thanks, Al",5¶ ^ 1|Hi, Bo¶thanks, Al|5
            csv: {quote: "'"} ^ ^ a,b,c¶1,'it''s, "x"',2¶ ^ 1|it's, "x"|2
            ^ ^ ,a,b,c¶0,1,x,2¶1,3,y,4¶ ^ 1|x|2 / 3|y|4
            ^ ^ "","a","b","c"¶"1",7,"x",2¶ ^ 7|x|2
            ^ ^ ,a,b,c¶17,1,x,2¶42,3,y,4¶ ^ !column_1
            ^ ignore: [""] ^ ,a,b,c¶p,1,x,2¶q,3,y,4¶ ^ 1|x|2 / 3|y|4
            ^ columns: {a: ""} ^ ,b,c¶17,x,2¶ ^ 17|x|2
            ^ columns: {a: column_1} ^ ,b,c¶0,x,2¶1,y,3¶ ^ 0|x|2 / 1|y|3
            ^ ^ a,b,c¶1,x,2,¶3,y,,¶ ^ 1|x|2 / 3|y|NULL
            ^ ^ a,b,c,¶1,x,2¶3,y,¶ ^ 1|x|2 / 3|y|NULL
            ^ ^ a,b,c¶1,x,2,¶3,y,4,¶5,z,¶ ^ 1|x|2 / 3|y|4 / line: has 3 fields, but the other rows have 4
            ^ ^ a,b,c¶1,x,2¶3,y,4,¶5,z,6¶ ^ 1|x|2 / 5|z|6 / line: has 4 fields, but the header has 3
            ^ ^ a,c,b¶1,2, 5,¶ ^ line: has 4 fields, but the header has 3
            ^ ^ 1,x,2¶3,y,4¶ ^ !source.csv.header
            csv: {header: false} ^ ^ 1;x,y;2¶3;y;4¶ ^ 1|x,y|2 / 3|y|4
            csv: {header: false} ^ ^ 1,x¶3,y¶ ^ !source.csv.columns
            csv: {header: false} ^ columns: {b: {value: v}} ^ 1,2¶ ^ 1|v|2
            csv: {columns: [c, z, b, a]} ^ ignore: [z] ^ 1,-,x,2¶ ^ 2|x|1
            csv: {header: false}, skip-lines: 1 ^ ^ one,two,three¶1,x,2¶ ^ 1|x|2
            ^ ^ a,b,c¶1,"say \\"hi\\"",2¶ ^ line: has text after a closing quote; for \\" set source.csv.escape
            csv: {escape: '\\'} ^ ^ a,b,c¶1,"say \\"hi\\"",\\N¶2,x\\,y C:\\new \\\\,3¶ ^ 1|say "hi"|NULL / 2|x,y C:\\new \\|3
            csv: {escape: '\\', quote: none} ^ ^ a→b→c¶1→x\\ny\\t"\\¶z→\\N¶ ^ 1|x¶y→"¶z|NULL
            csv: {delimiter: ';;'} ^ ^ a;;b;;c¶1;;x;y;;2¶;;;;¶3;;"p;;q";;¶ ^ 1|x;y|2 / 3|p;;q|NULL
            csv: {delimiter: '¦'} ^ ^ a¦b¦c¶1¦£é¦2¶ ^ 1|£é|2
            csv: {null-text: ''} ^ ^ a,b,c¶1,"",2¶ ^ 1|NULL|2
            csv: {empty-fields: text} ^ ^ a,b,c¶1,,¶ ^ 1||NULL
            trailer: {pattern: 'End of'} ^ ^ a,b,c¶1,x,2¶End of report¶¶ ^ 1|x|2
            trailer: {pattern: 'End of'} ^ ^ a,b,c¶1,x,2¶2,End of days,2¶3,y,4¶ ^ !line 4 goes on with rows
            trailer: {pattern: 'T;(?<the_c>.*)'} ^ columns: {c: the_c} ^ a;b;the_c¶1;x;1.000,0¶2;y;234¶T;1.234¶ ^ 1|x|1000 / 2|y|234
            trailer: {pattern: 'T,(?<rows>.*),(?<c>.*)'} ^ ^ a,b,c¶T,0,0.00¶ ^ §§
            trailer: {pattern: 'T,(?<rows>.*),(?<c>.*)'} ^ ^ a,b,c¶x,x,2¶1,y,3¶T,2,5¶ ^ 1|y|3 / A: is not a number
            trailer: {pattern: 'T,(?<cc>.*)'} ^ ^ a,b,c¶1,x,2¶T,2¶ ^ !the group `cc`
            csv: {header: false}, trailer: {pattern: 'HDR|TRL,(?<rows>.*)'} ^ ^ HDR,2025¶1,x,2¶TRL,1¶ ^ 1|x|2
            csv: {header: false}, trailer: {pattern: 'HDR|TRL,(?<rows>.*)'} ^ ^ HDR,2025¶1,x,2¶ ^ !has no trailer
            ^ ^ b,a,c¶x,1,2¶y,3,4¶Total,,6¶ ^ 1|x|2 / 3|y|4 / line: is the total of the rows above it, which source.trailer can describe
            ^ ^ b,a,c¶Shell,1,2¶Total,3,4¶ ^ 1|Shell|2 / 3|Total|4
            ^ ^ {"a":1,"b":{"x": [1.50, "é"]}}¶¶{"c":2,"B":null}¶ ^ 1|{"x": [1.50, "é"]}|NULL / NULL|NULL|2
            ^ ^ {"a":1,"b":"x","c":2}¶{"a":1,"a":2}¶[1]¶{"a":¶{"a":1}{"a":2}¶ ^ 1|x|2 / line: has the key `a` twice / line: is not a JSON object / line: is not valid JSON / line: has more than one JSON value
            ^ ^ {"a":1,"b":"x","c":2,"d":3}¶ ^ !columns that no target takes
            ^ ^ [{"a":1,"b":"x","c":2}]¶ ^ !not JSON Lines
            format: xlsx ^ ^ a,b,c¶ ^ !no workbook
            fixed: {a: 1-2, b: 3-6, c: 7-8} ^ ^ a b   c ¶01éx  02¶03éx 04¶05yyyy06¶07yyyy8¶09yyyy100¶ ^ 1|éx|2 / 3|éx|4 / 5|yyyy|6 / line: is shorter than 8 characters, which the other lines have / line: is longer than 8 characters, which the other lines have
            fixed: {a: 1-2, c: 3-4, b: 5-12} ^ ^ 0102x¶0304yyy¶0506¶ ^ 1|x|2 / 3|yyy|4 / 5|NULL|6
            """)
    void shapes(String source, String more, String text, String expected) {
        assertOutcome("a int, b varchar(30), c int", source, more, text, expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '^', quoteCharacter = '§', textBlock = """
            date ^ ^ ^ 01/02/2025¶01/15/2025 ^ 2025-01-02 / 2025-01-15
            date ^ ^ ^ 01/02/2025¶15/01/2025 ^ 2025-02-01 / 2025-01-15
            timestamp ^ ^ ^ 1/2/2025 1:05 PM¶1/15/2025 9:00 AM ^ 2025-01-02 13:05:00 / 2025-01-15 09:00:00
            date ^ ^ ^ 01/02/2025¶15/01/2025¶01/15/2025 ^ !source.csv.date-format
            date ^ ^ ^ 01/02/2025¶03/04/2025 ^ !source.csv.date-format
            date ^ ^ ^ 17-NOV-81 ^ !source.csv.century-start
            date ^ date-format: dd-MMM-yy ^ ^ 17-NOV-81 ^ !source.csv.century-start
            date ^ date-format: dd-MMM-yy ^ ^ 17-NOV-25 ^ 2025-11-17
            date ^ date-format: dd-MMM-yy, century-start: 1950 ^ ^ 17-NOV-81¶17-NOV-49 ^ 1981-11-17 / 2049-11-17
            date ^ century-start: 1950 ^ ^ 17-NOV-81¶17-NOV-49 ^ 1981-11-17 / 2049-11-17
            date ^ ^ columns: {v: {invalid: empty}} ^ 0000-00-00¶2025-00-10¶infinity¶2025-02-30 ^ NULL / NULL / NULL / V: is not on the calendar
            timestamp ^ date-format: dd.MM.yyyy ^ columns: {v: {invalid: empty}} ^ 0000-00-00 00:00:00¶00.00.0000 ^ NULL / NULL
            date ^ ^ ^ 0000-00-00 ^ V: is not on the calendar
            decimal(9,2) ^ ^ columns: {v: {invalid: empty}} ^ NaN¶many ^ NULL / V: is not a number
            decimal(9,3) ^ ^ ^ 1,234¶1,234.5 ^ 1234.000 / 1234.500
            decimal(9,3) ^ ^ ^ 1,234¶2,5 ^ 1.234 / 2.500
            decimal(9,3) ^ ^ ^ 1.234¶2,5 ^ 1234.000 / 2.500
            decimal(9,3) ^ ^ ^ 1.234¶2.5 ^ 1.234 / 2.500
            decimal(9,3) ^ ^ ^ 1,234¶2,5¶2.5 ^ !source.csv.decimal-separator
            decimal(9,2) ^ ^ ^ £12.50¶-£3¶7 ^ 12.50 / -3.00 / 7.00
            decimal(9,2) ^ ^ ^ $1,234¶$1,234.50¶($5.00) ^ 1234.00 / 1234.50 / -5.00
            decimal(9,2) ^ ^ ^ 12,50 €¶1.000,00 € ^ 12.50 / 1000.00
            decimal(9,2) ^ ^ ^ 12.50 EUR¶5 KGS2¶5 LBS ^ 12.50 / V: is not a number / V: is not a number
            decimal(9,2) ^ ^ ^ £1¶$2¶3 ^ 3.00 / V: has a currency, and the column has more than one / V: has a currency, and the column has more than one
            boolean ^ true-text: [X, WAHR], false-text: [FALSCH, ''] ^ ^ x¶WAHR¶falsch¶¶yes¶vielleicht ^ TRUE / TRUE / FALSE / FALSE / TRUE / V: is not true or false
            int ^ ^ ^ true ^ V: is not a number
            """)
    void values(String type, String csv, String more, String values, String expected) {
        assertOutcome(
                "v " + type,
                "csv: {delimiter: tab" + (csv == null ? "" : ", " + csv) + "}",
                more,
                "v¶" + values + "¶",
                expected);
    }

    @Test
    void aValueFarDownItsColumnSettlesTheFirstButOneSlipSettlesNothing() {
        load(
                        "d date",
                        null,
                        null,
                        ("d\n" + "01/02/2025\n".repeat(9000) + "01/15/2025\n").getBytes(StandardCharsets.UTF_8))
                .succeeded();
        assertThat(db.count("g WHERE d = DATE '2025-01-02'")).isEqualTo(9000);
        assertOutcome(
                "k int, v decimal(9,3)",
                null,
                null,
                "k;v\n" + Lines.of("%d;1.085", 0, 50) + "50;1,09\n",
                "!source.csv.decimal-separator");
    }

    @Test
    void aTypedNumberFollowsNoCustomOfTheFilesText() {
        assertOutcome(
                "v decimal(9,3)",
                "csv: {decimal-separator: ','}",
                null,
                "{\"v\":1.234}¶{\"v\":\"1.234\"}¶",
                "1.234 / 1234.000");
    }

    @Test
    void aJsonKeyThatComesLateIsNeverLost() {
        String early = Lines.of("{\"a\":%d}", 0, 3000);
        load("a int, b int DEFAULT 5", null, null, (early + "{\"a\":-1,\"b\":7}\n").getBytes(StandardCharsets.UTF_8))
                .succeeded();
        assertThat(db.rows("SELECT b FROM g WHERE a = -1")).containsExactly("7");
        assertThat(load("a int", null, null, (early + "{\"a\":-1,\"b\":7}\n").getBytes(StandardCharsets.UTF_8))
                        .succeeded()
                        .rows())
                .containsExactly(3001L, 3000L, 1L);
    }

    @Test
    void jsonIsHeldToItsDepth() {
        assertOutcome(
                "a varchar",
                null,
                null,
                "{\"a\":" + "[".repeat(99) + "]".repeat(99) + "}",
                "[".repeat(99) + "]".repeat(99));
        assertOutcome("a varchar", null, null, "{\"a\":" + "[".repeat(1_000_000), "!over 100 levels");
    }

    private static void put(Worksheet sheet, int row, String... texts) {
        IntStream.range(0, texts.length).forEach(column -> sheet.value(row, column, texts[column]));
    }

    @Test
    void aCellGoesByItsType() {
        byte[] book = Feeds.workbook(workbook -> {
            put(workbook.newWorksheet("Read me"), 0, "Exported today");
            Worksheet sheet = workbook.newWorksheet("Prices");
            put(sheet, 0, "Prices of January");
            put(sheet, 2, "zip", "amount", "at", "id");
            sheet.value(3, 0, 1234);
            sheet.style(3, 0).format("00000").set();
            sheet.value(3, 1, 0.1 + 0.2);
            sheet.style(3, 1).format("#,##0.0 \"days\";[Red]-0").set();
            sheet.value(3, 2, LocalDateTime.of(2025, 3, 4, 23, 59, 59));
            sheet.style(3, 2).format("m/d/yy h:mm AM/PM").set();
            sheet.value(3, 3, 123456789012345.0);
            sheet.formula(4, 0, "1+1");
            sheet.value(5, 3, (double) 1_234_567_890_123_456_789L);
        });
        assertThat(load("zip varchar(9), amount decimal(9,2), at timestamp, id bigint", null, null, book)
                        .succeeded()
                        .rows())
                .containsExactly(3L, 1L, 2L);
        assertThat(db.rows("TABLE g")).containsExactly("01234|0.30|2025-03-04 23:59:59|123456789012345");
        assertThat(db.rows("SELECT err$$$_origin, zip, id FROM g_err ORDER BY 1"))
                .containsExactly("a:5|=1+1|NULL", "a:6|NULL|1.23456789012346E+18");
    }

    @Test
    void twoSheetsWithTheTableNeedAChoice() {
        byte[] book = Feeds.workbook(workbook -> List.of("Jan", "Feb").forEach(month -> {
            Worksheet sheet = workbook.newWorksheet(month);
            put(sheet, 0, "a", "b");
            put(sheet, 1, month, "x");
        }));
        String columns = "a varchar, b varchar";
        load(columns, null, null, book).failed(3, "`Jan`, `Feb`", "source.sheet");
        load(columns, "sheet: Mar", null, book).failed(3, "no sheet `Mar`");
        for (String sheet : List.of("feb", "2")) {
            load(columns, "sheet: " + sheet, null, book).succeeded();
            assertThat(db.rows("TABLE g")).containsExactly("Feb|x");
        }
    }

    @Test
    void aZipIsHeldToItsLimitsAndItsChecksums() {
        load("a int", null, null, Feeds.zip("a.csv", new byte[30 << 20])).failed(3, "500 times its size");
        load(
                        "a int",
                        null,
                        null,
                        Feeds.zip(IntStream.range(0, 20_002)
                                .mapToObj(n -> n % 2 == 0 ? "e" + n : "")
                                .toArray()))
                .failed(3, "over 10000 entries");
        load("a int", null, null, Feeds.zip("in.zip", Feeds.zip("a.csv", "a\n1\n")))
                .failed(3, "zip within a zip");
        byte[] mixed = Feeds.zip("a.csv", "a\n1\n", "b.txt", "a,z\n2,3\n");
        load("a int", null, null, mixed).failed(3, "b.txt has other columns", "source.entries");
        assertThat(load("a int", "entries: '*.CSV'", null, mixed).succeeded().rows())
                .containsExactly(1L, 1L, 0L);
        byte[] damaged = Feeds.zip("a.csv", "a\n1\n");
        damaged[new String(damaged, StandardCharsets.ISO_8859_1).indexOf("PK\1\2") + 16] ^= 1;
        load("a int", null, null, damaged).failed(3, "checksum");
    }

    @Test
    void foldersMatchWildcardsAndGiveColumns() {
        db.execute("CREATE TABLE g (k int, sold date, shop varchar(9), src varchar(99))");
        project.write("lake/sold=2025-01-01/shop=a%2Fb/part.csv", "k\n1\n");
        project.write("lake/sold=2025-01-02/shop=__HIVE_DEFAULT_PARTITION__/part.csv", "k\n2\n");
        project.write("lake/_temporary/0/part.csv", "k\n3\n");
        project.write("lake/part.csv", "k\n4\n");
        project.job(
                "source: {files: 'lake/*/*/*.csv'}",
                "columns: {src: {file: name}}",
                "load: {connection: db, table: g, mode: replace-file}");
        project.run().succeeded();
        assertThat(db.rows("SELECT * FROM g ORDER BY k"))
                .containsExactly(
                        "1|2025-01-01|a/b|sold=2025-01-01/shop=a%2Fb/part.csv",
                        "2|2025-01-02|NULL|sold=2025-01-02/shop=__HIVE_DEFAULT_PARTITION__/part.csv");
        project.job("source: {files: 's3://b/in/*.csv'}", "load: {connection: db, table: g, mode: append}");
        project.run().failed(2, "store: NAME");
    }

    @Test
    void onlyNearNamesAreOffered() {
        String columns = "customer int, amount int";
        assertThat(load(columns, null, null, "customer,amount,Remarks\n".getBytes(StandardCharsets.UTF_8))
                        .failed(3, "Remarks")
                        .err())
                .doesNotContain("Did you mean");
        load(columns, null, null, "customer,amount,amuont\n".getBytes(StandardCharsets.UTF_8))
                .failed(3, "Did you mean `AMOUNT`?");
        assertThat(load(columns, null, "depends-on: x", new byte[0])
                        .failed(2, "depends-on")
                        .err())
                .doesNotContain("Did you mean");
        load(columns, null, "rulse: []", new byte[0]).failed(2, "Did you mean `rules`?");
        project.write("config/jobs/n.yaml", "source: {connection: db, tables: 'G*'}\nexprot: []\n");
        project.tranche("run", "n.*").failed(2, "unknown key `exprot`", "Did you mean `export`?");
    }
}
