package dev.tranche.server;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.tranche.config.Job;
import dev.tranche.config.LoadConfig;
import dev.tranche.config.Output;
import dev.tranche.config.Schedule;
import dev.tranche.config.Source;
import dev.tranche.ledger.RunReport;
import dev.tranche.ledger.WindowResult;
import dev.tranche.run.Progress;
import dev.tranche.run.RunEntry;
import dev.tranche.run.Workspace;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TimeZone;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What the API tells of jobs and runs. Nothing here changes anything. */
final class Views {
    /**
     * A job at a glance.
     * @param needs the jobs that it needs; a family of other jobs stands for them all
     * @param files whether it reads files, and {@code parts} whether those that come together add up
     * @param checking whether {@code attention} may yet change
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
            @Nullable String problem,
            @Nullable String family,
            List<String> needs,
            @Nullable String expect,
            @Nullable String mode,
            boolean files,
            boolean parts,
            List<Concern> attention,
            boolean checking) {}

    /** {@code progress} is there while the run goes on in this server. */
    record RunView(
            @JsonUnwrapped RunReport report,
            @Nullable String kind,
            Progress.@Nullable Snapshot progress,
            @Nullable List<WindowResult> details) {}

    private final Workspace workspace;
    private final JobBoard jobs;
    private final Runs runs;
    private final Dependents dependents;
    private final Attention attention;

    Views(Api.Parts parts, Attention attention) {
        workspace = parts.workspace();
        jobs = parts.jobs();
        runs = parts.runs();
        dependents = parts.dependents();
        this.attention = attention;
    }

    List<JobView> jobs() {
        return jobs(jobs.entries(), workspace.ledger().latestRuns(null));
    }

    JobView job(JobBoard.Entry entry) {
        return jobs(
                        List.of(entry),
                        workspace
                                .ledger()
                                .history(entry.name())
                                .lastRun()
                                .map(run -> Map.of(entry.name(), run))
                                .orElse(Map.of()))
                .get(0);
    }

    private List<JobView> jobs(List<JobBoard.Entry> entries, Map<String, RunReport> latest) {
        Map<String, Attention.Found> found = attention.of(entries, latest);
        Map<String, String> files =
                jobs.entries().stream().collect(Collectors.toMap(JobBoard.Entry::name, JobBoard.Entry::file));
        return entries.stream()
                .map(entry -> job(
                        entry,
                        Optional.ofNullable(latest.get(entry.name())),
                        dependents.neededBy(entry).stream()
                                .map(name ->
                                        entry.file().equals(files.get(name)) ? name : files.getOrDefault(name, name))
                                .distinct()
                                .toList(),
                        requireNonNull(found.get(entry.name()))))
                .toList();
    }

    private static String kind(Job job) {
        return job.isCommand() ? "command" : job.load() == null ? "export" : "load";
    }

    private JobView job(JobBoard.Entry entry, Optional<RunReport> latest, List<String> needs, Attention.Found found) {
        Optional<Job> job = Optional.ofNullable(entry.job());
        Optional<Schedule> schedule = entry.schedule();
        Optional<Source.FilePattern> files = job.map(Job::source)
                .filter(Source.FilePattern.class::isInstance)
                .map(Source.FilePattern.class::cast);
        return new JobView(
                entry.name(),
                job.map(Views::kind).orElse(null),
                job.map(Views::source).orElse(null),
                job.map(Views::targets).orElse(List.of()),
                job.map(Job::window).map(window -> window.unit().toString()).orElse(null),
                job.map(known -> TimeZone.getTimeZone(known.zone()).getID()).orElse(null),
                schedule.map(Schedule::cron).orElse(null),
                schedule.flatMap(cron -> cron.next(Instant.now()))
                        .map(Instant::toString)
                        .orElse(null),
                latest.map(report -> run(report, false)).orElse(null),
                entry.problem() == null ? null : workspace.project().secrets().hide(entry.problem()),
                entry.isOfFamily() ? entry.file() : null,
                needs,
                Optional.ofNullable(entry.timing().expected())
                        .map(Schedule::cron)
                        .orElse(null),
                job.map(Job::load).map(load -> load.mode().toString()).orElse(null),
                files.isPresent(),
                files.map(Source.FilePattern::several).equals(Optional.of(Source.Several.PARTS)),
                found.concerns(),
                found.checking());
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
                withDetails
                        ? jobs.find(stored.job())
                                .map(JobBoard.Entry::job)
                                .map(Views::kind)
                                .orElse(null)
                        : null,
                live.map(run -> run.progress().snapshot()).orElse(null),
                withDetails ? workspace.ledger().windows(id) : null);
    }
}
