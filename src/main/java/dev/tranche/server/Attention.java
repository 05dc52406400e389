package dev.tranche.server;

import dev.tranche.config.ConnectionConfig;
import dev.tranche.config.Job;
import dev.tranche.inspect.WindowSurvey;
import dev.tranche.ledger.RunReport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each job's concerns at hand. Those that cost a database or store something are looked for only while someone
 * asks, in the background, and are kept until the job runs or they grow old.
 */
final class Attention {
    private static final Duration FRESH_IN_A_LIST = Duration.ofMinutes(5);
    private static final Duration FRESH_ALONE = Duration.ofSeconds(30);
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(1);

    /** {@code checking} while some are yet to be looked for, so that none is no sign of health. */
    record Found(List<Concern> concerns, boolean checking) {}

    /** One question about one job, and its last answer. */
    private static final class Look {
        private @Nullable Object occasion;
        private long asked;
        private CompletableFuture<Void> answered = CompletableFuture.completedFuture(null);
        private volatile List<Concern> concerns = List.of();
        private volatile @Nullable Object answeredFor;
    }

    private record Question(String about, String lane, Supplier<List<Concern>> look) {}

    private final Api.Parts parts;
    private final Concerns concerns;
    private final Map<String, Map<String, Look>> looks = new ConcurrentHashMap<>();
    private final Map<String, Integer> changes = new ConcurrentHashMap<>();

    /** One thread for each database or store, so that one which hangs holds up only its own jobs. */
    private final Map<String, Executor> lanes = new ConcurrentHashMap<>();

    Attention(Api.Parts parts) {
        this.parts = parts;
        concerns = new Concerns(parts.workspace());
    }

    /** After a change that was no run. */
    void lookAgainAt(String job) {
        changes.merge(job, 1, Integer::sum);
    }

    /** By job. {@code lastRuns} has none for a job that has never run. */
    Map<String, Found> of(List<JobBoard.Entry> entries, Map<String, RunReport> lastRuns) {
        var begun = new ArrayList<CompletableFuture<Void>>();
        var occasions = new HashMap<String, Object>();
        for (JobBoard.Entry entry : entries) {
            RunReport last = lastRuns.get(entry.name());
            if (last != null) {
                Object occasion = Arrays.asList(last.run(), last.status(), entry.job(), changes.get(entry.name()));
                occasions.put(entry.name(), occasion);
                ask(entry, last, occasion, entries.size() == 1 ? FRESH_ALONE : FRESH_IN_A_LIST, begun::add);
            }
        }
        CompletableFuture.allOf(begun.toArray(CompletableFuture<?>[]::new))
                .completeOnTimeout(null, LONGEST_WAIT.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        return entries.stream()
                .collect(Collectors.toMap(JobBoard.Entry::name, entry -> found(entry, occasions.get(entry.name()))));
    }

    private synchronized void ask(
            JobBoard.Entry entry,
            RunReport last,
            Object occasion,
            Duration fresh,
            Consumer<CompletableFuture<Void>> begun) {
        List<Question> questions = questions(entry);
        Map<String, Look> ofJob = looks.computeIfAbsent(entry.name(), name -> new ConcurrentHashMap<>());
        ofJob.keySet().retainAll(questions.stream().map(Question::about).toList());
        for (Question question : questions) {
            Look look = ofJob.computeIfAbsent(question.about(), about -> new Look());
            boolean isStale = !occasion.equals(look.occasion) || System.nanoTime() - look.asked > fresh.toNanos();
            // A run under way has its windows half done, and may hold the connections.
            if (isStale
                    && look.answered.isDone()
                    && (!last.status().equals(RunReport.RUNNING)
                            || question.lane().isEmpty())) {
                look.occasion = occasion;
                look.asked = System.nanoTime();
                look.answered = CompletableFuture.runAsync(
                        () -> {
                            look.concerns = concerns.orUnknown(question.about(), question.look());
                            look.answeredFor = occasion;
                        },
                        lanes.computeIfAbsent(question.lane(), name -> newLane()));
                begun.accept(look.answered);
            }
        }
    }

    private List<Question> questions(JobBoard.Entry entry) {
        var questions = new ArrayList<>(List.of(new Question("runs", "", () -> concerns.ofRuns(entry.name()))));
        Job job = entry.job();
        if (job != null && !job.isCommand()) {
            ConnectionConfig errors = job.errors().table().connection();
            questions.add(new Question(
                    "rejects", "errors " + (errors == null ? "" : errors.name()), () -> concerns.ofRejects(job)));
            if (WindowSurvey.hasCalendar(job)) {
                // The job's range may hang on a query of its source.
                String lane = job.database().orElseThrow().connection().name()
                        + job.outputs().stream()
                                .map(output -> output.store().name())
                                .distinct()
                                .toList();
                questions.add(new Question("windows", lane, () -> concerns.ofWindows(job)));
            }
        }
        return questions;
    }

    private static Executor newLane() {
        return new ThreadPoolExecutor(0, 1, 10, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), work -> {
            var thread = new Thread(work, "tranche-attention");
            thread.setDaemon(true);
            return thread;
        });
    }

    private Found found(JobBoard.Entry entry, @Nullable Object occasion) {
        var all = new ArrayList<Concern>();
        Optional.ofNullable(entry.problem()).ifPresent(problem -> all.add(concerns.broken(entry, problem)));
        parts.dependents()
                .problemOf(entry)
                .ifPresent(problem -> all.add(new Concern(
                        Concern.Kind.BROKEN,
                        "Its needs can never be met",
                        "Correct `needs` in the job's file.",
                        problem,
                        null,
                        null)));
        if (parts.deadlines().isLate(entry).orElse(false)) {
            all.add(new Concern(
                    Concern.Kind.LATE,
                    "It has not delivered by its deadline",
                    "Ask its sender, or see why it has not run. This goes with its next delivery."));
        }
        Job job = entry.job();
        List<Concern> files = job == null ? List.of() : concerns.orUnknown("files", () -> concerns.ofFiles(job));
        all.addAll(files);
        Collection<Look> own = looks.getOrDefault(entry.name(), Map.of()).values();
        own.stream()
                .flatMap(look -> look.concerns.stream())
                // A failed file tells of its run already.
                .filter(concern -> concern.kind() != Concern.Kind.FAILED
                        || files.stream().noneMatch(file -> Objects.equals(file.run(), concern.run())))
                .forEach(all::add);
        all.sort(Comparator.comparing(Concern::kind));
        return new Found(all, occasion != null && own.stream().anyMatch(look -> !occasion.equals(look.answeredFor)));
    }
}
