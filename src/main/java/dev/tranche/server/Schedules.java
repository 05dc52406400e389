package dev.tranche.server;

import dev.tranche.config.Schedule;
import dev.tranche.ledger.Firings;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.JobRunningException;
import dev.tranche.problem.RunSkippedException;
import dev.tranche.problem.RunStoppedException;
import dev.tranche.problem.TrancheException;
import dev.tranche.row.Sha256;
import dev.tranche.run.RunTrigger;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TimeZone;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.camel.CamelContext;
import org.apache.camel.Header;
import org.apache.camel.builder.TemplatedRouteBuilder;
import org.apache.camel.component.quartz.QuartzComponent;
import org.quartz.TriggerKey;

/** Keeps a Quartz route for each schedule of each job file, and makes up the firings that did not happen. */
public final class Schedules {
    /** Quartz is this late at most before a firing counts as missed. */
    private static final Duration GRACE = Duration.ofSeconds(30);

    /** A family's jobs that have one schedule fire together. */
    private record Timer(String file, Schedule schedule) {
        /** camel-quartz would keep a cluster's stored trigger when only its zone has changed. */
        String name() {
            return file + "-" + Sha256.of(schedule.toString()).substring(0, 8);
        }

        boolean starts(JobBoard.Entry entry) {
            return entry.file().equals(file) && entry.schedule().equals(Optional.of(schedule));
        }
    }

    private final CamelContext camel;
    private final JobBoard jobs;
    private final Runs runs;
    private final Dependents dependents;
    private final Firings firings;
    private final Log log;
    private final Map<String, Timer> installed = new ConcurrentHashMap<>();

    /** Firings that wait for the jobs that they need, with the time that each was due. */
    private final Map<Timer, Instant> waiting = new ConcurrentHashMap<>();

    Schedules(CamelContext camel, JobBoard jobs, Runs runs, Dependents dependents, Firings firings, Log log) {
        this.camel = camel;
        this.jobs = jobs;
        this.runs = runs;
        this.dependents = dependents;
        this.firings = firings;
        this.log = log;
    }

    private Map<Timer, List<JobBoard.Entry>> wanted() {
        return jobs.entries().stream()
                .filter(entry -> entry.schedule().isPresent())
                .collect(Collectors.groupingBy(
                        entry -> new Timer(entry.file(), entry.schedule().orElseThrow()),
                        LinkedHashMap::new,
                        Collectors.toList()));
    }

    synchronized void update() {
        Map<Timer, List<JobBoard.Entry>> wanted = wanted();
        for (Timer timer : List.copyOf(installed.values())) {
            if (!wanted.containsKey(timer)) {
                log.carryOn("unscheduling " + timer.file(), () -> remove(timer));
            }
        }
        Set<Timer> present = Set.copyOf(installed.values());
        wanted.forEach((timer, entries) -> {
            if (!runs.isStopping() && !present.contains(timer)) {
                installed.put(timer.name(), timer);
                log.carryOn("catching up " + timer.file(), () -> makeUp(timer, entries, Instant.now()));
                log.carryOn("scheduling " + timer.file(), () -> add(timer));
            }
        });
        for (Timer timer : List.copyOf(waiting.keySet())) {
            Optional.ofNullable(waiting.remove(timer)).ifPresent(due -> fire(timer, due));
        }
    }

    /** All the values were validated, and hold nothing that a URI or placeholder would read. */
    private void add(Timer timer) {
        TemplatedRouteBuilder.builder(camel, "schedule")
                .routeId("schedule-" + timer.name())
                .parameter("trigger", timer.name())
                .parameter("cron", timer.schedule().cron())
                .parameter("zone", TimeZone.getTimeZone(timer.schedule().zone()).getID())
                .add();
    }

    private void remove(Timer timer) {
        installed.remove(timer.name());
        try {
            camel.getRouteController().stopRoute("schedule-" + timer.name());
            camel.removeRoute("schedule-" + timer.name());
            // In a cluster, removing the route leaves its trigger.
            camel.getComponent("quartz", QuartzComponent.class)
                    .getScheduler()
                    .unscheduleJob(TriggerKey.triggerKey(timer.name(), "tranche"));
        } catch (Exception e) {
            throw TrancheException.from(e);
        }
    }

    /** A schedule could not be added while a cluster's ledger was down, and is due another try. */
    private synchronized void forgetUnscheduled() {
        installed
                .values()
                .removeIf(timer -> camel.getRoute("schedule-" + timer.name()) == null
                        && timer.schedule().next(Instant.now()).isPresent());
    }

    /** For firings that daylight saving skipped, that met another trigger's run, or that found the ledger down. */
    public void makeUpMissed() {
        forgetUnscheduled();
        Instant due = Instant.now().minus(GRACE);
        log.carryOn("catching up", () -> wanted().forEach((timer, entries) -> makeUp(timer, entries, due)));
    }

    private boolean hasMissed(JobBoard.Entry entry, Instant due) {
        return entry.schedule()
                .flatMap(schedule -> schedule.next(firings.servedUntil(entry.name(), schedule, Instant.now())))
                .filter(time -> time.isBefore(due))
                .isPresent();
    }

    private void makeUp(Timer timer, List<JobBoard.Entry> entries, Instant due) {
        if (entries.stream().noneMatch(runs::isBusy)
                && entries.stream().filter(entry -> hasMissed(entry, due)).count() > 0
                && !mustWait(entries, due)) {
            try {
                start(timer, entries, "catch-up", entry -> hasMissed(entry, due));
            } catch (JobRunningException | RunStoppedException busy) {
                // It stays missed. Another server may be serving it at this moment.
            }
        }
    }

    /** Whether a job that they need is running, or is due itself. */
    private boolean mustWait(List<JobBoard.Entry> entries, Instant due) {
        return entries.stream()
                .filter(entry -> dependents.problemOf(entry).isEmpty())
                .flatMap(entry -> dependents.neededOutsideItsFamily(entry).stream())
                .distinct()
                .anyMatch(needed -> runs.isBusy(needed) || hasMissed(needed, due.plusMillis(1)));
    }

    public void fire(@Header("trigger") String trigger, @Header("scheduledFireTime") Date scheduled) {
        Optional.ofNullable(installed.get(trigger)).ifPresent(timer -> fire(timer, scheduled.toInstant()));
    }

    private void fire(Timer timer, Instant due) {
        List<JobBoard.Entry> entries =
                jobs.entries().stream().filter(timer::starts).toList();
        log.carryOn("firing " + timer.file(), () -> {
            try {
                if (mustWait(entries, due)) {
                    waiting.putIfAbsent(timer, due);
                } else if (!entries.isEmpty()) {
                    start(
                            timer,
                            entries,
                            "schedule",
                            entry -> firings.servedUntil(entry.name(), timer.schedule(), due.minusMillis(1))
                                    .isBefore(due));
                }
            } catch (JobRunningException | RunStoppedException busy) {
                log.say(timer.file() + " was due, and not started: " + busy.getMessage());
            } catch (TrancheException problem) {
                runs.announceFailureToStart(timer.file(), problem, log::say);
                throw problem;
            }
        });
    }

    /** A firing is served once its run has ended, so that a crash or a stop in mid-run leaves it to be made up. */
    private void start(Timer timer, List<JobBoard.Entry> entries, String trigger, Predicate<JobBoard.Entry> unserved) {
        Function<JobBoard.Entry, RunTrigger> firing =
                entry -> new RunTrigger(trigger, () -> unserved.test(entry), () -> {
                    if (!runs.isStopping()) {
                        log.carryOn(
                                "recording the firing of " + entry.name(),
                                () -> firings.serve(entry.name(), timer.schedule(), Instant.now()));
                    }
                });
        var refused = new HashSet<String>();
        for (JobBoard.Entry entry : entries) {
            dependents
                    .problemOf(entry)
                    .<TrancheException>map(ConfigException::new)
                    .or(() -> dependents.failedNeed(entry).map(RunSkippedException::new))
                    .ifPresent(reason -> {
                        refused.add(entry.name());
                        runs.refuse(entry.name(), firing.apply(entry), reason);
                    });
        }
        if (refused.size() < entries.size()) {
            runs.startDue(timer.file(), entry -> timer.starts(entry) && !refused.contains(entry.name()), firing);
        }
    }
}
