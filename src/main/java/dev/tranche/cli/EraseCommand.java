package dev.tranche.cli;

import dev.tranche.config.Job;
import dev.tranche.engine.Engine;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.problem.TrancheException;
import dev.tranche.run.Workspace;
import dev.tranche.upkeep.Erase;
import dev.tranche.upkeep.KeptJobs;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.camel.impl.DefaultCamelContext;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        description = {
            "Remove the matching rows from all that Tranche keeps for some jobs: files, retired files, Iceberg snapshots and error rows.",
            "It only shows what it would do, unless given --yes."
        },
        footer = {"%nExample:", "  tranche erase orders customers --where email=ada@example.org --yes"})
final class EraseCommand extends TrancheCommand {
    @CommandLine.Parameters(paramLabel = "JOB", arity = "1..*", description = "Job names or patterns.")
    List<String> patterns = List.of();

    @Option(
            names = "--where",
            paramLabel = "COLUMN=VALUE",
            required = true,
            description = "May be repeated. A row must match every column that is named, each by one of its values.")
    List<String> where = new ArrayList<>();

    @Option(names = "--yes", description = "Erase. It cannot be undone.")
    boolean yes;

    @Override
    int execute() {
        Map<String, List<String>> conditions = conditions();
        var results = new ArrayList<Object>();
        int exit = 0;
        boolean hasTheColumns = false;
        try (Workspace workspace = yes ? Workspace.forWriting(project()) : Workspace.forReading(project());
                Engine engine = yes ? new Engine() : null) {
            for (String name : KeptJobs.named(workspace, patterns)) {
                int outcome = 0;
                try {
                    Job job = workspace.job(name);
                    if (!job.isCommand()) {
                        Erase.Report report = new Erase(workspace, job, conditions, yes)
                                .run(engine == null ? new DefaultCamelContext(false) : engine.camel());
                        results.add(report);
                        show(report);
                        outcome = report.exit();
                        hasTheColumns |= report.hasTheColumns();
                    }
                } catch (TrancheException problem) {
                    results.add(console().report(name, problem, verbose));
                    outcome = problem.exitCode();
                }
                exit = exit == 0 ? outcome : exit;
            }
        }
        // A misspelt column must not pass for a person who is not there. Among many jobs, some will rightly lack it.
        if (exit == 0 && !hasTheColumns) {
            exit = console()
                    .report(
                            null,
                            new ConfigException("--where: nothing that these jobs keep or read has "
                                    + String.join(" and ", conditions.keySet()) + "."),
                            verbose)
                    .exit();
        }
        if (json) {
            printJson(results);
        } else if (!yes) {
            console().say("Nothing was changed. Add --yes to erase.");
        }
        return exit;
    }

    private Map<String, List<String>> conditions() {
        var conditions = new TreeMap<String, List<String>>(String.CASE_INSENSITIVE_ORDER);
        for (String condition : where) {
            String[] sides = condition.split("=", 2);
            // An unset variable in a script leaves no value, which must not pass for a person who is not there.
            if (sides.length < 2 || sides[0].isBlank() || sides[1].isBlank()) {
                throw new ConfigException("--where takes a column and a value, as in --where email=ada@example.org.");
            }
            conditions
                    .computeIfAbsent(sides[0].strip(), unused -> new ArrayList<>())
                    .add(sides[1].stripTrailing());
        }
        return conditions;
    }

    private void show(Erase.Report report) {
        if (!json) {
            console()
                    .say("Job " + report.job() + ": " + report.rows() + " rows "
                            + (!yes ? "would be erased." : report.exit() == 0 ? "erased." : "found."));
            if (!report.places().isEmpty()) {
                console()
                        .table(
                                List.of("PLACE", "KIND", "ROWS", "FILES"),
                                report.places().stream()
                                        .<List<?>>map(place ->
                                                List.of(place.output(), place.kind(), place.rows(), place.files()))
                                        .toList());
            }
            report.alsoLost().forEach(what -> console().say("With them go: " + what));
            report.beyondReach().forEach(what -> console().say("Not reached: " + what));
        }
        if (!report.failures().isEmpty()) {
            console()
                    .report(
                            report.job(),
                            new DataRefusedException(
                                    "The rows may be left here:\n  " + String.join("\n  ", report.failures())),
                            false);
        }
    }
}
