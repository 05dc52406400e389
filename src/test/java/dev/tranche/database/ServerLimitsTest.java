package dev.tranche.database;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.testing.MariaDb;
import dev.tranche.testing.Postgres;
import dev.tranche.testing.TestDatabase;
import dev.tranche.testing.TestProject;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Loads at the limits of names, rows and statements. */
@Tag("server")
class ServerLimitsTest {
    @TempDir
    Path folder;

    private TestProject.Result load(TestDatabase db, String table, String mode, String content) {
        var project = new TestProject(folder, db);
        project.job(DialectContract.FILES, DialectContract.into(table, mode), DialectContract.UNLIMITED);
        return project.run("--file", project.write("in.csv", content).toString());
    }

    @ParameterizedTest
    @CsvSource({"postgres, n, 61", "postgres, n, 63", "postgres, é, 31", "mariadb, n, 64", "h2, n, 256"})
    void targetsWithLongNamesEachGetAnErrorTable(String database, String letter, int length) {
        try (TestDatabase db = switch (database) {
            case "postgres" -> Postgres.newDatabase();
            case "mariadb" -> MariaDb.newDatabase();
            default -> TestDatabase.h2();
        }) {
            for (String last : List.of("1", "2")) {
                String table = letter.repeat(length - 1) + last;
                db.execute("CREATE TABLE " + table + " (k int PRIMARY KEY)");

                assertThat(load(db, table, "append", "k\n1\nfirst\n")
                                .succeeded()
                                .rows())
                        .containsExactly(2L, 1L, 1L);
                assertThat(load(db, table, "append", "k\n2\nsecond\n")
                                .succeeded()
                                .rows())
                        .containsExactly(2L, 1L, 1L);

                assertThat(db.rows("SELECT * FROM " + table + " ORDER BY k")).containsExactly("1", "2");
            }
            List<String> errorTables =
                    db.rows("SELECT table_name FROM information_schema.tables WHERE LOWER(table_name) LIKE '"
                            + letter.repeat(20) + "%err'");
            assertThat(errorTables)
                    .hasSize(2)
                    .allSatisfy(errors -> assertThat(db.rows("SELECT k FROM \"%s\""
                                    .replace("\"", database.equals("mariadb") ? "`" : "\"")
                                    .formatted(errors)))
                            .containsExactlyInAnyOrder("first", "second"));
        }
    }

    @Test
    void anErrorTableWhoseNameJustFitsKeepsIt() {
        try (TestDatabase db = Postgres.newDatabase()) {
            String table = "n".repeat(59);
            db.execute("CREATE TABLE " + table + " (k int)");

            load(db, table, "append", "k\n1\nbad\n").succeeded();

            assertThat(db.rows("SELECT k FROM " + table + "_err")).containsExactly("bad");
        }
    }

    private static String each(int columns, String template) {
        return IntStream.range(1, columns)
                .mapToObj(i -> template.replace("#", "" + i))
                .collect(joining());
    }

    private static String wideFile(int columns, String value, String... keys) {
        return "k" + each(columns, ",c#") + "\n"
                + Stream.of(keys)
                        .map(key -> key + each(columns, "," + value) + "\n")
                        .collect(joining());
    }

    @Test
    void aRejectOfAWideTableIsKeptOrTheLimitIsNamed() {
        String longest = Long.toString(Long.MAX_VALUE);
        try (TestDatabase postgres = Postgres.newDatabase();
                TestDatabase mariaDb = MariaDb.newDatabase()) {
            Map.of(postgres, "one page of 8 kB", mariaDb, "innodb_page_size").forEach((db, limit) -> {
                db.execute("CREATE TABLE g (k bigint" + each(600, ", c# bigint") + ")");

                load(db, "g", "append", wideFile(600, longest, "1", "bad")).failed(2, limit, "`load.table`");
                assertThat(db.count("g")).isZero();

                assertThat(load(db, "g", "append", wideFile(600, "7", "1", "bad"))
                                .succeeded()
                                .rows())
                        .containsExactly(2L, 1L, 1L);
            });
        }
    }

    @Test
    void aMergeTakesAllButOneOfPostgresColumns() {
        try (TestDatabase db = Postgres.newDatabase()) {
            db.execute(
                    "CREATE TABLE g (k int PRIMARY KEY" + each(1600, ", c# int") + ")",
                    "CREATE VIEW v AS SELECT k" + each(1599, ", c#") + " FROM g",
                    "INSERT INTO g (k) VALUES (1)");

            load(db, "g", "merge", wideFile(1600, "7", "1")).failed(2, "1,600 columns", "`load.table`");
            load(db, "v, key: [k]", "merge", wideFile(1599, "7", "1")).succeeded();

            assertThat(db.rows("SELECT k, c1598, c1599 FROM g")).containsExactly("1|7|NULL");
        }
    }

    @Test
    void aValuePastMariaDbsPacketNamesTheSetting() {
        try (TestDatabase db = MariaDb.newDatabase()) {
            db.execute("CREATE TABLE g (k int, s longtext)", "SET GLOBAL max_allowed_packet = 1048576");
            try {
                load(db, "g", "append", "k,s\n1,a\n2," + "x".repeat(1_100_000) + "\n")
                        .failed(3, "max_allowed_packet", "1048576");
                load(db, "g", "append", "k,s\n2," + "'".repeat(600_000) + "\n").failed(3, "max_allowed_packet");
                load(db, "g", "append", "k,s\n1,a\nbad," + "x".repeat(1_100_000) + "\n")
                        .failed(3, "g_ERR", "max_allowed_packet");
                assertThat(db.count("g")).isZero();
                load(
                                db,
                                "g",
                                "append",
                                "k,s\n" + ("1," + "x".repeat(1_040_000) + "\n").repeat(2) + "2," + "y".repeat(400_000)
                                        + "\n3," + "y".repeat(1_000_000) + "\n")
                        .succeeded();

                db.execute("SET GLOBAL max_allowed_packet = 67108864");
                // A session keeps the limit that it began with.
                db.close();
                db.execute(
                        "CREATE TABLE t AS SELECT 4 AS k, REPEAT('x', 20000000) AS s",
                        "SET GLOBAL max_allowed_packet = DEFAULT");
                TestProject project =
                        new TestProject(folder, db).job(DialectContract.TABLE_T, DialectContract.into("g", "append"));
                project.run().failed(3, "max_allowed_packet");
                db.execute("SET GLOBAL max_allowed_packet = 67108864");
                project.run().succeeded();

                assertThat(db.rows("SELECT LENGTH(s) FROM g ORDER BY k"))
                        .containsExactly("1040000", "1040000", "400000", "1000000", "20000000");
            } finally {
                db.execute("SET GLOBAL max_allowed_packet = DEFAULT");
            }
        }
    }
}
