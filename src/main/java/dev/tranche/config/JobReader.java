package dev.tranche.config;

import static dev.tranche.config.Key.optional;
import static dev.tranche.config.Key.required;

import dev.tranche.row.WindowUnit;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads one job file. */
final class JobReader {
    private static final Shape.Section SOURCE = Shape.section(
                    optional("connection", Shape.CONNECTION, "The database to read, required but for `files`."),
                    optional("table", Shape.TABLE, "The table or view to read."),
                    optional(
                            "tables",
                            new Shape.Many(Shape.TABLE),
                            "Names and patterns. Each table that matches is a job."),
                    optional(
                            "except",
                            new Shape.Many(Shape.TEXT),
                            "Names or patterns to leave out of `tables`, or of a store's `files`."),
                    optional("query", Shape.SQL, "The query to read."),
                    optional("where", Shape.SQL, "A condition on the rows, not allowed with `files`."),
                    optional(
                                    "snapshot",
                                    Shape.choice("single", "none"),
                                    "Whether a run reads a database as of one moment, or gives that up for parallel readers.")
                            .byDefault("single"))
            .and(FileSourceReader.KEYS);

    private static final Shape.Section HOOK = Shape.section(
            required("connection", Shape.CONNECTION, "Where the statement runs."),
            required("sql", Shape.SQL, "The statement."));

    private static final Shape HOOKS = new Shape.Many(new Shape.Either(Shape.SQL, HOOK));

    private static final Shape.Section EXPECT = Shape.section(required(
            "by", new Shape.Text("cron expression"), "The deadlines, by each of which a run must have delivered."));

    /** A default for one of these is only for the jobs that have it. */
    static final Set<String> SECTIONS_THAT_SET_ITS_KIND = Set.of("source", "window", "export", "load");

    private static final Set<String> KEYS_OF_A_COMMAND =
            Set.of("command", "timeout", "time-zone", "schedule", "needs", "expect", "notify");

    static final Shape.Section KEYS = Shape.section(
            optional("source", SOURCE, "Where the rows come from. Every job has it, or else `command`."),
            optional("window", WindowConfig.KEYS, "How the rows are cut by date.")
                    .otherwise("one window, `all`"),
            optional(
                    "columns",
                    new Shape.Named(new Shape.Either(Shape.COLUMN, ColumnConfig.KEYS)),
                    "Where target columns come from, by their names."),
            optional("ignore", Shape.COLUMNS, "Source columns to leave out."),
            optional("export", new Shape.Many(OutputReader.KEYS), "The outputs, which one read of the source feeds."),
            optional("load", LoadConfig.KEYS, "The table to load, in place of `export`."),
            optional("before", HOOKS, "Statements to run before the rows move."),
            optional("after", HOOKS, "Statements to run after the rows have moved."),
            optional("rules", new Shape.Many(RuleReader.KEYS), "What the rows must satisfy."),
            optional("errors", ErrorsConfig.KEYS, "Where rejected rows go, and how many are allowed."),
            optional("keep", Retention.KEYS, "What `tranche prune` removes, by age."),
            optional("parallel", new Shape.Whole(1, 64), "How many windows an export reads at a time.")
                    .otherwise("the core count, at most 4; in a cluster, 4"),
            optional("time-zone", Shape.ZONE, "The calendar of this job's windows, date expressions and schedule.")
                    .otherwise("the project's"),
            optional("allow-empty", Shape.FLAG, "Lets a run that finds no rows empty what was published or loaded.")
                    .byDefault("false"),
            optional("schedule", new Shape.Text("cron expression"), "When the server runs the job."),
            optional("needs", new Shape.Many(Shape.TEXT), "The jobs, families or patterns that must succeed first."),
            optional("expect", EXPECT, "When the server takes the job to be late."),
            optional("notify", new Shape.Many(Notification.KEYS), "Webhooks to tell of runs."),
            optional(
                    "overrides",
                    new Shape.Named(new Shape.JobLayer()),
                    "For `source.tables`: other keys for the tables of a name or pattern."),
            optional("command", new Shape.Many(Shape.TEXT), "A program and its arguments, to run with no shell."),
            optional("timeout", Shape.DURATION, "How long the `command` may take.")
                    .byDefault("6h"));

    private final Project project;
    private final String name;
    private final Optional<TableName> member;
    private final Setting job;

    /** {@code member} is the table of a family's job. */
    JobReader(Project project, String name, Optional<TableName> member, Setting job) {
        this.project = project;
        this.name = name;
        this.member = member;
        this.job = job;
    }

    static Setting withKeys(Setting job) {
        job.withKeys();
        job.find("source").ifPresent(Setting::withKeys);
        job.findOrEmpty("overrides").entries().values().forEach(override -> {
            override.withKeys();
            String why = "this is the whole family's.";
            override.refuse("overrides", why);
            Stream.of("tables", "except")
                    .forEach(key -> override.findOrEmpty("source").withKeys().refuse(key, why));
        });
        return job;
    }

    Job read() {
        withKeys(job);
        ZoneId zone = job.find("time-zone").map(Project::zone).orElseGet(project::zone);
        if (job.find("command").isPresent()) {
            return command(zone);
        }
        job.refuse("timeout", "this goes with `command`. For a query, set the connection's `query-timeout`.");
        Source source = source(job.get("source"));
        LoadConfig load = load().orElse(null);
        if (load != null && load.create() && !(source instanceof Source.Database)) {
            throw job.get("load")
                    .get("create")
                    .wrong("a table is created from the types of a source database, and files have none to go by.");
        }
        if (load != null && load.deleteMissing()) {
            refuseMovingFilter(source);
        }
        WindowConfig window =
                job.find("window").map(keys -> window(keys, source, load)).orElse(null);
        List<ColumnConfig> columns = columns(source, load);
        if (window != null
                && window.lookup() == null
                && window.unit().compareTo(WindowUnit.DAY) <= 0
                && columns.stream()
                        .anyMatch(column -> column.mask() != null
                                && column.origin() instanceof ColumnConfig.From from
                                && from.column().equalsIgnoreCase(window.column()))) {
            throw job.get("window")
                    .get("column")
                    .wrong(
                            "this column is masked, but each window is named after its date. Use another column, or `every: month`.");
        }
        return new Job(
                name,
                zone,
                source,
                window,
                columns,
                job.texts("ignore"),
                load == null ? OutputReader.read(job.get("export"), project) : List.of(),
                load,
                job.items("before").stream().map(hook -> hook(hook, load)).toList(),
                job.items("after").stream().map(hook -> hook(hook, load)).toList(),
                RuleReader.read(job.items("rules"), project),
                errors(job.findOrEmpty("errors"), load),
                job.find("parallel")
                        .map(Setting::integer)
                        .orElse(project.isClustered() ? Job.USUAL_PARALLEL : Job.parallelForThisMachine()),
                job.get("allow-empty").flag(),
                timing(zone),
                notifications(),
                Retention.read(job.findOrEmpty("keep")));
    }

    private void refuseMovingFilter(Source source) {
        if (source instanceof Source.Database database
                && Stream.concat(
                                Stream.ofNullable(database.where()),
                                database.relation() instanceof Source.Query query
                                        ? Stream.of(query.sql())
                                        : Stream.empty())
                        .anyMatch(sql -> !sql.parameters().isEmpty())) {
            throw job.get("load")
                    .get("delete-missing")
                    .wrong(
                            "this would delete every row that the source's parameter filters out. Choose the rows with a `window` and its `from`.");
        }
    }

    private Job.Timing timing(ZoneId zone) {
        Function<Setting, Schedule> cron = setting -> setting.parsed(text -> Schedule.parse(text, zone));
        return new Job.Timing(
                job.find("schedule").map(cron).orElse(null),
                job.texts("needs"),
                job.find("expect")
                        .map(expect -> cron.apply(expect.withKeys().get("by")))
                        .orElse(null));
    }

    private List<Notification> notifications() {
        return job.items("notify").stream().map(Notification::read).toList();
    }

    private Job command(ZoneId zone) {
        KEYS.names().stream()
                .filter(key -> !KEYS_OF_A_COMMAND.contains(key))
                .forEach(key -> job.refuse(key, "a job with `command` moves no rows."));
        Setting command = job.get("command");
        List<String> words = job.texts("command");
        if (words.isEmpty()
                || words.get(0).isBlank()
                || (!command.isList() && words.get(0).contains(" "))) {
            throw command.wrong("no shell splits this. List the program and its arguments: [dbt, build].");
        }
        return new Job(
                name,
                zone,
                new Source.Command(words, job.get("timeout").duration()),
                null,
                List.of(),
                List.of(),
                List.of(),
                null,
                List.of(),
                List.of(),
                List.of(),
                errors(job.findOrEmpty("errors"), null),
                1,
                false,
                timing(zone),
                notifications(),
                Retention.FOR_EVER);
    }

    Optional<LoadConfig> load() {
        return job.oneOf("export", "load").equals("load")
                ? Optional.of(
                        LoadConfig.read(job.get("load"), job.find("window").isPresent(), project))
                : Optional.empty();
    }

    private Source source(Setting source) {
        String kind = source.oneOf("table", "tables", "query", "files");
        if (!kind.equals("tables") && !kind.equals("files")) {
            source.refuse("except", "this goes with `tables` or `files`.");
        }
        if (!kind.equals("tables")) {
            job.refuse("overrides", "this goes with `source.tables`.");
        }
        for (String key :
                kind.equals("files") ? List.of("connection", "where", "snapshot") : FileSourceReader.KEYS.names()) {
            source.refuse(key, "this does not go with `" + kind + "`.");
        }
        if (kind.equals("files")) {
            return FileSourceReader.read(source, project);
        }
        return new Source.Database(
                project.connection(source.get("connection")),
                kind.equals("query") ? new Source.Query(filter(source.get("query"))) : new Source.Table(table(source)),
                source.find("where").map(this::filter).orElse(null),
                source.get("snapshot").choice().equals("single"));
    }

    private TableName table(Setting source) {
        if (source.find("tables").isEmpty()) {
            return source.get("table").parsed(TableName::parse);
        }
        return member.orElseThrow(
                () -> source.get("tables").wrong("this file is many jobs; name one, as " + name + ".NAME."));
    }

    private List<ColumnConfig> columns(Source source, @Nullable LoadConfig load) {
        var columns = new ArrayList<ColumnConfig>();
        job.findOrEmpty("columns").entries().forEach((column, setting) -> {
            if (setting.isMapping() && source instanceof Source.Database) {
                setting.refuse("file", "this goes with `source.files`.");
            }
            columns.add(ColumnConfig.read(column, setting, sql -> computed(sql, source)));
        });
        if (load != null
                && load.mode() == LoadConfig.Mode.REPLACE_FILE
                && columns.stream().noneMatch(column -> column.origin() instanceof ColumnConfig.FileName)) {
            throw job.get("load")
                    .get("mode")
                    .wrong(
                            "replace-file finds a file's rows by a column that holds its name, as in `columns: {source_file: {file: name}}`.");
        }
        return List.copyOf(columns);
    }

    private UserSql computed(Setting sql, Source source) {
        if (source instanceof Source.FilePattern) {
            throw sql.wrong(
                    "a file has no database to compute this. Use a default or generated column, or an `after` statement.");
        }
        return project.columnSql(sql);
    }

    private UserSql filter(Setting setting) {
        UserSql sql = project.sql(setting);
        if (job.find("window").isPresent() && !sql.parameters().isEmpty()) {
            throw setting.wrong(
                    "a job with a `window` may not filter by :"
                            + sql.parameters().get(0) + ", because a"
                            + " moving filter would cut its windows short. Choose the windows with `window.from` and `window.to`.");
        }
        return sql;
    }

    private WindowConfig window(Setting window, Source source, @Nullable LoadConfig load) {
        window.withKeys();
        boolean replacesWindows = load != null && load.mode() == LoadConfig.Mode.REPLACE_WINDOW;
        if (source instanceof Source.FilePattern) {
            if (!replacesWindows) {
                throw window.wrong("files have windows only in a load with `mode: replace-window`.");
            }
            for (String key : List.of("from", "to", "freeze-before", "undated", "changed-by", "recheck")) {
                window.refuse(key, "a file's own rows decide which windows it replaces.");
            }
        }
        if (replacesWindows) {
            window.refuse(
                    "lookup",
                    "replace-window needs a date that the target has. Use `mode: merge`, or join the date in a query.");
        }
        return WindowConfig.read(window, project);
    }

    private Job.Hook hook(Setting hook, @Nullable LoadConfig load) {
        Job.Hook read;
        if (hook.isMapping()) {
            hook.withKeys();
            read = new Job.Hook(project.connection(hook.get("connection")), project.statement(hook.get("sql")));
        } else if (load == null) {
            throw hook.wrong("an export has no connection of its own to write on. Use {connection: NAME, sql: ...}.");
        } else {
            read = new Job.Hook(load.connection(), project.statement(hook));
        }
        if (read.sql().toString().matches("(?is)(commit|rollback|end|abort)\\b.*")) {
            throw hook.wrong("Tranche ends the transaction itself, so that a failed run changes nothing.");
        }
        return read;
    }

    private ErrorsConfig errors(Setting errors, @Nullable LoadConfig load) {
        errors.withKeys();
        Optional<TableName> table = errors.find("table").map(given -> given.parsed(TableName::parse));
        TableLocation location;
        if (load == null) {
            location = new TableLocation(
                    errors.find("connection").map(project::connection).orElse(null),
                    table.orElse(
                            new TableName(null, name.replaceAll("[-.]", "_").toUpperCase(Locale.ROOT) + "_ERR")));
        } else {
            errors.refuse(
                    "connection", "a load's error table is beside its target, so that statuses commit with the data.");
            TableName named = table.orElse(new TableName(null, load.table().name() + "_ERR"));
            location = new TableLocation(
                    load.connection(), named.schema() == null ? load.table().sibling(named.name()) : named);
        }
        return new ErrorsConfig(
                errors.get("limit").parsed(RejectLimit::parse),
                location,
                errors.find("tag").map(Setting::text).orElse(name));
    }
}
