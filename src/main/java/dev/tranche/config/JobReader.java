package dev.tranche.config;

import static dev.tranche.config.Key.optional;
import static dev.tranche.config.Key.required;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads one job file. */
final class JobReader {
    private static final Shape.Section SOURCE = Shape.section(
            optional("connection", Shape.CONNECTION, "The database to read, required but for `files`."),
            optional("table", Shape.TABLE, "The table or view to read."),
            optional(
                    "tables",
                    Shape.TABLE,
                    "A name with exactly one `*`, which makes a job of each table that matches."),
            optional("except", new Shape.Many(Shape.TEXT), "Names or patterns to leave out of `tables`."),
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

    static final Shape.Section KEYS = Shape.section(
            required("source", SOURCE, "Where the rows come from."),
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
            optional("parallel", new Shape.Whole(1, 64), "How many windows an export reads at a time.")
                    .otherwise("the core count, at most 4; in a cluster, 4"),
            optional("time-zone", Shape.ZONE, "The calendar of this job's windows, date expressions and schedule.")
                    .otherwise("the project's"),
            optional("allow-empty", Shape.FLAG, "Lets a run that finds no rows empty what was published or loaded.")
                    .byDefault("false"),
            optional("schedule", new Shape.Text("cron expression"), "When the server runs the job."),
            optional("notify", new Shape.Many(Notification.KEYS), "Webhooks to tell of runs."));

    private final Project project;
    private final String name;
    private final String file;
    private final String member;
    private final Setting job;

    /** {@code member} is what {@code *} matched, for a job of a family. */
    JobReader(Project project, String name, String file, String member, Setting job) {
        this.file = file;
        this.member = member;
        this.project = project;
        this.name = name;
        this.job = job;
    }

    static Setting withKeys(Setting job) {
        job.withKeys();
        job.get("source").withKeys();
        return job;
    }

    Job read() {
        withKeys(job);
        ZoneId zone = job.find("time-zone").map(Project::zone).orElseGet(project::zone);
        Source source = source(job.get("source"));
        LoadConfig load = load().orElse(null);
        return new Job(
                name,
                zone,
                source,
                job.find("window").map(window -> window(window, source, load)).orElse(null),
                columns(source, load),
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
                job.find("schedule")
                        .map(cron -> cron.parsed(text -> Schedule.parse(text, zone)))
                        .orElse(null),
                job.items("notify").stream().map(Notification::read).toList());
    }

    Optional<LoadConfig> load() {
        return job.oneOf("export", "load").equals("load")
                ? Optional.of(
                        LoadConfig.read(job.get("load"), job.find("window").isPresent(), project))
                : Optional.empty();
    }

    private Source source(Setting source) {
        String kind = source.oneOf("table", "tables", "query", "files");
        if (!kind.equals("tables")) {
            source.refuse("except", "this goes with `tables`.");
        }
        for (String key :
                kind.equals("files") ? List.of("connection", "where", "snapshot") : FileSourceReader.KEYS.names()) {
            source.refuse(key, "this does not go with `" + kind + "`.");
        }
        if (kind.equals("files")) {
            return FileSourceReader.read(source);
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
        TableFamily family = TableFamily.read(file, source, project);
        TableName table = family.tableOf(member);
        if (!family.jobFor(table.name()).equals(Optional.of(name))) {
            throw source.get("tables")
                    .wrong(
                            member.isEmpty()
                                    ? "this file is many jobs; name one, as " + file + ".NAME."
                                    : "job " + name + " is not among these tables.");
        }
        return table;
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
