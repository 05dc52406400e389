package dev.tranche.server;

import dev.tranche.config.Json;
import dev.tranche.ledger.RunReport;
import dev.tranche.problem.Secrets;
import dev.tranche.problem.TrancheException;
import java.io.PrintWriter;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The server's log: one line for each event, free of secrets and of anything that could pass for another line.
 *
 * @param json whether each line is a JSON object
 */
public record Log(PrintWriter out, Secrets secrets, boolean json) {
    private static final Pattern LEVEL = Pattern.compile("(warning|error): ");

    public Log(PrintWriter out, Secrets secrets) {
        this(out, secrets, false);
    }

    /** An event may start with {@code warning: } or {@code error: }. */
    public void say(String event) {
        say(event, Map.of());
    }

    /** {@code fields} are for JSON, and add nothing that the text lacks. */
    public void say(String event, Map<String, ?> fields) {
        Instant now = Instant.now();
        String text = secrets.hide(event);
        if (!json) {
            out.println(now.truncatedTo(ChronoUnit.SECONDS) + " "
                    + text.replaceAll("\\R\\s*", " ").replaceAll("\\p{Cc}", "\uFFFD"));
            return;
        }
        Matcher level = LEVEL.matcher(text);
        var line = new LinkedHashMap<String, Object>();
        line.put("time", now.truncatedTo(ChronoUnit.MILLIS));
        line.put("level", level.lookingAt() ? level.group(1) : "info");
        line.put("message", level.lookingAt() ? text.substring(level.end()) : text);
        line.putAll(fields);
        out.println(Json.write(line));
    }

    void tellOf(RunReport report) {
        report.warnings()
                .forEach(warning -> say("warning: " + report.job() + ": " + warning, Map.of("job", report.job())));
        say(
                report.summary() + (report.error() == null ? "" : " " + report.error()),
                Map.of("level", report.error() == null ? "info" : "error", "job", report.job(), "run", report));
    }

    /** Background work must outlive any one failure. */
    void carryOn(String what, Runnable work) {
        try {
            work.run();
        } catch (RuntimeException | Error e) {
            say("error: " + what + ": " + TrancheException.from(e).getMessage());
        }
    }
}
