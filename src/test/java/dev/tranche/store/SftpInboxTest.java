package dev.tranche.store;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tranche.config.StoreConfig;
import dev.tranche.testing.Await;
import dev.tranche.testing.SftpServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.camel.impl.DefaultCamelContext;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Tag("server")
class SftpInboxTest {
    @Test
    @Timeout(40)
    void aServerThatStopsAnsweringIsGivenUp(@TempDir Path folder) throws IOException {
        var over = new AtomicBoolean();
        try (var server = new SftpServer(folder)) {
            Path knownHosts = Files.writeString(folder.resolve("a.csv"), server.knownHosts());
            var config = new StoreConfig.Sftp(
                    "vendor",
                    "127.0.0.1",
                    server.port(),
                    SftpServer.USER,
                    "",
                    SftpServer.PASSWORD,
                    null,
                    null,
                    knownHosts);
            server.onRead((session, file, offset) -> Await.until(over::get));
            try (var inbox = new SftpInbox(config, new DefaultCamelContext(), Duration.ofSeconds(3))) {
                StoredFile file = inbox.find("a.csv").orElseThrow();
                assertThatThrownBy(() -> inbox.read(file).readAllBytes())
                        .hasMessageContaining("did not answer for 3 s");
            } finally {
                over.set(true);
            }
        }
    }
}
