package dev.tranche.cli;

import static java.util.Objects.requireNonNull;

import dev.tranche.cluster.Coordinator;
import dev.tranche.config.Job;
import dev.tranche.config.Json;
import dev.tranche.database.SpareConnections;
import dev.tranche.engine.Engine;
import dev.tranche.engine.JobOrder;
import dev.tranche.engine.Roll;
import dev.tranche.engine.RunHost;
import dev.tranche.ledger.Ledger;
import dev.tranche.ledger.RunReport;
import dev.tranche.ledger.WindowCounts;
import dev.tranche.problem.TrancheException;
import dev.tranche.run.Company;
import dev.tranche.run.Outcome;
import dev.tranche.run.Progress;
import dev.tranche.run.RunEntry;
import dev.tranche.run.RunRequest;
import dev.tranche.run.Workspace;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;

/** A command that starts runs, and reports them. */
abstract class RunningCommand extends TrancheCommand {
    private static final int LAST_LINES_SHOWN = 20;

    abstract List<String> patterns();

    abstract RunRequest requestFor(String job);

    @Override
    final int execute() {
        CompletableFuture<Engine> starting = EarlyEngine.take();
        var reports = new ArrayList<RunReport>();
        var stop = new AtomicBoolean();
        try (var signal = new StopSignal(() -> {
                    stop.set(true);
                    starting.join().cancelAll(Ledger.INTERRUPTED);
                });
                Workspace workspace = Workspace.forWriting(project());
                SpareConnections spares = workspace.databases().spares();
                var bar = new ProgressBar(console())) {
            signal.arm();
            openLedger(workspace);
            // Camel is still starting on the other core, so this one loads the JSON classes that every run needs.
            Json.write(Map.of("", List.of()));
            Coordinator.enlist(workspace, starting::join, console()::warn);
            List<String> jobs = workspace.jobsNamed(patterns());
            // A cluster counts its open connections, and a spare one would hold a place that another node waits for.
            if (jobs.size() > 1 && !workspace.project().isClustered()) {
                spares.startKeeping();
            }
            reports.addAll(run(
                    new Roll(starting::join, workspace, new Host(workspace, jobs, bar, stop), jobs, workspace::job),
                    jobs));
        } catch (TrancheException problem) {
            Console.Failure failure = console().report(null, problem, verbose);
            reports.add(RunReport.refused(String.join(" ", patterns()), failure.exit(), failure.error()));
        } finally {
            starting.join().close();
        }
        if (json) {
            printJson(reports);
        }
        return reports.stream()
                .filter(report -> !report.status().equals(RunReport.SKIPPED))
                .mapToInt(report -> requireNonNull(report.exit()))
                .filter(exit -> exit != 0)
                .findFirst()
                .orElse(stop.get() ? 1 : 0);
    }

    private void openLedger(Workspace workspace) {
        try {
            workspace.ledger().open();
        } catch (TrancheException problem) {
            workspace
                    .jobsNamed(patterns())
                    .forEach(
                            job -> RunEntry.announceFailureToStart(workspace.project(), job, problem, console()::warn));
            throw problem;
        }
    }

    private List<RunReport> run(Roll roll, List<String> jobs) {
        var order = new JobOrder(roll, jobs);
        Function<JobOrder.Unit, List<RunReport>> reportsOf = unit -> unit.jobs().stream()
                .flatMap(job -> roll.outcome(job).stream())
                .map(Outcome::report)
                .toList();
        order.run(Job.SIDE_BY_SIDE);
        for (JobOrder.Unit unit : order.units()) {
            if (!json && unit.jobs().size() > 1) {
                console().say(RunReport.summaryOfFamily(unit.file(), reportsOf.apply(unit)));
            }
        }
        return order.units().stream().map(reportsOf).flatMap(List::stream).toList();
    }

    private final class Host implements RunHost {
        private final Workspace workspace;
        private final boolean isOfSeveral;
        private final ProgressBar bar;
        private final AtomicBoolean stop;

        Host(Workspace workspace, List<String> jobs, ProgressBar bar, AtomicBoolean stop) {
            this.workspace = workspace;
            this.bar = bar;
            this.stop = stop;
            isOfSeveral = jobs.size() > 1 || !jobs.equals(patterns());
        }

        @Override
        public Optional<RunEntry> open(String job, Optional<Job> known, Supplier<Job> definition, Company company) {
            RunRequest request = requestFor(job);
            RunEntry entry = RunEntry.forCommand(
                    workspace,
                    known.filter(any -> isOfSeveral).map(request::suitedTo).orElse(request),
                    definition,
                    new Progress(),
                    company);
            bar.show(job, entry.progress());
            return Optional.of(entry);
        }

        @Override
        public void ended(Outcome outcome) {
            RunReport report = outcome.report();
            bar.replace(report.job(), () -> {
                report.warnings()
                        .forEach(warning -> console().warn((isOfSeveral ? report.job() + ": " : "") + warning));
                if (!json && (outcome.problem().isEmpty() || !report.windows().equals(WindowCounts.NONE))) {
                    console().say(report.summary());
                }
                outcome.problem().ifPresent(problem -> {
                    List<String> printed = report.command() == null
                            ? List.of()
                            : report.command().output().lines().toList();
                    printed.subList(Math.max(0, printed.size() - LAST_LINES_SHOWN), printed.size())
                            .forEach(console()::quote);
                    console().report(report.job(), problem, verbose);
                });
            });
        }

        @Override
        public boolean isStopping() {
            return stop.get();
        }
    }
}
