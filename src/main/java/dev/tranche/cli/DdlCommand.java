package dev.tranche.cli;

import dev.tranche.inspect.ddl.Ddl;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.TrancheException;
import dev.tranche.run.Workspace;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        description = {
            "Print the statements that let another system read a job's files, or that create its target or error table.",
            "Runs none of them, and refuses where that system would misread the files."
        },
        footer = {"%nExample:", "  tranche ddl debt-daily --for oracle-cloud --output ODS/DEBT_DAILY"})
final class DdlCommand extends TrancheCommand {
    @CommandLine.Parameters(arity = "1..*", paramLabel = "JOB", description = "Job names or patterns.")
    List<String> patterns = List.of();

    @Option(
            names = "--for",
            required = true,
            paramLabel = "KIND",
            completionCandidates = Kinds.class,
            description = "One of: ${COMPLETION-CANDIDATES}.")
    String kind = "";

    @Option(
            names = "--output",
            paramLabel = "FOLDER",
            description = "Only the output with this folder (default: each).")
    @Nullable
    String output;

    @Option(
            names = "--location",
            paramLabel = "PATH_OR_URL",
            description = "Where the reader finds the output's folder, if it is mounted or copied.")
    @Nullable
    String location;

    static final class Kinds implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Ddl.kinds().iterator();
        }
    }

    @Override
    int execute() {
        var results = new ArrayList<Object>();
        // Each of a family's scripts would create their schema.
        var schemas = new HashSet<String>();
        String wanted = kind.toLowerCase(Locale.ROOT);
        int exit = 0;
        try (Workspace workspace = Workspace.forReading(project())) {
            for (String job : workspace.jobsNamed(patterns)) {
                try {
                    if (patterns.contains(job) || Ddl.suits(wanted, workspace.job(job))) {
                        Ddl.Script script = Ddl.of(workspace, job, wanted, output, location);
                        results.add(script);
                        script.warnings().forEach(console()::warn);
                        if (!json) {
                            script.sql()
                                    .lines()
                                    .filter(line -> !line.startsWith("CREATE SCHEMA ") || schemas.add(line))
                                    .forEach(console()::say);
                        }
                    }
                } catch (TrancheException problem) {
                    results.add(console().report(job, problem, verbose));
                    exit = exit == 0 ? problem.exitCode() : exit;
                }
            }
        }
        if (results.isEmpty()) {
            throw new ConfigException("--for " + wanted + " suits none of these jobs.");
        }
        if (json) {
            printJson(results);
        }
        return exit;
    }
}
