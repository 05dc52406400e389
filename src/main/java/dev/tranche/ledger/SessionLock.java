package dev.tranche.ledger;

import dev.tranche.database.Session;
import dev.tranche.database.Sql;
import dev.tranche.problem.JobRunningException;
import dev.tranche.problem.RunStoppedException;
import dev.tranche.row.Sha256;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;

/**
 * A PostgreSQL advisory lock, which every machine that shares the ledger heeds, and which ends with its session. Behind
 * a pooler only a transaction keeps its session, so there one stays open.
 */
record SessionLock(Session session, String job) implements JobLock {
    static SessionLock acquire(Session session, String job) {
        try {
            if (!session.call("lock job " + job, () -> tryLock(session, job))) {
                throw new JobRunningException(job);
            }
            return new SessionLock(session, job);
        } catch (RuntimeException e) {
            session.close();
            throw e;
        }
    }

    /** Locks on one session, which all last until the last is closed. */
    static final class Together {
        private final Supplier<Session> connect;
        private @Nullable SessionLock first;
        private int held;

        Together(Supplier<Session> connect) {
            this.connect = connect;
        }

        synchronized JobLock lock(String job) {
            SessionLock all = first == null ? acquire(connect.get(), job) : first;
            if (first != null && !all.session.call("lock job " + job, () -> tryLock(all.session, job))) {
                throw new JobRunningException(job);
            }
            first = all;
            held++;
            return new JobLock() {
                @Override
                public void confirm() {
                    all.confirm();
                }

                @Override
                public void close() {
                    release(all);
                }
            };
        }

        private synchronized void release(SessionLock all) {
            if (--held == 0) {
                first = null;
                all.close();
            }
        }
    }

    private static boolean tryLock(Session session, String job) throws SQLException {
        boolean pooled = isPooled(session);
        session.connection().setAutoCommit(!pooled);
        prepareToHoldLocks(session);
        boolean locked = session.query(
                        pooled ? "SELECT pg_try_advisory_xact_lock(?)" : "SELECT pg_try_advisory_lock(?)",
                        row -> row.getBoolean(1),
                        key(job))
                .get(0);
        if (pooled) {
            // Any statement but a query will do: the last query's snapshot would hold up VACUUM.
            session.command("SET LOCAL idle_in_transaction_session_timeout = 0");
        }
        return locked;
    }

    /** A pooler makes up the process id that it tells its client. */
    static boolean isPooled(Session session) throws SQLException {
        return session.query("SELECT pg_backend_pid()", row -> row.getInt(1)).get(0)
                != session.connection().unwrap(PGConnection.class).getBackendPID();
    }

    /** The server must notice a holder whose machine has vanished, and must not end one that is merely idle. */
    static void prepareToHoldLocks(Session session) throws SQLException {
        session.execute(
                Sql.of(
                        "SELECT set_config(name, value, "
                                + !session.connection().getAutoCommit() + ") FROM (VALUES"
                                + " ('tcp_keepalives_idle', '30'), ('tcp_keepalives_interval', '10'), ('tcp_keepalives_count', '3'),"
                                + " ('idle_session_timeout', '0'), ('transaction_timeout', '0')) wanted (name, value) JOIN pg_settings USING (name)"));
    }

    static long key(String job) {
        return HexFormat.fromHexDigitsToLong(Sha256.of("tranche job " + job), 0, 16);
    }

    @Override
    public void confirm() {
        synchronized (session) {
            if (!session.isAlive()) {
                throw new RunStoppedException(
                        "The connection that held the lock of job " + job + " was lost, so the run stopped.");
            }
        }
    }

    /** The server ends a closed session a moment later, and the job's next run may come sooner than that. */
    @Override
    public void close() {
        try (session) {
            session.query("SELECT pg_advisory_unlock_all()", row -> true);
        } catch (SQLException lost) {
            // The lock went with the connection.
        }
    }
}
