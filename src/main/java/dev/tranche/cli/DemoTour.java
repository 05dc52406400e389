package dev.tranche.cli;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.TableName;
import dev.tranche.database.Catalog;
import dev.tranche.database.DbColumn;
import dev.tranche.database.Session;
import dev.tranche.database.Sql;
import dev.tranche.engine.Engine;
import dev.tranche.inspect.Check;
import dev.tranche.inspect.CheckReport;
import dev.tranche.inspect.Verify;
import dev.tranche.ledger.RunReport;
import dev.tranche.row.Column;
import dev.tranche.run.Outcome;
import dev.tranche.run.Progress;
import dev.tranche.run.RunRequest;
import dev.tranche.run.Workspace;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** The demo's story. Every value and count that it shows is read back from the files and tables that it makes. */
final class DemoTour {
    private final Console console;
    private final Engine engine;
    private final Workspace workspace;
    private final List<RunReport> runs = new ArrayList<>();

    DemoTour(Console console, Engine engine, Workspace workspace) {
        this.console = console;
        this.engine = engine;
        this.workspace = workspace;
    }

    List<RunReport> show() {
        try (Session database = workspace
                .databases()
                .open(workspace
                        .project()
                        .job("debt-daily")
                        .database()
                        .orElseThrow()
                        .connection())) {
            database.run("run the demo", () -> {
                database.update("RUNSCRIPT FROM 'classpath:/demo/tables.sql'");
                shiftedColumns(database);
                rollingFilter(database);
                badRows(database);
            });
        }
        return runs;
    }

    private void shiftedColumns(Session database) throws SQLException {
        console.say("""
                1. SHIFTED COLUMNS
                An external table reads CSV by position and ignores the header. This one wants the load key
                second, under another name; the source has it sixth.
                """);
        Path folder = workspace.project().folder();
        Path inSourceOrder = folder.resolve("data/source-order.csv");
        database.update(
                "CALL CSVWRITE(?, 'SELECT * FROM legacy.debt_daily WHERE load_date < DATE ''2025-02-01''', 'charset=UTF-8')",
                inSourceOrder.toString());
        console.say("January in source order, as the consumer reads it:");
        readByPosition(database, inSourceOrder);

        console.say("\nTranche takes the order from the consumer's own table:");
        run("debt-daily");
        console.say("\nlake/ODS/DEBT_DAILY/2025-01.csv, as the same consumer reads it:");
        readByPosition(database, folder.resolve("lake/ODS/DEBT_DAILY/2025-01.csv"));

        console.say("\nThe same read has also made an Iceberg table, lake/ICEBERG/DEBT_DAILY. Read back, it has "
                + Verify.of(workspace, RunRequest.of("debt-daily"), false, List.of())
                        .outputs()
                        .get(2)
                        .rows() + " rows.");
        console.say("\nA second run leaves unchanged windows alone:");
        run("debt-daily");
    }

    private void rollingFilter(Session database) throws SQLException {
        console.say("""

        2. FILTERS THAT NEVER REACH THE SOURCE
        A nightly job wants the last 45 days. Tranche evaluates `today - 45 days` itself, keeps the value in a
        table that others can join, and sends the source only binds.
        """);
        CheckReport.Query query = requireNonNull(
                Check.of(workspace, RunRequest.of("transact"), false).query());
        console.say("  ..." + query.sql().substring(query.sql().indexOf(" WHERE ")) + "    with "
                + String.join(", ", query.binds()));
        run("transact");
        showRows(database, "SELECT * FROM remote_param_dates WHERE param_name = 'tran_cutoff'");
        showRows(
                database,
                "SELECT (SELECT COUNT(*) FROM erp.transact) AS in_source, COUNT(*) AS in_staging FROM stg.transact");
    }

    private void badRows(Session database) throws SQLException {
        console.say("""

        3. A FEW BAD ROWS AMONG MANY
        A vendor's file comes with a title, semicolons, decimal commas and three bad rows.
        Its trailer must agree with its count of rows, or nothing is loaded.
        """);
        DemoProject.dropVendorFile(workspace.project().inbox("prices"));
        run("prices");
        showRows(
                database,
                "SELECT err$$$_origin, err$$$_error_reason, isin, price, currency FROM stg.prices_err ORDER BY 1");

        console.say("\nThe good rows are in. Correct the others where they are, and replay them:");
        for (String correction : List.of(
                "UPDATE stg.prices_err SET price = '101.25' WHERE price = 'n/a'",
                "UPDATE stg.prices_err SET currency = 'EUR' WHERE currency = 'EUT'",
                "UPDATE stg.prices_err SET isin = 'XS0000000750' WHERE ora_err_number$ = '23505'")) {
            console.say("  " + correction);
            database.update(correction);
        }
        run("replay", new RunRequest("prices", null, null, null, Map.of(), List.of(), Set.of(RunRequest.Flag.REPLAY)));
        showRows(
                database,
                "SELECT COUNT(*) AS prices, (SELECT COUNT(*) FROM stg.prices_err WHERE err$$$_status = 'open') AS open_errors FROM stg.prices");
    }

    /** H2's CSVREAD, given the consumer's column names, is a positional reader like an external table. */
    private void readByPosition(Session database, Path file) throws SQLException {
        var catalog = new Catalog(database);
        List<String> names =
                Column.names(DbColumn.plain(catalog.columns(catalog.require(new TableName("ods", "debt_daily")))));
        String external = "(SELECT * FROM CSVREAD('" + file.toString().replace("'", "''") + "', '"
                + String.join(",", names) + "', 'charset=UTF-8') OFFSET 1 ROW) f";
        showRows(database, "SELECT " + String.join(", ", names.subList(0, 5)) + " FROM " + external + " LIMIT 3");
        console.say(database.query(
                        "SELECT COUNT(*), COUNT(CASE WHEN f.workflow_history_key = CAST(s.load_set_fk AS VARCHAR) THEN 1 END) FROM "
                                + external + " JOIN legacy.debt_daily s ON s.debt_key = CAST(f.debt_key AS BIGINT)",
                        row -> "  The load key is right in " + row.getLong(2) + " of " + row.getLong(1) + " rows.")
                .get(0));
    }

    private void showRows(Session database, String select) throws SQLException {
        List<String> header = Column.names(DbColumn.plain(database.describe(Sql.of(select))));
        console.table(header, database.<List<?>>query(select, row -> {
            var cells = new ArrayList<String>();
            while (cells.size() < header.size()) {
                cells.add(Objects.requireNonNullElse(row.getString(cells.size() + 1), "NULL"));
            }
            return cells;
        }));
    }

    private void run(String job) {
        run("run", RunRequest.of(job));
    }

    private void run(String command, RunRequest request) {
        Outcome outcome = engine.run(workspace, request, new Progress());
        outcome.problem().ifPresent(problem -> {
            throw problem;
        });
        runs.add(outcome.report());
        console.say("  $ tranche " + command + " " + request.job() + "\n  "
                + outcome.report().summary());
    }
}
