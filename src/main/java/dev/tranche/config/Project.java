package dev.tranche.config;

import static java.util.Objects.requireNonNull;

import dev.tranche.problem.ConfigException;
import dev.tranche.problem.Secrets;
import dev.tranche.problem.Suggestions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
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

    private final Path folder;
    private final Environment environment;
    private final Setting root;
    private final Map<String, Setting> connections;
    private final Map<String, Setting> stores;
    private final Map<String, Setting> parameters;

    public Project(Path folder, Environment environment) {
        this.folder = folder.toAbsolutePath().normalize();
        this.environment = environment;
        if (!Files.isRegularFile(this.folder.resolve(MAIN_FILE))) {
            throw new ConfigException("There is no " + MAIN_FILE + " in " + this.folder
                    + ". Name the project with --project DIR; `tranche demo` builds a sample.");
        }
        root = YamlFile.read(this.folder.resolve(MAIN_FILE), MAIN_FILE, environment::expand, environment.secrets())
                .withKeys("time-zone", "connections", "stores", "parameters", "parameter-table", "ledger", "server");
        connections = section("connections");
        stores = section("stores");
        parameters = section("parameters");
        connections.values().forEach(ConnectionConfig::withKeys);
        stores.values().forEach(StoreReader::withKeys);
        parameters.forEach(this::checkParameter);
        root.find("parameter-table").ifPresent(table -> table.withKeys("connection", "table"));
        root.findOrEmpty("ledger").withKeys("connection", "keep");
        ServerConfig.withKeys(root.findOrEmpty("server"));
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
            setting.withKeys("connection", "sql");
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
        return root.find("time-zone").map(Project::zone).orElse(ZoneOffset.UTC);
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
        Optional<Setting> setting = root.find("parameter-table");
        return new TableLocation(
                setting.flatMap(table -> table.find("connection"))
                        .map(this::connection)
                        .orElse(null),
                setting.flatMap(table -> table.find("table"))
                        .map(table -> table.parsed(TableName::parse))
                        .orElse(new TableName(null, "REMOTE_PARAM_DATES")));
    }

    public ServerConfig server() {
        return ServerConfig.read(root.findOrEmpty("server"));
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
        return root.findOrEmpty("ledger").find("keep").map(Setting::duration).orElse(Duration.ofDays(90));
    }

    public JobFiles jobFiles() {
        return new JobFiles(this, environment);
    }

    public Job job(String name) {
        return jobFiles().job(name);
    }

    public ConnectionConfig connectionNamed(String name) {
        return ConnectionConfig.read(name, named("connection", name, connections), secrets());
    }

    public StoreConfig storeNamed(String name) {
        return StoreReader.read(name, named("store", name, stores), folder);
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
        return StoreReader.read(name.text(), name.reference("store", stores), folder);
    }

    DateExpression date(Setting setting) {
        return setting.parsed(text -> DateExpression.parse(text, parameterNames()));
    }

    UserSql sql(Setting setting) {
        return setting.parsed(text -> UserSql.parse(text, parameterNames()));
    }

    UserSql statement(Setting setting) {
        return setting.parsed(text -> UserSql.parseStatement(text, parameterNames()));
    }
}
