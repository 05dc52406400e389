package dev.tranche.testing;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;

/** Asks a server on loopback. */
public class ApiClient {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    protected String link;
    protected String token;

    public record Response(int status, String body, String newKey) {
        public JsonNode json() {
            return new TestProject.Result(0, body, "").json();
        }
    }

    /** The one that it printed. */
    public String link() {
        return link;
    }

    public Response get(String path) {
        return send("GET", path, "", token);
    }

    public Response post(String path, String body) {
        return send("POST", path, body, token);
    }

    public Response put(String path, String body) {
        return send("PUT", path, body, token);
    }

    public Response send(String method, String path, String body, String bearer) {
        var request = HttpRequest.newBuilder(URI.create(link.replaceFirst("/#.*", "") + path))
                .timeout(Duration.ofMinutes(2))
                .method(method, HttpRequest.BodyPublishers.ofString(body));
        if (bearer != null) {
            request.header("Authorization", "Bearer " + bearer);
        }
        try {
            HttpResponse<String> response = HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
            return new Response(
                    response.statusCode(),
                    response.body(),
                    response.headers().firstValue("Tranche-Key").orElse(null));
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}
