package dev.tranche.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tranche.testing.ApiClient;
import dev.tranche.testing.Await;
import dev.tranche.testing.LocalServer;
import dev.tranche.testing.PostgresProjectTest;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;

/** For tests that ask a server about the job named {@code job}, as the console does. */
abstract class ServedTest extends PostgresProjectTest {
    static final String JOB = "/api/jobs/job";
    static final String FILES = "source: {files: '*.csv'}";

    LocalServer server;

    @AfterEach
    final void stopServer() {
        if (server != null) {
            server.close();
        }
    }

    /** It reads the project's clock as that is now. */
    final void serve() {
        stopServer();
        server = new LocalServer(project);
    }

    final JsonNode get(String path) {
        return ok(server.get(path));
    }

    final JsonNode post(String path, String body) {
        return ok(server.post(path, body));
    }

    static JsonNode ok(ApiClient.Response response) {
        assertThat(response.status()).as(response.body()).isBetween(200, 202);
        return response.json();
    }

    static void refused(ApiClient.Response response, int status, String words) {
        assertThat(response.status()).as(response.body()).isEqualTo(status);
        assertThat(response.json().get("error").asText()).contains(words);
    }

    /** For each element, these fields with blanks between them. */
    static List<String> each(JsonNode array, String... pointers) {
        return array.valueStream()
                .map(element -> Stream.of(pointers)
                        .map(pointer -> element.at("/" + pointer).asText())
                        .collect(Collectors.joining(" ")))
                .toList();
    }

    final JsonNode concerns() {
        Await.until(() -> !get(JOB).get("checking").asBoolean());
        return get(JOB).get("attention");
    }

    final List<String> attention() {
        return each(concerns(), "title");
    }

    final int runCount() {
        return get(JOB + "/runs").size();
    }
}
