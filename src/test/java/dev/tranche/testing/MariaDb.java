package dev.tranche.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.springframework.util.FileSystemUtils;

/** A database of its own for each test, on one real MariaDB server for the whole JVM. Skips the test if there is none. */
public final class MariaDb extends TestDatabase {
    private static final String NAME = "mariadbd";
    private static int databases;
    private static int port;

    private MariaDb(String database) {
        super("jdbc:mariadb://127.0.0.1:" + port + "/" + database, "root", null);
    }

    public static synchronized MariaDb newDatabase() {
        if (port == 0) {
            Optional<Path> server = Stream.of((System.getenv("PATH") + ":/usr/sbin").split(":"))
                    .map(folder -> Path.of(folder, NAME))
                    .filter(Files::isExecutable)
                    .findFirst();
            if (server.isEmpty()) {
                System.err.println("Skipping a MariaDB test: there is no " + NAME + ". Install mariadb-server.");
                Assumptions.abort(NAME + " is not installed");
            }
            try {
                start(server.get());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        String name = "test" + ++databases;
        try (var admin = new MariaDb("")) {
            admin.execute("CREATE DATABASE " + name + " CHARACTER SET utf8mb4");
        }
        return new MariaDb(name);
    }

    /** The server is lax and not in UTC, so that Tranche has to make its own settings. */
    private static void start(Path server) throws IOException {
        Path folder = Files.createTempDirectory("tranche-mariadb");
        Path log = folder.resolve("log");
        List<String> common = List.of(
                "--no-defaults",
                "--user=" + System.getProperty("user.name"),
                "--datadir=" + folder.resolve("data"),
                "--innodb-log-file-size=16M",
                "--debug-no-sync");
        Process install =
                launch("mariadb-install-db", common, log, "--auth-root-authentication-method=normal", "--skip-test-db");
        assertThat(install.onExit().join().exitValue())
                .as(Files.readString(log))
                .isZero();
        try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        Process process = launch(
                server.toString(),
                common,
                log,
                "--bind-address=127.0.0.1",
                "--port=" + port,
                "--socket=" + folder.resolve("socket"),
                "--skip-name-resolve",
                "--innodb-flush-log-at-trx-commit=0",
                "--sql-mode=",
                "--default-time-zone=+05:00");
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            process.destroyForcibly().onExit().join();
            FileSystemUtils.deleteRecursively(folder.toFile());
        }));
        Await.until(() -> !process.isAlive() || answers());
        assertThat(process.isAlive()).as(Files.readString(log)).isTrue();
    }

    private static Process launch(String program, List<String> common, Path log, String... more) throws IOException {
        var command = new ArrayList<>(List.of(program));
        command.addAll(common);
        command.addAll(List.of(more));
        return new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
    }

    private static boolean answers() {
        try (var admin = new MariaDb("")) {
            return admin.count("DUAL") == 1;
        } catch (IllegalStateException notYet) {
            return false;
        }
    }
}
