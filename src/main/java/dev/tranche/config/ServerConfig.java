package dev.tranche.config;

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
    static Setting withKeys(Setting server) {
        return server.withKeys("host", "port", "token", "max-runs", "settle-time");
    }

    static ServerConfig read(Setting server) {
        String token = server.find("token").map(Setting::secret).orElse(null);
        if (token != null && !token.matches("\\p{Graph}+")) {
            throw server.get("token")
                    .wrong("a token is printable ASCII with no blanks. Leave the key out to have one generated.");
        }
        return new ServerConfig(
                server.find("host").map(Setting::text).orElse("127.0.0.1"),
                server.find("port").map(port -> port.integer(0, 65_535)).orElse(8080),
                token,
                server.find("max-runs").map(most -> most.integer(1, 1000)).orElse(4),
                server.find("settle-time").map(Setting::duration).orElse(Duration.ofSeconds(3)));
    }

    @Override
    public String toString() {
        return host + ":" + port;
    }
}
