package dev.tranche.database;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.testing.MariaDb;
import dev.tranche.testing.Postgres;
import dev.tranche.testing.Postgres17;
import dev.tranche.testing.TestDatabase;
import dev.tranche.testing.TestProject;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

/** Each case is a type, then values that must load, then after {@code !} values that must reject their rows. */
@Tag("server")
class ChangedValuesTest {
    private static final String NAME = "n".repeat(63);

    @TempDir
    Path folder;

    @Test
    void postgres() {
        try (TestDatabase db = Postgres.newDatabase()) {
            db.execute(
                    "CREATE DOMAIN price AS numeric(5,2)",
                    "CREATE DOMAIN whole_time AS time(0)",
                    "CREATE TYPE mood AS ENUM ('now', 'A')",
                    "CREATE TYPE visit AS (at time(0), cost price, code varchar(3))");
            check(db, """
                    time | 10:00 | 23:59:59.999999 | 9:05 PM | 12:30 am | 24:00:00 | 10:00:00.123456000 | T101500 | allballs ! 23:59:59.9999999 | 10:00:00+05 | 10:00:00+00 | 10:00:00-10 | 10:00Z | 10:00 UTC | 2025-01-01 10:00 | now | noon-ish
                    whole_time | 10:00:00.000 ! 10:00:00.7
                    timetz(1) | 10:00+05 | 10:00:00.5Z | 10:00 EST | 10:00+0530 ! 10:00:00.55+05
                    name | NAME | Mixed Case ! NAMEn | NAME000 | NAME!
                    name[] | {NAME, b} ! {NAMEn} | {NAME!} | {"NAME."}
                    "char" | a ! ab | a.
                    uuid | A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11 | {a0eebc999c0b4ef8bb6d6bb9bd380a11} ! a0ee
                    interval | 1 day | 90 minutes | P1Y2M3DT4H | 1.5 years | 1 day ago | 0 days | -1 02:03:04 | 2 weeks ! 0.0000001 seconds | 1.1 years
                    interval hour | 120 minutes | 3 hours ! 90 minutes
                    interval(1) | 1500 ms ! 1.55 s
                    jsonb | { "b" : 1.50, "a" : [1e2, null, "\\u00e9\\ud83d\\ude00\\/"] } | {"t":"2025-01-01 now","n":-0.0} ! {"a":1,"a":2} | {"a":null,"a":0} | {"a":"x","a":"y"} | {"a":[],"a":1} | [{"b":{"a":1,"a":2}}] | "\\u0000" | 1 2 | {
                    json | {"a":1,  "a":2} ! nope
                    int[] | {1, 2} | { +1 , "02", null } | [0:1]={1,2} | {} ! {1.5}
                    bool[] | {true, NO, 1} ! {maybe}
                    numeric(5,2)[] | {1.5, 15e-1, NaN, .50} ! {1.505} | {1, 0.001}
                    price[] | {1.5, 2} ! {1.505} | {1.999}
                    real[] | {0.1, 100000000, 1.0E-5, -0} ! {16777217} | {0.123456789}
                    varchar(3)[] | {abc, "a "} ! {abcd} | {"abc "}
                    timestamp[] | {2025-01-01T10:00, infinity, "Jan 5 2025"} ! {2025-01-01T10:00Z} | {"2025-01-01 10:00 Europe/Paris"} | {today}
                    date[] | {2025-1-2, 20250102} ! {"2025-01-02 10:00"} | {01/02/2025}
                    tstzrange | [2025-01-01T10:00+05:00,2025-01-02T00:00Z) | [2025-01-01 10:00 Asia/Tokyo,) | empty ! [2025-01-01 10:00:00.1234567,)
                    tstzrange[] | {"[\\"2025-01-01 10:00+05\\",)", "[2025-01-01,2025-01-02)"} ! {"[2025-01-01 10:00:00.1234567,)"}
                    int4range | [1,5] | (-3,0] | (-1,5) | [1,1) ! [1.5,2)
                    visit | (10:00,1.5,abc) | (,,) | (,,"a. ") ! (10:00:00.5,1,a) | (10:00,1.555,a) | (10:00,1,abcd) | (10:00,1,"abc ")
                    money | 12.34 | -5 ! 12.345
                    money[] | {12.3, "$1,000", -5} ! {12.345}
                    bit(3) | 101 | B101 ! 10 | 1011
                    varbit(3) | 10 ! 1011
                    inet | 192.168.0.1/32 | 2001:0DB8:0:0:0:0:0:1 ! 1.2.3.4.5
                    macaddr | 08-00-2B-01-02-03 | 0800.2b01.0203 ! 08
                    point | 1.50, -2 ! (0.12345678901234567890,1)
                    tsvector | b a now | a:1 ! a:20000
                    tsquery | a&b ! a b
                    xid | 7 ! -1 | 4294967297 | seven
                    regclass | pg_catalog.pg_class ! no_such_table
                    mood | now | A ! a
                    xml | <a  b='1'/> ! <a>
                    """.replace("NAME", NAME));
        }
    }

    @Test
    void aLongDocumentLoadsWhateverItEscapes() {
        try (TestDatabase db = Postgres.newDatabase()) {
            String page = "\\u003cp\\u003ecaf\\u00e9 1\\n".repeat(20_000);
            check(db, "jsonb | {\"z\":\"" + page + "\",\"a\":1e2} ! {\"z\":\"" + page + "\",\"a\":1,\"a\":2}");
        }
    }

    @Test
    void shapesAndInstantsAreNotTriedDigitByDigit() {
        assertThat(new Respelled("[2025-01-01T01:00+05:00,)", "[\"2024-12-31 20:00:00+00\",)").editsToTry())
                .isEmpty();
        assertThat(new Respelled("POINT(0.30000000000000004 2)", "0101000000343333333333D33F0000000000000040")
                        .editsToTry())
                .isEmpty();
        assertThat(new Respelled("(0.300000000000000041,2)", "(0.30000000000000004,2)").editsToTry())
                .isNotEmpty();
    }

    @Test
    void aReplayIsCheckedLikeALoad() {
        try (TestDatabase db = Postgres.newDatabase()) {
            check(db, "time | 10:00 ! 10:00+05");
            var project = new TestProject(folder, db);
            project.run(
                            "--file",
                            project.write("in.csv", "k,c0\n1,10:00+05\n2,11:00+05\n")
                                    .toString())
                    .succeeded();
            db.execute("UPDATE g_ERR SET c0 = '06:00' WHERE k = '2'");

            project.tranche("replay", "job").succeeded();

            assertThat(db.rows("SELECT * FROM g")).containsExactly("2|06:00:00");
        }
    }

    @Test
    void h2() {
        try (TestDatabase db = TestDatabase.h2()) {
            db.execute("CREATE DOMAIN whole_time AS time(0)");
            check(db, """
                    whole_time | 10:00 ! 10:00:00.7
                    decfloat | 1.234567890123456789012345678901234567890123 ! x
                    time(0) | 10:00 | 10:00:00.000 ! 10:00:00.7 | 10:00:00+05
                    time(1) with time zone | 10:00:00.5+05:00 | 10:00:00Z ! 10:00:00.55+05
                    decfloat(5) | 1.2345 | 1234500000 | 0.000012000 | 0 ! 1.23456789 | 1234560
                    numeric | 12 | 12.00 ! 1.5
                    uuid | A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11 | a0eebc999c0b4ef8bb6d6bb9bd380a11 ! xyz
                    interval second(2,1) | 1.5 | INTERVAL '1.50' SECOND ! 1.55
                    interval hour | 5 | INTERVAL '5' HOUR ! INTERVAL '90' MINUTE
                    json | { "b" : 1.50, "a" : [1e2, "\\u00e9"] } ! {
                    enum('x','y') | x | Y ! 1 | z
                    binary(2) | 00ff ! ff
                    varchar(3) | abc | a😀 ! a😀😀
                    geometry | POINT(1.50 2) ! POINT(0.12345678901234567890 1)
                    """);
        }
    }

    @Test
    void h2IsAskedAboutTheTableBehindASynonym() {
        try (TestDatabase db = TestDatabase.h2()) {
            db.execute("CREATE TABLE t (v time(0))", "CREATE SYNONYM g FOR t");
            TestProject project = new TestProject(folder, db)
                    .job(DialectContract.FILES, DialectContract.into("g", "append"), DialectContract.UNLIMITED);

            project.run(
                            "--file",
                            project.write("in.csv", "v\n10:00\n11:00:00.7\n").toString())
                    .succeeded();

            assertThat(db.rows("SELECT v FROM t")).containsExactly("10:00:00");
        }
    }

    @Test
    void mariaDb() {
        try (TestDatabase db = MariaDb.newDatabase()) {
            checkMySqlFamily(db, """
                    uuid | A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11 | a0eebc999c0b4ef8bb6d6bb9bd380a11 ! a0ee
                    inet6 | 2001:0DB8:0:0:0:0:0:1 ! 1::2::3
                    """);
        }
    }

    @Test
    @EnabledIfEnvironmentVariable(named = "TRANCHE_TEST_MYSQL_URL", matches = ".+")
    void mySql() {
        try (TestDatabase db = DialectContract.given("TRANCHE_TEST_MYSQL")) {
            checkMySqlFamily(db, """
                    json | { "b" : 1.50, "a" : [1e2, "\\u00e9😀"] } ! [0.12345678901234567890123] | {"a":1,"a":2} | {
                    """);
        }
    }

    private void checkMySqlFamily(TestDatabase db, String own) {
        check(
                db,
                own + """
                time | 10:00 | 1 10:00:00 | -838:59:59 | 101500 | 10:00:00.000 ! 2025-01-01 10:00:00 | 10:00:00.5 | 10:00:00+05 | 839:00:00
                time(2) | 10:00:00 | 10:00:00.25 ! 10:00:00.255
                """ + "tinytext | " + "é".repeat(127) + "  ! " + "é".repeat(127) + "   | " + "x".repeat(256)
                        + "\n");
    }

    @Test
    void postgresRoundsNothingToHundreds(@TempDir Path server) throws IOException {
        try (TestDatabase db = Postgres17.start(server.resolve("data"))) {
            check(db, """
                    numeric(5,-2) | 12300 | -9999900 | 0 ! 12345 | 49
                    numeric(5,-2)[] | {12300, 1e2} ! {12345}
                    """);
        }
    }

    private void check(TestDatabase db, String cases) {
        var wrong = new ArrayList<String>();
        List<String> lines = cases.lines().toList();
        var columns = new StringBuilder("k int PRIMARY KEY");
        var header = new StringBuilder("k");
        var rows = new StringBuilder();
        var expected = new LinkedHashMap<String, String>();
        for (int column = 0; column < lines.size(); column++) {
            String[] sides = lines.get(column).split(" ! ", 2);
            List<String> good = List.of(sides[0].split(" \\| ", -1));
            var values = new ArrayList<>(good.subList(1, good.size()));
            values.addAll(List.of(sides[1].split(" \\| ", -1)));
            columns.append(", c" + column + " " + good.get(0));
            header.append(",c" + column);
            for (int i = 0; i < values.size(); i++) {
                rows.append(expected.size() + ",".repeat(column + 1) + "\""
                        + values.get(i).replace("\"", "\"\"") + "\"" + ",".repeat(lines.size() - column - 1) + "\n");
                expected.put(good.get(0) + " " + values.get(i), i < good.size() - 1 ? "loaded" : "c" + column + ": ");
            }
        }
        db.execute("CREATE TABLE g (" + columns + ")");
        var project = new TestProject(folder, db);
        Path file = project.write("in.csv", header + "\n" + rows);
        for (String mode : List.of("append", "merge")) {
            project.job(DialectContract.FILES, DialectContract.into("g", mode), DialectContract.UNLIMITED);
            project.run("--force", "--file", file.toString()).succeeded();
            int k = 0;
            for (Map.Entry<String, String> value : expected.entrySet()) {
                List<String> outcome = db.count("g WHERE k = " + k) == 1
                        ? List.of("loaded")
                        : db.rows("SELECT ERR$$$_ERROR_REASON FROM g_ERR WHERE k = '" + k + "'");
                if (outcome.size() != 1
                        || !outcome.get(0).toLowerCase(Locale.ROOT).startsWith(value.getValue())) {
                    wrong.add(mode + " into " + value.getKey() + ": " + outcome);
                }
                k++;
            }
            assertThat(String.join("\n", wrong)).isEmpty();
            db.execute("DELETE FROM g", "DELETE FROM g_ERR");
        }
    }
}
