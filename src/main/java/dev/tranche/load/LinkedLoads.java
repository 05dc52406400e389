package dev.tranche.load;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.Job;
import dev.tranche.database.ForeignKey;
import dev.tranche.database.Session;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.problem.RunSkippedException;
import dev.tranche.problem.RunStoppedException;
import dev.tranche.problem.TrancheException;
import dev.tranche.run.CleanUps;
import dev.tranche.run.JobContext;
import dev.tranche.run.MemoryBudget;
import dev.tranche.run.RunConnections;
import dev.tranche.run.RunEntry;
import dev.tranche.run.SharedHeap;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Loads whose targets refer to each other, in one transaction. {@code routes/linked-loads.yaml} takes them through each
 * step in turn. When one fails, the others start over without it and its children.
 */
public final class LinkedLoads implements AutoCloseable {
    private static final int MOST_TRIES = 3;

    private final TargetLinks.Group links;
    private final Map<String, RunEntry> entries = new LinkedHashMap<>();
    private final Map<String, Load> loads = new LinkedHashMap<>();
    private final CleanUps held = new CleanUps();
    private @Nullable RunConnections connections;
    private List<Load> inThisTry = List.of();

    /** Those that a failure at this point would be put down to. */
    private Set<String> atWork = Set.of();

    private ZoneId zone = ZoneOffset.UTC;
    private int outages;
    private boolean committed;

    /** {@code started} are the runs of some of the group's jobs, parents first. */
    public LinkedLoads(TargetLinks.Group links, List<RunEntry> started) {
        this.links = links;
        started.forEach(entry -> entries.put(entry.request().job(), entry));
    }

    public List<RunEntry> entries() {
        return List.copyOf(entries.values());
    }

    public void add(Load load) {
        loads.put(load.run().job().name(), load);
    }

    public Optional<Load> loadOf(RunEntry entry) {
        return Optional.ofNullable(loads.get(entry.request().job()));
    }

    /** Ends the runs of some jobs, and those of their children. */
    public void fail(Map<String, ? extends Throwable> causes) {
        causes.forEach(this::end);
        for (String other : entries.keySet()) {
            links.parents().allBefore(other).stream()
                    .filter(causes::containsKey)
                    .findFirst()
                    .ifPresent(parent -> end(other, new RunSkippedException(parent)));
        }
    }

    private void end(String job, Throwable cause) {
        loads.remove(job);
        Optional.ofNullable(entries.get(job)).ifPresent(entry -> entry.conclude(cause));
    }

    public boolean needsTry() {

        return !committed && !loads.isEmpty();
    }

    /** Makes and alters the targets, which may commit; then begins the transaction, and locks them. */
    public void begin() {
        atWork = Set.copyOf(loads.keySet());
        if (connections == null) {
            List<JobContext> contexts =
                    loads.values().stream().map(load -> load.run().context()).toList();
            connections = RunConnections.together(contexts);
            held.add(connections::close);
            held.add(SharedHeap.take(MemoryBudget.FOR_A_LOAD, contexts.get(0).cancellation())::close);
        }
        Optional<RunConnections> shared = Optional.of(connections);
        inThisTry = loads.values().stream()
                .filter(load -> blame(load).prepare(shared))
                .toList();
        if (!inThisTry.isEmpty()) {
            List<Job> jobs = inThisTry.stream().map(load -> load.run().job()).toList();
            LoadTransaction.begin(session(), jobs);
            zone = jobs.get(0).zone();
            inThisTry = inThisTry.stream().filter(load -> blame(load).claim()).toList();
        }
    }

    private Session session() {
        return inThisTry.get(0).transaction().session();
    }

    private Load blame(Load load) {
        atWork = Set.of(load.run().job().name());
        return load;
    }

    public List<Load> parentsFirst() {
        return inThisTry;
    }

    public List<Load> childrenFirst() {
        var reversed = new ArrayList<>(inThisTry);
        Collections.reverse(reversed);
        return reversed;
    }

    /** Before each step of a load. */
    public void turnTo(Load load) {
        ZoneId wanted = blame(load).run().job().zone();
        if (!wanted.equals(zone)) {
            session().run("set the job's time zone", () -> session().dialect().setZone(session(), wanted));
            zone = wanted;
        }
    }

    /** Every other constraint judges each row as it is written. */
    public void deferCycles() {
        if (!inThisTry.isEmpty()) {
            Session session = session();
            session.run("check the targets' constraints", () -> {
                session.dialect().checkConstraintsAtOnce(session);
                for (ForeignKey key : links.deferred().keySet()) {
                    session.dialect().defer(session, key);
                }
            });
        }
    }

    public void checkCycles() {
        atWork = links.deferred().values().stream().filter(loads::containsKey).collect(Collectors.toSet());
        if (!inThisTry.isEmpty() && !links.deferred().isEmpty()) {
            session().run("check the keys of a cycle", () -> session().dialect().checkConstraintsAtOnce(session()));
        }
    }

    public void commit() {
        atWork = Set.copyOf(loads.keySet());
        if (!inThisTry.isEmpty()) {
            Load.commit(inThisTry);
        }
        committed = true;
    }

    /** Rolls back. An outage may pass; any other failure is the last of whoever was at work. */
    public void giveUpTry(Throwable thrown) {
        TrancheException problem = TrancheException.from(thrown);
        if (connections != null && !loads.isEmpty()) {
            connections.closeSession(
                    requireNonNull(loads.values().iterator().next().run().job().load())
                            .connection());
        }
        // Cancelling one has ended the connections of all.
        Optional<String> cancelled = loads.keySet().stream()
                .filter(job -> requireNonNull(loads.get(job)).run().context().isCancelled())
                .findFirst();
        if (cancelled.isPresent()) {
            List.copyOf(loads.keySet())
                    .forEach(job -> end(
                            job,
                            new RunStoppedException(
                                    "It was one transaction with " + cancelled.get() + ", which was stopped.")));
        } else if (problem instanceof OperationFailedException && ++outages < MOST_TRIES) {
            LockSupport.parkNanos(Duration.ofMillis(500L << (2 * outages - 2)).toNanos());
        } else {
            Set<String> culprits = atWork.isEmpty() ? Set.copyOf(loads.keySet()) : atWork;
            fail(culprits.stream().collect(Collectors.toMap(job -> job, job -> problem)));
        }
    }

    /** Frees the connections, for the statements that follow. */
    @Override
    public void close() {
        held.close();
    }
}
