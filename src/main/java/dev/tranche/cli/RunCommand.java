package dev.tranche.cli;

import dev.tranche.run.RunRequest;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        description = "Run jobs, carrying on past a failure.",
        footer = {
            "%nExamples:",
            "  tranche run debt-daily",
            "  tranche run 'debt-*' --from 2025-01-01 --to 2025-07-01 --json",
            "  tranche run prices --file vendor.csv"
        })
final class RunCommand extends RunningCommand {
    @CommandLine.Parameters(arity = "1..*", paramLabel = "JOB", description = "Job names, or patterns with * and ?.")
    List<String> patterns = List.of();

    @Mixin
    RunOptions options = new RunOptions();

    @Override
    List<String> patterns() {
        return patterns;
    }

    @Override
    RunRequest requestFor(String job) {
        return options.requestFor(job, this::inputFile);
    }
}
