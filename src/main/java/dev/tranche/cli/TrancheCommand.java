package dev.tranche.cli;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.Project;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.TrancheException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** What every command has: its options for help and output, and one way of failing. */
@Command(sortOptions = false, usageHelpAutoWidth = false, usageHelpWidth = 100)
abstract class TrancheCommand implements Callable<Integer> {
    @Option(
            names = "--project",
            paramLabel = "DIR",
            order = 100,
            description = "The project's folder (default: the current one).")
    @Nullable
    Path projectFolder;

    @Option(names = "--json", order = 101, description = "Print one JSON value on standard output.")
    boolean json;

    @Option(names = "--verbose", order = 102, description = "Add stack traces to errors.")
    boolean verbose;

    @Option(
            names = "--log-format",
            paramLabel = "text|json",
            order = 102,
            description = "With json, each line of standard error is a JSON object.")
    String logFormat = "text";

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            order = 103,
            description = "Show this help.")
    boolean help;

    private @Nullable Console console;

    /** Returns the exit code. */
    abstract int execute();

    final TrancheCommand using(Console given) {
        console = given;
        return this;
    }

    final Console console() {
        Console given = requireNonNull(console);
        return new Console(given.environment(), given.out(), given.err(), logFormat.equalsIgnoreCase("json"));
    }

    final Project project() {
        return new Project(
                projectFolder == null ? Path.of("") : projectFolder, console().environment());
    }

    /** Relative to the current folder, as in any shell, or failing that to the project. */
    final Path inputFile(Path given) {
        return projectFolder == null || Files.exists(given) ? given : projectFolder.resolve(given);
    }

    /** One job's result stands alone; several make an array. */
    final void printJson(List<?> results) {
        console().json(results.size() == 1 ? results.get(0) : results);
    }

    @Override
    public final Integer call() {
        try {
            if (!logFormat.matches("(?i)text|json")) {
                throw new ConfigException("--log-format is text or json.");
            }
            return execute();
        } catch (RuntimeException | OutOfMemoryError e) {
            return console().failed(TrancheException.from(e), json, verbose);
        }
    }
}
