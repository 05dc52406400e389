package dev.tranche.cli;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tranche.config.Job;
import dev.tranche.quality.ErrorReport;
import dev.tranche.run.Workspace;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(description = "Show a job's rejected rows, grouped by reason.")
final class ErrorsCommand extends TrancheCommand {
    @CommandLine.Parameters(paramLabel = "JOB", description = "The job's name.")
    String jobName = "";

    @Option(names = "--rows", paramLabel = "N", description = "How many of the rows themselves to show (default: 5).")
    int mostRows = 5;

    record Result(String job, String table, long total, List<ErrorReport.Group> reasons, List<ErrorReport.Row> rows) {}

    @Override
    int execute() {
        try (Workspace workspace = Workspace.forReading(project())) {
            Job job = workspace.project().job(jobName);
            long lastRun = workspace.ledger().runs(jobName, 1).stream()
                    .mapToLong(run -> requireNonNull(run.run()))
                    .findFirst()
                    .orElse(0);
            print(workspace.withErrorTable(job, table -> {
                var report = new ErrorReport(table, jobName);
                List<ErrorReport.Group> groups = report.byReason(lastRun);
                long total = groups.stream().mapToLong(ErrorReport.Group::rows).sum();
                return new Result(
                        jobName, table.name().toString(), total, groups, report.rows(lastRun, Math.max(0, mostRows)));
            }));
            return 0;
        }
    }

    private void print(Result result) {
        if (json) {
            console().json(result);
            return;
        }
        if (result.total() == 0) {
            console().say("Job " + result.job() + " has no rejected rows that want attention.");
            return;
        }
        console().say(result.total() + " rows of job " + result.job() + " in " + result.table() + ":");
        console()
                .table(
                        List.of("ROWS", "STATUS", "FIRST IN", "REASON"),
                        result.reasons().stream()
                                .<List<?>>map(group ->
                                        List.of(group.rows(), group.status(), group.firstOrigin(), group.reason()))
                                .toList());
        if (!result.rows().isEmpty()) {
            console().say("");
            console()
                    .table(
                            List.of("ID", "ORIGIN", "VALUES"),
                            result.rows().stream()
                                    .<List<?>>map(row -> List.of(row.id(), row.origin(), values(row)))
                                    .toList());
        }
    }

    /** The values that the reason names come first, since a wide row is cut short. */
    private static String values(ErrorReport.Row row) {
        String reason = "; " + row.reason().toLowerCase(Locale.ROOT);
        return row.values().entrySet().stream()
                .sorted(Comparator.comparing(
                        value -> !reason.contains("; " + value.getKey().toLowerCase(Locale.ROOT) + ":")))
                .map(value -> value.getKey() + "=" + Objects.requireNonNullElse(value.getValue(), "NULL"))
                .collect(joining(", "));
    }
}
