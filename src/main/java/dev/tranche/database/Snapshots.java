package dev.tranche.database;

import dev.tranche.config.TableName;
import dev.tranche.problem.ConfigException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** How a run reads one state of a database: on one connection or, where they can share it, on several. */
public interface Snapshots {
    /**
     * What the run will read.
     *
     * @param tables those that its SQL names, as written there
     * @param probes touch all of them, and return no row
     * @param isOneTable whether it is a table or view, with no subquery or lookup beside it
     * @param isOneStatement whether a single query reads all of it
     */
    record Subject(List<TableName> tables, List<Sql> probes, boolean isOneTable, boolean isOneStatement) {
        static Subject together(Collection<Subject> subjects) {
            return new Subject(
                    subjects.stream()
                            .flatMap(each -> each.tables.stream())
                            .distinct()
                            .toList(),
                    subjects.stream().flatMap(each -> each.probes.stream()).toList(),
                    false,
                    false);
        }

        public void touch(Session session) throws SQLException {
            for (Sql probe : probes) {
                session.execute(probe);
            }
        }
    }

    /** A moment that a session sees.
     *
     * @param name by which other connections join; empty if none can
     * @param oldestTransaction how long it had been open, where the database shows that
     */
    record Taken(Optional<String> name, Optional<Duration> oldestTransaction) {
        public static final Taken ALONE = new Taken(Optional.empty(), Optional.empty());

        public static Taken alone(Optional<Duration> oldestTransaction) {
            return new Taken(Optional.empty(), oldestTransaction);
        }
    }

    /** To be asked before the moment is taken. The query gives seconds, or less than zero where it cannot tell. */
    static Optional<Duration> oldestTransaction(Session session, String query) {
        try {
            return Optional.of(Duration.ofSeconds(
                            session.totals(Sql.of(query)).get(0).longValue()))
                    .filter(age -> !age.isNegative());
        } catch (SQLException notAllowed) {
            return Optional.empty();
        }
    }

    /** False for a table that keeps no row versions, in a database whose others do. */
    default boolean canHold(Session session, TableName table) throws SQLException {
        return true;
    }

    /** Whether some of the rows may lie in tables that the moment does not hold still, and that this user cannot see. */
    default boolean mayDrift(Session session, Subject subject) throws SQLException {
        return false;
    }

    /** Starts a reading transaction that sees one moment for as long as it lasts, or throws {@link #noSingleMoment}. */
    Taken take(Session session, ZoneId zone, Subject subject) throws SQLException;

    /** Starts one that sees the moment which another session named. Returns its own name for that moment. */
    default String join(Session session, ZoneId zone, Subject subject, String name) throws SQLException {
        throw new ConfigException("The snapshot `" + name + "` cannot be joined on " + session.config() + ".");
    }

    default boolean mayBeShared() {
        return false;
    }

    /** Whether a shared moment can be joined only while a connection that sees it is open. */
    default boolean needsKeeper() {
        return false;
    }

    /** What follows a table's name so that it is read at a shared moment. */
    default String asOf(String name) {
        return "";
    }

    /** Whether a session still sees its moment after a read was given up. An error may have ended its transaction unseen. */
    default boolean survives(Session session, boolean hadDatabaseError) {
        return !hadDatabaseError && session.isAlive();
    }

    /** For a driver of which only its own claims are known. */
    static Taken byIsolationLevel(Session session, ZoneId zone, Subject subject) throws SQLException {
        for (int level : List.of(Connection.TRANSACTION_SERIALIZABLE, Connection.TRANSACTION_REPEATABLE_READ)) {
            if (session.connection().getMetaData().supportsTransactionIsolationLevel(level)) {
                session.connection().setTransactionIsolation(level);
                session.dialect().beginReading(session, zone);
                return Taken.ALONE;
            }
        }
        throw noSingleMoment(session, "its driver has no repeatable reads", "read it through a driver that has them");
    }

    static ConfigException noSingleMoment(Session session, String reason, String cure) {
        return new ConfigException("The source on " + session.config() + " cannot be read as of one moment: " + reason
                + ". A row that changed during a run could be missed or doubled. Either " + cure
                + ", or set `source.snapshot: none` if nothing writes to it while the job runs.");
    }
}
