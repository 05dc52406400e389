package dev.tranche.database;

import dev.tranche.config.Job;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.problem.RunStoppedException;
import dev.tranche.problem.TrancheException;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A run's connections to its source, which all see one moment. Where the database cannot share one, there is a single
 * connection, and it is never replaced.
 *
 * <p>Where a snapshot needs a keeper, one is left idle while there is room for another. It keeps the snapshot and its locks alive, so that a reader
 * whose connection breaks can be replaced.
 */
final class ReaderPool {
    enum Sharing {
        /** Each connection has a moment of its own. */
        NONE,
        ONE_CONNECTION,
        ONE_SNAPSHOT,
        /** The connection is a load's, whose transaction this must leave alone. */
        LENT
    }

    private final Supplier<Session> connect;
    private final ZoneId zone;
    private final Snapshots.Subject subject;
    private final Snapshots snapshots;
    private final Sharing sharing;
    private final Snapshots.Taken taken;
    private final Deque<Session> idle = new ArrayDeque<>();
    private final Map<Session, String> snapshotNames = new LinkedHashMap<>();
    private Optional<SharedMoment.Loan> loan = Optional.empty();
    private int most;
    private int open = 1;
    private String lastFailure = "";

    private ReaderPool(
            Session first,
            Supplier<Session> connect,
            int most,
            ZoneId zone,
            Snapshots.Subject subject,
            Sharing sharing,
            Snapshots.Taken taken) {
        this.connect = connect;
        this.most = most;
        this.zone = zone;
        this.subject = subject;
        this.sharing = sharing;
        this.taken = taken;
        snapshots = first.dialect().snapshots();
        taken.name().ifPresent(name -> snapshotNames.put(first, name));
        idle.push(first);
    }

    static ReaderPool begin(
            Session first, Supplier<Session> connect, Reservation reservation, Job job, Snapshots.Subject subject) {
        boolean oneMoment = job.database().orElseThrow().oneMoment();
        Snapshots.Taken taken = first.call("start reading the source", () -> {
            Snapshots snapshots = first.dialect().snapshots();
            if (reservation.snapshot().isPresent()) {
                return new Snapshots.Taken(
                        Optional.of(snapshots.join(
                                first,
                                job.zone(),
                                subject,
                                reservation.snapshot().get())),
                        Optional.empty());
            }
            if (oneMoment) {
                return snapshots.take(first, job.zone(), subject);
            }
            first.dialect().beginReading(first, job.zone());
            return Snapshots.Taken.ALONE;
        });
        Sharing sharing =
                taken.name().isPresent() ? Sharing.ONE_SNAPSHOT : oneMoment ? Sharing.ONE_CONNECTION : Sharing.NONE;
        return new ReaderPool(
                first,
                connect,
                sharing == Sharing.ONE_CONNECTION ? 1 : reservation.readers(),
                job.zone(),
                subject,
                sharing,
                taken);
    }

    /** Its first connection is the family's, and is under way. */
    static ReaderPool inFamily(
            SharedMoment.Loan loan,
            Supplier<Session> connect,
            Reservation reservation,
            Job job,
            Snapshots.Subject subject) {
        Snapshots.Taken taken = loan.taken();
        Sharing sharing = !job.database().orElseThrow().oneMoment()
                ? Sharing.NONE
                : taken.name().isPresent() ? Sharing.ONE_SNAPSHOT : Sharing.ONE_CONNECTION;
        var pool = new ReaderPool(
                loan.session(),
                connect,
                sharing == Sharing.ONE_CONNECTION ? 1 : reservation.readers(),
                job.zone(),
                subject,
                sharing,
                taken);
        pool.loan = Optional.of(loan);
        return pool;
    }

    static ReaderPool lent(Session session, ZoneId zone, Snapshots.Subject subject) {
        return new ReaderPool(session, () -> session, 1, zone, subject, Sharing.LENT, Snapshots.Taken.ALONE);
    }

    Sharing sharing() {
        return sharing;
    }

    Snapshots.Taken taken() {
        return taken;
    }

    private boolean keepsSpare() {
        return sharing == Sharing.ONE_SNAPSHOT && snapshots.needsKeeper();
    }

    /** Makes way for workers' connections, between reads. Only one that keeps a snapshot stays, and this is its name. */
    synchronized Optional<String> standBy() {
        Optional<Session> keeper = loan.map(SharedMoment.Loan::session)
                .filter(idle::contains)
                .or(() -> Optional.ofNullable(idle.peekLast()).filter(any -> keepsSpare()));
        for (Session session : List.copyOf(idle)) {
            if (!keeper.equals(Optional.of(session))) {
                idle.remove(session);
                giveBack(session, false);
            }
        }
        return liveSnapshot();
    }

    /** For short questions, which are not worth another connection. */
    <T> T ask(Function<Session, T> question) {
        return use(borrow(false), question);
    }

    <T> T read(Function<Session, T> reading) {
        return use(borrow(keepsSpare()), reading);
    }

    private <T> T use(Session session, Function<Session, T> work) {
        Optional<SharedMoment.Loan> borrowed =
                loan.filter(lent -> lent.session().equals(session));
        boolean usable = false;
        try {
            T result = borrowed.isPresent() ? borrowed.get().use(zone, work) : work.apply(session);
            usable = true;
            return result;
        } catch (RuntimeException e) {
            boolean fromDatabase = Stream.<Throwable>iterate(e, Objects::nonNull, Throwable::getCause)
                    .anyMatch(SQLException.class::isInstance);
            usable = sharing == Sharing.LENT
                    || borrowed.map(SharedMoment.Loan::survives)
                            .orElseGet(() -> snapshots.survives(session, fromDatabase));
            if (!usable) {
                noteFailure(e);
            }
            throw e;
        } catch (Error e) {
            // The driver may be in mid-message, and would wait for ever to say goodbye.
            session.cancel();
            throw e;
        } finally {
            giveBack(session, usable);
        }
    }

    private synchronized void noteFailure(RuntimeException failure) {
        lastFailure = failure instanceof TrancheException ? failure.getMessage() + " " : "";
    }

    private Session borrow(boolean keepSpare) {
        while (true) {
            Session session = takeIdleOrRoom(keepSpare);
            if (session != null) {
                return session;
            }
            try {
                return join();
            } catch (RuntimeException refused) {
                // The server is full, or a TRUNCATE is queued for the table: the sessions already open do the work.
                if (!settleForFewer()) {
                    throw refused;
                }
            }
        }
    }

    /** Null means that the caller is to open a session, which has been counted. */
    private synchronized @Nullable Session takeIdleOrRoom(boolean keepSpare) {
        while (idle.isEmpty() && open >= most) {
            try {
                wait();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new OperationFailedException("Interrupted while waiting for a connection to the source.", e);
            }
        }
        if (idle.size() > (keepSpare ? 1 : 0) || open >= most) {
            return idle.pop();
        }
        open++;
        return null;
    }

    private synchronized boolean settleForFewer() {
        open--;
        most = Math.max(1, open);
        notifyAll();
        return open > 0;
    }

    private Session join() {
        Optional<String> snapshot = liveSnapshot();
        Session session = connect.get();
        try {
            session.run("start reading the source", () -> {
                if (snapshot.isPresent()) {
                    remember(session, snapshots.join(session, zone, subject, snapshot.get()));
                } else {
                    session.dialect().beginReading(session, zone);
                }
            });
            return session;
        } catch (RuntimeException e) {
            session.close();
            throw e;
        }
    }

    private synchronized Optional<String> liveSnapshot() {
        if (sharing == Sharing.NONE || (sharing == Sharing.ONE_SNAPSHOT && !snapshots.needsKeeper())) {
            return taken.name();
        }
        if (snapshotNames.isEmpty()) {
            throw new RunStoppedException(lastFailure
                    + "Every connection to the source was lost, and the run's snapshot with them. Run the job again.");
        }
        return snapshotNames.values().stream().findFirst();
    }

    private synchronized void remember(Session session, String snapshot) {
        snapshotNames.put(session, snapshot);
    }

    private void giveBack(Session session, boolean usable) {
        if (!usable) {
            session.close();
        }
        synchronized (this) {
            if (usable) {
                idle.push(session);
            } else {
                snapshotNames.remove(session);
                open--;
            }
            notifyAll();
        }
    }
}
