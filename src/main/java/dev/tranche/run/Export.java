package dev.tranche.run;

import dev.tranche.config.Job;
import dev.tranche.ledger.RowCounts;
import dev.tranche.ledger.WindowResult;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.problem.RunStoppedException;
import dev.tranche.problem.Suggestions;
import dev.tranche.problem.TrancheException;
import dev.tranche.quality.ErrorLog;
import dev.tranche.row.Window;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An export under way: what its windows share, and what is left to do once they are all through. */
public final class Export {
    /** Past this many, the database or store is taken to be down, and the other windows are not tried. */
    private static final int MOST_FAILED_OPERATIONS = 3;

    private final Run run;
    private final ExportPlan plan;
    private final ErrorLog errors;
    private final Spool spool;
    private final MemoryBudget memory;
    private final Semaphore readers;
    private final Semaphore room;
    private final List<WindowExport> empty = new ArrayList<>();
    private final SortedMap<Window, TrancheException> failures = new TreeMap<>(Window.order());
    private final AtomicInteger begun = new AtomicInteger();
    private volatile boolean foundRows;
    private volatile boolean givenUp;

    Export(Run run, ExportPlan plan) {
        this.run = run;
        this.plan = plan;
        Job job = run.job();
        errors = new ErrorLog(job, run.id(), plan.connections()::openForErrors);
        spool = run.spool();
        memory = MemoryBudget.divide(job.parallel(), job.outputs().size());
        readers = new Semaphore(job.parallel(), true);
        // The next windows are read while these upload, and no more than this many lie in the spool.
        room = new Semaphore(2 * job.parallel());
        plan.folders()
                .forEach(folder -> run.onClose(() -> {
                    run.confirmLock();
                    folder.publication().finish();
                }));
        run.progress().plan(plan.tasks().size());
        run.progress().count(WindowResult.State.UNCHANGED, plan.settled().size(), RowCounts.NONE);
        Slice.survey(plan.tasks().stream().map(ExportPlan.Task::slice).toList(), memory.mostRowBytes());
    }

    Run run() {
        return run;
    }

    ExportPlan plan() {
        return plan;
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

    Semaphore room() {
        return room;
    }

    SpoolWriter newWriter(ExportFolder folder) {
        return new SpoolWriter(folder.output(), spool, memory.writerBytes());
    }

    /** Made one at a time, as the split asks for them. */
    Iterator<WindowExport> windows() {
        return plan.tasks().stream()
                .takeWhile(task -> !givenUp)
                .map(task -> new WindowExport(this, task.slice(), task.folders(), begun.incrementAndGet()))
                .iterator();
    }

    void giveUp() {
        givenUp = true;
    }

    void noteRows() {
        foundRows = true;
    }

    synchronized void noteEmpty(WindowExport window) {
        empty.add(window);
    }

    synchronized void noteFailure(Window window, TrancheException problem) {
        failures.put(window, problem);
        givenUp |= problem instanceof ConfigException
                || problem instanceof RunStoppedException
                || failures.values().stream()
                                .filter(OperationFailedException.class::isInstance)
                                .count()
                        >= MOST_FAILED_OPERATIONS;
    }

    /** Empty windows wait until here, when it is known whether the source has any rows at all. */
    synchronized void finish() {
        run.progress().count(WindowResult.State.FAILED, plan.tasks().size() - begun.get(), RowCounts.NONE);
        if (failures.isEmpty()) {
            refuseToEmptyEverything();
            run.confirmMayWrite();
            plan.folders().forEach(folder -> folder.publication().prepare());
        }
        if (failures.isEmpty() || run.progress().rows().written() > 0 || (foundRows && !retiresAnything())) {
            empty.forEach(WindowExport::publish);
        }
        // A window whose only rows were bad, and are gone now, was neither published nor read.
        Set<Window> known = Stream.concat(
                        plan.settled().stream(),
                        plan.tasks().stream().map(task -> task.slice().window()))
                .collect(Collectors.toSet());
        errors.supersede(origin -> Window.find(origin)
                .filter(window -> !known.contains(window)
                        && plan.range().filter(window::liesIn).isPresent())
                .isPresent());
        if (!failures.isEmpty()) {
            throw summary();
        }
    }

    private boolean retiresAnything() {
        return plan.folders().stream().anyMatch(folder -> folder.publication().hasObjectsToRetire());
    }

    private void refuseToEmptyEverything() {
        if (!foundRows
                && !run.mayEmpty()
                && (retiresAnything() || empty.stream().anyMatch(WindowExport::isPublished))) {
            throw Run.nothingFound("what is published");
        }
    }

    /** Of the same kind as the failure that a retry is least likely to cure. */
    private TrancheException summary() {
        Map.Entry<Window, TrancheException> worst = failures.entrySet().stream()
                .min(Comparator.comparing(failure -> failure.getValue() instanceof OperationFailedException))
                .orElseThrow();
        List<String> others = failures.keySet().stream()
                .filter(window -> !window.equals(worst.getKey()))
                .map(Window::name)
                .toList();
        int untried = plan.tasks().size() - begun.get();
        return worst.getValue()
                .reworded((worst.getKey() instanceof Window.File ? "File " : "Window ")
                        + worst.getKey().name() + " was not published: "
                        + worst.getValue().getMessage()
                        + (others.isEmpty() ? "" : "\nAlso failed: " + Suggestions.some(others) + ".")
                        + (untried == 0 ? "" : "\n" + untried + " more windows were not tried."));
    }
}
