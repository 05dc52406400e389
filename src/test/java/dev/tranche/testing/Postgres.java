package dev.tranche.testing;

import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;

/** A database of its own for each test, on one real PostgreSQL server for the whole JVM. */
public final class Postgres extends TestDatabase {
    private static final AtomicInteger DATABASES = new AtomicInteger();
    private static EmbeddedPostgres server;

    private Postgres(String url) {
        super(url, "postgres", null);
    }

    public static Postgres newDatabase() {
        return newDatabase("");
    }

    public static synchronized Postgres newDatabase(String options) {
        String name = "test" + DATABASES.incrementAndGet();
        try (var admin = new Postgres(urlOf("postgres"))) {
            admin.execute("CREATE DATABASE " + name + " " + options);
        }
        return new Postgres(urlOf(name));
    }

    private static String urlOf(String database) {
        return "jdbc:postgresql://127.0.0.1:" + server().getPort() + "/" + database;
    }

    private static EmbeddedPostgres server() {
        if (server == null) {
            try {
                // Every user but postgres must give its password.
                Path rules = Files.writeString(
                        readableFolder().resolve("pg_hba.conf"),
                        "host all postgres 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 md5\n");
                server = EmbeddedPostgres.builder()
                        .setServerConfig("listen_addresses", "127.0.0.1")
                        .setServerConfig("hba_file", rules.toString())
                        .setServerConfig("autovacuum", "off")
                        .start();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return server;
    }

    private static Path readableFolder() throws IOException {
        Path folder = Files.createTempDirectory("tranche-postgres");
        folder.toFile().deleteOnExit();
        folder.resolve("pg_hba.conf").toFile().deleteOnExit();
        return folder;
    }

    /** Waits until no connection of Tranche is left, by when the server has its statistics. */
    public void awaitTrancheGone() {
        Await.until(() ->
                count("pg_stat_activity WHERE application_name = 'tranche' AND datname = current_database()") == 0);
    }
}
