package dev.tranche.config;

import static dev.tranche.config.Key.optional;
import static dev.tranche.config.Key.required;

import java.net.URI;
import java.util.Set;
import java.util.stream.Collectors;

/** One entry of a job's {@code notify}. The address is a secret, as webhooks carry their key in it. */
public record Notification(Set<Event> when, URI webhook) {
    static final Shape.Section KEYS = Shape.section(
            optional("when", new Shape.Many(Shape.choice(Event.values())), "The events to report.")
                    .otherwise("`failed` and `late`"),
            required(
                    "webhook",
                    Shape.TEXT,
                    "The `http://` or `https://` address to post to, with no user or password in it."));

    public enum Event {
        FAILED,
        REJECTS,
        WARNINGS,
        SUCCEEDED,
        LATE
    }

    static Notification read(Setting setting) {
        setting.withKeys();
        Setting webhook = setting.get("webhook");
        webhook.secret();
        Set<Event> when = setting.items("when").stream()
                .map(event -> event.choice(Event.class))
                .collect(Collectors.toSet());
        return new Notification(when.isEmpty() ? Set.of(Event.FAILED, Event.LATE) : when, webhook.httpAddress());
    }

    @Override
    public String toString() {
        return "webhook on " + webhook.getHost();
    }
}
