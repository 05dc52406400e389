package dev.tranche.server;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tranche.config.Job;
import dev.tranche.config.Json;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;

/** One request: what it names and asks, checked, and the way to answer it. */
record Call(RoutingContext http, JobBoard jobs) {
    static final String READ_ONLY = "tranche.readOnly";
    static final int MOST_LISTED = 1000;

    boolean isReadOnly() {
        return Boolean.TRUE.equals(http.get(READ_ONLY));
    }

    String path(String name) {
        return http.pathParam(name);
    }

    /** A file that was just saved counts, without waiting for the next look at the folder. */
    JobBoard.Entry entry() {
        jobs.reload();
        return jobs.find(path("job")).orElseThrow(() -> Refusal.notFound("job `" + path("job") + "`"));
    }

    Job job() {
        JobBoard.Entry entry = entry();
        return entry.lastGood();
    }

    Job jobWithRows() {
        Job job = job();
        if (job.isCommand()) {
            throw Refusal.wrong("Job " + job.name() + " is a command, which moves no rows.");
        }
        return job;
    }

    /** As the ledger is to record it. */
    String trigger() {
        return "console".equals(http.request().getHeader("Tranche-Trigger")) ? "console" : "api";
    }

    Optional<String> query(String name) {
        return http.queryParam(name).stream().findFirst().filter(text -> !text.isEmpty());
    }

    boolean flag(String name) {
        String value = query(name).orElse("false");
        if (!value.matches("true|false")) {
            throw Refusal.wrong("`" + name + "` is true or false.");
        }
        return value.equals("true");
    }

    OptionalLong number(String name, long most) {
        Optional<String> digits = query(name);
        if (digits.filter(given -> !given.matches("\\d{1,18}") || Long.parseLong(given) > most)
                .isPresent()) {
            throw Refusal.wrong("`" + name + "` is a number" + (most == Long.MAX_VALUE ? "." : " up to " + most + "."));
        }
        return digits.stream().mapToLong(Long::parseLong).findFirst();
    }

    int limit(int most) {
        return (int) number("limit", most).orElse(50);
    }

    ObjectNode body() {
        String text = Objects.requireNonNullElse(http.body().asString("UTF-8"), "");
        try {
            if (Json.readStrictly(text.isBlank() ? "{}" : text) instanceof ObjectNode object) {
                return object;
            }
        } catch (IOException malformed) {
            // It gets the same answer as other JSON.
        }
        throw Refusal.wrong("The request's body is not one JSON object.");
    }

    /** {@code example} shows a good one. */
    <T> T body(Class<T> type, String example) {
        try {
            return Json.MAPPER.treeToValue(body(), type);
        } catch (IOException | IllegalArgumentException e) {
            throw Refusal.wrong("The request's body must be like " + example + ".");
        }
    }

    void answer(int status, Object value) {
        Reply.json(status, isReadOnly() ? Withholding.from(value) : value).send(http);
    }
}
