package dev.tranche.server;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.tranche.config.Job;
import dev.tranche.config.LoadConfig;
import dev.tranche.config.Moment;
import dev.tranche.config.Output;
import dev.tranche.config.Project;
import dev.tranche.config.Schedule;
import dev.tranche.config.Source;
import dev.tranche.ledger.RunReport;
import dev.tranche.ledger.WindowResult;
import dev.tranche.problem.TrancheException;
import dev.tranche.run.Parameters;
import dev.tranche.run.Progress;
import dev.tranche.run.RunEntry;
import dev.tranche.run.RunRequest;
import dev.tranche.run.Workspace;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TimeZone;
import org.jspecify.annotations.Nullable;

/** What the API tells of jobs and runs. Nothing here changes anything. */
final class Views {
    /**
     * A job at a glance.
     *
     * @param problem what is wrong with its file; it may still run, in its last good version
     */
    record JobView(
            String name,
            @Nullable String kind,
            @Nullable String source,
            List<String> targets,
            @Nullable String every,
            @Nullable String zone,
            @Nullable String schedule,
            @Nullable String next,
            @Nullable RunView last,
            @Nullable String problem) {}

    /** {@code progress} is there while the run goes on in this server. */
    record RunView(
            @JsonUnwrapped RunReport report,
            Progress.@Nullable Snapshot progress,
            @Nullable List<WindowResult> details) {}

    record ParameterView(
            String name,
            @Nullable String definition,
            @Nullable String value,
            @Nullable String problem) {}

    private final Workspace workspace;
    private final JobBoard jobs;
    private final Runs runs;

    Views(Workspace workspace, JobBoard jobs, Runs runs) {
        this.workspace = workspace;
        this.jobs = jobs;
        this.runs = runs;
    }

    List<JobView> jobs() {
        Map<String, RunReport> latest = workspace.ledger().latestRuns(null);
        return jobs.entries().stream()
                .map(entry -> job(entry, Optional.ofNullable(latest.get(entry.name()))))
                .toList();
    }

    JobView job(JobBoard.Entry entry) {
        return job(entry, workspace.ledger().runs(entry.name(), 1).stream().findFirst());
    }

    private JobView job(JobBoard.Entry entry, Optional<RunReport> latest) {
        Optional<Job> job = Optional.ofNullable(entry.job());
        Optional<Schedule> schedule = job.map(Job::schedule);
        return new JobView(
                entry.name(),
                job.map(known -> known.isCommand() ? "command" : known.load() == null ? "export" : "load")
                        .orElse(null),
                job.map(Views::source).orElse(null),
                job.map(Views::targets).orElse(List.of()),
                job.map(Job::window).map(window -> window.unit().toString()).orElse(null),
                job.map(known -> TimeZone.getTimeZone(known.zone()).getID()).orElse(null),
                schedule.map(Schedule::cron).orElse(null),
                schedule.flatMap(cron -> cron.next(Instant.now()))
                        .map(Instant::toString)
                        .orElse(null),
                latest.map(report -> run(report, false)).orElse(null),
                entry.problem() == null ? null : workspace.project().secrets().hide(entry.problem()));
    }

    private static String source(Job job) {
        if (job.source() instanceof Source.Command command) {
            // Its arguments may hold a secret.
            return command.words().get(0);
        }
        return job.database()
                .map(source -> source.connection().name() + ":"
                        + (source.relation() instanceof Source.Table table ? table.name() : "(query)"))
                .orElseGet(() -> ((Source.FilePattern) job.source()).pattern());
    }

    private static List<String> targets(Job job) {
        LoadConfig load = job.load();
        return load == null
                ? job.outputs().stream().map(Output::toString).toList()
                : List.of(load.connection().name() + ":" + load.table());
    }

    RunView run(RunReport stored, boolean withDetails) {
        long id = requireNonNull(stored.run());
        Optional<RunEntry> live = runs.withId(id).filter(run -> stored.status().equals(RunReport.RUNNING));
        return new RunView(
                live.map(RunEntry::reportSoFar).orElse(stored),
                live.map(run -> run.progress().snapshot()).orElse(null),
                withDetails ? workspace.ledger().windows(id) : null);
    }

    List<ParameterView> parameters() {
        Project project = workspace.project();
        var parameters = new Parameters(
                workspace, RunRequest.of(""), ZonedDateTime.now(project.zone()).truncatedTo(ChronoUnit.SECONDS));
        return project.parameterNames().stream()
                .map(name -> {
                    String definition = null;
                    try {
                        definition = project.parameter(name).definition();
                        return new ParameterView(
                                name,
                                definition,
                                parameters.parameter(name).map(Moment::toString).orElse(null),
                                null);
                    } catch (TrancheException e) {
                        return new ParameterView(
                                name, definition, null, project.secrets().hide(e.getMessage()));
                    }
                })
                .toList();
    }
}
