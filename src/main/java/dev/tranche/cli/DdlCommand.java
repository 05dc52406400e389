package dev.tranche.cli;

import dev.tranche.inspect.ddl.Ddl;
import dev.tranche.run.Workspace;
import java.util.Iterator;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        description = {
            "Print the statements that let another system read a job's files, or that create its error table.",
            "Runs none of them, and refuses where that system would misread the files."
        },
        footer = {"%nExample:", "  tranche ddl debt-daily --for oracle-cloud --output ODS/DEBT_DAILY"})
final class DdlCommand extends TrancheCommand {
    @CommandLine.Parameters(paramLabel = "JOB", description = "The job's name.")
    String job = "";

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
        try (Workspace workspace = Workspace.forReading(project())) {
            Ddl.Script script = Ddl.of(workspace, job, kind.toLowerCase(Locale.ROOT), output, location);
            script.warnings().forEach(console()::warn);
            if (json) {
                console().json(script);
            } else {
                console().say(script.sql());
            }
        }
        return 0;
    }
}
