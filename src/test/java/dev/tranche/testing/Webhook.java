package dev.tranche.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Keeps what is posted to it, on loopback. */
public final class Webhook implements AutoCloseable {
    public final List<String> alerts = new CopyOnWriteArrayList<>();

    private final HttpServer server;

    public Webhook() {
        try {
            server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        server.createContext("/", request -> {
            try (request) {
                alerts.add(new String(request.getRequestBody().readAllBytes(), UTF_8));
                request.sendResponseHeaders(204, -1);
            }
        });
        server.start();
    }

    /** A job's key that names it. */
    public String notifying() {
        return "notify: [{webhook: 'http://127.0.0.1:" + server.getAddress().getPort() + "/'}]";
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
