package dev.tranche.database;

import dev.tranche.config.ConnectionConfig;
import dev.tranche.config.Job;
import dev.tranche.config.Source;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.problem.RunStoppedException;
import dev.tranche.problem.TrancheException;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/**
 * One moment of a database, for the jobs of a family. It keeps connections that see that moment and hold all the
 * family's tables against TRUNCATE and ALTER, and lends one to each job in turn.
 */
public final class SharedMoment implements AutoCloseable {
    private static final Duration LONGEST_RETURN = Duration.ofSeconds(10);

    private final Databases databases;
    private final ConnectionConfig connection;
    private final ZoneId zone;
    private final Instant takenAt = Instant.now();
    private final Set<String> jobs = new HashSet<>();
    private final Map<String, TrancheException> unreadable = new HashMap<>();
    private final Reservation reservation;
    private final Deque<Reader> idle = new ArrayDeque<>();
    private final int reserved;
    private Optional<Duration> oldestTransaction = Optional.empty();
    private int alive;

    /** A connection, with its own name for the moment if others can join that. */
    private static final class Reader {
        final Session session;
        final Optional<String> name;
        final List<Object> transaction;
        Optional<Savepoint> mark = Optional.empty();

        Reader(Session session, Optional<String> name) throws SQLException {
            this.session = session;
            this.name = name;
            transaction = transactionId();
            if (name.isEmpty() && session.connection().getMetaData().supportsSavepoints()) {
                mark = Optional.of(session.connection().setSavepoint());
            }
        }

        private List<Object> transactionId() throws SQLException {
            Optional<Sql> query = session.dialect().transactionId();
            return query.isPresent() ? session.firstValues(query.get(), 1) : List.of();
        }

        /** An error may have ended its transaction unseen, and the savepoint would have gone with that. */
        boolean survives() {
            if (name.isPresent()) {
                return session.dialect().snapshots().survives(session, true);
            }
            try {
                if (mark.isPresent()) {
                    session.dialect().release(session.connection(), mark.get());
                    mark = Optional.of(session.connection().setSavepoint());
                }
                return session.isAlive() && transactionId().equals(transaction);
            } catch (SQLException ended) {
                return false;
            }
        }
    }

    /**
     * A job whose table cannot be read so is left out. It fails by itself and says why, or has an {@link #obstacleTo obstacle}.
     *
     * @param family jobs that read one connection
     * @param readers how many of them are to read at once, where the database allows that
     */
    public SharedMoment(Databases databases, List<Job> family, int readers, BooleanSupplier cancelled) {
        this.databases = databases;
        Source.Database first = family.get(0).database().orElseThrow();
        connection = first.connection();
        zone = family.get(0).zone();
        reserved = Databases.dialect(connection).snapshots().needsKeeper() ? readers : 1;
        reservation = databases.keep(connection, reserved, cancelled);
        try {
            Map<Job, Snapshots.Subject> subjects = new LinkedHashMap<>();
            try (Session session = reservation.open(connection)) {
                family.forEach(job -> ifReadable(
                        session,
                        job,
                        () -> subjects.put(
                                job,
                                new SourceQuery(session, job, job.database().orElseThrow(), name -> Optional.empty())
                                        .subject(job))));
            }
            try {
                take(subjects);
            } catch (ConfigException | DataRefusedException | OperationFailedException someTable) {
                try (Session session = reservation.open(connection)) {
                    subjects.entrySet()
                            .removeIf(table ->
                                    !ifReadable(session, table.getKey(), () -> begin(session, Map.ofEntries(table))));
                }
                take(subjects);
            }
            subjects.keySet().forEach(job -> jobs.add(job.name()));
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    private boolean ifReadable(Session session, Job job, Runnable attempt) {
        try {
            attempt.run();
            return true;
        } catch (ConfigException | DataRefusedException refused) {
            return false;
        } catch (OperationFailedException failed) {
            // On its own it might succeed later, at another moment than the others.
            unreadable.put(job.name(), failed);
            return false;
        } finally {
            session.run("end a trial read", () -> {
                if (!session.connection().getAutoCommit()) {
                    session.connection().rollback();
                }
            });
        }
    }

    /** The jobs with {@code snapshot: none} only share the connection. */
    private Snapshots.Taken begin(Session session, Map<Job, Snapshots.Subject> subjects) {
        Snapshots.Subject all = Snapshots.Subject.together(subjects.entrySet().stream()
                .filter(table -> table.getKey().database().orElseThrow().oneMoment())
                .map(Map.Entry::getValue)
                .toList());
        return session.call("start reading the source", () -> {
            if (all.probes().isEmpty()) {
                session.dialect().beginReading(session, zone);
                return Snapshots.Taken.ALONE;
            }
            Snapshots.Taken taken = session.dialect().snapshots().take(session, zone, all);
            if (taken.name().isEmpty()) {
                all.touch(session);
            }
            return taken;
        });
    }

    private void take(Map<Job, Snapshots.Subject> subjects) {
        Session first = reservation.open(connection);
        Snapshots.Taken taken;
        try {
            taken = begin(first, subjects);
            idle.add(first.call("start reading the source", () -> new Reader(first, taken.name())));
        } catch (RuntimeException e) {
            first.close();
            throw e;
        }
        oldestTransaction = taken.oldestTransaction();
        try {
            while (taken.name().isPresent() && idle.size() < reserved) {
                Session next = reservation.open(connection);
                idle.add(next.call(
                        "start reading the source",
                        () -> new Reader(
                                next,
                                Optional.of(next.dialect()
                                        .snapshots()
                                        .join(
                                                next,
                                                zone,
                                                Snapshots.Subject.together(subjects.values()),
                                                taken.name().get())))));
            }
        } catch (TrancheException refused) {
            // The server is full, or a TRUNCATE is queued: the connections that are open do the work.
        }
        alive = idle.size();
    }

    public Optional<TrancheException> obstacleTo(String job) {
        return Optional.ofNullable(unreadable.get(job));
    }

    public boolean includes(Job job) {
        return jobs.contains(job.name());
    }

    public ConnectionConfig connection() {
        return connection;
    }

    /** How many jobs can read at once. */
    public synchronized int readers() {
        return Math.max(1, alive);
    }

    synchronized Loan lend() {
        while (idle.isEmpty() && alive > 0) {
            try {
                wait();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new RunStoppedException("Interrupted while waiting for a connection to the source.", e);
            }
        }
        if (idle.isEmpty()) {
            throw lost();
        }
        return new Loan(idle.remove());
    }

    private static RunStoppedException lost() {
        return new RunStoppedException(
                "The connection to the source was lost, and the family's moment with it. Run the family again.");
    }

    private synchronized void giveBack(Reader reader, boolean usable) {
        if (usable) {
            idle.add(reader);
        } else {
            reader.session.cancel();
            alive--;
        }
        notifyAll();
    }

    /** One of the connections, for as long as a run needs it. */
    final class Loan {
        private final Reader reader;
        private final ReentrantLock inUse = new ReentrantLock();
        private ZoneId present = zone;
        private volatile boolean ended;
        private volatile boolean inDoubt;

        private Loan(Reader reader) {
            this.reader = reader;
        }

        Session session() {
            return reader.session;
        }

        Instant takenAt() {
            return takenAt;
        }

        /** As a run that begins now must see it: whatever began since the moment is unseen too. */
        Snapshots.Taken taken() {
            return new Snapshots.Taken(
                    reader.name, oldestTransaction.map(Duration.between(takenAt, Instant.now())::plus));
        }

        /** A thread of a run that has failed may come too late. */
        <T> T use(ZoneId wanted, Function<Session, T> work) {
            inUse.lock();
            try {
                if (ended || (inDoubt && !survives())) {
                    throw lost();
                }
                inDoubt = true;
                setZone(wanted);
                T result = work.apply(reader.session);
                inDoubt = false;
                return result;
            } finally {
                inUse.unlock();
            }
        }

        private void setZone(ZoneId wanted) {
            if (!wanted.equals(present)) {
                reader.session.run(
                        "set the job's time zone",
                        () -> reader.session.dialect().setZone(reader.session, wanted));
                present = wanted;
            }
        }

        boolean survives() {
            inUse.lock();
            try {
                inDoubt = ended || !reader.survives();
                // Going back to a savepoint undoes what was set since.
                present = reader.name.isPresent() ? zone : present;
                return !inDoubt;
            } finally {
                inUse.unlock();
            }
        }

        void end() {
            boolean usable = false;
            try {
                if (inUse.tryLock(LONGEST_RETURN.toSeconds(), TimeUnit.SECONDS)) {
                    try {
                        usable = use(zone, session -> true);
                    } finally {
                        ended = true;
                        inUse.unlock();
                    }
                }
            } catch (TrancheException broken) {
                // The others go on with the connections that are left.
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
            ended = true;
            giveBack(reader, usable);
        }
    }

    @Override
    public void close() {
        reservation.close();
        databases.stopKeeping(connection);
    }
}
