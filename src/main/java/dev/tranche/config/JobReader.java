package dev.tranche.config;

import dev.tranche.row.WindowUnit;
import java.util.Locale;

/** Reads one job file. */
final class JobReader {
    private static final int MOST_PARALLEL = 64;

    private final Project project;
    private final String name;
    private final Setting job;

    JobReader(Project project, String name, Setting job) {
        this.project = project;
        this.name = name;
        this.job = job;
    }

    Job read() {
        job.withKeys(
                "source", "window", "columns", "ignore", "export", "errors", "parallel", "time-zone", "allow-empty");
        return new Job(
                name,
                job.find("time-zone").map(Project::zone).orElseGet(project::zone),
                source(job.get("source")),
                job.find("window").map(this::window).orElse(null),
                job.findOrEmpty("columns").entries().entrySet().stream()
                        .map(column -> ColumnConfig.read(column.getKey(), column.getValue(), project::sql))
                        .toList(),
                job.texts("ignore"),
                OutputReader.read(job.get("export"), project),
                errors(job.findOrEmpty("errors")),
                job.find("parallel")
                        .map(parallel -> parallel.integer(1, MOST_PARALLEL))
                        .orElse(Math.min(4, Runtime.getRuntime().availableProcessors())),
                job.flag("allow-empty", false));
    }

    private Source source(Setting source) {
        source.withKeys("connection", "table", "query", "where");
        return new Source(
                project.connection(source.get("connection")),
                source.oneOf("table", "query").equals("table")
                        ? new Source.Table(source.get("table").parsed(TableName::parse))
                        : new Source.Query(filter(source.get("query"))),
                source.find("where").map(this::filter).orElse(null));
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

    private WindowConfig window(Setting window) {
        window.withKeys("column", "lookup", "every", "from", "to", "freeze-before", "undated");
        return new WindowConfig(
                window.get("column").text(),
                window.find("lookup").map(JobReader::lookup).orElse(null),
                window.get("every").choice(WindowUnit.class),
                window.find("from").map(project::date).orElse(null),
                window.find("to").map(project::date).orElse(null),
                window.find("freeze-before").map(project::date).orElse(null),
                window.find("undated")
                        .map(undated -> undated.choice("include", "skip").equals("include"))
                        .orElse(true));
    }

    private static WindowConfig.Lookup lookup(Setting lookup) {
        lookup.withKeys("table", "key", "date");
        return new WindowConfig.Lookup(
                lookup.get("table").parsed(TableName::parse),
                lookup.get("key").text(),
                lookup.get("date").text());
    }

    private ErrorsConfig errors(Setting errors) {
        errors.withKeys("limit", "table", "tag", "connection");
        return new ErrorsConfig(
                errors.find("limit")
                        .map(limit -> limit.parsed(RejectLimit::parse))
                        .orElse(new RejectLimit.Count(0)),
                new TableLocation(
                        errors.find("connection").map(project::connection).orElse(null),
                        errors.find("table")
                                .map(table -> table.parsed(TableName::parse))
                                .orElse(new TableName(
                                        null, name.replaceAll("[-.]", "_").toUpperCase(Locale.ROOT) + "_ERR"))),
                errors.find("tag").map(Setting::text).orElse(name));
    }
}
