package dev.tranche.ledger;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import dev.tranche.config.ConnectionConfig;
import dev.tranche.config.Json;
import dev.tranche.config.Project;
import dev.tranche.config.TableLocation;
import dev.tranche.database.Databases;
import dev.tranche.database.Session;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.JobRunningException;
import dev.tranche.row.Window;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The history of runs. */
public final class Ledger implements AutoCloseable {
    private static final String ROW_COUNTS =
            "rows_read, rows_written, rows_rejected, rows_reported, rows_deleted, rows_corrected";

    /** The error of a run that died, or that a signal ended. */
    public static final String INTERRUPTED = "The run was interrupted.";

    private final LedgerDatabase database;

    /** Unless {@code create} is set, a project with no ledger gets an empty one in memory, and nothing is written. */
    public Ledger(Project project, Databases databases, boolean create) {
        database = new LedgerDatabase(project, databases, create);
        if (project.isClustered()) {
            databases.shareLimits(new ConnectionSlots(database, "reserved"), new ConnectionSlots(database, "open"));
        }
    }

    /** Otherwise it is opened by its first use. */
    public void open() {
        database.call("open the ledger", session -> true);
    }

    /** The connection that holds a table: its own, or else the ledger's. */
    public ConnectionConfig connectionOf(TableLocation table) {
        return table.connection() == null ? database.connection() : table.connection();
    }

    public JobLock lock(String job) {
        return database.lock(job);
    }

    /** For jobs that are locked at the same time, and may be more than a shared ledger has connections. */
    public Function<String, JobLock> locksTogether() {
        return database.isShared() ? new SessionLock.Together(database::openAnother)::lock : this::lock;
    }

    /** Two servers on one folder would both take its dropped files. */
    public JobLock lockForServing() {
        return tryLockInFolder(".serve")
                .orElseThrow(() -> new ConfigException("Another `tranche serve` is running on this project."));
    }

    /** For a name that only the processes on one project folder compete for. */
    public Optional<JobLock> tryLockInFolder(String name) {
        try {
            return Optional.of(database.localLock(name));
        } catch (JobRunningException taken) {
            return Optional.empty();
        }
    }

    /** On a shared ledger: whether the run has neither ended nor died. */
    public boolean isUnderWay(String job, long run) {
        return !database.query(
                        "SELECT id FROM tranche_runs WHERE id = ? AND job = ? AND status = ? AND EXISTS (SELECT FROM pg_locks"
                                + " WHERE locktype = 'advisory' AND objsubid = 1 AND (classid::bigint << 32 | objid::bigint) = ?"
                                + " AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))",
                        row -> true,
                        run,
                        job,
                        RunReport.RUNNING,
                        SessionLock.key(job))
                .isEmpty();
    }

    /** On a shared ledger: creates Quartz's tables unless they are there, and returns the connection that has them. */
    public ConnectionConfig addQuartzTables(String prefix) {
        // Closing the session undoes a half-made set.
        try (Session session = database.openAnother()) {
            session.run("create Quartz's tables", () -> Migrations.addQuartzTables(session, prefix));
            return session.config();
        }
    }

    public CoverageTable coverage() {
        return new CoverageTable(database);
    }

    public ExportedSamples exportedSamples() {
        return new ExportedSamples(database);
    }

    public FamilyTables familyTables() {
        return new FamilyTables(database);
    }

    public StoreFiles storeFiles(String job, String scope) {
        return new StoreFiles(database, job, scope);
    }

    public JobHistory history(String job) {
        return new JobHistory(this, database, job);
    }

    public Firings firings() {
        return new Firings(database);
    }

    /** The caller holds the job's lock, so a run of it that is still marked as running has died. */
    public long begin(String job, Instant started, String trigger, boolean overridden) {
        markInterrupted(job);
        return database.query(
                        "INSERT INTO tranche_runs (job, status, started, triggered_by, overridden) VALUES (?, ?, ?, ?, ?) RETURNING id",
                        row -> row.getLong(1),
                        job,
                        RunReport.RUNNING,
                        started.toString(),
                        trigger,
                        overridden ? 1 : 0)
                .get(0);
    }

    private void markInterrupted(String job) {
        database.update(
                "UPDATE tranche_runs SET status = ?, exit_code = 1, error = ? WHERE job = ? AND status = ?",
                RunReport.FAILED,
                INTERRUPTED,
                job,
                RunReport.RUNNING);
    }

    /** A run that is marked as running, and whose job's lock is free, has died. */
    public void closeDeadRuns() {
        for (String job : latestRuns(RunReport.RUNNING).keySet()) {
            try (JobLock lock = lock(job)) {
                lock.confirm();
                markInterrupted(job);
            } catch (JobRunningException alive) {
                // Another process is running it.
            }
        }
    }

    /** Changes nothing. */
    public void proveWritable() {
        database.update("UPDATE tranche_format SET version = version WHERE version < 0");
    }

    public void update(RunReport report) {
        RowCounts rows = report.rows();
        WindowCounts windows = report.windows();
        CommandResult command = report.command();
        database.updateIdempotently(
                "UPDATE tranche_runs SET (status, finished, exit_code, error, command_exit, command_output, parameters, warnings, "
                        + ROW_COUNTS
                        + ", windows_written, windows_unchanged, windows_emptied, windows_failed, windows_left, request, window_range)"
                        + " = (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) WHERE id = ?",
                report.status(),
                report.finished(),
                report.exit(),
                report.error(),
                command == null ? null : command.exit(),
                command == null ? null : command.output(),
                Json.write(report.parameters()),
                Json.write(report.warnings()),
                rows.read(),
                rows.written(),
                rows.rejected(),
                rows.reported(),
                rows.deleted(),
                rows.corrected(),
                windows.written(),
                windows.unchanged(),
                windows.emptied(),
                windows.failed(),
                windows.left(),
                report.request() == null ? null : Json.write(report.request()),
                report.range() == null ? null : Json.write(report.range()),
                report.run());
    }

    public void record(String job, long run, WindowResult result) {
        RowCounts rows = result.rows();
        database.updateIdempotently(
                "INSERT INTO tranche_windows (run, detail, name, state, error, " + ROW_COUNTS
                        + ") VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (run, detail) DO NOTHING",
                run,
                result.detail(),
                result.window(),
                result.state().toString(),
                result.error(),
                rows.read(),
                rows.written(),
                rows.rejected(),
                rows.reported(),
                rows.deleted(),
                rows.corrected());
        // A frozen window keeps the counts that it had, and one that was rolled back for another's fault its state.
        if (Window.find(result.window()).isPresent()
                && !result.wasOnlyRolledBack()
                && (result.state() != WindowResult.State.UNCHANGED || rows.read() + rows.written() > 0)) {
            database.updateIdempotently(
                    "INSERT INTO tranche_window_states (job, name, state, rows_written, rows_rejected, run) VALUES (?, ?, ?, ?, ?, ?)"
                            // After a failure the window still has the rows that it had.
                            + " ON CONFLICT (job, name) DO UPDATE SET state = excluded.state,"
                            + " rows_written = CASE excluded.state WHEN 'failed' THEN tranche_window_states.rows_written ELSE excluded.rows_written END,"
                            + " rows_rejected = excluded.rows_rejected, run = excluded.run",
                    job,
                    result.window(),
                    result.state().toString(),
                    rows.written(),
                    rows.rejected(),
                    run);
        }
    }

    public List<WindowState> windowStates(String job) {
        return database.query(
                "SELECT name, state, rows_written, rows_rejected, run FROM tranche_window_states WHERE job = ? ORDER BY name",
                row -> new WindowState(
                        row.getString(1), row.getString(2), row.getLong(3), row.getLong(4), row.getLong(5)),
                job);
    }

    /** Each job's newest run, or its newest with a status. */
    public Map<String, RunReport> latestRuns(@Nullable String status) {
        return database
                .query(
                        "SELECT * FROM tranche_runs WHERE id IN (SELECT MAX(id) FROM tranche_runs WHERE status LIKE ? AND (triggered_by <> 'erase' OR status = 'running') GROUP BY job)",
                        Ledger::report,
                        status == null ? "%" : status)
                .stream()
                .collect(Collectors.toMap(RunReport::job, report -> report));
    }

    /** Each job keeps its newest run of each kind, since {@code last-success} and the console rest on those. */
    public void prune(Instant before) {
        String old =
                "FROM tranche_runs WHERE started < ? AND triggered_by <> 'erase' AND id NOT IN (SELECT MAX(id) FROM tranche_runs GROUP BY job, status, overridden, windows_written > 0, warnings <> '[]')"
                        + " AND id NOT IN (SELECT run FROM tranche_window_states WHERE state = 'failed')";
        database.update("DELETE FROM tranche_windows WHERE run IN (SELECT id " + old + ")", before.toString());
        database.update("DELETE " + old, before.toString());
    }

    /** The job's last good run without overrides. */
    public Optional<RunReport> lastSuccess(String job) {
        return database
                .query(
                        "SELECT * FROM tranche_runs WHERE job = ? AND status = ? AND overridden = 0 ORDER BY id DESC LIMIT 1",
                        Ledger::report,
                        job,
                        RunReport.SUCCEEDED)
                .stream()
                .findFirst();
    }

    /** The job's last good run without overrides, and for a job that reads files, the last that had one to read. */
    public Optional<RunReport> lastDelivery(String job, boolean readsFiles) {
        return database
                .query(
                        "SELECT * FROM tranche_runs WHERE job = ? AND status = ? AND overridden = 0 AND windows_written >= ? ORDER BY id DESC LIMIT 1",
                        Ledger::report,
                        job,
                        RunReport.SUCCEEDED,
                        readsFiles ? 1 : 0)
                .stream()
                .findFirst();
    }

    /** Those of a job or family that began from one time up to another, the newest first. */
    public List<RunReport> runsBetween(@Nullable String job, Instant from, Instant to, int most) {

        DateTimeFormatter second = DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss", Locale.ROOT)
                .withZone(ZoneOffset.UTC);
        return database.query(
                "SELECT * FROM tranche_runs WHERE (job = ? OR ? = '' OR job IN (SELECT job FROM tranche_family_tables WHERE family = ?)) AND substr(started, 1, 19) >= ? AND substr(started, 1, 19) < ? ORDER BY id DESC LIMIT ?",
                Ledger::report,
                Objects.toString(job, ""),
                Objects.toString(job, ""),
                Objects.toString(job, ""),
                second.format(from),
                second.format(to),
                most);
    }

    /** The newest first. Runs with overrides and runs without are two histories. */
    public List<RunReport> failedSinceSuccess(String job, boolean overridden) {
        String alike = " FROM tranche_runs WHERE job = ? AND overridden = " + (overridden ? 1 : 0) + " AND status = ?";
        return database.query(
                "SELECT *" + alike + " AND id > (SELECT COALESCE(MAX(id), 0)" + alike + ") ORDER BY id DESC",
                Ledger::report,
                job,
                RunReport.FAILED,
                job,
                RunReport.SUCCEEDED);
    }

    /** The newest first. */
    public List<RunReport> runs(@Nullable String job, int most) {
        return job == null
                ? database.query("SELECT * FROM tranche_runs ORDER BY id DESC LIMIT ?", Ledger::report, most)
                : database.query(
                        "SELECT * FROM tranche_runs WHERE job = ? ORDER BY id DESC LIMIT ?", Ledger::report, job, most);
    }

    public Optional<RunReport> run(long id) {
        return database.query("SELECT * FROM tranche_runs WHERE id = ?", Ledger::report, id).stream()
                .findFirst();
    }

    public List<WindowResult> windows(long run) {
        return database.query(
                "SELECT * FROM tranche_windows WHERE run = ? ORDER BY detail",
                row -> new WindowResult(
                                row.getLong("detail"),
                                row.getString("name"),
                                WindowResult.State.valueOf(
                                        row.getString("state").toUpperCase(Locale.ROOT)),
                                rowCounts(row),
                                row.getString("error"))
                        .asTheTotalsCountIt(),
                run);
    }

    static RowCounts rowCounts(ResultSet row) throws SQLException {
        return new RowCounts(
                row.getLong("rows_read"),
                row.getLong("rows_written"),
                row.getLong("rows_rejected"),
                row.getLong("rows_reported"),
                row.getLong("rows_deleted"),
                row.getLong("rows_corrected"));
    }

    private static <T> @Nullable T parsed(@Nullable String json, Class<T> type) throws JsonProcessingException {
        return json == null ? null : Json.MAPPER.readValue(json, type);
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
                            row.getLong("windows_failed"),
                            row.getLong("windows_left")),
                    List.of(Json.MAPPER.readValue(row.getString("warnings"), String[].class)),
                    row.getString("triggered_by"),
                    row.getString("started"),
                    row.getString("finished"),
                    row.getObject("exit_code") == null ? null : row.getInt("exit_code"),
                    row.getString("error"),
                    row.getString("command_output") == null
                            ? null
                            : new CommandResult(
                                    row.getObject("command_exit") == null ? null : row.getInt("command_exit"),
                                    row.getString("command_output")),
                    parsed(row.getString("request"), RunOrder.class),
                    parsed(row.getString("window_range"), RunRange.class));
        } catch (JsonProcessingException e) {
            throw new SQLException("run " + row.getLong("id") + " is damaged", e);
        }
    }

    @Override
    public void close() {
        database.close();
    }
}
