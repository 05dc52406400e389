package dev.tranche.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tranche.config.PrivateFiles;
import dev.tranche.config.Project;
import dev.tranche.config.ServerConfig;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.row.Sha256;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Who may use the API. Credentials travel only in the Authorization header and never in a cookie, so another site's
 * page cannot borrow a browser's.
 */
final class Access {
    private static final Duration SESSION_LIFETIME = Duration.ofHours(12);

    enum Rights {
        NONE,
        READ,
        ALL
    }

    private final String token;
    private final @Nullable String readToken;

    private final SignInLinks links;

    /** By the hash of its key, when each browser that came by a link must sign in again. */
    private final Map<String, Instant> sessions = new ConcurrentHashMap<>();

    Access(Project project, ServerConfig config) {
        links = new SignInLinks(project);
        readToken = config.readToken();
        token = config.token() != null
                ? config.token()
                : project.secrets().remember(stored(project.folder().resolve("var/token")));
    }

    private static String stored(Path file) {
        try {
            if (!Files.exists(file) || Files.readString(file).isBlank()) {
                Files.deleteIfExists(file);
                Files.writeString(PrivateFiles.ensure(file), random() + "\n");
            }
            return Files.readString(file).strip();
        } catch (IOException e) {
            throw OperationFailedException.cannot("keep the token in " + file, e);
        }
    }

    static String random() {
        byte[] bytes = new byte[24];
        new SecureRandom().nextBytes(bytes);
        return HexFormat.of().formatHex(bytes);
    }

    /** {@code newKey} is given the key that takes the place of a link's, which this request has spent. */
    Rights rightsOf(@Nullable String authorization, Consumer<String> newKey) {
        if (authorization == null || !authorization.regionMatches(true, 0, "Bearer ", 0, 7)) {
            return Rights.NONE;
        }
        String given = authorization.substring(7).strip();
        sessions.values().removeIf(Instant.now()::isAfter);
        if (same(given, token) || sessions.containsKey(Sha256.of(given))) {
            return Rights.ALL;
        }
        if (readToken != null && same(given, readToken)) {
            return Rights.READ;
        }
        boolean isLink = links.spend(given);
        if (isLink) {
            String key = random();
            sessions.put(Sha256.of(key), Instant.now().plus(SESSION_LIFETIME));
            newKey.accept(key);
        }
        return isLink ? Rights.ALL : Rights.NONE;
    }

    /** In constant time, and by hash so that not even the length shows. */
    private static boolean same(String given, String expected) {
        return MessageDigest.isEqual(
                Sha256.of(given).getBytes(UTF_8), Sha256.of(expected).getBytes(UTF_8));
    }
}
