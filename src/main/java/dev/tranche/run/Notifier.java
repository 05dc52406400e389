package dev.tranche.run;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tranche.config.Json;
import dev.tranche.config.Notification;
import dev.tranche.ledger.RunReport;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Posts a finished run to its job's webhooks. One that cannot be reached is a warning, and never changes the run's result. */
public final class Notifier {
    private static final Duration TIMEOUT = Duration.ofSeconds(5);
    private static final int TRIES = 2;

    private Notifier() {}

    private static final class Http {
        static final HttpClient CLIENT = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .connectTimeout(TIMEOUT)
                .build();
    }

    static void send(List<Notification> notifications, RunReport report, Consumer<String> warn) {
        for (Notification notification : notifications) {
            if (notification.when().stream().anyMatch(event -> happened(event, report))) {
                // A `text` is what chat services show.
                ObjectNode body = Json.MAPPER.valueToTree(report);
                body.put("text", report.summary() + (report.error() == null ? "" : " " + report.error()));
                deliver(notification, body, warn);
            }
        }
    }

    public static void sendLate(
            List<Notification> notifications,
            String job,
            Instant deadline,
            Optional<String> lastDelivery,
            String text,
            Consumer<String> warn) {
        ObjectNode body = Json.MAPPER
                .createObjectNode()
                .put("event", "late")
                .put("job", job)
                .put("deadline", deadline.toString())
                .put("lastDelivery", lastDelivery.orElse(null))
                .put("text", text);
        notifications.stream()
                .filter(notification -> notification.when().contains(Notification.Event.LATE))
                .forEach(notification -> deliver(notification, body, warn));
    }

    private static void deliver(Notification notification, ObjectNode body, Consumer<String> warn) {
        post(notification, body)
                .ifPresent(failure -> warn.accept("The " + notification + " was not notified: " + failure + "."));
    }

    private static boolean happened(Notification.Event event, RunReport report) {
        return switch (event) {
            case FAILED -> report.status().equals(RunReport.FAILED);
            case SUCCEEDED -> report.status().equals(RunReport.SUCCEEDED);
            case REJECTS -> report.rows().rejected() > 0;
            case WARNINGS -> !report.warnings().isEmpty();
            case LATE -> false;
        };
    }

    /** Returns what went wrong. */
    private static Optional<String> post(Notification notification, ObjectNode body) {
        HttpRequest request = HttpRequest.newBuilder(notification.webhook())
                .timeout(TIMEOUT)
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(body.toString()))
                .build();
        String failure = "";
        for (int tries = 0; tries < TRIES; tries++) {
            try {
                // Only the status is awaited, so a reply that never ends cannot hold the run up.
                HttpResponse<InputStream> reply = Http.CLIENT.send(request, HttpResponse.BodyHandlers.ofInputStream());
                reply.body().close();
                if (reply.statusCode() / 100 == 2) {
                    return Optional.empty();
                }
                failure = "it answered " + reply.statusCode();
            } catch (IOException e) {
                failure = e.getClass().getSimpleName();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                return Optional.of("interrupted");
            }
        }
        return Optional.of(failure);
    }
}
