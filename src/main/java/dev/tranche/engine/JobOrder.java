package dev.tranche.engine;

import dev.tranche.config.ConnectionConfig;
import dev.tranche.config.Job;
import dev.tranche.config.Output;
import dev.tranche.config.Parameter;
import dev.tranche.config.Project;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.Suggestions;
import dev.tranche.problem.TrancheException;
import dev.tranche.run.Company;
import dev.tranche.run.Precedence;
import dev.tranche.run.RunConnections;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs a command's jobs: each after those that it needs, a family's together, and the rest side by side where they may. */
public final class JobOrder {
    /** A job, or several of one family. */
    public record Unit(String file, List<String> jobs) {}

    private final Roll roll;
    private final Precedence<Unit> order;

    public JobOrder(Roll roll, List<String> names) {
        this.roll = roll;
        var unitOf = new LinkedHashMap<String, Unit>();
        names.stream()
                .collect(Collectors.groupingBy(this::fileOf, LinkedHashMap::new, Collectors.toList()))
                .forEach((file, jobs) -> jobs.forEach(job -> unitOf.put(job, new Unit(file, jobs))));
        order = new Precedence<>(new LinkedHashSet<>(unitOf.values()));
        unitOf.forEach((job, unit) -> roll.needs().of(job).stream()
                .flatMap(needed -> Stream.ofNullable(unitOf.get(needed)))
                .forEach(earlier -> order.require(earlier, unit)));
        List<Unit> sorted = order.sorted();
        for (Unit unit : sorted) {
            List<String> cycle =
                    order.cycleThrough(unit).stream().map(Unit::file).toList();
            if (!cycle.isEmpty()) {
                throw new ConfigException(
                        "A family runs as one, so `needs` goes round in a cycle: " + Suggestions.some(cycle) + ".");
            }
        }
        Set<String> ofParameters = sorted.size() < 2 ? Set.of() : askedByParameters();
        List<Reach> reaches =
                sorted.stream().map(unit -> reachOf(unit, ofParameters)).toList();
        for (int later = 0; later < sorted.size(); later++) {
            for (int earlier = 0; earlier < later; earlier++) {
                if (reaches.get(earlier).meets(reaches.get(later))) {
                    order.require(sorted.get(earlier), sorted.get(later));
                }
            }
        }
    }

    private String fileOf(String job) {
        try {
            return roll.workspace().project().jobFiles().fileOf(job);
        } catch (TrancheException noSuchJob) {
            return job;
        }
    }

    /** Jobs keep the order that they were named in where one writes a database, or files, that the other uses. */
    private record Reach(Set<String> reads, Set<String> writes) {
        static final String FILES = "files";

        boolean meets(Reach other) {
            return !Collections.disjoint(writes, other.reads) || !Collections.disjoint(reads, other.writes);
        }
    }

    private Set<String> askedByParameters() {
        Project project = roll.workspace().project();
        var urls = new HashSet<String>();
        for (String name : project.parameterNames()) {
            try {
                if (project.parameter(name) instanceof Parameter.Queried queried) {
                    urls.add(queried.connection().url());
                }
            } catch (ConfigException unreadable) {
                // A job that uses it will fail.
            }
        }
        return urls;
    }

    private Reach reachOf(Unit unit, Set<String> ofParameters) {
        var reads = new HashSet<String>();
        var writes = new HashSet<String>();
        for (Job job : unit.jobs().stream()
                .flatMap(name -> roll.job(name).stream())
                .filter(job -> !job.isCommand())
                .toList()) {
            // A load's error table is beside its target.
            List<String> written = Stream.concat(
                            Stream.ofNullable(job.errors().table().connection()),
                            Stream.concat(job.before().stream(), job.after().stream())
                                    .map(Job.Hook::connection))
                    .map(ConnectionConfig::url)
                    .toList();
            writes.addAll(written);
            reads.addAll(written);
            reads.addAll(ofParameters);
            reads.add(job.database().map(source -> source.connection().url()).orElse(Reach.FILES));
            RunConnections.shared(job).forEach(connection -> reads.add(connection.url()));
            job.outputs().forEach(output -> {
                if (output.consumer() instanceof Output.ConsumerTable consumer) {
                    reads.add(consumer.connection().url());
                }
            });
            if (job.load() == null) {
                writes.add(Reach.FILES);
            }
        }
        return new Reach(reads, writes);
    }

    public List<Unit> units() {
        return order.sorted();
    }

    public void run(int lanes) {
        order.run(lanes, unit -> {
            String first = unit.jobs().get(0);
            if (first.equals(unit.file()) && unit.jobs().size() == 1) {
                roll.open(first, roll.obstacleTo(first), Company.none(roll.workspace()))
                        .ifPresent(roll::run);
            } else {
                new FamilyRun(roll, unit.file(), unit.jobs()).run(lanes);
            }
        });
    }
}
