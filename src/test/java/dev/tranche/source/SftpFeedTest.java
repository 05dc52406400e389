package dev.tranche.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.testing.Await;
import dev.tranche.testing.Feeds;
import dev.tranche.testing.LocalServer;
import dev.tranche.testing.SftpServer;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import org.apache.sshd.common.config.keys.writer.openssh.OpenSSHKeyEncryptionContext;
import org.apache.sshd.common.config.keys.writer.openssh.OpenSSHKeyPairResourceWriter;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SftpFeedTest extends TreeFeedContract {
    private SftpServer sftp;

    @Override
    String openStore() throws IOException {
        sftp = new SftpServer(project.path("remote"));
        return sftp.settings(project);
    }

    @AfterEach
    void stopServer() {
        sftp.close();
    }

    @Test
    void aFileThatIsReplacedWhileItIsFetchedIsLoadedOnceAsItIsNow() {
        feed("", into("append"));
        deliver("in/a.csv", day(1, 10_000, 40_000));
        var replaced = new AtomicBoolean();
        sftp.onRead((session, file, offset) -> {
            if (offset > 100_000 && !replaced.getAndSet(true)) {
                Files.writeString(file, day(2, 10_000, 40_000));
                deliver("in/a.csv", day(2, 10_000, 40_000));
            }
        });
        assertThat(rowsRead()).isEqualTo(30_000);
        assertThat(rowsRead()).isZero();
        assertThat(sftp.downloads()).isEqualTo(2);
        assertThat(db.rows("SELECT d, count(*) FROM g GROUP BY 1")).containsExactly("2025-01-02|30000");
    }

    @Test
    void aDownloadThatIsCutOrKilledLoadsNothingAndIsTriedAgain() {
        feed("", into("append"));
        deliver("in/a.csv", day(1, 0, 30_000));
        sftp.onRead((session, file, offset) -> {
            if (offset > 100_000) {
                session.close(true);
            }
        });
        project.run().failed(1, "in/a.csv", "store vendor");
        var halfWay = new AtomicBoolean();
        sftp.onRead((session, file, offset) -> halfWay.compareAndSet(false, offset > 100_000));
        project.runAndKill(halfWay::get);
        assertThat(db.count("g")).isZero();
        assertThat(rowsRead()).isEqualTo(30_000);
        assertThat(rowsRead()).isZero();
    }

    @Test
    void theServerTellsOfAnOutageOnceAndGoesOnAfterIt() throws IOException {
        feed("", into("append"));
        deliver("in/a.csv", day(1, 1, 2));
        sftp.close();
        try (var server = new LocalServer(project)) {
            Await.until(() -> runs().contains("failed"));
            sftp.start();
            Await.until(() -> runs().contains("succeeded"));
            assertThat(server.log()).contains("store vendor").doesNotContain(SftpServer.PASSWORD);
        }
        assertThat(runs()).containsExactly("failed", "succeeded");
        assertThat(loaded()).isEqualTo("1");
        assertThat(sftp.downloads()).isEqualTo(1);
    }

    @Test
    void theHostAndTheAccountAreChecked() throws IOException {
        feed("", into("append"));
        String settings = sftp.settings(project);
        useStore(settings.replace(SftpServer.PASSWORD, "mistyped-password"));
        assertThat(project.run("--verbose").err())
                .contains("did not accept feeds")
                .doesNotContain("mistyped-password");
        int tried = sftp.passwordsTried();
        assertThat(tried).isOne();
        useStore(settings);
        try (var other = new SftpServer(project.path("other"))) {
            for (String knownHosts : List.of("", other.knownHosts().replace(":" + other.port(), ":" + sftp.port()))) {
                project.write("config/known_hosts", knownHosts);
                project.run().failed(2, "host key", "ssh-keyscan");
            }
        }
        assertThat(sftp.passwordsTried()).isEqualTo(tried);
        useStore(settings.replace(", known-hosts: config/known_hosts", ""));
        project.run().failed(2, "needs `known-hosts`");
        useStore(sftp.settings(project).replace("/\",", "/typo\","));
        project.run().failed(2, "there is no folder /typo");
        useStore(settings.replace("feeds@", "feeds:in-the-address@"));
        assertThat(project.run().failed(2, "no password in it").err()).doesNotContain("in-the-address");
        useStore(settings);
        project.job(TABLE_T, TO_CSV.replace("lake", "vendor")).run().failed(2, "can only be read");
    }

    /** With the manual's own files, and a key under a passphrase. */
    @Test
    void theManualsRecipeWorks() throws Exception {
        String page = Files.readString(Path.of("docs/feeds.md"));
        List<String> blocks = Pattern.compile("(?s)```\\w+\n(.*?)```")
                .matcher(page.substring(page.indexOf("## A vendor feed over SFTP")))
                .results()
                .map(block -> block.group(1))
                .toList();
        KeyPair key = KeyPairGenerator.getInstance("EC").generateKeyPair();
        var encryption = new OpenSSHKeyEncryptionContext();
        encryption.setCipherType("256");
        encryption.setPassword("the key's passphrase");
        try (OutputStream out = Files.newOutputStream(project.path("config/acme_key"))) {
            OpenSSHKeyPairResourceWriter.INSTANCE.writePrivateKey(key, "", encryption, out);
        }
        sftp.authorize(key.getPublic());
        project.variables().put("ACME_PASSPHRASE", "the key's passphrase");
        project.write(
                "config/tranche.yaml",
                "connections:\n  warehouse: {" + db.settings() + "}\n"
                        + blocks.get(1).replace("sftp.acme.example", "127.0.0.1:" + sftp.port()));
        db.execute(blocks.get(2));
        project.write("config/jobs/prices.yaml", blocks.get(3));
        project.write("remote/outgoing/in/2025/prices_0131.zip", Feeds.zip("prices.csv", blocks.get(4)));
        project.write("remote/outgoing/in/2025/prices_0131.zip.ok", "");
        assertThat(project.tranche("run", "prices", "--json").succeeded().rows())
                .containsExactly(3L, 2L, 1L);
        assertThat(db.rows("SELECT * FROM prices ORDER BY 1"))
                .containsExactly(
                        "XS0000000001|2025-01-31|101.25|2025/prices_0131.zip",
                        "XS0000000003|2025-01-31|99.50|2025/prices_0131.zip");
        assertThat(page)
                .contains(db.rows("SELECT err$$$_origin FROM prices_err").get(0));
        assertThat(project.tranche("run", "prices", "--json").succeeded().rows())
                .containsExactly(0L, 0L, 0L);
        assertThat(sftp.passwordsTried()).isZero();
    }
}
