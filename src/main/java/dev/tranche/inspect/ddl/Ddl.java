package dev.tranche.inspect.ddl;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.Job;
import dev.tranche.config.LoadConfig;
import dev.tranche.config.Output;
import dev.tranche.config.StoreConfig;
import dev.tranche.config.TableName;
import dev.tranche.database.Catalog;
import dev.tranche.database.Databases;
import dev.tranche.database.DbColumn;
import dev.tranche.database.Session;
import dev.tranche.export.ExportOutput;
import dev.tranche.export.ExportPlan;
import dev.tranche.export.ExportTarget;
import dev.tranche.export.PublishedRows;
import dev.tranche.load.TargetSchema;
import dev.tranche.plan.Mapping;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.Suggestions;
import dev.tranche.publish.Destination;
import dev.tranche.publish.Layout;
import dev.tranche.publish.Manifest;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import dev.tranche.run.JobContext;
import dev.tranche.run.RunConnections;
import dev.tranche.run.RunRequest;
import dev.tranche.run.Workspace;
import dev.tranche.store.Store;
import dev.tranche.store.Stores;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.camel.impl.DefaultCamelContext;
import org.jspecify.annotations.Nullable;

/** Writes the statements for a job's outputs, or for its error table. It changes nothing. */
public final class Ddl {
    public static final String ERROR_TABLE = "error-table";
    private static final String TARGET = "target";

    private static final Map<String, Function<Feed, String>> READERS = Map.of(
            "oracle", OracleDdl::onDisk,
            "oracle-cloud", OracleDdl::inCloud,
            "postgres", PostgresDdl::of,
            "trino", HiveDdl::trino,
            "athena", HiveDdl::athena,
            "snowflake", SnowflakeDdl::of,
            "duckdb", DuckDbDdl::of);

    /** {@code warnings} name the outputs that have no statement, and why. */
    public record Script(String job, String kind, String sql, List<String> warnings) {}

    private Ddl() {}

    public static List<String> kinds() {
        return Stream.concat(READERS.keySet().stream().sorted(), Stream.of(ERROR_TABLE, TARGET))
                .toList();
    }

    /**
     * The statements of one kind.
     *
     * @param folder that of the one output wanted
     * @param location where the reader finds that folder, if not where the store has it
     */
    public static Script of(
            Workspace workspace, String job, String kind, @Nullable String folder, @Nullable String location) {
        if (!kinds().contains(kind)) {
            throw new ConfigException("--for: `" + kind + "` is not one of: " + String.join(", ", kinds()) + ".");
        }
        return JobContext.inspect(workspace, RunRequest.of(job), workspace.job(job), context -> {
            if (context.job().isCommand()) {
                throw new ConfigException("Job " + job + " is a command, which moves no rows.");
            }
            Function<Feed, String> reader = READERS.get(kind);
            return new Script(
                    job,
                    kind,
                    kind.equals(TARGET)
                            ? target(context)
                            : reader == null ? errorTable(context) : tables(context, reader, folder, location),
                    context.progress().warnings());
        });
    }

    /** Whether a job is of the sort that this kind of statement is for. */
    public static boolean suits(String kind, Job job) {
        return !job.isCommand()
                && (kind.equals(TARGET)
                        ? job.load() != null && job.database().isPresent()
                        : kind.equals(ERROR_TABLE) || job.load() == null);
    }

    private static String target(JobContext context) {
        if (!suits(TARGET, context.job())) {
            throw new ConfigException("--for target is for a load from a database, whose types the table takes.");
        }
        try (var connections = new RunConnections(context, 1)) {
            TargetSchema schema = TargetSchema.plan(
                    context,
                    connections,
                    connections.session(requireNonNull(context.job().load()).connection()));
            schema.notes().forEach(context::warn);
            return schema.statements().isEmpty()
                    ? SqlText.note(schema.table() + " exists, and can hold all that the source has.")
                            .strip()
                    : String.join(";\n", schema.statements()) + ";";
        }
    }

    private static String tables(
            JobContext context, Function<Feed, String> reader, @Nullable String folder, @Nullable String location) {
        Job job = context.job();
        if (job.load() != null) {
            throw new ConfigException("Job " + job.name()
                    + " is a load, which publishes no files. It has only --for target and --for error-table.");
        }
        List<Output> chosen = job.outputs().stream()
                .filter(output -> folder == null || folder.equals(output.folder()) || folder.equals(output.toString()))
                .toList();
        if (chosen.isEmpty() || (location != null && chosen.size() > 1)) {
            throw new ConfigException("Choose one output with --output: "
                    + Suggestions.some(
                            job.outputs().stream().map(Output::toString).toList()) + ".");
        }
        var statements = new ArrayList<String>();
        var refusals = new ArrayList<String>();
        for (Feed feed : feeds(context, location)) {
            try {
                if (chosen.contains(feed.output())) {
                    refuseTable(feed.output());
                    statements.add(reader.apply(feed));
                }
            } catch (ConfigException refusal) {
                refusals.add(refusal.getMessage());
            }
        }
        if (statements.isEmpty()) {
            throw new ConfigException(String.join("\n", refusals));
        }
        refusals.forEach(context::warn);
        return String.join("\n\n", statements);
    }

    private static void refuseTable(Output output) {
        if (output.format() instanceof Output.Iceberg) {
            throw new ConfigException(output
                    + " is an Iceberg table, which holds its own columns and needs no statement. Readers find it by its catalog, or at "
                    + locationOf(output) + ".");
        }
    }

    private static List<Feed> feeds(JobContext context, @Nullable String location) {
        List<ExportTarget> targets = context.job().outputs().stream()
                .map(output -> target(context, output))
                .toList();
        List<ExportOutput> outputs = List.of();
        if (context.job().database().isPresent()) {
            try (var connections = new RunConnections(context, 1)) {
                outputs = ExportPlan.fit(context, connections.openSource(), targets);
            }
        }
        var feeds = new ArrayList<Feed>();
        for (ExportTarget target : targets) {
            Output output = target.output();
            Layout layout = outputs.isEmpty()
                    ? publishedLayout(target)
                    : outputs.get(feeds.size()).layout(context.job());
            // Without binary columns the prefix spells nothing, and a run does not record it.
            List<String> changes = target.folder().changesTo(layout).stream()
                    .filter(change -> !change.startsWith("binary-prefix")
                            || layout.columns().stream()
                                    .anyMatch(column -> column.type().equals("binary")))
                    .toList();
            if (!changes.isEmpty() && !(output.format() instanceof Output.Iceberg)) {
                context.warn("the files now in " + output + " need `run --rebuild` to fit: " + Suggestions.some(changes)
                        + ".");
            }
            feeds.add(new Feed(
                    tableName(context.job(), output),
                    output,
                    layout,
                    outputs.isEmpty() ? PublishedRows.of(layout).columns() : columns(outputs.get(feeds.size())),
                    location == null ? locationOf(output) : location.replaceAll("/+$", "")));
        }
        return feeds;
    }

    /** The consumer's table may be the one that is about to be created; the columns are then the source's. */
    private static ExportTarget target(JobContext context, Output output) {
        Databases databases = context.workspace().databases();
        Destination folder;
        try (Store store = Stores.open(output.store(), new DefaultCamelContext(false))) {
            folder = ExportTarget.find(store, output, databases, context.spool());
        }
        if (output.consumer() instanceof Output.ConsumerTable consumer) {
            try (Session session = databases.open(consumer.connection())) {
                if (new Catalog(session).find(consumer.table()).isEmpty()) {
                    return new ExportTarget(
                            output, folder, Optional.empty(), session.dialect().needsHexPrefix(), List.of());
                }
            }
        }
        return ExportTarget.of(output, folder, databases);
    }

    private static Layout publishedLayout(ExportTarget target) {
        return target.folder()
                .manifest()
                .map(Manifest::layout)
                .orElseThrow(() -> new ConfigException(
                        "The first file settles the columns of " + target.output() + ". Run the job once."));
    }

    private static List<Column> columns(ExportOutput output) {
        return output.mappings().stream()
                .map(Mapping::target)
                .map(column -> new Column(
                        column.name(),
                        column.type().kind() == ColumnType.Kind.TEXT
                                ? column.type()
                                : output.format().storedAs(column.type())))
                .toList();
    }

    /** The consumer's, else the job's; with the folder's added where two outputs would share it. */
    private static TableName tableName(Job job, Output output) {
        Function<Output, TableName> plain = each -> each.consumer() instanceof Output.ConsumerTable consumer
                ? consumer.table()
                : new TableName(null, word(job.name()));
        TableName name = plain.apply(output);
        boolean shared = job.outputs().stream().map(plain).filter(name::equals).count() > 1;
        boolean sameFolder = job.outputs().stream()
                        .filter(each -> word(each.folder()).equals(word(output.folder())))
                        .count()
                > 1;
        return shared ? name.sibling(name.name() + "_" + word(sameFolder ? output.toString() : output.folder())) : name;
    }

    private static String word(String text) {
        return text.toLowerCase(Locale.ROOT).replaceAll("\\W+", "_");
    }

    static String locationOf(Output output) {
        return output.store() instanceof StoreConfig.S3 s3
                ? "s3://" + s3.bucket() + (s3.prefix().isEmpty() ? "" : "/" + s3.prefix()) + "/" + output.folder()
                : ((StoreConfig.Folder) output.store())
                        .root()
                        .resolve(output.folder())
                        .toString();
    }

    private static String errorTable(JobContext context) {
        Job job = context.job();
        List<String> columns = targetColumns(context);
        List<String> statements = context.workspace()
                .withErrorTable(
                        job,
                        table -> Stream.concat(
                                        table.statementsFor(columns).stream(),
                                        table.widenings(columns, job.name()).stream())
                                .toList());
        return statements.isEmpty()
                ? SqlText.note(job.errors().table().table() + " exists, and has every column that it needs.")
                        .strip()
                : String.join(";\n", statements) + ";";
    }

    private static List<String> targetColumns(JobContext context) {
        LoadConfig load = context.job().load();
        if (load == null) {
            Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
            return feeds(context, null).stream()
                    .flatMap(feed -> Column.names(feed.columns()).stream())
                    .filter(seen::add)
                    .toList();
        }
        if (load.create()) {
            try (var connections = new RunConnections(context, 1)) {
                return TargetSchema.plan(context, connections, connections.session(load.connection()))
                        .mappings()
                        .stream()
                        .map(mapping -> mapping.target().name())
                        .toList();
            }
        }
        try (Session session = context.workspace().databases().open(load.connection())) {
            var catalog = new Catalog(session);
            return DbColumn.names(catalog.columns(catalog.require(load.table())));
        }
    }
}
