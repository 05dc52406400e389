package dev.tranche.server;

import dev.tranche.config.Job;
import dev.tranche.config.Schedule;
import dev.tranche.ledger.Firings;
import dev.tranche.problem.JobRunningException;
import dev.tranche.problem.RunStoppedException;
import dev.tranche.problem.TrancheException;
import dev.tranche.run.RunRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TimeZone;
import java.util.TreeMap;
import org.apache.camel.CamelContext;
import org.apache.camel.Header;
import org.apache.camel.builder.TemplatedRouteBuilder;

/** Keeps a Quartz route for each scheduled job, and makes up the firings that did not happen. */
public final class Schedules {
    /** Quartz is this late at most before a firing counts as missed. */
    private static final Duration GRACE = Duration.ofSeconds(30);

    private final CamelContext camel;
    private final JobBoard jobs;
    private final Runs runs;
    private final Firings firings;
    private final Log log;
    private final Map<String, Schedule> installed = new HashMap<>();

    Schedules(CamelContext camel, JobBoard jobs, Runs runs, Firings firings, Log log) {
        this.camel = camel;
        this.jobs = jobs;
        this.runs = runs;
        this.firings = firings;
        this.log = log;
    }

    private Map<String, Schedule> wanted() {
        var wanted = new TreeMap<String, Schedule>();
        jobs.jobs()
                .forEach(job ->
                        Optional.ofNullable(job.schedule()).ifPresent(schedule -> wanted.put(job.name(), schedule)));
        return wanted;
    }

    synchronized void update() {
        Map<String, Schedule> wanted = wanted();
        for (String job : List.copyOf(installed.keySet())) {
            if (!Objects.equals(wanted.get(job), installed.get(job))) {
                log.carryOn("unscheduling " + job, () -> remove(job));
            }
        }
        wanted.forEach((job, schedule) -> {
            if (!runs.isStopping() && installed.putIfAbsent(job, schedule) == null) {
                log.carryOn("catching up " + job, () -> makeUp(job, schedule, Instant.now()));
                log.carryOn("scheduling " + job, () -> add(job, schedule));
            }
        });
    }

    /** All three values were validated, and hold nothing that a URI or placeholder would read. */
    private void add(String job, Schedule schedule) {
        TemplatedRouteBuilder.builder(camel, "schedule")
                .routeId("schedule-" + job)
                .parameter("job", job)
                .parameter("cron", schedule.cron())
                .parameter("zone", TimeZone.getTimeZone(schedule.zone()).getID())
                .add();
    }

    private void remove(String job) {
        installed.remove(job);
        try {
            camel.getRouteController().stopRoute("schedule-" + job);
            camel.removeRoute("schedule-" + job);
        } catch (Exception e) {
            throw TrancheException.from(e);
        }
    }

    /** For firings that daylight saving skipped, that met another trigger's run, or that found the ledger down. */
    public void makeUpMissed() {
        Instant due = Instant.now().minus(GRACE);
        log.carryOn("catching up", () -> wanted().forEach((job, schedule) -> makeUp(job, schedule, due)));
    }

    private void makeUp(String job, Schedule schedule, Instant due) {
        Optional<Instant> next = schedule.next(firings.servedUntil(job, schedule, Instant.now()));
        if (runs.ofJob(job).isEmpty() && next.filter(time -> time.isBefore(due)).isPresent()) {
            start(job, schedule, "catch-up");
        }
    }

    public void fire(@Header("job") String job) {
        jobs.find(job)
                .map(JobBoard.Entry::job)
                .map(Job::schedule)
                .ifPresent(schedule -> log.carryOn("firing " + job, () -> start(job, schedule, "schedule")));
    }

    /** A firing is served once its run has ended, so that a crash or a stop in mid-run leaves it to be made up. */
    private void start(String job, Schedule schedule, String trigger) {
        try {
            runs.start(RunRequest.of(job).with(RunRequest.Flag.LEAVE_INBOX), trigger, report -> {
                if (!runs.isStopping()) {
                    log.carryOn("recording the firing of " + job, () -> firings.serve(job, schedule, Instant.now()));
                }
            });

        } catch (JobRunningException | RunStoppedException busy) {
            log.say(job + " was due, and not started: " + busy.getMessage());
        }
    }
}
