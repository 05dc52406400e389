package dev.tranche.server;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.Resources;
import dev.tranche.config.ServerConfig;
import dev.tranche.config.Trigger;
import dev.tranche.problem.ConfigException;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.handler.BodyHandler;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.camel.CamelContext;
import org.apache.camel.component.platform.http.vertx.VertxPlatformHttpRouter;
import org.apache.camel.component.platform.http.vertx.VertxPlatformHttpServer;
import org.apache.camel.component.platform.http.vertx.VertxPlatformHttpServerConfiguration;

/** Camel's HTTP server, with the token required for all that is not the console's own files or the health check. */
final class HttpServer implements AutoCloseable {
    private static final Pattern CONSOLE_FILE = Pattern.compile("/(?:|console/([a-z-]+\\.(?:js|css|svg)))");
    private static final Map<String, String> MEDIA_TYPES =
            Map.of("html", "text/html", "js", "text/javascript", "css", "text/css", "svg", "image/svg+xml");
    private static final Map<String, String> HEADERS = Map.of(
            "Content-Security-Policy",
                    "default-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
            "X-Content-Type-Options", "nosniff",
            "Referrer-Policy", "no-referrer",
            "Cache-Control", "no-store");

    private static final int MOST_BYTES_OF_A_CORRECTION = 1 << 20;

    private final Vertx vertx;
    private final VertxPlatformHttpServer server;

    HttpServer(CamelContext camel, ServerConfig config, Access access, Api api) {
        vertx = Vertx.vertx(new VertxOptions()
                .setEventLoopPoolSize(1)
                .setFileSystemOptions(new FileSystemOptions()
                        .setClassPathResolvingEnabled(false)
                        .setFileCachingEnabled(false)));
        var settings = new VertxPlatformHttpServerConfiguration();
        settings.setBindHost(config.host());
        settings.setBindPort(config.port());
        settings.getBodyHandler().setHandleFileUploads(false);
        server = new Guarded(settings, router -> route(router, access, api));
        server.setVertx(vertx);
        try {
            camel.addService(server, true, true);
        } catch (Exception e) {
            vertx.close();
            Throwable cause = Stream.<Throwable>iterate(e, Objects::nonNull, Throwable::getCause)
                    .reduce(e, (outer, inner) -> inner);
            throw new ConfigException(
                    "Cannot listen on " + config + ": " + cause.getMessage()
                            + ". Choose another `server.port`, or use --port.",
                    e);
        }
    }

    /** Has its guard in place before the port opens. */
    private static final class Guarded extends VertxPlatformHttpServer {
        private final Consumer<Router> routing;

        Guarded(VertxPlatformHttpServerConfiguration settings, Consumer<Router> routing) {
            super(settings);
            this.routing = routing;
        }

        @Override
        protected void startServer() throws Exception {
            getCamelContext()
                    .getRegistry()
                    .findByType(VertxPlatformHttpRouter.class)
                    .forEach(routing);
            super.startServer();
        }
    }

    int port() {
        return server.getPort();
    }

    private static void route(Router router, Access access, Api api) {
        Endpoints endpoints = api.endpointsOn(router);
        router.route().handler(request -> {
            HEADERS.forEach(request.response()::putHeader);
            String path = request.normalizedPath();
            Matcher file = CONSOLE_FILE.matcher(path);
            if (file.matches()) {
                sendConsoleFile(request, Objects.requireNonNullElse(file.group(1), "index.html"));
                return;
            }
            Access.Rights rights = path.equals("/health")
                    ? Access.Rights.READ
                    : access.rightsOf(
                            request.request().getHeader("Authorization"),
                            key -> request.response().putHeader("Tranche-Key", key));
            if (rights == Access.Rights.ALL || (rights == Access.Rights.READ && endpoints.isForReaders(request))) {
                request.put(Call.READ_ONLY, rights == Access.Rights.READ).next();
            } else if (rights == Access.Rights.READ) {
                Reply.error(403, "This token only reads, and sees no row's values.")
                        .send(request);
            } else {
                request.response().putHeader("WWW-Authenticate", "Bearer");
                Reply.error(401, "Send the server's token as `Authorization: Bearer TOKEN`.")
                        .send(request);
            }
        });
        router.post(RejectApi.CORRECT).handler(BodyHandler.create(false).setBodyLimit(MOST_BYTES_OF_A_CORRECTION));
        // An upload is a PUT, whose body goes to a file.
        router.post("/api/*")
                .handler(BodyHandler.create(false)
                        .setBodyLimit(Trigger.MOST_BYTES)
                        .setMergeFormAttributes(false));
        api.addTo(endpoints);
        Map.of(
                        400,
                        "The request is malformed.",
                        404,
                        "There is nothing at this address. /api/openapi.json describes the API.",
                        405,
                        "This address does not take that method.",
                        413,
                        "A request may have at most 64 KiB, and a correction 1 MiB.",
                        500,
                        "The request failed.")
                .forEach((status, message) -> router.errorHandler(status, refusal(status, message)));
    }

    private static Handler<RoutingContext> refusal(int status, String message) {
        return request -> Reply.error(status, message).send(request);
    }

    /** These hold no data, and a browser must have them before it can sign in. */
    private static void sendConsoleFile(RoutingContext request, String name) {
        if (HttpServer.class.getResource("/console/" + name) == null) {
            request.fail(404);
        } else {
            new Reply(
                            200,
                            requireNonNull(MEDIA_TYPES.get(name.substring(name.indexOf('.') + 1))),
                            Resources.text("console/" + name))
                    .send(request);
        }
    }

    @Override
    public void close() {
        server.stop();
        vertx.close();
    }
}
