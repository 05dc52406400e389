package dev.tranche.config;

import static dev.tranche.config.Key.optional;
import static dev.tranche.config.Key.required;

import dev.tranche.problem.Secrets;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One entry of {@code catalogs}.
 *
 * @param properties in Iceberg's own names, with the address and the credentials among them
 * @param database null for a REST catalog
 */
public record CatalogConfig(
        String name,
        Map<String, String> properties,
        @Nullable ConnectionConfig database) {
    private static final Pattern SECRET_NAME =
            Pattern.compile("(?i).*(pass|pwd|secret|token$|key|credential|authorization).*");
    private static final String FOR_THE_DRIVER = "jdbc.";
    private static final Set<String> ICEBERGS_OWN =
            Set.of("jdbc.schema-version", "jdbc.strict-mode", "jdbc.init-catalog-tables");
    private static final Duration JDBC_TIMEOUT = Duration.ofMinutes(1);

    static final Shape.Section KEYS = Shape.section(
            required(
                    "type",
                    Shape.choice("rest", "jdbc"),
                    "Iceberg's REST protocol, or its catalog tables in a database."),
            required("url", Shape.TEXT, "The service's `https://` address, or a JDBC URL."),
            optional("user", Shape.TEXT, "The database's account, or that of HTTP basic authentication."),
            optional("password", Shape.TEXT, "The account's password."),
            optional("token", Shape.TEXT, "A bearer token, for `rest`."),
            optional("credential", Shape.TEXT, "An OAuth2 client's `ID:SECRET`, for `rest`."),
            optional(
                    "properties",
                    new Shape.Named(Shape.TEXT),
                    "Further catalog properties in Iceberg's names, such as `warehouse`."));

    static CatalogConfig read(String name, Setting setting, Secrets secrets) {
        var properties = new HashMap<String, String>();
        setting.withKeys()
                .findOrEmpty("properties")
                .entries()
                .forEach((key, value) ->
                        properties.put(key, SECRET_NAME.matcher(key).matches() ? value.secret() : value.text()));
        CatalogConfig catalog = setting.get("type").choice().equals("rest")
                ? rest(name, setting, properties)
                : jdbc(name, setting, properties, secrets);
        // A server may quote the secret without the client's id.
        secrets.remember(properties.getOrDefault("credential", "").replaceFirst("^[^:]*:", ""));
        return catalog;
    }

    private static CatalogConfig rest(String name, Setting setting, Map<String, String> properties) {
        properties.put("uri", setting.get("url").httpAddress().toString());
        for (String key : List.of("token", "credential")) {
            setting.find(key).ifPresent(value -> properties.put(key, value.secret()));
        }
        if (setting.find("user").or(() -> setting.find("password")).isPresent()) {
            properties.put("rest.auth.type", "basic");
            properties.put("rest.auth.basic.username", setting.get("user").text());
            properties.put("rest.auth.basic.password", setting.get("password").secret());
        }
        return new CatalogConfig(name, properties, null);
    }

    private static CatalogConfig jdbc(String name, Setting setting, Map<String, String> properties, Secrets secrets) {
        Stream.of("token", "credential").forEach(key -> setting.refuse(key, "this goes with `type: rest`."));
        String url = setting.get("url").text();
        ConnectionConfig.rememberSecretsIn(url, secrets);
        if (!url.startsWith("jdbc:")) {
            throw setting.get("url")
                    .wrong("a JDBC URL starts with `jdbc:`, as in jdbc:postgresql://host:5432/database.");
        }
        var driver = new HashMap<String, String>();
        properties.forEach((key, value) -> {
            if (key.startsWith(FOR_THE_DRIVER) && !ICEBERGS_OWN.contains(key)) {
                driver.put(key.substring(FOR_THE_DRIVER.length()), value);
            }
        });
        setting.find("user").ifPresent(user -> driver.put("user", user.text()));
        setting.find("password").ifPresent(password -> driver.put("password", password.secret()));
        properties.put("uri", url);
        return new CatalogConfig(
                name, properties, new ConnectionConfig("of catalog " + name, url, driver, 8, JDBC_TIMEOUT));
    }

    @Override
    public String toString() {
        return "catalog " + name;
    }
}
