package dev.tranche.database;

import dev.tranche.config.ConnectionConfig;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Hands connections from one run to the next, for a command with many jobs. With small tables, a new connection and its
 * cold caches would be a third of each run.
 */
public final class SpareConnections implements AutoCloseable {
    /** Stands for a job where one thread opens, uses and closes a connection. */
    static final String NO_RUN = "";

    /** What the runs under way have closed, with their jobs. Should one fail, a thread of it may still be using these. */
    private final Map<Session, String> left = new LinkedHashMap<>();

    private final List<Session> ready = new ArrayList<>();
    private volatile boolean wanted;

    public void startKeeping() {
        wanted = true;
    }

    /** False if the caller is to close it. */
    boolean keep(String job, Session ended) {
        try {
            if (!wanted || !ended.dialect().reset(ended.connection())) {
                return false;
            }
        } catch (SQLException broken) {
            return false;
        }
        synchronized (this) {
            if (job.equals(NO_RUN)) {
                ready.add(ended);
            } else {
                left.put(ended, job);
            }
            return true;
        }
    }

    /** Before any new connection, so that spare ones never take more {@code room} than {@code max-connections} leaves. */
    Optional<Connection> take(ConnectionConfig config, int room) {
        Optional<Session> spare;
        synchronized (this) {
            spare = ready.stream()
                    .filter(session -> session.config().equals(config))
                    .findFirst();
            spare.ifPresent(ready::remove);
            left.keySet().stream()
                    .filter(session -> spare.isEmpty() && session.config().equals(config))
                    .skip(room)
                    .toList()
                    .forEach(session -> {
                        left.remove(session);
                        session.disconnect();
                    });
        }
        if (spare.filter(session -> !session.isAlive()).isPresent()) {
            spare.get().disconnect();
            return Optional.empty();
        }
        return spare.map(Session::connection);
    }

    public synchronized void endRun(String job, boolean succeeded) {
        for (Session session : List.copyOf(left.keySet())) {
            if (left.remove(session, job)) {
                if (succeeded) {
                    ready.add(session);
                } else {
                    session.disconnect();
                }
            }
        }
    }

    @Override
    public synchronized void close() {
        wanted = false;
        Stream.concat(left.keySet().stream(), ready.stream()).forEach(Session::disconnect);
        left.clear();
        ready.clear();
    }
}
