package dev.tranche.inspect.doctor;

import static dev.tranche.inspect.doctor.ScratchProject.DB;
import static dev.tranche.inspect.doctor.ScratchProject.FROM_T;
import static dev.tranche.inspect.doctor.ScratchProject.JOB;
import static dev.tranche.inspect.doctor.ScratchProject.TO_CSV;

import dev.tranche.config.TableName;
import dev.tranche.database.Catalog;
import dev.tranche.database.Session;
import dev.tranche.database.Snapshots;
import dev.tranche.database.Sql;
import dev.tranche.inspect.Check;
import dev.tranche.inspect.CheckReport;
import dev.tranche.inspect.Verify;
import dev.tranche.inspect.VerifyReport;
import dev.tranche.row.ColumnType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What must hold of a database that is read. */
final class SourceCases {
    private static final ColumnType TIMESTAMP = ColumnType.timestamp(6, false);
    private static final String DAILY = "window: {column: d, every: day}";

    static final List<Case<ScratchProject>> ALL = List.of(
            new Case<>("windows: each row is in one, up to the calendar's ends", project -> edges(project, false)),
            new Case<>("windows: the same through an index", project -> edges(project, true)),
            new Case<>("windows: instants follow the job's zone", SourceCases::zoned),
            new Case<>("windows: dates kept as yyyymmdd numbers", project -> yyyymmdd(project, ColumnType.INT32)),
            new Case<>("windows: dates kept as yyyymmdd text", project -> yyyymmdd(project, ColumnType.text(8))),
            new Case<>("windows: dates kept as epoch seconds", SourceCases::epochs),
            new Case<>("windows: changed-by a number", project -> changedBy(project, ColumnType.INT64, "1", "2")),
            new Case<>(
                    "windows: changed-by a timestamp",
                    project -> changedBy(
                            project,
                            TIMESTAMP,
                            project.tables().product().timestamp("2024-05-01 10:00:00.000001"),
                            project.tables().product().timestamp("2024-05-01 10:00:00.000002"))),
            new Case<>(
                    "snapshots: a reader does not see what commits meanwhile", project -> snapshot(project.tables())),
            new Case<>("a consumer's table gives the column order", SourceCases::consumer),
            new Case<>("parameters are stored, and reach the source", SourceCases::parameters),
            new Case<>("check --explain shows a plan", SourceCases::explain));

    private SourceCases() {}

    static String dated(ScratchProject project, String table) {
        return table + " (k int PRIMARY KEY, d " + project.tables().type(TIMESTAMP) + ")";
    }

    private static void edges(ScratchProject project, boolean indexed) throws IOException {
        project.tables().create(dated(project, "@t"));
        if (indexed) {
            project.tables().create("INDEX @by_date ON @t (d)");
        }
        project.fill("@t", """
                k,d
                1,0001-01-01 00:00:00
                2,2024-04-01 00:00:00
                3,2024-04-01 23:59:59.999999
                4,2024-04-02 00:00:00
                5,9999-12-31 23:59:59.999999
                6,
                """);
        project.job(FROM_T, DAILY, TO_CSV);

        expectWindows(
                project, "0001-01-01 1", "2024-04-01 2", "2024-04-01 3", "2024-04-02 4", "9999-12-31 5", "undated 6");
    }

    /** In Berlin, 27 October 2024 has 25 hours. */
    private static void zoned(ScratchProject project) throws IOException {
        project.tables().create("@t (k int, d " + project.tables().product().zonedType() + ")");
        project.fill("@t", """
                k,d
                1,2024-10-26 21:59:59.999999Z
                2,2024-10-26 22:00:00Z
                3,2024-10-27 22:59:59.999999Z
                4,2024-10-27 23:00:00Z
                """);
        project.configure("time-zone: Europe/Berlin");
        project.job(FROM_T, DAILY, TO_CSV);

        expectWindows(project, "2024-10-26 1", "2024-10-27 2", "2024-10-27 3", "2024-10-28 4");
    }

    private static void yyyymmdd(ScratchProject project, ColumnType type) throws IOException {
        project.tables().create("@t (k int, d " + project.tables().type(type) + ")");
        project.fill("@t", "k,d\n1,20250228\n2,20250229\n3,20250301\n4,0\n5,\n");
        project.job(FROM_T, "window: {column: d, every: day, as: yyyymmdd}", TO_CSV);

        expectWindows(project, "2025-02-28 1", "undated 2", "2025-03-01 3", "undated 4", "undated 5");
    }

    private static void epochs(ScratchProject project) throws IOException {
        project.tables().create("@t (k int, d " + project.tables().type(ColumnType.INT64) + ")");
        project.fill("@t", "k,d\n1,1735689599\n2,1735689600\n3,\n");
        project.job(FROM_T, "window: {column: d, every: day, as: epoch-seconds}", TO_CSV);

        expectWindows(project, "2024-12-31 1", "2025-01-01 2", "undated 3");
    }

    /** Runs the job and {@code verify}. Each expected row is the name of its window, and its key. */
    private static void expectWindows(ScratchProject project, String... expected) throws IOException {
        project.run(JOB);
        var found = new ArrayList<String>();
        for (Path file : project.files()) {
            String window = String.valueOf(file.getFileName()).replaceFirst(".*(\\d{4}-\\d\\d-\\d\\d|undated).*", "$1");
            Files.readAllLines(file).stream()
                    .skip(1)
                    .forEach(row -> found.add(window + " " + row.replaceFirst(",.*", "")));
        }
        Expect.rows("windows and keys", found, List.of(expected));
        VerifyReport proof = project.inWorkspace(workspace -> Verify.of(workspace, JOB, false, List.of("k")));
        Expect.equal("differences that `verify` sees", proof.differences(), List.of());
    }

    private static void changedBy(ScratchProject project, ColumnType type, String first, String second)
            throws IOException {
        ScratchTables tables = project.tables();
        tables.create("@t (k int PRIMARY KEY, v int, d " + tables.type(TIMESTAMP) + ", u " + tables.type(type) + ")");
        project.fill("@t", "k,v,d,u\n1,0,2024-04-01 10:00:00,\n2,0,2024-04-02 10:00:00,\n");
        tables.execute("UPDATE @t SET u = " + first);
        project.job(FROM_T, "window: {column: d, every: day, changed-by: u}", TO_CSV);
        project.run(JOB);

        // Both rows change but only one says so, which shows that the other's window is not read.
        tables.execute("UPDATE @t SET v = 1", "UPDATE @t SET u = " + second + " WHERE k = 2");
        project.run(JOB);

        Expect.rows(
                "keys and values",
                project.exported().stream().map(row -> row.substring(0, 3)).toList(),
                List.of("1,0", "2,1"));
    }

    private static void snapshot(ScratchTables tables) throws SQLException {
        Expect.that(tables.config().maxConnections() > 1, "This takes two connections. Raise `max-connections`.");
        tables.create("@t (k int PRIMARY KEY, v int)");
        tables.execute("INSERT INTO @t VALUES (1, 1)", "INSERT INTO @t VALUES (2, 10)");
        try (Session reader = tables.open()) {
            TableName table = new Catalog(reader).require(new TableName(null, tables.named("@t")));
            Sql probe = Sql.of("SELECT k FROM " + reader.quote(table) + " WHERE 1 = 0");
            Snapshots snapshots = reader.dialect().snapshots();
            Optional<String> shared = snapshots
                    .take(reader, ZoneOffset.UTC, new Snapshots.Subject(List.of(table), List.of(probe), true, false))
                    .name();
            Sql sum = Sql.of("SELECT SUM(v) FROM " + reader.quote(table)
                    + shared.map(snapshots::asOf).orElse(""));
            Expect.equal("the sum at first", reader.totals(sum).get(0).intValue(), 11);

            tables.execute(
                    "UPDATE @t SET v = 100 WHERE k = 1",
                    "DELETE FROM @t WHERE k = 2",
                    "INSERT INTO @t VALUES (3, 1000)");

            Expect.equal(
                    "the sum after another's commit", reader.totals(sum).get(0).intValue(), 11);
            if (shared.isPresent()) {
                try (Session second = tables.open()) {
                    second.dialect()
                            .snapshots()
                            .join(
                                    second,
                                    ZoneOffset.UTC,
                                    new Snapshots.Subject(List.of(table), List.of(probe), true, false),
                                    shared.get());
                    Expect.equal(
                            "the sum for a second reader",
                            second.totals(sum).get(0).intValue(),
                            11);
                }
            }
        }
    }

    private static void consumer(ScratchProject project) throws IOException {
        project.tables().create("@t (z int, a int, m int)", "@g (m int, z int, a int)");
        project.tables().execute("INSERT INTO @t VALUES (1, 2, 3)");
        project.job(FROM_T, "export: [{store: lake, folder: out, format: csv, consumer: {" + DB + ", table: '@G'}}]");

        project.run(JOB);

        Expect.rows("exported rows", project.exported(), List.of("3,1,2"));
    }

    private static void parameters(ScratchProject project) throws IOException {
        project.tables().create(dated(project, "@t"));
        project.fill("@t", "k,d\n1,2024-01-01 00:00:00\n2,2024-02-01 12:00:00\n");
        project.configure("parameters: {newest: {" + DB + ", sql: 'select max(d) from @t'}}\n" + "parameter-table: {"
                + DB + ", table: '@params'}");
        project.job("source: {" + DB + ", table: '@t', where: 'd >= :newest'}", TO_CSV);

        project.run(JOB);
        project.run(JOB);

        Expect.rows("exported rows", project.exported(), List.of("2,2024-02-01 12:00:00.000000"));
        Expect.rows(
                "stored parameters",
                project.tables().rows("SELECT PARAM_NAME FROM @params JOIN @t ON d = PARAM_VALUE"),
                List.of("newest"));
    }

    private static void explain(ScratchProject project) throws IOException {
        project.tables().create(dated(project, "@t"));
        project.fill("@t", "k,d\n1,2024-01-01 00:00:00\n");
        project.job(FROM_T, DAILY, TO_CSV);

        CheckReport.Query query =
                project.inWorkspace(workspace -> Check.of(workspace, JOB, true)).query();

        Expect.that(query != null && !query.plan().isEmpty(), "The database gave no plan.");
    }
}
