package dev.tranche.database.postgres;

import dev.tranche.database.Session;
import dev.tranche.database.Snapshots;
import dev.tranche.database.Sql;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.OperationFailedException;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Reading transactions that share one snapshot.
 *
 * <p>TRUNCATE, a table rewrite and a swap by renaming all ignore snapshots: one taken just before them sees an empty
 * table. LOCK TABLE cannot name the tables behind a query, a materialized view or a foreign table. So the probe locks
 * them, and the snapshot is kept only if no table changed between the two; else it is taken again.
 */
final class PostgresSnapshots implements Snapshots {
    private static final String SAVEPOINT = "tranche_reading";

    private static final int MOST_TRIES = 20;

    /** By the server's version. Elsewhere these would mean bad data or a wrong set-up, which no retry cures. */
    private static final Set<String> NO_SUCH_SNAPSHOT = Set.of("22023", "42704");

    /**
     * How many of the locked tables have changed, how many are foreign, and the milliseconds since the oldest
     * transaction began: -1 if one may be writing that this user cannot see. pg_class is read in the snapshot, while the functions see the present.
     */
    private static final String FACTS = """
            SELECT count(*) FILTER (WHERE c.oid IS NULL OR c.relfilenode <> pg_relation_filenode(c.oid)
                     OR ARRAY[n.nspname::text, c.relname::text]
                        <> (pg_identify_object_as_address('pg_class'::regclass, c.oid, 0)).object_names),
                   count(*) FILTER (WHERE c.relkind = 'f'),
                   (SELECT CASE WHEN pg_is_in_recovery() OR bool_or(backend_xid IS NOT NULL AND xact_start IS NULL) THEN -1
                           ELSE 1000 * date_part('epoch', now() - least(now(), min(xact_start))) END::int8
                    FROM pg_catalog.pg_stat_get_activity(NULL)
                    WHERE backend_type IS DISTINCT FROM 'autovacuum worker'
                      AND datid = (SELECT oid FROM pg_catalog.pg_database WHERE datname = current_database()))
            FROM pg_catalog.pg_locks l
            LEFT JOIN pg_catalog.pg_class c ON c.oid = l.relation
            LEFT JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
            WHERE l.pid = pg_backend_pid() AND l.locktype = 'relation' AND l.relation >= 16384
            """;

    /** For any transaction: pins all that shapes the text of a value, and bounds every wait. */
    static String settings(Session session, ZoneId zone) throws SQLException {
        boolean limitsTransactions = session.connection().getMetaData().getDatabaseMajorVersion() >= 17;
        Duration timeout = session.config().queryTimeout();
        // As a name, '+02:00' would be read the POSIX way, with its sign reversed.
        String timeZone = zone instanceof ZoneOffset offset
                ? "INTERVAL '" + offset.getTotalSeconds() + " seconds'"
                : "'" + zone.getId() + "'";
        return "SET LOCAL TIME ZONE " + timeZone + "; SET LOCAL IntervalStyle = postgres;"
                + " SET LOCAL extra_float_digits = 3; SET LOCAL bytea_output = hex;"
                + " SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL jit = off; SET LOCAL lock_timeout = '10min';"
                + (limitsTransactions ? " SET LOCAL transaction_timeout = 0;" : "")
                + (timeout == null ? "" : " SET LOCAL statement_timeout = " + timeout.toMillis() + ";");
    }

    static void begin(Session session, ZoneId zone, String more) throws SQLException {
        session.connection().setAutoCommit(false);
        session.execute(Sql.of("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY; " + settings(session, zone)
                // The same rows must come in the same order, or an unchanged window would hash differently.
                + " SET LOCAL synchronize_seqscans = off; SET LOCAL max_parallel_workers_per_gather = 0;"
                + more));
    }

    @Override
    public Taken take(Session session, ZoneId zone, Subject subject) throws SQLException {
        for (int tries = 0; tries < MOST_TRIES; tries++) {
            begin(session, zone, "");
            subject.touch(session);
            List<BigDecimal> facts = session.totals(Sql.of(FACTS));
            if (facts.get(0).signum() == 0) {
                // Each connection has a transaction of its own on a foreign server.
                return new Taken(
                        Optional.of(export(session)).filter(name -> facts.get(1).signum() == 0),
                        Optional.of(Duration.ofMillis(facts.get(2).longValue())).filter(age -> !age.isNegative()));
            }
            session.connection().rollback();
        }
        throw new OperationFailedException(
                "The source was truncated or rewritten " + MOST_TRIES + " times while Tranche waited to read it.");
    }

    /** A TRUNCATE that waits for the run's first lock would hold this one up for ever, so it gives up soon. */
    @Override
    public String join(Session session, ZoneId zone, Subject subject, String snapshot) throws SQLException {
        // A worker has the name from a message, and the statement takes no binds.
        if (!snapshot.matches("[0-9A-F-]+")) {
            throw new ConfigException("`" + snapshot + "` is not the name of a snapshot.");
        }
        try {
            begin(session, zone, " SET LOCAL lock_timeout = '2s'; SET TRANSACTION SNAPSHOT '" + snapshot + "'");
        } catch (SQLException e) {
            if (NO_SUCH_SNAPSHOT.contains(String.valueOf(e.getSQLState()))) {
                throw new OperationFailedException(
                        "The connection that held the run's snapshot of the source was lost. Run the job again.", e);
            }
            throw e;
        }
        subject.touch(session);
        return export(session);
    }

    @Override
    public boolean mayBeShared() {
        return true;
    }

    @Override
    public boolean needsKeeper() {
        return true;
    }

    @Override
    public boolean survives(Session session, boolean hadDatabaseError) {
        try {
            session.execute(Sql.of("ROLLBACK TO SAVEPOINT " + SAVEPOINT));
            return true;
        } catch (SQLException broken) {
            return false;
        }
    }

    private static String export(Session session) throws SQLException {
        Object name =
                session.firstValues(Sql.of("SELECT pg_export_snapshot()"), 1).get(0);
        session.execute(Sql.of("SAVEPOINT " + SAVEPOINT));
        return name.toString();
    }
}
