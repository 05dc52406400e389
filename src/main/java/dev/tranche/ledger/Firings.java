package dev.tranche.ledger;

import dev.tranche.config.Schedule;
import java.time.Instant;
import java.util.List;

/** Up to when each job's schedule has been served, so that a firing missed while the server was down is made up. */
public final class Firings {
    private final LedgerDatabase database;

    Firings(LedgerDatabase database) {
        this.database = database;
    }

    /** A schedule that is new, or has changed, has missed nothing. */
    public Instant servedUntil(String job, Schedule schedule, Instant now) {
        List<Instant> known = database.query(
                "SELECT served_until FROM tranche_schedules WHERE job = ? AND schedule = ?",
                row -> Instant.parse(row.getString(1)),
                job,
                schedule.toString());
        if (known.isEmpty()) {
            serve(job, schedule, now);
        }
        return known.isEmpty() ? now : known.get(0);
    }

    /** False if another server has moved it on meanwhile. */
    public boolean advance(String job, Instant from, Instant until) {
        return database.update(
                        "UPDATE tranche_schedules SET served_until = ? WHERE job = ? AND served_until = ?",
                        until.toString(),
                        job,
                        from.toString())
                == 1;
    }

    public void serve(String job, Schedule schedule, Instant until) {
        database.update(
                "INSERT INTO tranche_schedules (job, schedule, served_until) VALUES (?, ?, ?)"
                        + " ON CONFLICT (job) DO UPDATE SET schedule = excluded.schedule, served_until = excluded.served_until",
                job,
                schedule.toString(),
                until.toString());
    }
}
