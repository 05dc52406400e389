package dev.tranche.server;

import dev.tranche.config.Json;
import io.vertx.ext.web.RoutingContext;
import java.util.Map;

record Reply(int status, String mediaType, String body) {
    static Reply json(int status, Object value) {
        return new Reply(status, "application/json", Json.write(value));
    }

    static Reply error(int status, String message) {
        return json(status, Map.of("error", message));
    }

    void send(RoutingContext request) {
        if (!request.response().closed() && !request.response().ended()) {
            request.response()
                    .setStatusCode(status)
                    .putHeader("Content-Type", mediaType + "; charset=utf-8")
                    .end(body);
        }
    }
}
