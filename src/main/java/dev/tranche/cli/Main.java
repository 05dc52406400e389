package dev.tranche.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tranche.config.Environment;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.Release;
import dev.tranche.problem.Secrets;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.Writer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.logging.LogManager;
import picocli.CommandLine;
import picocli.CommandLine.Command;

@Command(
        name = "tranche",
        description = "Exports and loads database tables by date window, and accounts for every row.",
        synopsisSubcommandLabel = "COMMAND",
        versionProvider = Main.Version.class,
        mixinStandardHelpOptions = true,
        exitCodeListHeading = "%nExit codes:%n",
        exitCodeList = {
            "0:done, with rejects at most up to the limit",
            "1:failed; trying again may help",
            "2:wrong usage or configuration",
            "3:the data was refused",
            "4:the job is already running"
        },
        footer = "%nStart with `tranche demo`. `tranche COMMAND --help` describes a command.")
public final class Main {
    private static final Map<String, Supplier<TrancheCommand>> COMMANDS = new LinkedHashMap<>();

    static {
        COMMANDS.put("demo", DemoCommand::new);
        COMMANDS.put("init", InitCommand::new);
        COMMANDS.put("check", CheckCommand::new);
        COMMANDS.put("doctor", DoctorCommand::new);
        COMMANDS.put("run", RunCommand::new);
        COMMANDS.put("verify", VerifyCommand::new);
        COMMANDS.put("audit", AuditCommand::new);
        COMMANDS.put("ddl", DdlCommand::new);
        COMMANDS.put("runs", RunsCommand::new);
        COMMANDS.put("params", ParamsCommand::new);
        COMMANDS.put("errors", ErrorsCommand::new);
        COMMANDS.put("replay", ReplayCommand::new);
        COMMANDS.put("erase", EraseCommand::new);
        COMMANDS.put("prune", PruneCommand::new);
        COMMANDS.put("serve", ServeCommand::new);
        COMMANDS.put("link", LinkCommand::new);
        COMMANDS.put("worker", WorkerCommand::new);
        COMMANDS.put("schema", SchemaCommand::new);
        COMMANDS.put("completion", CompletionCommand::new);
    }

    private Main() {}

    public static void main(String[] arguments) {
        // Drivers log through java.util.logging, and some put the URL in what they say.
        LogManager.getLogManager().reset();
        if (arguments.length > 0 && Set.of("run", "replay", "serve", "worker").contains(arguments[0])) {
            EarlyEngine.start();
        }
        System.exit(execute(System.getenv(), utf8(FileDescriptor.out), utf8(FileDescriptor.err), arguments));
    }

    private static Writer utf8(FileDescriptor stream) {
        return new OutputStreamWriter(new FileOutputStream(stream), UTF_8);
    }

    /** Runs one command line, and returns its exit code. */
    public static int execute(Map<String, String> variables, Writer out, Writer err, String... arguments) {
        return execute(new Environment(variables, new Secrets()), out, err, arguments);
    }

    public static int execute(Environment environment, Writer out, Writer err, String... arguments) {
        var console = new Console(environment, new PrintWriter(out, true), new PrintWriter(err, true));
        var line = new CommandLine(new Main());
        // Building a command takes reflection, so only the one that was asked for is built.
        boolean known = arguments.length > 0 && COMMANDS.containsKey(arguments[0]);
        COMMANDS.forEach((name, command) -> {
            if (!known || name.equals(arguments[0])) {
                line.addSubcommand(name, command.get().using(console));
            }
        });
        return line.setOut(console.out())
                .setErr(console.err())
                .setExpandAtFiles(false)
                .setParameterExceptionHandler((wrong, given) -> wrongUsage(wrong, console, List.of(given)))
                .execute(arguments);
    }

    static CommandLine withEveryCommand() {
        var line = new CommandLine(new Main());
        COMMANDS.forEach((name, command) -> line.addSubcommand(name, command.get()));
        return line;
    }

    private static int wrongUsage(CommandLine.ParameterException wrong, Console console, List<String> arguments) {
        CommandLine command = wrong.getCommandLine();
        if (arguments.isEmpty()) {
            command.usage(console.err());
            return CommandLine.ExitCode.USAGE;
        }
        String help = command.getParent() == null
                ? "Options follow the command; see `tranche --help`."
                : "See `tranche " + command.getCommandName() + " --help`.";
        int exit = console.failed(
                new ConfigException(wrong.getMessage() + ". " + help), arguments.contains("--json"), false);
        CommandLine.UnmatchedArgumentException.printSuggestions(wrong, console.err());
        return exit;
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"tranche " + Release.VERSION};
        }
    }
}
