package dev.tranche.cli;

import dev.tranche.config.Project;
import dev.tranche.inspect.Check;
import dev.tranche.inspect.CheckReport;
import dev.tranche.ledger.RunRange;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.TrancheException;
import dev.tranche.run.Workspace;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        description = "Validate jobs, connect, and print their windows, SQL, binds and column mapping. Writes nothing.",
        footer = {"%nExample:", "  tranche check debt-daily --explain"})
final class CheckCommand extends TrancheCommand {
    @CommandLine.Parameters(paramLabel = "JOB", description = "Job names or patterns (default: all).")
    List<String> patterns = List.of();

    @Option(names = "--explain", description = "Add the source's query plan.")
    boolean explain;

    @Mixin
    RunOptions options = new RunOptions();

    @Override
    int execute() {
        var results = new ArrayList<Object>();
        int exit = 0;
        try (Workspace workspace = Workspace.forReading(project())) {
            Project project = workspace.project();
            project.zone();
            if (project.isClustered()) {
                project.cluster();
            }
            List<String> jobs = patterns.isEmpty() && project.jobFiles().all().isEmpty()
                    ? List.of()
                    : workspace.jobsNamed(patterns.isEmpty() ? List.of("*") : patterns);
            if (jobs.isEmpty()) {
                console().warn("there are no jobs in config/jobs.");
            }
            Map<String, ConfigException> disorder = Check.order(workspace, jobs);
            for (String job : jobs) {
                try {
                    if (disorder.containsKey(job)) {
                        throw disorder.get(job);
                    }
                    CheckReport report = Check.of(
                            workspace, workspace.suited(options.requestFor(job, this::inputFile), patterns), explain);
                    results.add(report);
                    report.warnings().forEach(console()::warn);
                    if (!json) {
                        print(report);
                    }
                } catch (TrancheException problem) {
                    results.add(console().report(job, problem, verbose));
                    exit = exit == 0 ? problem.exitCode() : exit;
                }
            }
        }
        if (json) {
            printJson(results);
        }
        return exit;
    }

    private void print(CheckReport report) {
        Console console = console();
        console.say("Job " + report.job() + ": ok");
        report.parameters()
                .forEach((name, value) ->
                        console.say("Parameter " + name + " = " + (value == null ? "no bound" : value)));
        RunRange range = report.range();
        if (range != null) {
            console.say("Range: from " + Objects.requireNonNullElse(range.from(), "the first row") + " to "
                    + (range.to() == null ? "the last row" : "before " + range.to()));
        }
        if (!report.windows().isEmpty() || report.target().isEmpty()) {
            console.say("Windows (" + report.windows().size() + "): " + firstAndLast(report.windows()));
        }
        if (!report.frozen().isEmpty()) {
            console.say("Frozen (" + report.frozen().size() + "): " + firstAndLast(report.frozen()));
        }
        CheckReport.Query query = report.query();
        if (query != null) {
            console.say("SQL of window " + query.window() + ":\n  " + query.sql());
            if (!query.binds().isEmpty()) {
                console.say("Binds: " + String.join(", ", query.binds()));
            }
            section("Plan", query.plan());
        }
        report.outputs().forEach(this::print);
        section(
                "The next load first runs",
                report.target().stream().map(sql -> sql + ";").toList());
        section(
                "The error table needs, before its first row",
                report.errorTable().stream().map(sql -> sql + ";").toList());
        section(
                "The receipts need, before the next load",
                report.receipts().stream().map(sql -> sql + ";").toList());
        console.say("");
    }

    private void print(CheckReport.Destination output) {
        console().say("Columns of " + output.name() + " (" + output.format() + "):");
        console()
                .table(
                        List.of("#", "COLUMN", "TYPE", "FROM #", "FROM", "SOURCE TYPE"),
                        output.columns().stream()
                                .<List<?>>map(column -> Arrays.asList(
                                        column.position(),
                                        column.name(),
                                        column.type(),
                                        column.sourcePosition(),
                                        column.source(),
                                        column.sourceType()))
                                .toList());
        if (!output.leftOut().isEmpty()) {
            console().say("  Source columns left out: " + String.join(", ", output.leftOut()));
        }
    }

    private void section(String heading, List<String> lines) {
        if (!lines.isEmpty()) {
            console().say(heading + ":\n  " + String.join("\n  ", lines));
        }
    }

    private static String firstAndLast(List<String> names) {
        int size = names.size();
        return size <= 60
                ? String.join(", ", names)
                : String.join(", ", names.subList(0, 5)) + ", ... " + String.join(", ", names.subList(size - 5, size));
    }
}
