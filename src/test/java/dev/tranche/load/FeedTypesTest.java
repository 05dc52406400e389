package dev.tranche.load;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.testing.MariaDb;
import dev.tranche.testing.PostgresProjectTest;
import dev.tranche.testing.TestDatabase;
import java.io.IOException;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Values that need the types of a real server. */
class FeedTypesTest extends PostgresProjectTest {
    private static final String FILES = "source: {files: a}";

    /** What pyarrow writes for {@code k: int32, ms: duration[ms], ns: duration[ns]}. */
    private static final String ARROW_SCHEMA =
            "/////9gAAAAQAAAAAAAKAAwABgAFAAgACgAAAAABBAAMAAAACAAIAAAABAAIAAAABAAAAAMAAAB0AAAAOAAAAAQAAACo////AAABEhAAAAAcAAAABAAAAAAAAAACAAAAbnMAAAAABgAIAAYABgAAAAAAAwDY////AAABEhAAAAAYAAAABAAAAAAAAAACAAAAbXMAAAQABAAEAAAAEAAUAAgABgAHAAwAAAAQABAAAAAAAAECEAAAABwAAAAEAAAAAAAAAAEAAABrAAAACAAMAAgABwAIAAAAAAAAASAAAAA=";

    private void writeParquet(String fields, Map<String, String> footer, List<Consumer<Group>> rows)
            throws IOException {
        MessageType schema = MessageTypeParser.parseMessageType("message m {" + fields + "}");
        try (var writer = ExampleParquetWriter.builder(new LocalOutputFile(project.path("a")))
                .withType(schema)
                .withExtraMetaData(footer)
                .build()) {
            for (Consumer<Group> fill : rows) {
                var row = new SimpleGroup(schema);
                fill.accept(row);
                writer.write(row);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"''", "'columns: {t: {type: timestamptz}}'"})
    void int96IsAnInstantInUtc(String columns) throws IOException {
        db.execute("CREATE TABLE g (t timestamptz)");
        int julianDay = (int) LocalDate.of(2025, 1, 31).toEpochDay() + 2_440_588;
        writeParquet(
                "optional int96 t;",
                Map.of(),
                List.of(row -> row.add("t", new NanoTime(julianDay, 12 * 3_600_000_000_000L))));
        project.job(FILES, "time-zone: America/Los_Angeles", columns, into("append"))
                .run()
                .succeeded();
        assertThat(db.rows("SELECT t AT TIME ZONE 'UTC' FROM g")).containsExactly("2025-01-31 12:00:00");
    }

    @ParameterizedTest
    @CsvSource(quoteCharacter = '"', textBlock = """
            'UTC', UTC, 12:00
            'Z', Z, 12:00
            'GMT+02:00', GMT+02:00, 10:00
            -0500, -0500, 17:00
            'EST', EST, 17:00
            'Asia/Tokyo', Asia/Tokyo, 03:00
            'Uhr', Uhr, 11:00
            """)
    void aZoneThatThePatternStatesIsNotReplacedByTheJobs(String pattern, String text, String inUtc) {
        db.execute("CREATE TABLE g (t timestamptz)");
        project.job(
                "source: {files: a, csv: {timestamp-format: \"yyyy-MM-dd HH:mm:ss " + pattern + "\"}}",
                "time-zone: Europe/Berlin",
                into("append"));
        project.load("a", "t\n2025-01-31 12:00:00 " + text + "\n").succeeded();
        assertThat(db.rows("SELECT t AT TIME ZONE 'UTC' FROM g")).containsExactly("2025-01-31 " + inUtc + ":00");
    }

    @Test
    void emptyTextIsNullWhereTheTypeHasNoEmptyValue() {
        db.execute("CREATE TABLE g (u uuid, j jsonb, i interval, v tsvector, s text NOT NULL DEFAULT '')");
        project.job("source: {files: a, csv: {empty-fields: text}}", into("append"));
        project.load("a", "u,j,i,v,s\n\"\",\"\",,\"\",\n").succeeded();
        assertThat(db.rows("TABLE g")).containsExactly("NULL|NULL|NULL||");
    }

    @Test
    void nestedValuesBecomeArraysOrJson() {
        db.execute("CREATE TABLE g (n int[], grid numeric[], words text[], m jsonb, s jsonb, many jsonb[])");
        try (TestDatabase duck = TestDatabase.duckDb()) {
            duck.execute("""
                    COPY (SELECT [1, NULL, i] n, [[1.50, 2], [3, 4]] grid, ['a "b"', 'NULL', '\\', ''] words, MAP {1: 'x', 2: NULL} m,
                        {'a b': DATE '2025-01-31', 'é': [{'z': true}]} s, [{'x': 1}] many FROM range(5000) t(i)
                      UNION ALL SELECT [], NULL, NULL, MAP {}, NULL, NULL) TO '%s' (FORMAT parquet, ROW_GROUP_SIZE 2048)""".formatted(project.path("a")));
        }
        assertThat(project.job(FILES, into("append")).run().succeeded().rows()).containsExactly(5001L, 5001L, 0L);
        assertThat(db.rows("SELECT * FROM g WHERE n[3] = 4999 OR n = '{}'"))
                .containsExactly(
                        "{1,NULL,4999}|{{1.50,2.00},{3.00,4.00}}|{\"a \\\"b\\\"\",\"NULL\",\"\\\\\",\"\"}|{\"1\": \"x\", \"2\": null}"
                                + "|{\"é\": [{\"z\": true}], \"a b\": \"2025-01-31\"}|{\"{\\\"x\\\": 1}\"}",
                        "{}|NULL|NULL|{}|NULL|NULL");
        project.load("b", "{\"n\":[7],\"words\":[\"é\",null],\"s\":{\"k\":1.10},\"many\":[\"x\",[1]]}\n", "--force")
                .succeeded();
        assertThat(db.rows("SELECT words, s, many[1], many[2] FROM g WHERE n = '{7}'"))
                .containsExactly("{é,NULL}|{\"k\": 1.10}|\"x\"|[1]");
    }

    @Test
    void theListsOfOlderWritersAreListsToo() throws IOException {
        db.execute("CREATE TABLE g (bare text, two text, tuples text)");
        writeParquet(
                "repeated int32 bare; optional group two (LIST) {repeated int32 element;}"
                        + " optional group tuples (LIST) {repeated group array {required int32 x;}}",
                Map.of(),
                List.of(
                        row -> {
                            row.append("bare", 1)
                                    .append("bare", 2)
                                    .addGroup("two")
                                    .append("element", 3);
                            row.addGroup("tuples").addGroup("array").append("x", 4);
                        },
                        row -> {}));
        project.job(FILES, into("append")).run().succeeded();
        assertThat(db.rows("TABLE g")).containsExactly("[1,2]|[3]|[{\"x\":4}]", "[]|NULL|NULL");
    }

    @Test
    void arrowsDurationsAreIntervals() throws IOException {
        db.execute("CREATE TABLE g (k int, ms interval, ns interval)");
        writeParquet(
                "optional int32 k; optional int64 ms; optional int64 ns;",
                Map.of("ARROW:schema", ARROW_SCHEMA),
                List.of(
                        row -> row.append("k", 1).append("ms", 90_061_500L).append("ns", -1_000L),
                        row -> row.append("k", 2).append("ms", 0L).append("ns", 1L)));
        assertThat(project.job(FILES, into("append"), UNLIMITED)
                        .run()
                        .succeeded()
                        .rows())
                .containsExactly(2L, 1L, 1L);
        assertThat(db.rows("TABLE g")).containsExactly("1|25:01:01.5|-00:00:00.000001");
    }

    @Test
    void mariaDbsBooleanTakesWords() {
        try (TestDatabase maria = MariaDb.newDatabase()) {
            maria.execute("CREATE TABLE g (flag boolean, age tinyint)");
            project.configure(maria, "");
            project.job("source: {files: a, csv: {true-text: [X, WAHR]}}", into("append"), UNLIMITED);
            assertThat(project.load("a", "flag,age\ntrue,1\nFALSE,2\nX,3\nwahr,4\n0,5\n1,true\n")
                            .succeeded()
                            .rows())
                    .containsExactly(6L, 5L, 1L);
            assertThat(maria.rows("SELECT flag + 0 FROM g ORDER BY age")).containsExactly("1", "0", "1", "1", "0");
        }
    }

    @Test
    void mariaDbsValuesArriveAsItShowsThem() {
        try (TestDatabase maria = MariaDb.newDatabase()) {
            maria.execute(
                    "CREATE TABLE t (u binary(16), b bit(8), f float(10,6), r float(10,6), ip bigint)",
                    "INSERT INTO t VALUES (UNHEX('00112233445566778899aabbccddeeff'), b'101', 126.752251, 126.752251, 1)");
            project.write(
                    "config/tranche.yaml",
                    "connections:\n  db: {" + db.settings() + "}\n  maria: {" + maria.settings()
                            + "}\nstores: {lake: {url: ./lake}}\n");
            db.execute("CREATE TABLE g (u uuid, b bit(8), f numeric(12,8), r real, ip inet)");
            String source = "source: {connection: maria, table: t}";
            project.job(source, into("append")).run().failed(3, "bigint cannot convert to inet", "{ip: {sql:");
            project.job(source, "columns: {ip: {sql: INET_NTOA(ip)}}", into("append"))
                    .run()
                    .succeeded();
            assertThat(db.rows("TABLE g"))
                    .containsExactly("00112233-4455-6677-8899-aabbccddeeff|00000101|126.75225100|126.75225|0.0.0.1");
            project.job(source, TO_BOTH).run().succeeded();
            assertThat(parquet("SELECT typeof(f) FROM pq")).containsExactly("FLOAT");
            assertThat(project.run().succeeded().windows()).containsExactly(0L, 1L, 0L, 0L);
        }
    }
}
