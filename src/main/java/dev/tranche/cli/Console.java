package dev.tranche.cli;

import dev.tranche.config.Environment;
import dev.tranche.config.Json;
import dev.tranche.ledger.RunReport;
import dev.tranche.problem.TrancheException;
import dev.tranche.server.Log;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Results go to standard output; problems and progress to standard error. Problems are cleaned of secrets. */
record Console(Environment environment, PrintWriter out, PrintWriter err, boolean logsJson) {
    Console(Environment environment, PrintWriter out, PrintWriter err) {
        this(environment, out, err, false);
    }

    Log log() {
        return new Log(err, environment.secrets(), logsJson);
    }

    private void tell(String text, Map<String, ?> fields) {
        if (logsJson) {
            log().say(text, fields);
        } else {
            err.println(printable(environment.secrets().hide(text)));
        }
    }

    /** A line that another program has printed. */
    void quote(String line) {
        tell("| " + line, Map.of());
    }

    record Failure(@Nullable String job, String status, int exit, String error) {}

    void say(String line) {
        out.println(printable(line));
    }

    void json(Object value) {
        out.println(Json.write(value));
    }

    void table(List<String> header, List<List<?>> rows) {
        TextTable.lines(header, rows).forEach(this::say);
    }

    void warn(String warning) {
        tell("warning: " + warning, Map.of());
    }

    Failure report(@Nullable String job, TrancheException problem, boolean verbose) {
        String message = environment.secrets().hide(problem.getMessage());
        tell(
                "error: " + (job == null ? "" : "job " + job + ": ") + message,
                job == null ? Map.of() : Map.of("job", job));
        if (verbose) {
            var trace = new StringWriter();
            problem.printStackTrace(new PrintWriter(trace));
            tell(trace.toString(), Map.of());
        }
        return new Failure(job, RunReport.FAILED, problem.exitCode(), message);
    }

    /** Returns the exit code. */
    int failed(TrancheException problem, boolean json, boolean verbose) {
        Failure failure = report(null, problem, verbose);
        if (json) {
            json(failure);
        }
        return failure.exit();
    }

    /** Values and names come from databases and files; their control characters must not drive the terminal. */
    private static String printable(String text) {
        return text.replaceAll("[\\p{Cc}&&[^\\n\\t]]", "\uFFFD");
    }
}
