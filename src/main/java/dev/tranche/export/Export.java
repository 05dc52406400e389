package dev.tranche.export;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.Job;
import dev.tranche.config.StoreConfig;
import dev.tranche.format.csv.CsvRecord;
import dev.tranche.ledger.RowCounts;
import dev.tranche.ledger.WindowResult;
import dev.tranche.plan.Coverage;
import dev.tranche.plan.WindowChoice;
import dev.tranche.publish.FolderPublication;
import dev.tranche.publish.Publication;
import dev.tranche.publish.Replacement;
import dev.tranche.rejects.ErrorLog;
import dev.tranche.row.Sha256;
import dev.tranche.row.Window;
import dev.tranche.run.MemoryBudget;
import dev.tranche.run.Run;
import dev.tranche.run.RunRequest;
import dev.tranche.source.Slice;
import dev.tranche.store.Store;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** An export under way: what its windows share, and what is left to do once they are all through. */
public final class Export {
    /** A small upload is all waiting, so their number has nothing to do with the cores. */
    private static final int MOST_SMALL_UPLOADS = 32;

    private static final long MOST_BYTES_OF_A_SMALL_UPLOAD = 1024 * 1024;

    /** The header of a CSV output, which the route marshals once for all its files. */
    public record Header(Export export, int position, CsvRecord names) {
        public void keep(String line) {
            export.headers.set(position, line);
        }
    }

    private final Run run;
    private final ExportPlan plan;
    private final ErrorLog errors;
    private final MemoryBudget memory;
    private final Semaphore readers;
    private final Semaphore spoolSlots;
    private final Semaphore smallUploads = new Semaphore(MOST_SMALL_UPLOADS);
    private final Map<ExportFolder, Publication> publications = new HashMap<>();
    private final List<String> headers;
    private final boolean isRemote;
    private final List<WindowExport> empty = new ArrayList<>();
    private final WindowFailures failures = new WindowFailures();
    private final AtomicInteger begun = new AtomicInteger();
    private final AtomicInteger details = new AtomicInteger();
    private List<ExportPlan.Task> tasks;
    private Optional<RemoteReaders.Orders> orders = Optional.empty();
    private volatile boolean foundRows;

    public Export(Run run, ExportPlan plan) {
        this.run = run;
        this.plan = plan;
        Job job = run.job();
        errors = run.openErrorLog(plan.connections(), run.context().cleanUps());
        memory = MemoryBudget.divide(job.parallel(), job.outputs().size());
        readers = new Semaphore(job.parallel(), true);
        // The next windows are read while these upload, and no more than this many lie in the spool.
        spoolSlots = new Semaphore(2 * job.parallel());
        isRemote = job.outputs().stream().anyMatch(output -> output.store() instanceof StoreConfig.S3);
        headers = new ArrayList<>(Collections.nCopies(plan.folders().size(), ""));
        for (ExportFolder folder : plan.folders()) {
            Store.Lock lock = folder.output()
                    .target()
                    .folder()
                    .lock(() -> Sha256.of(run.context().workspace().identity() + job.name()));
            run.context().cleanUps().add(lock::close);
            Coverage.Stamp stamp = plan.windows()
                    .map(windows -> windows.stampFor(folder))
                    .orElseGet(() ->
                            new Coverage.Stamp(run.started(), LocalDateTime.ofInstant(run.started(), job.zone()), ""));
            Publication publication = folder.state()
                    .open(
                            lock,
                            new Publication.Run(
                                    run.id(),
                                    plan.windowsOf(folder),
                                    stamp,
                                    run.context().workspace().project()::now,
                                    run.progress()::warn));
            // A run that died may have marked them before they were final.
            plan.windows().stream()
                    .flatMap(windows ->
                            windows
                                    .choiceFor(folder)
                                    .windows(WindowChoice.Action.FREEZE, WindowChoice.Action.KEEP)
                                    .stream())
                    .filter(folder.state()::isPending)
                    .forEach(publication::leave);
            publications.put(folder, publication);
            run.context().cleanUps().add(() -> {
                run.lock().confirm();
                publication.finish();
            });
        }
        FolderPublication.retireTogether(publications());
        tasks = Stream.concat(
                        plan.tasks().stream(),
                        plan.conversions().stream().map(frozen -> frozen.task(run, publication(frozen.folder()))))
                .toList();
        run.progress().count(WindowResult.State.UNCHANGED, plan.settled().size(), RowCounts.NONE);
    }

    public List<Header> headersToMarshal() {
        List<ExportOutput> outputs = plan.outputs();
        return IntStream.range(0, outputs.size())
                .boxed()
                .flatMap(position ->
                        outputs.get(position).header().map(names -> new Header(this, position, names)).stream())
                .toList();
    }

    /** Empty for an output that has none. */
    public String header(ExportFolder folder) {
        return headers.get(plan.folders().indexOf(folder));
    }

    /** Windows whose fingerprint stands are not read at all. */
    public void skipUnchanged(Executor threads) {
        plan.changes().filter(check -> !run.has(RunRequest.Flag.FORCE)).ifPresent(check -> {
            Set<ExportPlan.Task> unchanged =
                    Collections.synchronizedSet(Collections.newSetFromMap(new IdentityHashMap<>()));
            var queue = new ConcurrentLinkedQueue<>(plan.tasks());
            Runnable compare = () -> Stream.generate(queue::poll)
                    .takeWhile(Objects::nonNull)
                    .filter(check::isUnchanged)
                    .forEach(unchanged::add);
            CompletableFuture.allOf(Stream.generate(() -> CompletableFuture.runAsync(compare, threads))
                            .limit(run.job().parallel())
                            .toArray(CompletableFuture<?>[]::new))
                    .join();
            tasks.stream().filter(unchanged::contains).forEach(this::leave);
            tasks = tasks.stream().filter(task -> !unchanged.contains(task)).toList();
        });
        run.progress().plan(tasks.size());
    }

    private void leave(ExportPlan.Task task) {
        foundRows = true;
        task.slice().release();
        Window window = task.slice().window();
        task.folders().forEach(folder -> publication(folder).leave(window));
        long rows = task.folders().get(0).state().entry(window).orElseThrow().rows();
        run.record(
                new WindowResult(
                        details.incrementAndGet(),
                        window.name(),
                        WindowResult.State.UNCHANGED,
                        new RowCounts(0, rows, 0, 0),
                        null),
                RowCounts.NONE);
    }

    private List<Slice> slices() {
        return tasks.stream().map(ExportPlan.Task::slice).toList();
    }

    public void surveyForRules() {
        Slice.survey(slices(), memory.mostRowBytes());
    }

    public void enlist(RemoteReaders remote) {
        orders = remote.enlist(this, slices());
    }

    /** Empty for a slice that this process reads itself. */
    Optional<RemoteReaders.Orders> ordersFor(Slice slice) {
        return orders.filter(any -> slice.hasOwnQuery());
    }

    public Run run() {
        return run;
    }

    public ExportPlan plan() {
        return plan;
    }

    /** In the order of the job's outputs. */
    public List<Publication> publications() {
        return plan.folders().stream().map(this::publication).toList();
    }

    Publication publication(ExportFolder folder) {
        return requireNonNull(publications.get(folder));
    }

    Replacement.When whenToReplace(ExportFolder folder, Window window) {
        if (plan.windows()
                .map(windows -> windows.choiceFor(folder).actions().get(window))
                .equals(Optional.of(WindowChoice.Action.EXTEND))) {
            return Replacement.When.MORE_ROWS;
        }
        return run.has(RunRequest.Flag.FORCE) ? Replacement.When.ALWAYS : Replacement.When.CHANGED;
    }

    ErrorLog errors() {
        return errors;
    }

    MemoryBudget memory() {
        return memory;
    }

    Semaphore readers() {
        return readers;
    }

    WindowFailures failures() {
        return failures;
    }

    public void awaitSpoolSlot() {
        spoolSlots.acquireUninterruptibly();
    }

    /** True if a window that has been spooled has given up its slot, for another to be read while it uploads. */
    boolean makeRoom(long spooledBytes) {
        boolean aside = spooledBytes <= MOST_BYTES_OF_A_SMALL_UPLOAD && isRemote && smallUploads.tryAcquire();
        if (aside) {
            spoolSlots.release();
        }
        return aside;
    }

    void windowDone(boolean hasMadeRoom) {
        run.progress().windowDone();
        (hasMadeRoom ? smallUploads : spoolSlots).release();
    }

    /** Made one at a time, as the split asks for them. */
    public Iterator<WindowExport> windows() {
        return tasks.stream()
                .takeWhile(task -> !failures.stopsTheRun())
                .map(task -> {
                    begun.incrementAndGet();
                    return new WindowExport(this, task, details.incrementAndGet());
                })
                .iterator();
    }

    void noteRows() {
        foundRows = true;
    }

    synchronized void noteEmpty(WindowExport window) {
        empty.add(window);
    }

    /** Empty windows wait until here, when it is known whether the source has any rows at all. */
    public synchronized void finish() {
        int untried = (int) tasks.stream()
                .skip(begun.get())
                // Most sources have no undated rows, and counting that window would give one too many.
                .filter(task -> !(task.slice().window() instanceof Window.Undated)
                        || task.folders().stream()
                                .anyMatch(folder ->
                                        folder.state().hasRowsOf(task.slice().window())))
                .count();
        run.progress().count(WindowResult.State.FAILED, untried, RowCounts.NONE);
        if (failures.isEmpty()) {
            if (!foundRows && (retiresAnything() || empty.stream().anyMatch(WindowExport::isPublished))) {
                run.context().refuseToEmpty("what is published");
            }
            run.confirmMayWrite();
            publications().forEach(Publication::prepare);
        }
        if (failures.isEmpty() || run.progress().rows().written() > 0 || (foundRows && !retiresAnything())) {
            empty.forEach(WindowExport::upload);
        }
        // A window whose only rows were bad, and are gone now, was neither published nor read.
        Set<Window> known = new HashSet<>(plan.settled());
        plan.folders().forEach(folder -> known.addAll(plan.windowsOf(folder)));
        errors.supersede(origin -> Window.find(origin)
                .filter(window -> !known.contains(window)
                        && plan.windows()
                                .filter(windows -> windows.covers(window))
                                .isPresent())
                .isPresent());
        if (!failures.isEmpty()) {
            if (failures.areAllRefusals()) {
                run.confirmMayWrite();
                publications().forEach(Publication::completeTheOthers);
            }
            throw failures.summary(untried);
        }
        publications.forEach((folder, publication) -> publication.complete(before -> plan.windows()
                .map(windows -> windows.recordedIn(before, folder))
                .orElse(before)));
    }

    private boolean retiresAnything() {
        return plan.folders().stream().anyMatch(folder -> folder.state().retiresAnything());
    }
}
