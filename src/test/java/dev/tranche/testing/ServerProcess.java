package dev.tranche.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.regex.Pattern;

/** {@code tranche serve} from the distribution, as a real process on a free loopback port. */
public final class ServerProcess implements AutoCloseable {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private static final Pattern LINK = Pattern.compile("(http://\\S+)/#key=\\w+");

    private final TestProject project;
    private final Process process;
    private final String link;
    private final String token;

    public record Response(int status, String body) {
        public JsonNode json() {
            return new TestProject.Result(0, body, "").json();
        }
    }

    public ServerProcess(TestProject project) throws IOException, InterruptedException {
        this.project = project;
        process = Distribution.start(project.path(""), "serve", "--port", "0");
        Await.until(() -> LINK.matcher(project.read("out.log")).find() || !process.isAlive());
        assertThat(process.isAlive()).as(log()).isTrue();
        link = LINK.matcher(project.read("out.log"))
                .results()
                .findFirst()
                .orElseThrow()
                .group();
        token = project.read("var/token").strip();
    }

    public Process process() {
        return process;
    }

    public String link() {
        return link;
    }

    public String log() {
        return project.read("err.log");
    }

    public Response get(String path) {
        return send("GET", path, "", token);
    }

    public Response post(String path, String body) {
        return send("POST", path, body, token);
    }

    public Response send(String method, String path, String body, String bearer) {
        var request = HttpRequest.newBuilder(URI.create(link.replaceFirst("/#.*", "") + path))
                .timeout(Duration.ofMinutes(1))
                .method(method, HttpRequest.BodyPublishers.ofString(body));
        if (bearer != null) {
            request.header("Authorization", "Bearer " + bearer);
        }
        try {
            HttpResponse<String> response = HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
            return new Response(response.statusCode(), response.body());
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    /** As {@code kill -9}. */
    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
