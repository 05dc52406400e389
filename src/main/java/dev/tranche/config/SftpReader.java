package dev.tranche.config;

import static dev.tranche.config.Key.optional;

import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a store whose address starts with {@code sftp://}. */
final class SftpReader {
    private static final Pattern URL = Pattern.compile(
            "sftp://(?:(?<user>[^:/]+)@)?(?<host>[A-Za-z0-9._-]+|\\[[0-9A-Fa-f:]+])(?::(?<port>\\d{1,5}))?(?<path>/[^@]*?)?/*");

    static final Shape.Section KEYS = Shape.section(
            optional("user", Shape.TEXT, "The account on an SFTP server.").otherwise("the one in `url`"),
            optional("password", Shape.TEXT, "Its password."),
            optional(
                    "key", new Shape.Text("path"), "The file of its private key, in place of `password` or beside it."),
            optional("passphrase", Shape.TEXT, "The passphrase of `key`."),
            optional(
                    "known-hosts",
                    new Shape.Text("path"),
                    "A file with the server's public key, as `ssh-keyscan` prints it. Required for SFTP."));

    private SftpReader() {}

    static StoreConfig.Sftp read(String name, Setting store, Path projectFolder) {
        Matcher url = URL.matcher(store.get("url").text());
        int port = url.matches() ? Integer.parseInt(Objects.requireNonNullElse(url.group("port"), "22")) : 0;
        if (port < 1 || port > 65_535) {
            // The address is not shown, since it may have a password in it.
            throw store.get("url")
                    .wrong("expected sftp://user@host:22/folder, with no password in it. That goes under `password`.");
        }
        String host = url.group("host").replaceAll("[\\[\\]]", "");
        if (store.find("password").isEmpty() && store.find("key").isEmpty()) {
            throw store.wrong("an SFTP store needs `password` or `key`.");
        }
        if (store.find("known-hosts").isEmpty()) {
            throw store.wrong("an SFTP store needs `known-hosts`, a file with the server's key. `ssh-keyscan -p " + port
                    + " " + host + " > config/known_hosts` makes one; check its fingerprint with the server's owner.");
        }
        String path = Objects.requireNonNullElse(url.group("path"), "/~");
        return new StoreConfig.Sftp(
                name,
                host,
                port,
                url.group("user") != null && store.find("user").isEmpty()
                        ? url.group("user")
                        : store.get("user").text(),
                (path.equals("/") ? path : path + "/").replaceFirst("^/~/", ""),
                store.find("password").map(Setting::secret).orElse(null),
                store.find("key").map(key -> file(key, projectFolder)).orElse(null),
                store.find("passphrase").map(Setting::secret).orElse(null),
                file(store.get("known-hosts"), projectFolder));
    }

    private static Path file(Setting setting, Path projectFolder) {
        if (setting.text().contains("PRIVATE KEY")
                || setting.text().contains("\n")
                || setting.text().length() > 255) {
            throw setting.wrong("expected the path of a file, and not its content.");
        }
        Path file = projectFolder
                .resolve(setting.text()
                        .replaceFirst("^~(?=/)", Matcher.quoteReplacement(System.getProperty("user.home"))))
                .normalize();
        if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
            throw setting.wrong(
                    "there is no file " + file + " that can be read. A relative path starts at the project's folder.");
        }
        return file;
    }
}
