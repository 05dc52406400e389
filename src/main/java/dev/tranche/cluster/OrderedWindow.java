package dev.tranche.cluster;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.Job;
import dev.tranche.config.Output;
import dev.tranche.config.StoreConfig;
import dev.tranche.database.Reservation;
import dev.tranche.database.TableSource;
import dev.tranche.export.ChangeCheck;
import dev.tranche.export.ExportOutput;
import dev.tranche.export.ExportPlan;
import dev.tranche.export.Reading;
import dev.tranche.export.RoutedWindow;
import dev.tranche.export.SpooledReading;
import dev.tranche.plan.Input;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.RunStoppedException;
import dev.tranche.problem.Secrets;
import dev.tranche.problem.TrancheException;
import dev.tranche.publish.SpoolFile;
import dev.tranche.publish.Staging;
import dev.tranche.row.Window;
import dev.tranche.run.Bounds;
import dev.tranche.run.Cancellation;
import dev.tranche.run.CleanUps;
import dev.tranche.run.JobContext;
import dev.tranche.run.MemoryBudget;
import dev.tranche.run.Parameters;
import dev.tranche.run.Progress;
import dev.tranche.run.RejectGroup;
import dev.tranche.run.RunConnections;
import dev.tranche.run.RunRequest;
import dev.tranche.run.Spool;
import dev.tranche.run.Workspace;
import dev.tranche.source.TableSlice;
import dev.tranche.store.Store;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A window in a worker's hands. It is read as on a single node, but its files are only staged, and it writes no table. */
public final class OrderedWindow implements RoutedWindow, AutoCloseable {
    private final Workspace workspace;
    private final Cancellation cancellation = new Cancellation();
    private final CleanUps cleanUps = new CleanUps();
    private final WindowOrder order;
    private final String worker;
    private final Function<StoreConfig, Store> stores;
    private final Map<SpoolFile, Staging.File> staged = new HashMap<>();
    private List<Staging> stagings = List.of();
    private List<List<SpoolFile>> files = List.of();
    private @Nullable Spool spool;
    private @Nullable Reading reading;
    private @Nullable RejectFile rejects;
    private Staging.@Nullable File stagedRejects;
    private @Nullable WindowReport report;

    public OrderedWindow(Workspace workspace, WindowOrder order, String worker, Function<StoreConfig, Store> stores) {
        this.workspace = workspace;
        this.order = order;
        this.worker = worker;
        this.stores = stores;
    }

    public WindowOrder order() {
        return order;
    }

    /** From any thread. */
    public void cancel(String reason) {
        cancellation.cancel(reason);
    }

    /** From any thread. */
    public void cancelIfRunIsOver() {
        if (!workspace.ledger().isUnderWay(order.job(), order.run())) {
            cancel("Run " + order.run() + " is not under way, says this worker's ledger, so its window was dropped.");
        }
    }

    @Override
    public void spool(Consumer<RejectGroup> deadLetters) {
        Optional.ofNullable(reading).ifPresent(Reading::discard);
        rejects = null;
        cancelIfRunIsOver();
        cancellation.check();
        Job job = workspace.job(order.job());
        RunBrief brief = findBrief(job);
        RunRequest request = RunRequest.of(order.job());
        var parameters = new Parameters(workspace, request, ZonedDateTime.now(job.zone()));
        parameters.adopt(brief.parameters());
        var context = new JobContext(
                workspace,
                request,
                job,
                parameters,
                Bounds.NONE,
                new Progress(),
                cancellation,
                cleanUps,
                ownSpool(),
                Optional.empty());
        try (var connections = new RunConnections(
                context, Reservation.borrowed(workspace.databases(), Optional.ofNullable(order.snapshot())))) {
            SpooledReading next = prepare(context, connections, brief);
            reading = next;
            rejects = new RejectFile(context.spool());
            files = next.write(rejects::add);
        }
    }

    /** A worker may hold several windows of one job, and share its project folder with other processes. */
    private Spool ownSpool() {
        for (int number = 1; spool == null; number++) {
            String name = ".worker-" + number;
            workspace.ledger().tryLockInFolder(name).ifPresent(taken -> {
                cleanUps.add(taken::close);
                spool = Spool.inProject(workspace.project(), name, cleanUps);
            });
        }
        return spool;
    }

    private RunBrief findBrief(Job job) {
        if (!WindowOrder.settingsOf(job).equals(order.settings())) {
            throw new ConfigException(
                    "Its settings for job " + order.job() + " differ from the run's, so it refused the"
                            + " window. Give every node the same config folder, variables and version of Tranche.");
        }
        List<Output> outputs = job.outputs();
        stagings = outputs.stream()
                .map(output -> new Staging(stores.apply(output.store()), output.folder(), order.staging()))
                .toList();
        List<byte[]> copies = IntStream.range(0, outputs.size())
                .mapToObj(
                        position -> stagings.get(position)
                                .brief()
                                .orElseThrow(
                                        () -> new ConfigException(
                                                "It does not find the run's files in " + outputs.get(position)
                                                        + ". A store must be the same for every node: a bucket, or a folder that they all mount.")))
                .toList();
        return RunBrief.parse(copies.get(0));
    }

    private SpooledReading prepare(JobContext context, RunConnections connections, RunBrief brief) {
        Job job = context.job();
        TableSource source = connections.openSource();
        List<ExportOutput> outputs = ExportPlan.fit(
                context,
                source,
                IntStream.range(0, stagings.size())
                        .mapToObj(position -> brief.target(
                                position,
                                job.outputs().get(position),
                                stagings.get(position).store()))
                        .toList());
        Optional<Input.Read> versions = ChangeCheck.versionsFor(job, source).map(TableSource.Versions::column);
        if (!RunBrief.columnsOf(job, outputs, versions.isPresent()).equals(brief.columns())) {
            throw new RunStoppedException("The source's columns have changed since the run began. Run the job again.");
        }
        return new SpooledReading(
                context,
                TableSlice.queried(source, Window.named(order.window()), ExportOutput.checker(outputs, connections)),
                order.outputs().stream()
                        .map(position -> new SpooledReading.Wanted(
                                position,
                                outputs.get(position),
                                brief.consumers().get(position).header()))
                        .toList(),
                versions,
                MemoryBudget.divide(brief.parallel(), outputs.size()));
    }

    private Reading.Tally tally() {
        return reading == null ? Reading.Tally.NONE : reading.tally();
    }

    @Override
    public boolean hasRows() {
        return tally().rows().read() > 0;
    }

    @Override
    public void upload() {
        cancellation.check();
        var ofOutputs = new ArrayList<List<Staging.File>>();
        for (int output : order.outputs()) {
            ofOutputs.add(files.get(ofOutputs.size()).stream()
                    .map(file -> staged.computeIfAbsent(file, unused -> stage(output, file)))
                    .toList());
        }
        conclude(ofOutputs, null);
    }

    @Override
    public void setAsideAsEmpty() {
        upload();
    }

    @Override
    public void fail(TrancheException problem) {
        Secrets secrets = workspace.project().secrets();
        try {
            cancellation.check();
            conclude(List.of(), WindowReport.Failure.of(problem, secrets));
        } catch (TrancheException cancelledOrNotStaged) {
            report = WindowReport.refusal(worker, cancelledOrNotStaged, secrets);
        }
    }

    private void conclude(List<List<Staging.File>> ofOutputs, WindowReport.@Nullable Failure failure) {
        if (rejects != null && stagedRejects == null) {
            stagedRejects = rejects.finish()
                    .map(file -> stage(order.outputs().get(0), file))
                    .orElse(null);
        }
        report = new WindowReport(worker, tally(), ofOutputs, stagedRejects, failure);
    }

    private Staging.File stage(int output, SpoolFile file) {
        Staging staging = stagings.get(output);
        Staging.File inStore = staging.stage(file);
        if (staging.brief().isEmpty()) {
            // The run may have cleared its staging before this file was there.
            staging.discard(inStore);
            throw new RunStoppedException("Run " + order.run() + " has ended, so its window was dropped.");
        }
        return inStore;
    }

    /** Once it has been down its route. */
    public WindowReport report() {
        return requireNonNull(report);
    }

    @Override
    public void close() {
        try (cleanUps) {
            Optional.ofNullable(reading).ifPresent(Reading::discard);
        }
    }
}
