package dev.tranche.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/** Stands on loopback before an S3 service, records the requests, and answers some of them itself. */
final class S3Gateway implements AutoCloseable {
    private static final Set<String> PER_HOP =
            Set.of("connection", "content-length", "expect", "host", "transfer-encoding");

    record Request(String method, String target, Headers headers) {
        boolean isPut() {
            return method.equals("PUT");
        }

        boolean isSecondPart() {
            return target.contains("partNumber=2");
        }

        String header(String name) {
            return Objects.requireNonNullElse(headers.getFirst(name), "");
        }
    }

    record Answer(int status, String body, Map<String, String> headers) {
        static Answer error(int status, String code) {
            return error(status, code, "Refused");
        }

        static Answer error(int status, String code, String message) {
            return new Answer(
                    status, "<Error><Code>" + code + "</Code><Message>" + message + "</Message></Error>", Map.of());
        }
    }

    private record Rule(Predicate<Request> applies, AtomicInteger timesLeft, Answer answer) {}

    final List<Request> requests = new CopyOnWriteArrayList<>();

    private final List<Rule> rules = new CopyOnWriteArrayList<>();
    private final HttpServer server;
    private final HttpClient service;

    S3Gateway(URI serviceEndpoint) throws IOException {
        // Addressed as a proxy, the service sees the Host header that the client signed.
        service = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .proxy(ProxySelector.of(new InetSocketAddress(serviceEndpoint.getHost(), serviceEndpoint.getPort())))
                .build();
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", this::handle);
        server.start();
    }

    URI endpoint() {
        return URI.create("http://127.0.0.1:" + server.getAddress().getPort());
    }

    void answer(Predicate<Request> applies, Answer answer) {
        answer(applies, Integer.MAX_VALUE, answer);
    }

    void answer(Predicate<Request> applies, int times, Answer answer) {
        rules.add(new Rule(applies, new AtomicInteger(times), answer));
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void handle(HttpExchange exchange) throws IOException {
        Request request = new Request(
                exchange.getRequestMethod(), exchange.getRequestURI().toString(), exchange.getRequestHeaders());
        requests.add(request);
        byte[] body = exchange.getRequestBody().readAllBytes();
        for (Rule rule : rules) {
            if (rule.applies().test(request) && rule.timesLeft().getAndDecrement() > 0) {
                rule.answer().headers().forEach(exchange.getResponseHeaders()::add);
                reply(exchange, rule.answer().status(), rule.answer().body().getBytes(UTF_8));
                return;
            }
        }
        HttpRequest.Builder forwarded = HttpRequest.newBuilder(URI.create(endpoint() + request.target()))
                .method(request.method(), HttpRequest.BodyPublishers.ofByteArray(body));
        copyHeaders(request.headers(), forwarded::header);
        HttpResponse<byte[]> response = service.sendAsync(forwarded.build(), HttpResponse.BodyHandlers.ofByteArray())
                .join();
        copyHeaders(response.headers().map(), exchange.getResponseHeaders()::add);
        reply(exchange, response.statusCode(), response.body());
    }

    private static void copyHeaders(Map<String, List<String>> headers, BiConsumer<String, String> destination) {
        headers.forEach((name, values) -> {
            if (!PER_HOP.contains(name.toLowerCase(Locale.ROOT))) {
                values.forEach(value -> destination.accept(name, value));
            }
        });
    }

    private static void reply(HttpExchange exchange, int status, byte[] body) throws IOException {
        try (exchange) {
            exchange.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
            exchange.getResponseBody().write(body);
        }
    }
}
