package dev.tranche.database;

import dev.tranche.config.ConnectionConfig;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.OperationFailedException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Opens a project's connections, and keeps each within its {@code max-connections}. */
public final class Databases {
    private static final Duration LONGEST_WAIT = Duration.ofHours(6);

    private final Path projectFolder;
    private final Drivers drivers;
    private final Function<ConnectionConfig, Dialect> dialects;
    private final Map<ConnectionConfig, Semaphore> free = new ConcurrentHashMap<>();

    /** The connections that a family keeps for its moment, while its jobs come and go. */
    private final Map<ConnectionConfig, Integer> kept = new ConcurrentHashMap<>();

    private final SpareConnections spares = new SpareConnections();
    private SharedLimit reserved = SharedLimit.NONE;
    private SharedLimit opened = SharedLimit.NONE;

    public Databases(Path projectFolder) {
        this(projectFolder, Databases::dialect);
    }

    public Databases(Path projectFolder, Function<ConnectionConfig, Dialect> dialects) {
        this.dialects = dialects;
        this.projectFolder = projectFolder;
        drivers = new Drivers(projectFolder.resolve("drivers"));
    }

    /**
     * Makes {@code max-connections} hold for several processes. There are two counts, since a worker opens connections
     * that its run has reserved, and may still have them when that run has given the window to another, or has died.
     */
    public void shareLimits(SharedLimit onReserved, SharedLimit onOpen) {
        reserved = onReserved;
        opened = onOpen;
    }

    public SpareConnections spares() {
        return spares;
    }

    public static Dialect dialect(ConnectionConfig config) {
        return Drivers.dialect(config);
    }

    /** One connection, for a caller that holds no other. */
    public Session open(ConnectionConfig config) {
        take(config, 1);
        try {
            return connect(config, SpareConnections.NO_RUN, () -> false, session -> giveBack(config, 1));
        } catch (RuntimeException e) {
            giveBack(config, 1);
            throw e;
        }
    }

    /**
     * Reserves all that a run needs at once, so that no two runs each hold half.
     *
     * @param needed an entry for each connection that must be open at the same time
     * @param readers the source, of which the run gets up to {@code wantedReaders} more
     */
    public Reservation reserve(List<ConnectionConfig> needed, @Nullable ConnectionConfig readers, int wantedReaders) {
        Map<ConnectionConfig, Integer> counts = counted(needed);
        int granted = 0;
        if (readers != null) {
            int room = readers.maxConnections() - kept.getOrDefault(readers, 0) - counts.getOrDefault(readers, 0);
            granted = Math.max(1, Math.min(wantedReaders, room));
            counts.merge(readers, granted, Integer::sum);
        }
        return holding(counts, new Reservation(this, granted));
    }

    /** For a job of a family, which lends it one reader. It gets more only if they are free. */
    public Reservation reserveInFamily(List<ConnectionConfig> needed, SharedMoment moment, int wantedReaders) {
        Map<ConnectionConfig, Integer> counts = counted(needed);
        ConnectionConfig source = moment.connection();
        refuseIfTooMany(source, counts.getOrDefault(source, 0) + kept.getOrDefault(source, 0));
        Reservation reservation = holding(counts, new Reservation(this, moment));
        while (reservation.readers() < wantedReaders && permits(source).tryAcquire()) {
            if (!reserved.tryTake(source, 1)) {
                permits(source).release();
                break;
            }
            reservation.addReader(source);
        }
        return reservation;
    }

    private static Map<ConnectionConfig, Integer> counted(List<ConnectionConfig> needed) {
        var counts = new TreeMap<ConnectionConfig, Integer>(Comparator.comparing(ConnectionConfig::name));
        needed.forEach(config -> counts.merge(config, 1, Integer::sum));
        return counts;
    }

    private Reservation holding(Map<ConnectionConfig, Integer> counts, Reservation reservation) {
        // Standing in line for what a family keeps, a run would hold up that family's own jobs for ever.
        counts.forEach((config, count) -> {
            refuseIfTooMany(config, count);
            await(config, () -> count + kept.getOrDefault(config, 0) <= config.maxConnections(), () -> false);
        });
        try {
            counts.forEach((config, count) -> {
                take(config, count);
                reservation.hold(config, count);
            });
        } catch (RuntimeException e) {
            reservation.close();
            throw e;
        }
        return reservation;
    }

    /** Families that read one connection take turns, or each could keep what the other's jobs need. */
    Reservation keep(ConnectionConfig config, int count, BooleanSupplier cancelled) {
        await(config, () -> kept.putIfAbsent(config, count) == null, cancelled);
        try {
            take(config, count);
        } catch (RuntimeException e) {
            stopKeeping(config);
            throw e;
        }
        var reservation = new Reservation(this, count);
        reservation.hold(config, count);
        return reservation;
    }

    void stopKeeping(ConnectionConfig config) {
        kept.remove(config);
    }

    private static void refuseIfTooMany(ConnectionConfig config, int count) {
        if (count > config.maxConnections()) {
            throw new ConfigException("This job needs " + count + " connections of " + config + " at once, but its"
                    + " max-connections is " + config.maxConnections() + ".");
        }
    }

    private void take(ConnectionConfig config, int count) {
        try {
            if (!permits(config).tryAcquire(count, LONGEST_WAIT.toSeconds(), TimeUnit.SECONDS)) {
                throw heldTooLong(config);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw interrupted(config);
        }
        try {
            await(config, () -> reserved.tryTake(config, count), () -> false);
        } catch (RuntimeException e) {
            permits(config).release(count);
            throw e;
        }
    }

    private static void await(ConnectionConfig config, BooleanSupplier taking, BooleanSupplier cancelled) {
        long deadline = System.nanoTime() + LONGEST_WAIT.toNanos();
        while (!taking.getAsBoolean()) {
            if (cancelled.getAsBoolean() || Thread.currentThread().isInterrupted()) {
                throw interrupted(config);
            }
            if (System.nanoTime() - deadline > 0) {
                throw heldTooLong(config);
            }
            // Unevenly, or two processes that each find half of what they need would go on meeting.
            LockSupport.parkNanos(
                    TimeUnit.MILLISECONDS.toNanos(ThreadLocalRandom.current().nextInt(50, 300)));
        }
    }

    private static OperationFailedException heldTooLong(ConnectionConfig config) {
        return new OperationFailedException(
                "Other runs held " + config + " for " + LONGEST_WAIT.toHours() + " hours. Raise its max-connections.");
    }

    private static OperationFailedException interrupted(ConnectionConfig config) {
        return new OperationFailedException("Interrupted while waiting for " + config + ".");
    }

    void giveBack(ConnectionConfig config, int count) {
        reserved.giveBack(config, count);
        permits(config).release(count);
    }

    private Semaphore permits(ConnectionConfig config) {
        return free.computeIfAbsent(config, unused -> new Semaphore(config.maxConnections(), true));
    }

    Session connect(ConnectionConfig config, String job, BooleanSupplier cancelled, Consumer<Session> onClose) {
        await(config, () -> opened.tryTake(config, 1), cancelled);
        try {
            return connect(config, job, onClose.andThen(session -> opened.giveBack(config, 1)));
        } catch (RuntimeException e) {
            opened.giveBack(config, 1);
            throw e;
        }
    }

    private Session connect(ConnectionConfig config, String job, Consumer<Session> onClose) {
        Dialect dialect = dialects.apply(config);
        var properties = new Properties();
        properties.putAll(config.properties());
        try {
            Connection spare =
                    spares.take(config, permits(config).availablePermits()).orElse(null);
            return new Session(
                    config,
                    dialect,
                    spare != null ? spare : dialect.connect(drivers.driver(config), config, properties, projectFolder),
                    ended -> spares.keep(job, ended),
                    onClose);
        } catch (SQLException e) {
            throw SqlFailures.translate(dialect, "open " + config, e);
        }
    }
}
