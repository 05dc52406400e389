package dev.tranche.cli;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.tranche.config.Project;
import dev.tranche.ledger.Ledger;
import dev.tranche.ledger.RunReport;
import dev.tranche.ledger.WindowResult;
import dev.tranche.problem.ConfigException;
import dev.tranche.row.Period;
import dev.tranche.run.Parameters;
import dev.tranche.run.RunRequest;
import dev.tranche.run.Workspace;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(description = "Show the history of runs, the newest first.")
final class RunsCommand extends TrancheCommand {
    @CommandLine.Parameters(arity = "0..1", paramLabel = "JOB", description = "Only this job's runs, or this family's.")
    @Nullable
    String job;

    @Option(
            names = "--limit",
            paramLabel = "N",
            description = "How many runs to show (default: 20, or all of a range).")
    @Nullable
    Integer limit;

    @Option(
            names = "--from",
            paramLabel = "DATE",
            description = "Only runs that began at this date expression or later.")
    @Nullable
    String from;

    @Option(names = "--to", paramLabel = "DATE", description = "Only runs that began before it.")
    @Nullable
    String to;

    @Option(names = "--run", paramLabel = "ID", description = "Show one run with its windows.")
    @Nullable
    Long id;

    record Detail(@JsonUnwrapped RunReport report, List<WindowResult> details) {}

    @Override
    int execute() {
        try (Workspace workspace = Workspace.forReading(project())) {
            Ledger ledger = workspace.ledger();
            if (id != null) {
                RunReport report =
                        ledger.run(id).orElseThrow(() -> new ConfigException("The ledger has no run " + id + "."));
                print(new Detail(report, ledger.windows(id)));
                return 0;
            }
            Instant first = bound(workspace, "--from", from).orElse(Instant.EPOCH);
            Instant end = bound(workspace, "--to", to)
                    .orElse(Period.CALENDAR.end().minusDays(1).toInstant(ZoneOffset.UTC));
            if (!first.isBefore(end)) {
                throw new ConfigException(
                        "--to must be later than --from, since it is the first moment that is left out.");
            }
            List<RunReport> runs = ledger.runsBetween(
                    job,
                    first,
                    end,
                    limit != null ? Math.max(0, limit) : from == null && to == null ? 20 : Integer.MAX_VALUE);
            if (runs.isEmpty() && job != null) {
                workspace.project().jobFiles().fileOf(job);
            }
            print(runs);
            return 0;
        }
    }

    private Optional<Instant> bound(Workspace workspace, String option, @Nullable String date) {
        Project project = workspace.project();
        return Optional.ofNullable(date)
                .flatMap(text -> new Parameters(
                                workspace,
                                RunRequest.of(Objects.toString(job, "")),
                                project.now().atZone(project.zone()))
                        .evaluate(option, text))
                .map(moment -> moment.time().toInstant());
    }

    private void print(List<RunReport> runs) {
        if (json) {
            console().json(runs);
        } else if (runs.isEmpty()) {
            console().say(from == null && to == null ? "No runs yet." : "No runs in that range.");
        } else {
            console()
                    .table(
                            List.of(
                                    "RUN",
                                    "JOB",
                                    "STARTED (UTC)",
                                    "TOOK",
                                    "STATUS",
                                    "READ",
                                    "WRITTEN",
                                    "REJECTED",
                                    "DELETED",
                                    "ERROR"),
                            runs.stream()
                                    .<List<?>>map(run -> Arrays.asList(
                                            run.run(),
                                            run.job(),
                                            run.started().substring(0, 19).replace('T', ' '),
                                            run.durationText(),
                                            run.outcome(),
                                            run.rows().read(),
                                            run.rows().written(),
                                            run.rows().rejected(),
                                            run.rows().deleted(),
                                            run.error()))
                                    .toList());
        }
    }

    private void print(Detail detail) {
        if (json) {
            console().json(detail);
            return;
        }
        RunReport report = detail.report();
        console().say(report.summary());
        report.parameters().forEach((name, value) -> console().say("Parameter " + name + " = " + value));
        report.warnings().forEach(warning -> console().say("Warning: " + warning));
        Optional.ofNullable(report.error()).ifPresent(error -> console().say("Error: " + error));
        if (report.command() != null) {
            console().say(report.command().output().stripTrailing());
            return;
        }
        console()
                .table(
                        List.of("WINDOW", "STATE", "READ", "WRITTEN", "REJECTED", "DELETED", "ERROR"),
                        detail.details().stream()
                                .<List<?>>map(window -> Arrays.asList(
                                        window.window(),
                                        window.state(),
                                        window.rows().read(),
                                        window.rows().written(),
                                        window.rows().rejected(),
                                        window.rows().deleted(),
                                        window.error()))
                                .toList());
    }
}
