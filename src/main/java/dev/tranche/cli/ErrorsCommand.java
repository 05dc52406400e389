package dev.tranche.cli;

import static java.util.stream.Collectors.joining;

import dev.tranche.config.Job;
import dev.tranche.ledger.JobLock;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.problem.Suggestions;
import dev.tranche.rejects.ErrorDownload;
import dev.tranche.rejects.ErrorReport;
import dev.tranche.run.Workspace;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        description = "Show a job's rejected rows, grouped by reason; download them, or discard some.",
        footer = {
            "%nExamples:",
            "  tranche errors prices --csv rejects.csv",
            "  tranche errors prices --discard e7k3f9x-12"
        })
final class ErrorsCommand extends TrancheCommand {
    @CommandLine.Parameters(paramLabel = "JOB", description = "The job's name.")
    String jobName = "";

    @Option(names = "--rows", paramLabel = "N", description = "How many of the rows themselves to show (default: 5).")
    int mostRows = 5;

    @Option(names = "--csv", paramLabel = "FILE", description = "Write them all to a CSV file, to correct and replay.")
    @Nullable
    Path csv;

    @Option(
            names = "--discard",
            paramLabel = "ID",
            split = ",",
            description = "Give up on these rows, or on all those of a file or window that is named instead.")
    List<String> discard = new ArrayList<>();

    @Override
    int execute() {
        try (Workspace workspace =
                discard.isEmpty() ? Workspace.forReading(project()) : Workspace.forWriting(project())) {
            Job job = workspace.job(jobName);
            if (!discard.isEmpty()) {
                discard(workspace, job);
            }
            print(workspace.withErrorReport(job, report -> {
                if (csv != null) {
                    download(report, csv);
                }
                return report.summary(Math.max(0, mostRows), Optional.empty());
            }));
            return 0;
        }
    }

    /** Under the job's lock, so that no replay is loading the row meanwhile. */
    private void discard(Workspace workspace, Job job) {
        JobLock lock = workspace.ledger().lock(job.name());
        try (lock) {
            List<String> unknown = workspace.withErrorTable(
                    job,
                    table -> discard.stream()
                            .distinct()
                            .filter(id -> table.discard(job.name(), id) == 0)
                            .toList());
            if (!unknown.isEmpty()) {
                throw new ConfigException("Job " + job.name() + " lists no error row, file or window  "
                        + Suggestions.some(unknown) + ".");
            }
        }
    }

    private void download(ErrorReport report, Path file) {
        try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file))) {
            console().err().println("Wrote " + ErrorDownload.write(report, out) + " rows to " + file + ".");
        } catch (IOException e) {
            throw OperationFailedException.cannot("write " + file, e);
        }
    }

    private void print(ErrorReport.Summary result) {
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
