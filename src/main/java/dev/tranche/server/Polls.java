package dev.tranche.server;

import dev.tranche.config.Job;
import dev.tranche.config.Pickup;
import dev.tranche.config.Source;
import dev.tranche.ledger.StoreFiles;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.problem.JobRunningException;
import dev.tranche.problem.TrancheException;
import dev.tranche.run.Outcome;
import dev.tranche.run.RunRequest;
import dev.tranche.run.Workspace;
import dev.tranche.source.Archiving;
import dev.tranche.source.Arrivals;
import dev.tranche.store.Inbox;
import dev.tranche.store.Sighting;
import dev.tranche.store.StoredFile;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;
import org.apache.camel.CamelContext;
import org.jspecify.annotations.Nullable;

/** Lists the jobs' stores, and turns new files into runs in the order they came. A poll that finds nothing makes no run. */
final class Polls {
    private static final String TRIGGER = "poll";
    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(10);
    private static final Duration LONGEST_GATHERING = Duration.ofMinutes(10);

    private final Workspace workspace;
    private final CamelContext camel;
    private final JobBoard jobs;
    private final Runs runs;
    private final Executor threads;
    private final Log log;
    private final Duration settle;
    private final Map<String, Poller> byJob = new ConcurrentHashMap<>();

    Polls(
            Workspace workspace,
            CamelContext camel,
            JobBoard jobs,
            Runs runs,
            Executor threads,
            Log log,
            Duration settle) {
        this.workspace = workspace;
        this.camel = camel;
        this.jobs = jobs;
        this.runs = runs;
        this.threads = threads;
        this.log = log;
        this.settle = settle;
    }

    /** Each poll has a thread of its own, so that a store which hangs holds up no other. */
    void startDuePolls() {
        for (Job job : jobs.jobs()) {
            interval(job)
                    .ifPresent(interval -> byJob.computeIfAbsent(job.name(), name -> new Poller())
                            .startIfDue(job, interval));
        }
    }

    private static Optional<Duration> interval(Job job) {
        Pickup pickup = job.source() instanceof Source.FilePattern files ? files.pickup() : null;
        return Optional.ofNullable(pickup)
                .filter(any -> any.poll() != null || job.schedule() == null)
                .map(given -> Objects.requireNonNullElse(given.poll(), Pickup.USUAL_POLL));
    }

    /** One job's polling. One thread at a time has it, from {@code busy} being set until it is cleared. */
    private final class Poller {
        private volatile boolean busy;
        private @Nullable Job polled;
        private Instant next = Instant.MIN;
        private @Nullable Instant failingSince;
        private @Nullable String lastSaid;
        private Map<StoredFile, Sighting> sightings = Map.of();

        /** They failed together, so each is tried alone, and only the one at fault stays refused. */
        private final Set<StoredFile> suspects = new HashSet<>();

        void startIfDue(Job job, Duration interval) {
            // An edit of the job may be the cure, so it ends a pause.
            if (!busy && !runs.isStopping() && (!Instant.now().isBefore(next) || !job.equals(polled))) {
                busy = true;
                polled = job;
                threads.execute(() -> {
                    try {
                        next = Instant.now().plus(poll(job, interval));
                    } catch (JobRunningException waitsItsTurn) {
                        next = Instant.now().plusSeconds(1);
                    } catch (RuntimeException | Error e) {
                        TrancheException problem = TrancheException.from(e);
                        // A store that is polled all day will miss a poll now and then.
                        if (failingSince != null || !problem.isOutage()) {
                            report(job, problem);
                        }
                        // Wrong passwords in a row get an account locked.
                        next = Instant.now()
                                .plus(pause())
                                .plus(problem.isOutage() ? Duration.ZERO : Duration.ofMinutes(1));
                    } finally {
                        busy = false;
                    }
                });
            }
        }

        /** Returns how long until the next. */
        private Duration poll(Job job, Duration interval) {
            List<Sighting> waiting = look(job);
            Instant settledBefore = Instant.now().minus(settle);
            List<Sighting> settled = waiting.stream()
                    .takeWhile(seen -> !seen.since().isAfter(settledBefore))
                    .toList();
            boolean together = Inboxes.gathers(job);
            if (!settled.isEmpty()
                    && (!together
                            || settled.size() == waiting.size()
                            || settled.get(0).since().plus(LONGEST_GATHERING).isBefore(Instant.now()))) {
                Deque<Sighting> left = new ArrayDeque<>(settled);
                while (!left.isEmpty() && isInForce(job)) {
                    List<Sighting> files =
                            together && !suspects.contains(left.element().file())
                                    ? List.copyOf(left)
                                    : List.of(left.element());
                    Optional<TrancheException> problem = run(job, files).problem();
                    if (problem.isPresent() && !(problem.get() instanceof DataRefusedException)) {
                        log.say(job.name() + ": its files wait in their store, and will be tried again in order");
                        return pause();
                    }
                    if (problem.isPresent() && files.size() > 1) {
                        files.forEach(seen -> suspects.add(seen.file()));
                        return settle;
                    }
                    files.forEach(seen -> left.remove());
                }
            }
            failingSince = null;
            return settled.size() < waiting.size() || (together && !settled.isEmpty())
                    ? Collections.min(List.of(settle, interval))
                    : interval;
        }

        private boolean isInForce(Job job) {
            return !runs.isStopping()
                    && jobs.find(job.name())
                            .map(JobBoard.Entry::job)
                            .filter(job::equals)
                            .isPresent();
        }

        private List<Sighting> look(Job job) {
            var source = (Source.FilePattern) job.source();
            StoreFiles ledger = Arrivals.ledgerOf(workspace, job);
            try (Inbox inbox = Inbox.open(Arrivals.pickupOf(job).store(), camel)) {
                Arrivals arrivals = Arrivals.in(inbox, source, ledger.byKey());
                List<Sighting> waiting = arrivals.fresh().stream()
                        .map(seen -> new Sighting(
                                seen.file(),
                                sightings.getOrDefault(seen.file(), seen).since(),
                                seen.isAnnounced()))
                        .toList();
                sightings = waiting.stream().collect(Collectors.toMap(Sighting::file, seen -> seen));
                suspects.retainAll(sightings.keySet());
                try {
                    Archiving.move(
                            arrivals.loaded().stream().map(Sighting::file).toList(), inbox, source, ledger);
                    sayOnce(
                            job,
                            arrivals.unready().isEmpty()
                                    ? null
                                    : Arrivals.waitingFor(
                                            source,
                                            arrivals.unready().stream()
                                                    .map(StoredFile::key)
                                                    .toList()));
                } catch (TrancheException cannotMove) {
                    sayOnce(job, cannotMove.getMessage());
                }
                return waiting;
            }
        }

        private boolean sayOnce(Job job, @Nullable String news) {
            boolean isNew = news != null && !news.equals(lastSaid);
            lastSaid = news;
            if (isNew) {
                log.say(job.name() + ": " + news);
            }
            return isNew;
        }

        private Outcome run(Job job, List<Sighting> files) {
            var ended = new CompletableFuture<Outcome>();
            runs.start(RunRequest.of(job.name()).withPolled(files), TRIGGER, ended::complete);
            return ended.join();
        }

        /** A store that cannot be listed is a failed run, once for each cause, so that the history and the webhooks tell of it. */
        private void report(Job job, TrancheException problem) {
            if (!runs.isStopping() && sayOnce(job, problem.getMessage())) {
                log.carryOn("recording a failed poll", () -> runs.fail(job.name(), TRIGGER, problem, outcome -> {}));
            }
        }

        /** The pauses grow, since each try that fails may be an alert. */
        private Duration pause() {
            Instant since = Objects.requireNonNullElseGet(failingSince, Instant::now);
            failingSince = since;
            return Collections.min(
                    List.of(Duration.between(since, Instant.now()).dividedBy(4).plusSeconds(2), LONGEST_PAUSE));
        }
    }
}
