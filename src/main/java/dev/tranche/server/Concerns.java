package dev.tranche.server;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.Job;
import dev.tranche.inspect.CalendarReport;
import dev.tranche.inspect.WindowSurvey;
import dev.tranche.ledger.JobHistory;
import dev.tranche.ledger.RunReport;
import dev.tranche.problem.Suggestions;
import dev.tranche.problem.TrancheException;
import dev.tranche.rejects.RejectBrowser;
import dev.tranche.rejects.RejectFilter;
import dev.tranche.run.Workspace;
import dev.tranche.server.Concern.Kind;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds what needs a person, from the facts that each part of the product records. */
record Concerns(Workspace workspace) {
    private static final int MOST_WARNINGS = 20;

    private static String count(long amount, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", amount, noun, amount == 1 ? "" : "s");
    }

    Concern broken(JobBoard.Entry entry, String problem) {
        String text = workspace.project().secrets().hide(problem);
        if (entry.isOfFamily() && !problem.contains("config/")) {
            return new Concern(
                    Kind.BROKEN,
                    "The family's tables cannot be listed",
                    "Its last known jobs are shown. Check its connection; the server asks again each minute.",
                    text,
                    null,
                    null);
        }
        return new Concern(
                Kind.BROKEN,
                "The job cannot be read",
                "Correct the cause, and save the job's file. "
                        + (entry.job() == null
                                ? "Until then the job cannot run."
                                : "Until then its last good version runs."),
                text,
                null,
                null);
    }

    /** A usual run's failure stands until a usual run succeeds, and any other's until the next run. */
    List<Concern> ofRuns(String job) {
        JobHistory history = workspace.ledger().history(job);
        Optional<RunReport> usual = history.lastEnded(false);
        Optional<RunReport> other = history.lastEnded(true)
                .filter(run -> usual.filter(last -> requireNonNull(last.run()) > requireNonNull(run.run()))
                        .isEmpty());
        var concerns = new ArrayList<Concern>();
        Stream.concat(other.stream(), usual.stream())
                .filter(run ->
                        run.error() != null && !history.dismissedFailures().contains(run.run()))
                .forEach(run -> concerns.add(failure(run)));
        List<RunReport> warned = history.warned();
        // The open rows have a concern of their own, which goes when they do.
        List<String> warnings = warned.stream()
                .flatMap(run -> run.warnings().stream())
                .filter(warning -> !RejectApi.tellsOfOpenRows(warning))
                .distinct()
                .toList();
        if (!warnings.isEmpty()) {
            concerns.add(new Concern(
                            Kind.WARNINGS,
                            count(warnings.size(), "warning"),
                            "Read each, do what it asks, and dismiss them. The job's runs have them all.")
                    .because(
                            warnings.stream().limit(MOST_WARNINGS).collect(Collectors.joining("\n")),
                            warned.get(0).run()));
        }
        return concerns;
    }

    private static Concern failure(RunReport run) {
        String advice;
        if (run.ending() != null) {
            advice = "An export keeps the windows that it finished, and a load is rolled back. Run it again.";
        } else if (run.status().equals(RunReport.SKIPPED)) {
            advice = "Mend the job that it needs, and then run this one.";
        } else if (run.command() != null) {
            advice = "The run's page has what the program printed. Mend the cause, and run it again.";
        } else {
            advice = switch (Objects.requireNonNullElse(run.exit(), 1)) {
                case 2 -> "Correct the job's file, config/tranche.yaml or the account's rights, and run it again.";
                case 3 -> "The data was refused. Correct it or the job, and run it again.";
                default -> "Check that its databases and stores are up and can be reached, and run it again.";
            };
        }
        String how = run.ending() != null
                ? "was " + run.ending()
                : run.status().equals(RunReport.SKIPPED) ? "was skipped" : "failed";
        return new Concern(Kind.FAILED, "Run " + run.run() + " " + how, advice)
                .because(run.ending() == null ? run.error() : null, run.run());
    }

    List<Concern> ofFiles(Job job) {
        var deliveries = new Deliveries(workspace, job);
        int failed =
                deliveries.failedInInbox().size() + deliveries.refusedInStore().size();
        return failed == 0
                ? List.of()
                : deliveries.failed(1).stream()
                        .map(first -> new Concern(
                                        Kind.FILES,
                                        first.name()
                                                + (failed == 1
                                                        ? " was"
                                                        : " and " + count(failed - 1L, "other file") + " were")
                                                + " not loaded",
                                        "Mend the cause and try the file again; or have a corrected one sent, and set this one aside.")
                                .because(first.error(), first.run()))
                        .toList();
    }

    List<Concern> ofWindows(Job job) {
        CalendarReport calendar = WindowSurvey.of(workspace, job);
        List<CalendarReport.Span> gaps =
                calendar.spans().stream().filter(CalendarReport.Span::gap).toList();
        if (gaps.isEmpty()) {
            return List.of();
        }
        var counts = new EnumMap<CalendarReport.State, Long>(CalendarReport.State.class);
        gaps.forEach(span -> counts.merge(span.state(), span.windows(), Long::sum));
        Optional<CalendarReport.Entry> failed = calendar.windows().stream()
                .filter(window -> window.error() != null)
                .findFirst();
        String where = Suggestions.some(gaps.stream()
                .map(span -> span.windows() == 1 ? span.first() : span.first() + " to " + span.last())
                .toList());
        return List.of(new Concern(
                        Kind.WINDOWS,
                        counts.entrySet().stream()
                                .map(each -> count(each.getValue(), each.getKey() + " window"))
                                .collect(Collectors.joining(", ")),
                        "No run has delivered all of " + where + ". "
                                + (failed.isPresent() ? "Mend the cause, and backfill" : "Backfill") + " the gaps.")
                .because(
                        failed.map(window -> window.window() + ": " + window.error())
                                .or(() -> calendar.warnings().stream().findFirst())
                                .orElse(null),
                        failed.map(CalendarReport.Entry::run).orElse(null)));
    }

    List<Concern> ofRejects(Job job) {
        Map<String, Long> statuses = workspace
                .withErrorReport(job, report -> new RejectBrowser(report).counts(RejectFilter.LISTED, true))
                .statuses();
        long open = statuses.getOrDefault("open", 0L);
        long rolledBack = statuses.getOrDefault("rolled-back", 0L);
        var concerns = new ArrayList<Concern>();
        if (open > 0) {
            concerns.add(new Concern(
                    Kind.REJECTS,
                    count(open, "open reject"),
                    job.load() == null
                            ? "These rows were not exported. Correct them in the source and run their windows again, or discard them."
                            : "These rows are not in the target. Correct and replay them, or discard them."));
        }
        if (rolledBack > 0) {
            concerns.add(new Concern(
                    Kind.REJECTS,
                    count(rolledBack, "bad row") + " of a run that failed",
                    "Correct them in the source or file and run that again, or discard them."));
        }
        return concerns;
    }

    /** Not knowing is no reason to show a job as well. */
    List<Concern> orUnknown(String what, Supplier<List<Concern>> look) {
        try {
            return look.get();
        } catch (RuntimeException | Error e) {
            return List.of(new Concern(
                            Kind.UNKNOWN,
                            "The state of its " + what + " is not known",
                            "Mend the cause. The server looks again within minutes, and after each run.")
                    .because(
                            workspace
                                    .project()
                                    .secrets()
                                    .hide(TrancheException.from(e).getMessage()),
                            null));
        }
    }
}
