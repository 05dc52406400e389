package dev.tranche.server;

import static java.util.Objects.requireNonNull;

import dev.tranche.cluster.Coordinator;
import dev.tranche.cluster.Roster;
import dev.tranche.ledger.Ledger;
import dev.tranche.ledger.RowCounts;
import dev.tranche.ledger.RunReport;
import dev.tranche.ledger.WindowCounts;
import dev.tranche.problem.OperationFailedException;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What Prometheus scrapes. Counters start at zero with the server; the time of last success comes from the ledger. */
final class Metrics {
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final Map<String, AtomicLong> lastSuccess = new ConcurrentHashMap<>();
    private final Map<String, AtomicLong> late = new ConcurrentHashMap<>();
    private final Function<JobBoard.Entry, Optional<Boolean>> isLate;
    private final JobBoard jobs;
    private final Ledger ledger;
    private final Optional<Coordinator> coordinator;
    private volatile Roster roster = Roster.NO_CLUSTER;

    Metrics(
            JobBoard jobs,
            Ledger ledger,
            Supplier<Number> running,
            Function<JobBoard.Entry, Optional<Boolean>> isLate,
            Optional<Coordinator> coordinator) {
        this.isLate = isLate;
        this.jobs = jobs;
        this.ledger = ledger;
        this.coordinator = coordinator;
        if (coordinator.isPresent()) {
            gauge(
                    "tranche.broker.up",
                    "Whether the broker tells of its workers",
                    known -> known.problem() == null ? 1 : 0);
            gauge(
                    "tranche.workers",
                    "Worker processes at the broker",
                    known -> known.workers().size());
            gauge(
                    "tranche.worker.slots",
                    "Windows that the workers can read at once",
                    known -> known.total(Roster.Member::slots));
            gauge(
                    "tranche.worker.slots.busy",
                    "Windows that the workers are reading",
                    known -> known.total(Roster.Member::busy));
            gauge("tranche.windows.waiting", "Windows that no worker has taken yet", Roster::waiting);
        }
        Gauge.builder("tranche.runs.active", running)
                .description("Runs under way or waiting")
                .register(registry);
        Gauge.builder(
                        "tranche.jobs.broken",
                        () -> jobs.entries().stream()
                                .filter(entry -> entry.problem() != null)
                                .count())
                .description("Jobs whose file has an error")
                .register(registry);
        List.of(new JvmMemoryMetrics(), new JvmThreadMetrics(), new FileDescriptorMetrics(), new ProcessorMetrics())
                .forEach(binder -> binder.bindTo(registry));
    }

    private void gauge(String name, String description, Function<Roster, Number> value) {
        Gauge.builder(name, () -> value.apply(roster)).description(description).register(registry);
    }

    void record(RunReport report) {
        count(report.job(), report.rows(), report.windows());
        registry.counter("tranche.runs", "job", report.job(), "status", report.status())
                .increment();
        report.duration().ifPresent(registry.timer("tranche.run.duration", "job", report.job())::record);
    }

    private void count(String job, RowCounts rows, WindowCounts windows) {
        Map.of(
                        "read",
                        rows.read(),
                        "written",
                        rows.written(),
                        "rejected",
                        rows.rejected(),
                        "reported",
                        rows.reported(),
                        "deleted",
                        rows.deleted(),
                        "corrected",
                        rows.corrected())
                .forEach((what, count) ->
                        registry.counter("tranche.rows." + what, "job", job).increment(count));
        Map.of(
                        "written",
                        windows.written(),
                        "unchanged",
                        windows.unchanged(),
                        "emptied",
                        windows.emptied(),
                        "failed",
                        windows.failed())
                .forEach((state, count) -> registry.counter("tranche.windows", "job", job, "state", state)
                        .increment(count));
    }

    /** Every job has its series from the first scrape, or an alert on its first failure would see no increase. */
    String scrape() {
        Map<String, RunReport> succeeded;
        try {
            succeeded = ledger.latestRuns(RunReport.SUCCEEDED);
            jobs.entries().stream()
                    .filter(entry -> isLate.apply(entry).isPresent() || late.containsKey(entry.name()))
                    .forEach(entry -> late.computeIfAbsent(
                                    entry.name(),
                                    job -> requireNonNull(
                                            registry.gauge("tranche.late", Tags.of("job", job), new AtomicLong())))
                            .set(isLate.apply(entry).orElse(false) ? 1 : 0));
        } catch (OperationFailedException ledgerDown) {
            succeeded = Map.of();
        }
        for (JobBoard.Entry entry : jobs.entries()) {
            AtomicLong seconds = lastSuccess.computeIfAbsent(entry.name(), this::register);
            Optional.ofNullable(succeeded.get(entry.name()))
                    .map(RunReport::finished)
                    .ifPresent(time -> seconds.set(Instant.parse(time).getEpochSecond()));
        }
        coordinator.ifPresent(node -> roster = node.roster());
        return registry.scrape();
    }

    private AtomicLong register(String job) {
        count(job, RowCounts.NONE, WindowCounts.NONE);
        Stream.of(RunReport.SUCCEEDED, RunReport.FAILED)
                .forEach(status -> registry.counter("tranche.runs", "job", job, "status", status));
        return requireNonNull(
                registry.gauge("tranche.last.success.timestamp.seconds", Tags.of("job", job), new AtomicLong()));
    }
}
