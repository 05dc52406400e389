package dev.tranche.cli;

import dev.tranche.config.Environment;
import dev.tranche.config.Json;
import dev.tranche.ledger.RunReport;
import dev.tranche.problem.TrancheException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Results go to standard output; problems and progress to standard error. Problems are cleaned of secrets. */
record Console(Environment environment, PrintWriter out, PrintWriter err) {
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
        err.println(printable("warning: " + environment.secrets().hide(warning)));
    }

    Failure report(@Nullable String job, TrancheException problem, boolean verbose) {
        String message = environment.secrets().hide(problem.getMessage());
        err.println(printable("error: " + (job == null ? "" : "job " + job + ": ") + message));
        if (verbose) {
            var trace = new StringWriter();
            problem.printStackTrace(new PrintWriter(trace));
            err.println(printable(environment.secrets().hide(trace.toString())));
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
