package dev.tranche.cli;

import dev.tranche.config.Job;
import dev.tranche.config.Retention;
import dev.tranche.problem.TrancheException;
import dev.tranche.run.Workspace;
import dev.tranche.upkeep.KeptJobs;
import dev.tranche.upkeep.Prune;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        description =
                "Remove the retired files, Iceberg snapshots, error rows and dropped files that are older than a job's `keep`.",
        footer = {"%nExample:", "  tranche prune --dry-run"})
final class PruneCommand extends TrancheCommand {
    @CommandLine.Parameters(paramLabel = "JOB", arity = "0..*", description = "Job names or patterns (default: all).")
    List<String> patterns = List.of();

    @Option(names = "--dry-run", description = "Report what would go, and change nothing.")
    boolean dryRun;

    @Override
    int execute() {
        var results = new ArrayList<Object>();
        int exit = 0;
        try (Workspace workspace = dryRun ? Workspace.forReading(project()) : Workspace.forWriting(project())) {
            for (String name : KeptJobs.named(workspace, patterns.isEmpty() ? List.of("*") : patterns)) {
                try {
                    Job job = workspace.job(name);
                    Prune.Report report = new Prune(workspace, job, !dryRun).run();
                    results.add(report);
                    if (!json) {
                        show(job, report);
                    }
                } catch (TrancheException problem) {
                    results.add(console().report(name, problem, verbose));
                    exit = exit == 0 ? problem.exitCode() : exit;
                }
            }
        }
        if (json) {
            printJson(results);
        }
        return exit;
    }

    private void show(Job job, Prune.Report report) {
        if (report.removed().isEmpty()) {
            console()
                    .say("Job " + job.name()
                            + (job.keep().equals(Retention.FOR_EVER)
                                    ? " has no `keep`, so it keeps everything."
                                    : " has nothing that is old enough."));
            return;
        }
        console().say("Job " + job.name() + (dryRun ? " would lose:" : " has lost:"));
        console()
                .table(
                        List.of("PLACE", "KIND", "COUNT", "BYTES"),
                        report.removed().stream()
                                .<List<?>>map(some -> List.of(some.place(), some.kind(), some.count(), some.bytes()))
                                .toList());
    }
}
