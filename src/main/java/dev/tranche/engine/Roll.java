package dev.tranche.engine;

import dev.tranche.config.ConnectionConfig;
import dev.tranche.config.Job;
import dev.tranche.config.LoadConfig;
import dev.tranche.config.TableLocation;
import dev.tranche.config.TableName;
import dev.tranche.ledger.Ledger;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.RunSkippedException;
import dev.tranche.problem.TrancheException;
import dev.tranche.run.Company;
import dev.tranche.run.Needs;
import dev.tranche.run.Outcome;
import dev.tranche.run.RunEntry;
import dev.tranche.run.Workspace;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;

/** Jobs that are run together, and what has become of each. */
public final class Roll {
    private final Supplier<Engine> engine;
    private final Workspace workspace;
    private final RunHost host;
    private final Map<String, Job> jobs = new HashMap<>();
    private final Map<String, TrancheException> unreadable = new HashMap<>();
    private final Map<String, Outcome> outcomes = new ConcurrentHashMap<>();
    private final Needs needs;

    /** {@code read} throws for a job whose file is wrong, which then fails in its turn. */
    public Roll(
            Supplier<Engine> engine,
            Workspace workspace,
            RunHost host,
            List<String> names,
            Function<String, Job> read) {
        this.engine = engine;
        this.workspace = workspace;
        this.host = host;
        var written = new LinkedHashMap<String, List<String>>();
        for (String name : names) {
            try {
                Job job = read.apply(name);
                written.put(name, job.timing().needs());
                Needs.refuseUnknown(workspace, job);
                jobs.put(name, job);
            } catch (TrancheException problem) {
                written.putIfAbsent(name, List.of());
                unreadable.put(name, problem);
            }
        }
        refuseErrorTablesThatAreTargets();
        needs = new Needs(workspace.project().jobFiles(), written);
        names.stream()
                .flatMap(name -> needs.cycleThrough(name).stream())
                .findFirst()
                .ifPresent(cycle -> {
                    throw cycle;
                });
    }

    /** As with the tables `orders` and `orders_err` of one family. The other load could delete the rejects. */
    private void refuseErrorTablesThatAreTargets() {
        BiFunction<ConnectionConfig, TableName, String> place =
                (connection, table) -> connection.url() + " " + table.toString().toLowerCase(Locale.ROOT);
        var loaders = new HashMap<String, String>();
        jobs.values()
                .forEach(job -> Optional.ofNullable(job.load())
                        .filter(LoadConfig::deletes)
                        .ifPresent(load -> loaders.put(place.apply(load.connection(), load.table()), job.name())));
        for (Job job : jobs.values()) {
            TableLocation errors = job.errors().table();
            String other =
                    errors.connection() == null ? null : loaders.get(place.apply(errors.connection(), errors.table()));
            if (other != null) {
                unreadable.put(
                        job.name(),
                        new ConfigException("Its error table " + errors.table() + " is the target of job " + other
                                + ". Name another with `errors.table`."));
            }
        }
    }

    Engine engine() {
        return engine.get();
    }

    Workspace workspace() {
        return workspace;
    }

    boolean isStopping() {
        return host.isStopping();
    }

    Needs needs() {
        return needs;
    }

    Optional<Job> job(String name) {
        return Optional.ofNullable(jobs.get(name));
    }

    public Optional<Outcome> outcome(String name) {
        return Optional.ofNullable(outcomes.get(name));
    }

    /** Why the job is not to run, as far as its file and its {@code needs} tell. */
    Optional<TrancheException> obstacleTo(String name) {
        return Optional.ofNullable(unreadable.get(name))
                .or(() -> needs.of(name).stream()
                        .filter(needed ->
                                outcome(needed).flatMap(Outcome::problem).isPresent())
                        .findFirst()
                        .map(RunSkippedException::new));
    }

    /** With an obstacle, the run only fails, so that the history, the metrics and the webhooks tell of it. */
    Optional<RunEntry> open(String name, Optional<TrancheException> obstacle, Company company) {
        if (isStopping()) {
            return Optional.empty();
        }
        try {
            return host.open(
                    name,
                    job(name),
                    () -> {
                        if (obstacle.isPresent()) {
                            throw obstacle.get();
                        }
                        return job(name).orElseThrow();
                    },
                    company);
        } catch (RuntimeException e) {
            ended(RunEntry.failureToStart(workspace.project(), name, e));
            return Optional.empty();
        }
    }

    void ended(Outcome outcome) {
        outcomes.put(outcome.report().job(), outcome);
        workspace
                .databases()
                .spares()
                .endRun(outcome.report().job(), outcome.problem().isEmpty());
        host.ended(outcome);
    }

    /** The stop may have come while it was being opened. */
    void cancelIfStopping(RunEntry entry) {
        if (isStopping()) {
            entry.cancel(Ledger.INTERRUPTED);
        }
    }

    /** Whatever is thrown, the job's lock is freed and the host hears of it. */
    void run(RunEntry entry) {
        Outcome outcome;
        cancelIfStopping(entry);
        try {
            outcome = engine().run(entry);
        } catch (RuntimeException | Error e) {
            outcome = entry.conclude(e);
        }
        ended(outcome);
    }
}
