package dev.tranche.cli;

import static java.util.Objects.requireNonNull;

import dev.tranche.ledger.RunReport;
import dev.tranche.ledger.WindowCounts;
import dev.tranche.problem.TrancheException;
import dev.tranche.run.Engine;
import dev.tranche.run.Progress;
import dev.tranche.run.RunRequest;
import dev.tranche.run.Workspace;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        description = "Run jobs, carrying on past a failure.",
        footer = {
            "%nExamples:",
            "  tranche run debt-daily",
            "  tranche run 'debt-*' --from 2025-01-01 --to 2025-07-01 --json"
        })
final class RunCommand extends TrancheCommand {
    @CommandLine.Parameters(arity = "1..*", paramLabel = "JOB", description = "Job names, or patterns with * and ?.")
    List<String> patterns = List.of();

    @Mixin
    RunOptions options = new RunOptions();

    @Override
    int execute() {
        // Camel starts on one core while the other reads the project and opens the ledger.
        CompletableFuture<Engine> starting = CompletableFuture.supplyAsync(Engine::new);
        var reports = new ArrayList<RunReport>();
        try (Workspace workspace = Workspace.forWriting(project())) {
            for (String job : jobsNamed(workspace.project(), patterns)) {
                reports.add(run(starting.join(), workspace, options.requestFor(job)));
            }
        } catch (TrancheException problem) {
            Console.Failure failure = console().report(null, problem, verbose);
            reports.add(RunReport.refused(String.join(" ", patterns), failure.exit(), failure.error()));
        } finally {
            starting.join().close();
        }
        if (json) {
            printJson(reports);
        }
        return reports.stream()
                .mapToInt(report -> requireNonNull(report.exit()))
                .filter(exit -> exit != 0)
                .findFirst()
                .orElse(0);
    }

    private RunReport run(Engine engine, Workspace workspace, RunRequest request) {
        var progress = new Progress();
        Engine.Outcome outcome = ProgressBar.showWhile(
                console(), request.job(), progress, () -> engine.run(workspace, request, progress));
        RunReport report = outcome.report();
        report.warnings().forEach(console()::warn);
        if (!json && (outcome.problem().isEmpty() || !report.windows().equals(WindowCounts.NONE))) {
            console().say(RunText.summary(report));
        }
        outcome.problem().ifPresent(problem -> console().report(request.job(), problem, verbose));
        return report;
    }
}
