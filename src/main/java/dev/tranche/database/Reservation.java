package dev.tranche.database;

import dev.tranche.config.ConnectionConfig;
import dev.tranche.config.Job;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The connections that one run may have open. Closing it closes them all. */
public final class Reservation implements AutoCloseable {
    private final Databases databases;
    private int readers;
    private final Map<ConnectionConfig, Integer> held = new HashMap<>();
    private final Set<Session> open = ConcurrentHashMap.newKeySet();

    private Optional<String> snapshot = Optional.empty();
    private Optional<SharedMoment> moment = Optional.empty();
    private volatile Optional<SharedMoment.Loan> loan = Optional.empty();
    private String job = SpareConnections.NO_RUN;
    private volatile boolean cancelled;

    Reservation(Databases databases, int readers) {
        this.databases = databases;
        this.readers = readers;
    }

    Reservation(Databases databases, SharedMoment moment) {
        this(databases, 1);
        this.moment = Optional.of(moment);
    }

    /** Its connections serve another run only once this job's has succeeded. */
    public Reservation of(String owner) {
        job = owner;
        return this;
    }

    /** The family's connection, if the job reads as of the family's moment. It is kept until this is closed. */
    Optional<SharedMoment.Loan> loanFor(Job reader) {
        return moment.filter(shared -> shared.includes(reader)).map(shared -> {
            loan = loan.or(() -> Optional.of(shared.lend()));
            return loan.get();
        });
    }

    void addReader(ConnectionConfig source) {
        hold(source, 1);
        readers++;
    }

    /** For a worker's window: one reader, out of what the node that coordinates the run has reserved. */
    public static Reservation borrowed(Databases databases, Optional<String> snapshot) {
        var borrowed = new Reservation(databases, 1);
        borrowed.snapshot = snapshot;
        return borrowed;
    }

    /** The snapshot of another process, in which the source is to be read. */
    Optional<String> snapshot() {
        return snapshot;
    }

    void hold(ConnectionConfig config, int count) {
        held.merge(config, count, Integer::sum);
    }

    /** How many connections to the source the run was granted. */
    public int readers() {
        return readers;
    }

    public Session open(ConnectionConfig config) {
        Session session = databases.connect(config, job, () -> cancelled, open::remove);
        open.add(session);
        return session;
    }

    public void cancel(Predicate<Session> which) {
        cancelled = true;
        Stream.concat(open.stream(), loan.map(SharedMoment.Loan::session).stream())
                .filter(which)
                .forEach(Session::cancel);
    }

    @Override
    public void close() {
        open.forEach(Session::close);
        loan.ifPresent(SharedMoment.Loan::end);
        loan = Optional.empty();
        held.forEach(databases::giveBack);
        held.clear();
    }
}
