package dev.tranche.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tranche.config.Project;
import dev.tranche.config.ServerConfig;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.row.Sha256;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * Who may use the API. Credentials travel only in the Authorization header and never in a cookie, so another site's
 * page cannot borrow a browser's.
 */
final class Access {
    private static final Duration LINK_LIFETIME = Duration.ofHours(12);

    private final String token;

    /** The printed link may end up in a log, so it has a key of its own, which soon lapses. */
    private final String linkKey = random();

    private final Instant linkLapses = Instant.now().plus(LINK_LIFETIME);

    Access(Project project, ServerConfig config) {
        token = config.token() != null
                ? config.token()
                : project.secrets().remember(stored(project.folder().resolve("var/token")));
    }

    private static String stored(Path file) {
        try {
            if (!Files.exists(file) || Files.readString(file).isBlank()) {
                Files.deleteIfExists(file);
                Files.createFile(
                        file, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
                Files.writeString(file, random() + "\n");
            }
            return Files.readString(file).strip();
        } catch (IOException e) {
            throw OperationFailedException.cannot("keep the token in " + file, e);
        }
    }

    private static String random() {
        byte[] bytes = new byte[24];
        new SecureRandom().nextBytes(bytes);
        return HexFormat.of().formatHex(bytes);
    }

    String linkKey() {
        return linkKey;
    }

    boolean allows(@Nullable String authorization) {
        if (authorization == null || !authorization.regionMatches(true, 0, "Bearer ", 0, 7)) {
            return false;
        }
        String given = authorization.substring(7).strip();
        return same(given, token) || (same(given, linkKey) && Instant.now().isBefore(linkLapses));
    }

    /** In constant time, and by hash so that not even the length shows. */
    private static boolean same(String given, String expected) {
        return MessageDigest.isEqual(
                Sha256.of(given).getBytes(UTF_8), Sha256.of(expected).getBytes(UTF_8));
    }
}
