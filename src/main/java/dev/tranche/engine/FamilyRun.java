package dev.tranche.engine;

import dev.tranche.config.ConnectionConfig;
import dev.tranche.config.Job;
import dev.tranche.config.Output;
import dev.tranche.config.Parameter;
import dev.tranche.config.Project;
import dev.tranche.database.SharedMoment;
import dev.tranche.ledger.Ledger;
import dev.tranche.ledger.RunReport;
import dev.tranche.load.LinkedLoads;
import dev.tranche.load.TargetLinks;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.RunStoppedException;
import dev.tranche.problem.TrancheException;
import dev.tranche.run.Company;
import dev.tranche.run.Outcome;
import dev.tranche.run.Precedence;
import dev.tranche.run.RunEntry;
import dev.tranche.run.Workspace;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs several jobs of one family: as of one moment of their source, and in the order of their targets' foreign keys. */
public final class FamilyRun {
    private static final int MOST_RUNS_MEANWHILE = 20;

    /** One job, or linked loads with the parents first. */
    private record Step(List<String> jobs, Optional<TargetLinks.Group> links) {}

    private final Roll roll;
    private final Workspace workspace;
    private final String file;
    private final List<String> members;
    private final Queue<String> news = new ConcurrentLinkedQueue<>();
    private long lastRunBeforeTheMoment;

    public FamilyRun(Roll roll, String file, List<String> members) {
        this.roll = roll;
        this.file = file;
        this.members = members;
        workspace = roll.workspace();
    }

    public void run(int lanes) {
        List<Job> jobs = members.stream()
                .filter(name -> roll.obstacleTo(name).isEmpty())
                .flatMap(name -> roll.job(name).stream())
                .toList();
        Precedence<Step> steps;
        Optional<SharedMoment> moment;
        try {
            news.addAll(workspace.families().noteChanges(file, members));
            steps = steps(TargetLinks.among(
                    workspace.databases(),
                    members.stream().flatMap(name -> roll.job(name).stream()).toList()));
            List<Job> sharing = sharingAMoment(jobs);
            lastRunBeforeTheMoment = workspace.ledger().runs(null, 1).stream()
                    .mapToLong(FamilyRun::idOf)
                    .sum();
            moment = sharing.size() < 2
                    ? Optional.empty()
                    : Optional.of(new SharedMoment(
                            workspace.databases(), sharing, readers(sharing, lanes), roll::isStopping));
        } catch (TrancheException problem) {
            members.forEach(name ->
                    open(name, Optional.of(problem), Company.none(workspace)).ifPresent(roll::run));
            return;
        }
        // A job outside the moment could wait for ever on its locks, or for the connections that it keeps.
        Set<Step> afterwards = moment.map(shared -> steps.sorted().stream()
                        .filter(step -> step.jobs().stream()
                                .flatMap(name -> roll.job(name).stream())
                                .noneMatch(shared::includes))
                        .filter(step -> steps.sorted().stream()
                                .noneMatch(other -> steps.directlyBefore(other).contains(step)))
                        .collect(Collectors.toSet()))
                .orElse(Set.of());
        try {
            steps.run(moment.map(SharedMoment::readers).orElse(lanes), step -> {
                if (!afterwards.contains(step)) {
                    run(step, moment);
                }
            });
        } finally {
            moment.ifPresent(SharedMoment::close);
        }
        new Precedence<>(steps.sorted().stream().filter(afterwards::contains).toList())
                .run(lanes, step -> run(step, Optional.empty()));
    }

    /** A job whose own statements reach its source must see what they did, and they must not wait for the family's locks. */
    private static List<Job> sharingAMoment(List<Job> jobs) {
        return jobs.stream()
                .filter(job -> job.database()
                        .filter(source -> source.oneMoment() || job.load() != null)
                        .filter(source -> Stream.concat(job.before().stream(), job.after().stream())
                                .noneMatch(hook -> hook.connection()
                                        .url()
                                        .equals(source.connection().url())))
                        .isPresent())
                .collect(Collectors.groupingBy(
                        job -> job.database().orElseThrow().connection(), LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .max(Comparator.comparingInt(List::size))
                .orElse(List.of());
    }

    /** Leaves the jobs room for whatever else they need of the source's connection. */
    private int readers(List<Job> sharing, int lanes) {
        ConnectionConfig source = sharing.get(0).database().orElseThrow().connection();
        Project project = workspace.project();
        boolean asksItToo = Stream.concat(
                        project.parameterNames().stream()
                                .filter(any -> source.maxConnections() == 1)
                                .flatMap(name -> project.parameter(name) instanceof Parameter.Queried queried
                                        ? Stream.of(queried.connection())
                                        : Stream.empty()),
                        Stream.concat(
                                Stream.ofNullable(
                                        source.maxConnections() == 1
                                                ? project.parameterTable().connection()
                                                : null),
                                sharing.stream()
                                        .flatMap(job -> job.outputs().stream())
                                        .flatMap(output -> output.consumer() instanceof Output.ConsumerTable table
                                                ? Stream.of(table.connection())
                                                : Stream.empty())))
                .anyMatch(source::equals);
        if (asksItToo && source.maxConnections() == 1) {
            throw new ConfigException(
                    "A family keeps one connection of " + source
                            + " for its moment, and needs another for parameters or consumers. Raise its max-connections to 2.");
        }
        boolean loadsIt = sharing.stream()
                .anyMatch(job -> job.load() != null && job.load().connection().equals(source));
        return Math.max(1, Math.min(lanes, source.maxConnections() / (loadsIt ? 3 : 2)));
    }

    private Precedence<Step> steps(List<TargetLinks.Group> groups) {
        var stepOf = new LinkedHashMap<String, Step>();
        members.forEach(name -> stepOf.put(name, new Step(List.of(name), Optional.empty())));
        for (TargetLinks.Group group : groups) {
            List<String> linked = group.order().sorted();
            for (String name : linked) {
                roll.needs().of(name).stream().filter(linked::contains).forEach(needed -> {
                    group.order().require(needed, name);
                    group.parents().require(needed, name);
                });
            }
            var step = new Step(group.order().sorted(), Optional.of(group));
            linked.forEach(name -> stepOf.put(name, step));
        }
        var steps = new Precedence<>(new LinkedHashSet<>(stepOf.values()));
        stepOf.forEach((name, step) -> roll.needs().of(name).stream()
                .flatMap(needed -> Stream.ofNullable(stepOf.get(needed)))
                .forEach(earlier -> steps.require(earlier, step)));
        stepOf.forEach((name, step) -> {
            if (steps.allBefore(step).contains(step)) {
                throw new ConfigException(
                        "The `needs` of " + name + " and the targets' foreign keys go round in a cycle.");
            }
        });
        return steps;
    }

    private void run(Step step, Optional<SharedMoment> moment) {
        if (step.links().isEmpty()) {
            String name = step.jobs().get(0);
            open(name, obstacleTo(name, moment), new Company(moment, workspace.ledger()::lock))
                    .ifPresent(roll::run);
            return;
        }
        TargetLinks.Group links = step.links().get();
        var company = new Company(moment, workspace.ledger().locksTogether());
        var linked = new LinkedLoads(
                links,
                step.jobs().stream()
                        .flatMap(name -> open(name, Optional.empty(), company).stream())
                        .toList());
        var obstacles = new LinkedHashMap<String, TrancheException>();
        step.jobs()
                .forEach(name -> roll.outcome(name)
                        .flatMap(Outcome::problem)
                        .or(() -> obstacleTo(name, moment))
                        .or(() -> links.obstacleTo(name))
                        .ifPresent(obstacle -> obstacles.put(name, obstacle)));
        linked.fail(obstacles);
        linked.entries().forEach(roll::cancelIfStopping);
        try {
            roll.engine().run(linked);
        } finally {
            linked.entries()
                    .forEach(entry ->
                            roll.ended(entry.announce(entry.conclude(new RunStoppedException(Ledger.INTERRUPTED)))));
        }
    }

    private Optional<TrancheException> obstacleTo(String name, Optional<SharedMoment> moment) {
        return roll.obstacleTo(name)
                .or(() -> moment.flatMap(shared -> shared.obstacleTo(name)))
                .or(() -> moment.filter(shared ->
                                roll.job(name).filter(shared::includes).isPresent())
                        .flatMap(shared -> overtaking(name)));
    }

    /** Its lock is taken only in its turn, and until then anyone may run it. */
    private Optional<TrancheException> overtaking(String name) {
        return workspace.ledger().runs(name, MOST_RUNS_MEANWHILE).stream()
                .filter(run ->
                        idOf(run) > lastRunBeforeTheMoment && run.status().equals(RunReport.SUCCEEDED))
                .findFirst()
                .map(
                        run -> new RunStoppedException(
                                "Run " + run.run()
                                        + " has read the table since the family's moment, and this run would undo it. Run the family again."));
    }

    private static long idOf(RunReport run) {
        return Objects.requireNonNull(run.run());
    }

    /** The first run tells of the tables that have come and gone. */
    private Optional<RunEntry> open(String name, Optional<TrancheException> obstacle, Company company) {
        Optional<RunEntry> entry = roll.open(name, obstacle, company);
        entry.ifPresent(
                first -> Stream.generate(news::poll).takeWhile(Objects::nonNull).forEach(first.progress()::warn));
        return entry;
    }
}
