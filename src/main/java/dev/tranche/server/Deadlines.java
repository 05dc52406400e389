package dev.tranche.server;

import dev.tranche.config.Job;
import dev.tranche.config.Notification;
import dev.tranche.config.Schedule;
import dev.tranche.config.Source;
import dev.tranche.ledger.Firings;
import dev.tranche.ledger.RunReport;
import dev.tranche.run.Notifier;
import dev.tranche.run.Workspace;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;

/** Tells of each job that has not delivered by its {@code expect}. The ledger knows which deadlines have been judged. */
final class Deadlines {
    /**
     * What is known of a job until its next deadline.
     *
     * @param lateSince the deadline before the one that it has missed
     */
    private record Watch(Schedule deadlines, Instant next, Optional<Instant> lateSince) {}

    private final Workspace workspace;
    private final JobBoard jobs;
    private final Executor threads;
    private final Log log;
    private final Map<String, Watch> watches = new ConcurrentHashMap<>();

    Deadlines(Workspace workspace, JobBoard jobs, Executor threads, Log log) {
        this.workspace = workspace;
        this.jobs = jobs;
        this.threads = threads;
        this.log = log;
    }

    void judgeThosePassed() {
        Instant now = workspace.project().now();
        for (JobBoard.Entry entry : jobs.entries()) {
            Schedule deadlines = entry.timing().expected();
            Watch watch = watches.get(entry.name());
            if (deadlines == null) {
                watches.remove(entry.name());
            } else if (watch == null || !watch.deadlines().equals(deadlines) || !now.isBefore(watch.next())) {
                watches.put(
                        entry.name(),
                        new Watch(deadlines, deadlines.next(now).orElse(Instant.MAX), judge(entry, deadlines, now)));
            }
        }
    }

    /** A job is not held to a deadline that had passed when its {@code expect} was first seen. */
    private Optional<Instant> judge(JobBoard.Entry entry, Schedule deadlines, Instant now) {
        // No job's name has a blank.
        String key = "expect " + entry.name();
        Firings firings = workspace.ledger().firings();
        Instant judged = firings.servedUntil(key, deadlines, now);
        Optional<Instant> passed = deadlines.previous(now).filter(deadline -> !deadline.isBefore(judged));
        if (passed.isEmpty()) {
            return Optional.empty();
        }
        Instant deadline = passed.get();
        Instant since = deadlines.previous(deadline.minusSeconds(1)).orElse(Instant.EPOCH);
        boolean late = !hasDelivered(entry, since);
        if (deadline.isAfter(judged) && firings.advance(key, judged, deadline) && late) {
            Optional<String> last = lastDelivery(entry).map(RunReport::finished);
            String text = entry.name() + " is late: it was expected by "
                    + deadline.atZone(deadlines.zone()).toOffsetDateTime() + ", and "
                    + last.map(time -> "last delivered at " + time).orElse("has never delivered") + ".";
            log.say("warning: " + text, Map.of("job", entry.name(), "event", "late"));
            Job job = entry.job();
            List<Notification> webhooks = job == null
                    ? workspace.project().jobFiles().outline(entry.name()).notifications()
                    : job.notifications();
            threads.execute(() -> Notifier.sendLate(
                    webhooks, entry.name(), deadline, last, text, problem -> log.say("warning: " + problem)));
        }
        return Optional.of(since).filter(any -> late);
    }

    private Optional<RunReport> lastDelivery(JobBoard.Entry entry) {
        Job job = entry.job();
        return workspace.ledger().lastDelivery(entry.name(), job != null && job.source() instanceof Source.FilePattern);
    }

    private boolean hasDelivered(JobBoard.Entry entry, Instant since) {
        return lastDelivery(entry)
                .map(RunReport::finished)
                .map(Instant::parse)
                .filter(since::isBefore)
                .isPresent();
    }

    /** From a missed deadline until the next delivery. Empty for a job that has no deadlines, or has not yet been judged. */
    Optional<Boolean> isLate(JobBoard.Entry entry) {
        return Optional.ofNullable(watches.get(entry.name()))
                .map(watch -> watch.lateSince()
                        .filter(since -> !hasDelivered(entry, since))
                        .isPresent());
    }
}
