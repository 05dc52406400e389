package dev.tranche.config;

import static dev.tranche.config.Key.optional;
import static dev.tranche.config.Key.required;
import static java.util.Objects.requireNonNull;

import dev.tranche.problem.ConfigException;
import dev.tranche.problem.Secrets;
import dev.tranche.problem.Suggestions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A project folder and its {@code config/tranche.yaml}.
 *
 * <p>Keys are checked at once, but values only when a job asks for them: an unset variable must not stop the jobs that
 * do not use it.
 */
public final class Project {
    private static final String MAIN_FILE = "config/tranche.yaml";

    private static final Shape.Section QUERIED_PARAMETER = Shape.section(
            required("connection", Shape.CONNECTION, "Where the query runs."),
            required("sql", Shape.SQL, "A query that gives one date or timestamp."));

    private static final Shape.Section PARAMETER_TABLE = Shape.section(
            optional("connection", Shape.CONNECTION, "The database that holds the table.")
                    .otherwise("the ledger's database"),
            optional("table", Shape.TABLE, "The table's name.").byDefault("REMOTE_PARAM_DATES"));

    private static final Shape.Section LEDGER = Shape.section(
            optional("connection", Shape.CONNECTION, "A PostgreSQL database that holds the ledger.")
                    .otherwise("the file `var/ledger.db`"),
            optional("keep", Shape.DURATION, "How long the server keeps the history of runs.")
                    .byDefault("90d"));

    static final Shape.Section KEYS = Shape.section(
            optional("time-zone", Shape.ZONE, "The calendar of windows, date expressions and schedules.")
                    .byDefault("UTC"),
            optional("connections", new Shape.Named(ConnectionConfig.KEYS), "The databases."),
            optional(
                    "stores",
                    new Shape.Named(StoreReader.KEYS),
                    "The folders, buckets and SFTP servers that files go to or come from."),
            optional("catalogs", new Shape.Named(CatalogConfig.KEYS), "The catalogs that list Iceberg tables."),
            optional(
                    "parameters",
                    new Shape.Named(new Shape.Either(Shape.DATE, QUERIED_PARAMETER)),
                    "Named dates, each a date expression, the word `stored` or a query."),
            optional("defaults", new Shape.JobLayer(), "Keys that lie beneath every job."),
            optional("parameter-table", PARAMETER_TABLE, "Where the values of parameters are kept."),
            optional("ledger", LEDGER, "Where runs are recorded."),
            optional("server", ServerConfig.KEYS, "The settings of `tranche serve`."),
            optional("cluster", ClusterConfig.KEYS, "Spreads schedules and exports over several machines."));

    private final Path folder;
    private final Environment environment;
    private final Setting root;
    private final Map<String, Setting> connections;
    private final Map<String, Setting> stores;
    private final Map<String, Setting> parameters;
    private final JobFiles jobFiles;

    public Project(Path folder, Environment environment) {
        this.folder = folder.toAbsolutePath().normalize();
        this.environment = environment;
        if (!Files.isRegularFile(this.folder.resolve(MAIN_FILE))) {
            throw new ConfigException("There is no " + MAIN_FILE + " in " + this.folder
                    + ". Name the project with --project DIR; `tranche demo` builds a sample.");
        }
        root = YamlFile.read(this.folder.resolve(MAIN_FILE), MAIN_FILE, KEYS, this::expand, environment.secrets())
                .withKeys();
        connections = section("connections");
        stores = section("stores");
        parameters = section("parameters");
        connections.values().forEach(Setting::withKeys);
        stores.values().forEach(Setting::withKeys);
        section("catalogs").values().forEach(Setting::withKeys);
        parameters.forEach(this::checkParameter);
        root.findOrEmpty("parameter-table").withKeys();
        root.findOrEmpty("ledger").withKeys();
        root.findOrEmpty("server").withKeys();
        root.find("cluster").ifPresent(Setting::withKeys);
        Setting defaults = root.findOrEmpty("defaults").withKeys();
        for (String key : List.of("needs", "command", "overrides")) {
            defaults.refuse(key, "this belongs in a job's own file.");
        }
        jobFiles = new JobFiles(this, defaults);
    }

    String expand(String text) {
        return environment.expand(text, folder);
    }

    /** What a run takes for the present. */
    public Instant now() {
        return environment.clock().instant().truncatedTo(ChronoUnit.MILLIS);
    }

    private Map<String, Setting> section(String key) {
        return root.find(key).map(Setting::entries).orElse(Map.of());
    }

    private void checkParameter(String name, Setting setting) {
        if (!name.matches("[A-Za-z_]\\w{0,127}") || DateExpression.KEYWORDS.contains(name.toLowerCase(Locale.ROOT))) {
            throw setting.wrong("a parameter's name has only letters, digits and `_`, and is not `now` or `today`.");
        }
        if (parameters.keySet().stream().filter(name::equalsIgnoreCase).count() > 1) {
            throw setting.wrong("another parameter's name differs only in case.");
        }
        if (setting.isMapping()) {
            setting.withKeys();
        }
    }

    public Path folder() {
        return folder;
    }

    public Path inbox(String job) {
        return folder.resolve("inbox").resolve(job);
    }

    public Secrets secrets() {
        return environment.secrets();
    }

    public ZoneId zone() {
        return zone(root.get("time-zone"));
    }

    static ZoneId zone(Setting setting) {
        String name = setting.text().strip();
        try {
            return ZoneId.of(name).normalized();
        } catch (DateTimeException e) {
            throw setting.wrong(
                    "`" + name + "` is not a time zone." + Suggestions.didYouMean(name, ZoneId.getAvailableZoneIds()));
        }
    }

    public Set<String> parameterNames() {
        return parameters.keySet();
    }

    public Parameter parameter(String name) {
        Setting setting = requireNonNull(parameters.get(name));
        if (setting.isMapping()) {
            return new Parameter.Queried(connection(setting.get("connection")), sql(setting.get("sql")));
        }
        return setting.text().strip().equalsIgnoreCase("stored")
                ? new Parameter.Stored()
                : new Parameter.Computed(date(setting));
    }

    public TableLocation parameterTable() {
        Setting table = root.findOrEmpty("parameter-table");
        return new TableLocation(
                table.find("connection").map(this::connection).orElse(null),
                table.get("table").parsed(TableName::parse));
    }

    public ServerConfig server() {
        return ServerConfig.read(root.findOrEmpty("server"));
    }

    public boolean isClustered() {
        return root.find("cluster").isPresent();
    }

    public ClusterConfig cluster() {
        Setting cluster = root.find("cluster")
                .orElseThrow(() -> new ConfigException(
                        MAIN_FILE + " has no `cluster`. Add one, such as `cluster: {broker: \"tcp://host:61616\"}`."));
        if (ledgerConnection().isEmpty()) {
            throw cluster.wrong("a cluster shares its ledger. Add `ledger: {connection: NAME}`, on PostgreSQL.");
        }
        return ClusterConfig.read(cluster, secrets());
    }

    /** Empty where the ledger is the project's own file. */
    public Optional<ConnectionConfig> ledgerConnection() {
        return root.findOrEmpty("ledger").find("connection").map(name -> {
            ConnectionConfig connection = connection(name);
            if (!connection.url().startsWith("jdbc:postgresql:")) {
                throw name.wrong("a shared ledger needs PostgreSQL.");
            }
            return connection;
        });
    }

    /** How long the server keeps the history of runs. */
    public Duration ledgerKeep() {
        return root.findOrEmpty("ledger").get("keep").duration();
    }

    public JobFiles jobFiles() {
        return jobFiles;
    }

    /** For a family's job, this goes by its name alone. A workspace asks the source which table it is. */
    public Job job(String name) {
        return jobFiles().job(name);
    }

    public ConnectionConfig connectionNamed(String name) {
        return ConnectionConfig.read(name, named("connection", name, connections), secrets());
    }

    public StoreConfig storeNamed(String name) {
        return StoreReader.read(name, named("store", name, stores), folder);
    }

    public Set<String> connectionNames() {
        return connections.keySet();
    }

    public Set<String> storeNames() {
        return stores.keySet();
    }

    private static Setting named(String what, String name, Map<String, Setting> section) {
        Setting found = section.get(name);
        if (found == null) {
            throw new ConfigException("There is no " + what + " `" + name + "` in " + MAIN_FILE + "."
                    + Suggestions.didYouMean(name, section.keySet()));
        }
        return found;
    }

    ConnectionConfig connection(Setting name) {
        return ConnectionConfig.read(name.text(), name.reference("connection", connections), secrets());
    }

    StoreConfig store(Setting name) {
        StoreConfig store = storeToRead(name);
        if (store instanceof StoreConfig.Sftp) {
            throw name.wrong("an SFTP store can only be read, as a job's `source.store`.");
        }
        return store;
    }

    /** Apart from the server's other keys, whose variables a command need not have. */
    Duration settleTime() {
        return root.findOrEmpty("server").get("settle-time").duration();
    }

    StoreConfig storeToRead(Setting name) {
        return StoreReader.read(name.text(), name.reference("store", stores), folder);
    }

    CatalogConfig catalog(Setting name) {
        return CatalogConfig.read(name.text(), name.reference("catalog", section("catalogs")), secrets());
    }

    DateExpression date(Setting setting) {
        return setting.parsed(text -> DateExpression.parse(text, parameterNames()));
    }

    UserSql sql(Setting setting) {
        return setting.parsed(text -> UserSql.parse(text, parameterNames()));
    }

    UserSql columnSql(Setting setting) {
        environment.rememberVariablesIn(setting.asWritten());
        return sql(setting);
    }

    UserSql statement(Setting setting) {
        return setting.parsed(text -> UserSql.parseStatement(text, parameterNames()));
    }
}
