package dev.tranche.database.oracle;

import dev.tranche.config.TableName;
import dev.tranche.database.Session;
import dev.tranche.database.Snapshots;
import dev.tranche.database.Sql;
import dev.tranche.problem.ConfigException;
import java.sql.SQLException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Connections share a moment by reading a table AS OF one system change number. That clause does not reach other
 * tables in the statement, and needs privileges that a reader may lack. Then one read-only transaction reads it all.
 */
final class OracleSnapshots implements Snapshots {
    private static final List<String> CURRENT_SCN =
            List.of("SELECT DBMS_FLASHBACK.GET_SYSTEM_CHANGE_NUMBER FROM DUAL", "SELECT current_scn FROM v$database");

    /** It needs SELECT_CATALOG_ROLE. A standby knows nothing of its primary's writers. */
    private static final String OLDEST_TRANSACTION =
            "SELECT CASE SYS_CONTEXT('USERENV', 'DATABASE_ROLE') WHEN 'PRIMARY'"
                    + " THEN CEIL((SYSDATE - MIN(start_date)) * 86400) ELSE -1 END FROM gv$transaction";

    /** Oracle relates a change number to a time only to within three seconds. */
    private static final int SECONDS_TO_SETTLE = 6;

    /** The number is taken first, so that it lies before the start of every transaction that reads as of it. */
    @Override
    public Taken take(Session session, ZoneId zone, Subject subject) throws SQLException {
        awaitSettled(session, subject.tables());
        // A table behind a link has its own database's numbers, and the two agree only once they have been in touch.
        subject.touch(session);
        Optional<Duration> oldest = Snapshots.oldestTransaction(session, OLDEST_TRANSACTION);
        Optional<String> scn = subject.isOneTable() ? currentScn(session) : Optional.empty();
        session.dialect().beginReading(session, zone);
        return new Taken(
                scn.filter(number -> isReadable(session, subject.tables().get(0), number)), oldest);
    }

    /** A snapshot that is taken just after a table was created, altered or truncated cannot read it (ORA-01466). */
    private static void awaitSettled(Session session, List<TableName> tables) throws SQLException {
        for (TableName table : tables) {
            int age = Math.max(0, OracleCatalog.secondsSinceDefined(session, table));
            LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(SECONDS_TO_SETTLE - age));
        }
    }

    private static Optional<String> currentScn(Session session) {
        for (String query : CURRENT_SCN) {
            try {
                return Optional.of(session.totals(Sql.of(query)).get(0).toPlainString());
            } catch (SQLException notAllowed) {
                // Each needs a privilege of its own.
            }
        }
        return Optional.empty();
    }

    private boolean isReadable(Session session, TableName table, String scn) {
        try {
            session.execute(Sql.of("SELECT 1 FROM " + session.quote(table) + asOf(scn) + " WHERE ROWNUM = 1"));
            return true;
        } catch (SQLException notAllowed) {
            return false;
        }
    }

    @Override
    public String join(Session session, ZoneId zone, Subject subject, String name) throws SQLException {
        session.dialect().beginReading(session, zone);
        return name;
    }

    @Override
    public boolean mayBeShared() {
        return true;
    }

    /** A worker has the name from a message. */
    @Override
    public String asOf(String name) {
        if (!name.matches("\\d{1,20}")) {
            throw new ConfigException("`" + name + "` is not a system change number.");
        }
        return " AS OF SCN " + name;
    }
}
