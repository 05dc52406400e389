package dev.tranche.ledger;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import dev.tranche.config.ConnectionConfig;
import dev.tranche.config.Json;
import dev.tranche.config.Project;
import dev.tranche.config.TableLocation;
import dev.tranche.database.Databases;
import dev.tranche.database.Session;
import dev.tranche.problem.OperationFailedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The history of runs, in {@code var/ledger.db}. */
public final class Ledger implements AutoCloseable {
    private static final String ROW_COUNTS = "rows_read, rows_written, rows_rejected, rows_reported";

    private final Path folder;
    private final ConnectionConfig connection;
    private final Session session;

    /** Unless {@code create} is set, a project with no ledger gets an empty one in memory, and nothing is written. */
    public Ledger(Project project, Databases databases, boolean create) {
        folder = project.folder().resolve("var");
        Path file = folder.resolve("ledger.db");
        try {
            if (create) {
                Files.createDirectories(folder);
            }
        } catch (IOException e) {
            throw OperationFailedException.cannot("create " + folder, e);
        }
        String url = create || Files.exists(file)
                ? file.toUri().toString()
                : "file:" + UUID.randomUUID() + "?mode=memory&cache=shared";
        connection = new ConnectionConfig(
                "var/ledger.db",
                "jdbc:sqlite:" + url,
                Map.of(
                        "busy_timeout",
                        "60000",
                        "journal_mode",
                        "WAL",
                        "synchronous",
                        "NORMAL",
                        "transaction_mode",
                        "IMMEDIATE"),
                Integer.MAX_VALUE,
                null);
        session = databases.open(connection);
        try {
            session.run("open the ledger", () -> Migrations.apply(session));
        } catch (RuntimeException e) {
            session.close();
            throw e;
        }
    }

    /** The connection that holds a table: its own, or else the ledger's. */
    public ConnectionConfig connectionOf(TableLocation table) {
        return table.connection() == null ? connection : table.connection();
    }

    public JobLock lock(String job) {
        return JobLock.acquire(folder.resolve("locks"), job);
    }

    /** The caller holds the job's lock, so a run of it that is still marked as running has died. */
    public synchronized long begin(String job, Instant started, boolean overridden) {
        return session.call("record the run", () -> {
            session.update(
                    "UPDATE tranche_runs SET status = ?, exit_code = 1, error = ? WHERE job = ? AND status = ?",
                    RunReport.FAILED,
                    "The run was interrupted.",
                    job,
                    RunReport.RUNNING);
            return session.query(
                            "INSERT INTO tranche_runs (job, status, started, overridden) VALUES (?, ?, ?, ?) RETURNING id",
                            row -> row.getLong(1),
                            job,
                            RunReport.RUNNING,
                            started.toString(),
                            overridden ? 1 : 0)
                    .get(0);
        });
    }

    public synchronized void update(RunReport report) {
        RowCounts rows = report.rows();
        WindowCounts windows = report.windows();
        session.run(
                "record the run",
                () -> session.update(
                        "UPDATE tranche_runs SET (status, finished, exit_code, error, parameters, warnings, "
                                + ROW_COUNTS
                                + ", windows_written, windows_unchanged, windows_emptied, windows_failed)"
                                + " = (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) WHERE id = ?",
                        report.status(),
                        report.finished(),
                        report.exit(),
                        report.error(),
                        Json.write(report.parameters()),
                        Json.write(report.warnings()),
                        rows.read(),
                        rows.written(),
                        rows.rejected(),
                        rows.reported(),
                        windows.written(),
                        windows.unchanged(),
                        windows.emptied(),
                        windows.failed(),
                        report.run()));
    }

    public synchronized void record(long run, WindowResult result) {
        RowCounts rows = result.rows();
        session.run(
                "record window " + result.window(),
                () -> session.update(
                        "INSERT INTO tranche_windows (run, detail, name, state, error, " + ROW_COUNTS
                                + ") VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                        run,
                        result.detail(),
                        result.window(),
                        result.state().toString(),
                        result.error(),
                        rows.read(),
                        rows.written(),
                        rows.rejected(),
                        rows.reported()));
    }

    /** When the job's last good run without overrides began. */
    public Optional<Instant> lastSuccess(String job) {
        return query(
                        "SELECT started FROM tranche_runs WHERE job = ? AND status = ? AND overridden = 0 ORDER BY id DESC LIMIT 1",
                        row -> Instant.parse(row.getString(1)),
                        job,
                        RunReport.SUCCEEDED)
                .stream()
                .findFirst();
    }

    /** The newest first. */
    public List<RunReport> runs(@Nullable String job, int most) {
        return job == null
                ? query("SELECT * FROM tranche_runs ORDER BY id DESC LIMIT ?", Ledger::report, most)
                : query("SELECT * FROM tranche_runs WHERE job = ? ORDER BY id DESC LIMIT ?", Ledger::report, job, most);
    }

    public Optional<RunReport> run(long id) {
        return query("SELECT * FROM tranche_runs WHERE id = ?", Ledger::report, id).stream()
                .findFirst();
    }

    public List<WindowResult> windows(long run) {
        return query(
                "SELECT * FROM tranche_windows WHERE run = ? ORDER BY detail",
                row -> new WindowResult(
                        row.getLong("detail"),
                        row.getString("name"),
                        WindowResult.State.valueOf(row.getString("state").toUpperCase(Locale.ROOT)),
                        rowCounts(row),
                        row.getString("error")),
                run);
    }

    private synchronized <T> List<T> query(String sql, Session.RowMapper<T> mapper, Object... binds) {
        return session.call("read the ledger", () -> session.query(sql, mapper, binds));
    }

    private static RowCounts rowCounts(ResultSet row) throws SQLException {
        return new RowCounts(
                row.getLong("rows_read"),
                row.getLong("rows_written"),
                row.getLong("rows_rejected"),
                row.getLong("rows_reported"));
    }

    private static RunReport report(ResultSet row) throws SQLException {
        try {
            return new RunReport(
                    row.getLong("id"),
                    row.getString("job"),
                    row.getString("status"),
                    Json.MAPPER.readValue(
                            row.getString("parameters"), new TypeReference<Map<String, @Nullable String>>() {}),
                    rowCounts(row),
                    new WindowCounts(
                            row.getLong("windows_written"),
                            row.getLong("windows_unchanged"),
                            row.getLong("windows_emptied"),
                            row.getLong("windows_failed")),
                    List.of(Json.MAPPER.readValue(row.getString("warnings"), String[].class)),
                    row.getString("started"),
                    row.getString("finished"),
                    row.getObject("exit_code") == null ? null : row.getInt("exit_code"),
                    row.getString("error"));
        } catch (JsonProcessingException e) {
            throw new SQLException("run " + row.getLong("id") + " is damaged", e);
        }
    }

    @Override
    public synchronized void close() {
        session.close();
    }
}
