package dev.tranche.config;

import static dev.tranche.config.Key.optional;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A project's {@code server}.
 *
 * @param token null to have one generated
 * @param mostRuns how many jobs run at once; the others wait
 * @param settle how long a dropped file must stay unchanged before it is taken
 */
public record ServerConfig(String host, int port, @Nullable String token, int mostRuns, Duration settle) {
    static final Shape.Section KEYS = Shape.section(
            optional("host", Shape.TEXT, "The address to listen on.").byDefault("127.0.0.1"),
            optional("port", new Shape.Whole(0, 65_535), "The port to listen on, or 0 for any free one.")
                    .byDefault("8080"),
            optional("token", Shape.TEXT, "The bearer token of the API, in printable ASCII with no blanks.")
                    .otherwise("generated into `var/token`"),
            optional("max-runs", new Shape.Whole(1, 1000), "How many jobs run at once while the others wait.")
                    .byDefault("4"),
            optional("settle-time", Shape.DURATION, "How long a dropped file must stay unchanged before it is taken.")
                    .byDefault("3s"));

    static ServerConfig read(Setting server) {
        String token = server.find("token").map(Setting::secret).orElse(null);
        if (token != null && !token.matches("\\p{Graph}+")) {
            throw server.get("token")
                    .wrong("a token is printable ASCII with no blanks. Leave the key out to have one generated.");
        }
        return new ServerConfig(
                server.get("host").text(),
                server.get("port").integer(),
                token,
                server.get("max-runs").integer(),
                server.get("settle-time").duration());
    }

    @Override
    public String toString() {
        return host + ":" + port;
    }
}
