package dev.tranche.server;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.Job;
import dev.tranche.engine.Engine;
import dev.tranche.engine.FamilyRun;
import dev.tranche.engine.Roll;
import dev.tranche.engine.RunHost;
import dev.tranche.ledger.RunReport;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.problem.RunStoppedException;
import dev.tranche.problem.TrancheException;
import dev.tranche.run.Cancellation;
import dev.tranche.run.CleanUps;
import dev.tranche.run.Company;
import dev.tranche.run.Outcome;
import dev.tranche.run.Progress;
import dev.tranche.run.RunEntry;
import dev.tranche.run.RunQueue;
import dev.tranche.run.RunRequest;
import dev.tranche.run.RunTrigger;
import dev.tranche.run.Workspace;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Starts the server's runs, whatever triggers them, and knows those under way. */
final class Runs {

    private final Workspace workspace;
    private final Engine engine;
    private final JobBoard jobs;
    private final Executor threads;
    private final RunQueue queue;
    private final Consumer<RunReport> record;
    private final Consumer<RunReport> announce;
    private final Map<String, RunEntry> active = new ConcurrentHashMap<>();
    private final Set<String> families = ConcurrentHashMap.newKeySet();
    private final Cancellation stop = new Cancellation();
    private final Log log;
    private volatile boolean stopping;

    Runs(
            Workspace workspace,
            Engine engine,
            JobBoard jobs,
            Executor threads,
            int most,
            Log log,
            Consumer<RunReport> record,
            Consumer<RunReport> announce) {
        this.workspace = workspace;
        this.engine = engine;
        this.jobs = jobs;
        this.threads = threads;
        this.log = log;
        this.record = record;
        this.announce = announce;
        queue = new RunQueue(most);
    }

    /** The job's lock is taken before this returns, so a second start is refused at once, even while the first waits. */
    RunEntry start(RunRequest request, String trigger, Consumer<Outcome> then) {
        return startFor(RunTrigger.named(trigger), request, then).orElseThrow();
    }

    /** Empty if the trigger is no longer due. */
    Optional<RunEntry> startFor(RunTrigger trigger, RunRequest request, Consumer<Outcome> then) {
        return open(trigger, request, engine::run, then);
    }

    /** A run that only fails, so that the history, the metrics and the webhooks tell of what the server found. */
    void refuse(String job, RunTrigger trigger, TrancheException reason) {
        open(trigger, RunRequest.of(job), run -> run.announce(run.conclude(reason)), outcome -> {});
    }

    void refuse(String job, String trigger, String reason, Consumer<Outcome> then) {
        fail(job, trigger, new DataRefusedException(reason), then);
    }

    void fail(String job, String trigger, TrancheException problem, Consumer<Outcome> then) {
        open(
                RunTrigger.named(trigger),
                RunRequest.of(job),
                run -> {
                    return run.announce(run.conclude(problem));
                },
                then);
    }

    private Optional<RunEntry> open(
            RunTrigger trigger, RunRequest request, Function<RunEntry, Outcome> work, Consumer<Outcome> then) {
        if (isStopping()) {
            throw new RunStoppedException("The server is stopping.");
        }
        JobBoard.Entry entry = jobs.find(request.job())
                .orElseThrow(() -> new ConfigException("There is no job `" + request.job() + "`."));
        Optional<RunEntry> accepted = RunEntry.open(
                workspace,
                new RunEntry.Submission(
                        request, trigger, entry::lastGood, queue, new Progress(), Company.none(workspace)));
        accepted.ifPresent(run -> {
            active.put(request.job(), run);
            threads.execute(() -> finish(run, work, then));
        });
        return accepted;
    }

    /** Starts the jobs that are due of one file: its one job, or some of a family's. */
    void startDue(String file, Predicate<JobBoard.Entry> among, Function<JobBoard.Entry, RunTrigger> trigger) {
        Optional<JobBoard.Entry> single = jobs.find(file);
        if (single.isPresent()) {
            startFor(trigger.apply(single.get()), RunRequest.of(file).with(RunRequest.Flag.LEAVE_INBOX), outcome -> {});
        } else {
            startFamily(file, among, trigger, entry -> RunRequest.of(entry.name()), reports -> {});
        }
    }

    /** A family takes one of the {@code max-runs}, and each job's lock only when its turn comes. */
    void startFamily(
            String file,
            Predicate<JobBoard.Entry> among,
            Function<JobBoard.Entry, RunTrigger> trigger,
            Function<JobBoard.Entry, RunRequest> request,
            Consumer<List<RunReport>> then) {
        stop.check();
        var held = new CleanUps();
        held.add(workspace.ledger().lock(file)::close);
        families.add(file);
        held.add(() -> families.remove(file));
        threads.execute(() -> {
            var reports = new CopyOnWriteArrayList<RunReport>();
            log.carryOn("running " + file, () -> {
                try (held) {
                    queue.awaitTurn(stop, held);
                    var members = new LinkedHashMap<String, JobBoard.Entry>();
                    jobs.refreshed(file).stream()
                            .filter(entry -> among.test(entry)
                                    && trigger.apply(entry).isDue().getAsBoolean())
                            .forEach(entry -> members.put(entry.name(), entry));
                    List<String> names = List.copyOf(members.keySet());
                    Function<String, JobBoard.Entry> entry = name -> requireNonNull(members.get(name));
                    var host = new FamilyHost(entry.andThen(trigger), entry.andThen(request), reports::add);
                    new FamilyRun(
                                    new Roll(
                                            () -> engine,
                                            workspace,
                                            host,
                                            names,
                                            entry.andThen(JobBoard.Entry::lastGood)),
                                    file,
                                    names)
                            .run(Job.SIDE_BY_SIDE);
                    log.say(RunReport.summaryOfFamily(file, reports));
                }
            });
            then.accept(reports);
        });
    }

    private final class FamilyHost implements RunHost {
        private final Function<String, RunTrigger> trigger;
        private final Function<String, RunRequest> request;
        private final Consumer<RunReport> ended;

        FamilyHost(
                Function<String, RunTrigger> trigger, Function<String, RunRequest> request, Consumer<RunReport> ended) {
            this.trigger = trigger;
            this.request = request;
            this.ended = ended;
        }

        @Override
        public Optional<RunEntry> open(String job, Optional<Job> known, Supplier<Job> definition, Company company) {
            RunRequest asked = request.apply(job);
            Optional<RunEntry> accepted = RunEntry.open(
                    workspace,
                    new RunEntry.Submission(
                            known.map(asked::suitedTo).orElse(asked),
                            trigger.apply(job),
                            definition,
                            new RunQueue(1),
                            new Progress(),
                            company));
            accepted.ifPresent(run -> active.put(job, run));
            return accepted;
        }

        @Override
        public void ended(Outcome outcome) {
            RunReport report = outcome.report();
            record.accept(report);
            active.computeIfPresent(report.job(), (job, run) -> Objects.equals(run.id(), report.run()) ? null : run);
            ended.accept(report);
            announce.accept(report);
        }

        @Override
        public boolean isStopping() {
            return stopping;
        }
    }

    /** Whether the job is running in this server, or waits for its turn in its family. */
    boolean isBusy(JobBoard.Entry entry) {
        return active.containsKey(entry.name()) || families.contains(entry.file());
    }

    private void finish(RunEntry run, Function<RunEntry, Outcome> work, Consumer<Outcome> then) {
        RunReport report;
        try {
            if (isStopping()) {
                run.cancel(Server.STOPPED);
            }
            Outcome outcome = outcomeOf(run, work);
            report = outcome.report();
            record.accept(report);
            then.accept(outcome);
        } finally {
            active.remove(run.request().job(), run);
        }
        announce.accept(report);
    }

    /** Whatever is thrown, the job's lock is freed and whoever waits for the run hears of it. */
    private static Outcome outcomeOf(RunEntry run, Function<RunEntry, Outcome> work) {
        try {
            return work.apply(run);
        } catch (RuntimeException | Error e) {
            return run.conclude(e);
        }
    }

    void announceFailureToStart(String job, TrancheException problem, Consumer<String> warn) {
        threads.execute(() -> RunEntry.announceFailureToStart(workspace.project(), job, problem, warn));
    }

    Optional<RunEntry> ofJob(String job) {
        return Optional.ofNullable(active.get(job));
    }

    Optional<RunEntry> withId(long id) {
        return active.values().stream().filter(run -> run.id() == id).findFirst();
    }

    int count() {
        return active.size();
    }

    boolean isStopping() {
        return stopping;
    }

    void stop() {
        stopping = true;
        stop.cancel(Server.STOPPED);
        engine.cancelAll(Server.STOPPED);
    }
}
