package dev.tranche.ledger;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What one job's runs have left for people to look at, and what they have dismissed of it. */
public final class JobHistory {
    private static final String OWN_RUNS = " FROM tranche_runs WHERE job = ? AND triggered_by <> 'erase'";
    private static final int MOST_WARNED_RUNS = 20;

    /** What a run did with a file. {@code error} is the run's. */
    public record FileResult(
            String name,
            String state,
            long run,
            String started,
            RowCounts rows,
            @Nullable String error) {}

    private final Ledger ledger;
    private final LedgerDatabase database;
    private final String job;

    JobHistory(Ledger ledger, LedgerDatabase database, String job) {
        this.ledger = ledger;
        this.database = database;
        this.job = job;
    }

    private List<RunReport> runs(String selectIds) {
        return database.query(selectIds, row -> row.getLong(1), job).stream()
                .flatMap(id -> ledger.run(id).stream())
                .toList();
    }

    private Optional<RunReport> newest(String condition) {
        return runs("SELECT id" + OWN_RUNS + condition + " ORDER BY id DESC LIMIT 1").stream()
                .findFirst();
    }

    /** An erasure is no run of the job. */
    public Optional<RunReport> lastRun() {
        return newest("");
    }

    /** The last that has ended, of those with overrides or of those without. */
    public Optional<RunReport> lastEnded(boolean overridden) {
        return newest(" AND status <> 'running' AND overridden = " + (overridden ? 1 : 0));
    }

    /** The newest run with each set of warnings, the newest first. */
    public List<RunReport> warned() {
        return runs("SELECT MAX(id)" + OWN_RUNS + " AND warnings <> '[]' AND warnings_dismissed = 0"
                + " GROUP BY warnings ORDER BY 1 DESC LIMIT " + MOST_WARNED_RUNS);
    }

    public void dismissWarningsUpTo(long run) {
        database.updateIdempotently(
                "UPDATE tranche_runs SET warnings_dismissed = 1 WHERE job = ? AND id <= ? AND status <> 'running' AND warnings <> '[]'",
                job,
                run);
    }

    public Set<Long> dismissedFailures() {
        return Set.copyOf(
                database.query("SELECT id" + OWN_RUNS + " AND failure_dismissed = 1", row -> row.getLong(1), job));
    }

    public void dismissFailure(long run) {
        database.updateIdempotently(
                "UPDATE tranche_runs SET failure_dismissed = 1 WHERE job = ? AND id = ? AND status <> 'running'",
                job,
                run);
    }

    /** For a job that reads files: those whose names have this text, the newest first. A replay's results are no files. */
    public List<FileResult> files(String text, int most) {
        return database.query(
                "SELECT w.*, r.started, r.error AS run_error FROM tranche_windows w JOIN tranche_runs r ON r.id = w.run"
                        + " WHERE r.job = ? AND r.overridden = 0 AND (w.state <> 'emptied' OR w.rows_read > 0)"
                        + " AND LOWER(w.name) LIKE LOWER(?) ESCAPE '!' ORDER BY w.run DESC, w.detail LIMIT ?",
                row -> new FileResult(
                        row.getString("name"),
                        row.getString("state"),
                        row.getLong("run"),
                        row.getString("started"),
                        Ledger.rowCounts(row),
                        row.getString("run_error")),
                job,
                "%" + text.replaceAll("[!%_]", "!$0") + "%",
                most);
    }
}
