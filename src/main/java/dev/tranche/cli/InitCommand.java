package dev.tranche.cli;

import dev.tranche.config.ConfigSchema;
import dev.tranche.config.ConnectionConfig;
import dev.tranche.config.JobFiles;
import dev.tranche.config.Project;
import dev.tranche.config.Resources;
import dev.tranche.config.TableFamily;
import dev.tranche.config.TableName;
import dev.tranche.database.Session;
import dev.tranche.inspect.FamilyDraft;
import dev.tranche.inspect.JobDraft;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.run.Workspace;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        description = {
            "Write a new project, or with --table a job for a live table, or for all that match a pattern.",
            "Overwrites nothing but the two JSON Schemas that it writes for editors."
        },
        footer = {
            "%nExamples:",
            "  tranche init --project feeds",
            "  tranche init --connection erp --table dbo.transact",
            "  tranche init --connection erp --table 'shop.*' --load warehouse --target 'stg.{name}'"
        })
final class InitCommand extends TrancheCommand {
    @Option(names = "--connection", paramLabel = "NAME", description = "The connection that has the table.")
    @Nullable
    String connection;

    @Option(
            names = "--table",
            paramLabel = "TABLE",
            description = "The table, as name or schema.name. With *, all that match.")
    @Nullable
    String table;

    @Option(
            names = "--store",
            paramLabel = "NAME",
            description = "Where the files go (default: the project's first store).")
    @Nullable
    String store;

    @Option(names = "--job", paramLabel = "NAME", description = "The job's name (default: the table's).")
    @Nullable
    String job;

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "csv or parquet (default: csv, or for a pattern parquet).")
    @Nullable
    String format;

    @Option(
            names = "--load",
            paramLabel = "CONNECTION",
            description = "Mirror the tables into this database, and not into files.")
    @Nullable
    String load;

    @Option(
            names = "--target",
            paramLabel = "TABLE",
            description = "Their names there (default: {name}, or within one database stg.{name}).")
    @Nullable
    String target;

    private final List<String> written = new ArrayList<>();

    @Override
    int execute() {
        String next;
        if (connection != null && table != null) {
            next = writeJob(project(), connection, AuditCommand.tableName("--table", table));
        } else if (Stream.of(connection, table, store, job, format, load, target)
                .allMatch(Objects::isNull)) {
            next = writeProject(Objects.requireNonNullElse(projectFolder, Path.of("")));
        } else {
            throw new ConfigException(
                    "A job needs both --connection and --table. With no options, `init` writes a project.");
        }
        if (json) {
            console().json(Map.of("written", written));
        } else {
            written.forEach(file -> console().say("Wrote " + file));
            console().say(next);
        }
        return 0;
    }

    /** Returns what to do next. */
    private String writeProject(Path folder) {
        if (!create(folder, "config/tranche.yaml", Resources.text("init/tranche.yaml"))) {
            throw new ConfigException(folder.resolve("config/tranche.yaml")
                    + " exists already. To add a job, run `tranche init --connection NAME --table TABLE`.");
        }
        if (!create(folder, ".gitignore", "var/\ninbox/\nlake/\n")) {
            console().warn(".gitignore exists and is left alone. It should list var/, inbox/ and lake/.");
        }
        refreshSchemas(folder);
        return "Next, add a connection to config/tranche.yaml and run `tranche init --connection NAME --table TABLE`.";
    }

    private String writeJob(Project project, String connectionName, TableName source) {
        boolean isFamily = source.name().contains("*") || load != null;
        String stem = source.name().contains("*")
                ? Objects.requireNonNullElse(source.schema(), connectionName)
                : source.name();
        String name = job != null ? job : stem.toLowerCase(Locale.ROOT).replaceAll("\\W+", "_");
        if (load == null ? target != null : store != null || format != null) {
            throw new ConfigException(
                    "--load and --target are for tables, and --store and --format for files. Give one kind.");
        }
        if (format != null && !format.matches("csv|parquet")) {
            throw new ConfigException("--format is csv or parquet.");
        }
        if (!name.matches(JobFiles.JOB_NAME)) {
            throw new ConfigException(
                    "`" + name + "` cannot name a job. Give --job up to 150 letters, digits, `_`, `-` and `.`.");
        }
        String text;
        try (Workspace workspace = Workspace.forReading(project)) {
            ConnectionConfig from = project.connectionNamed(connectionName);
            text = isFamily ? family(workspace, from, source, name) : single(workspace, from, source, name);
        }
        if (project.jobFiles().all().containsKey(name)
                || !create(project.folder(), "config/jobs/" + name + ".yaml", text)) {
            throw new ConfigException("Job " + name + " exists already. Name another with --job.");
        }
        refreshSchemas(project.folder());
        return "Next, read it over and run `tranche check " + name + "`.";
    }

    private String single(Workspace workspace, ConnectionConfig from, TableName source, String name) {
        String storeName = storeName(workspace.project());
        try (Session session = workspace.databases().open(from)) {
            return JobDraft.of(session, source, storeName, Objects.requireNonNullElse(format, "csv"), name);
        }
    }

    private String family(Workspace workspace, ConnectionConfig from, TableName pattern, String name) {
        List<TableFamily.Member> members = workspace.families().list(TableFamily.of(name, from, pattern, load != null));
        try (Session source = workspace.databases().open(from)) {
            if (load == null) {
                var files = new FamilyDraft.Files(
                        storeName(workspace.project()), Objects.requireNonNullElse(format, "parquet"));
                return FamilyDraft.of(source, pattern, members, files, name);
            }
            ConnectionConfig to = workspace.project().connectionNamed(load);
            String names = Objects.requireNonNullElse(target, to.url().equals(from.url()) ? "stg.{name}" : "{name}");
            if (members.size() > 1 && !names.toLowerCase(Locale.ROOT).contains("{name}")) {
                throw new ConfigException(
                        "--target needs {name}, as in 'stg.{name}', or every table would go into one.");
            }
            try (Session into = workspace.databases().open(to)) {
                return FamilyDraft.of(
                        source,
                        pattern,
                        members,
                        new FamilyDraft.Tables(into, AuditCommand.tableName("--target", names)),
                        name);
            }
        }
    }

    private String storeName(Project project) {
        return store != null
                ? project.storeNamed(store).name()
                : project.storeNames().stream()
                        .findFirst()
                        .orElseThrow(() -> new ConfigException(
                                "config/tranche.yaml has no store. Add one, such as `stores: {lake: {url: ./lake}}`."));
    }

    private void refreshSchemas(Path folder) {
        for (ConfigSchema schema : ConfigSchema.values()) {
            Path path = folder.toAbsolutePath().resolve(schema.file());
            byte[] content = (schema.text() + "\n").getBytes(StandardCharsets.UTF_8);
            try {
                if (!Files.exists(path) || !Arrays.equals(Files.readAllBytes(path), content)) {
                    Files.write(path, content);
                    written.add(schema.file());
                }
            } catch (IOException e) {
                throw OperationFailedException.cannot("write " + path, e);
            }
        }
    }

    /** False if the file exists. */
    private boolean create(Path folder, String file, String text) {
        Path path = folder.toAbsolutePath().resolve(file);
        try {
            Files.createDirectories(path.getParent());
            if (Files.exists(path)) {
                return false;
            }
            Files.writeString(path, text, StandardOpenOption.CREATE_NEW);
            written.add(file);
            return true;
        } catch (IOException e) {
            throw OperationFailedException.cannot("write " + path, e);
        }
    }
}
