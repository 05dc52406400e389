package dev.tranche.config;

import static dev.tranche.config.Key.optional;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A project's {@code server}.
 *
 * @param token null to have one generated
 * @param readToken null where there is no read-only view
 * @param mostRuns how many jobs run at once; the others wait
 * @param settle how long a dropped file must stay unchanged before it is taken
 */
public record ServerConfig(
        String host,
        int port,
        @Nullable String token,
        @Nullable String readToken,
        int mostRuns,
        Duration settle) {
    static final Shape.Section KEYS = Shape.section(
            optional("host", Shape.TEXT, "The address to listen on.").byDefault("127.0.0.1"),
            optional("port", new Shape.Whole(0, 65_535), "The port to listen on, or 0 for any free one.")
                    .byDefault("8080"),
            optional("token", Shape.TEXT, "The bearer token of the API, in printable ASCII with no blanks.")
                    .otherwise("generated into `var/token`"),
            optional("read-token", Shape.TEXT, "A second token, which changes nothing and sees no row's values.")
                    .otherwise("none"),
            optional("max-runs", new Shape.Whole(1, 1000), "How many jobs run at once while the others wait.")
                    .byDefault("4"),
            optional("settle-time", Shape.DURATION, "How long a dropped file must stay unchanged before it is taken.")
                    .byDefault("3s"));

    static ServerConfig read(Setting server) {
        String token = token(server, "token", "have one generated");
        String readToken = token(server, "read-token", "have no read-only view");
        if (readToken != null && readToken.equals(token)) {
            throw server.get("read-token")
                    .wrong("this must differ from `token`, or its holders could change everything.");
        }
        return new ServerConfig(
                server.get("host").text(),
                server.get("port").integer(),
                token,
                readToken,
                server.get("max-runs").integer(),
                server.get("settle-time").duration());
    }

    @Override
    public String toString() {
        return host + ":" + port;
    }

    private static @Nullable String token(Setting server, String key, String without) {
        String token = server.find(key).map(Setting::secret).orElse(null);
        if (token != null && !token.matches("\\p{Graph}+")) {
            throw server.get(key)
                    .wrong("a token is printable ASCII with no blanks. Leave the key out to " + without + ".");
        }
        return token;
    }
}
