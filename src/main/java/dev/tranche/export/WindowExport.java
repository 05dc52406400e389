package dev.tranche.export;

import dev.tranche.ledger.RowCounts;
import dev.tranche.ledger.WindowResult;
import dev.tranche.problem.TrancheException;
import dev.tranche.publish.ReadyFile;
import dev.tranche.publish.Replacement;
import dev.tranche.row.Window;
import dev.tranche.run.RejectGroup;
import dev.tranche.run.Run;
import dev.tranche.source.Slice;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One window of an export: read, checked and spooled, then published. Either step may be tried again. */
public final class WindowExport implements RoutedWindow {
    private final Export export;
    private final Run run;
    private final ExportPlan.Task task;
    private final Slice slice;
    private final Window window;
    private final List<ExportFolder> folders;
    private final int detail;
    private @Nullable Reading reading;
    private List<Replacement> replacements = List.of();
    private long spooledBytes;
    private boolean hasMadeRoom;
    private Reading.Tally tally = Reading.Tally.NONE;

    WindowExport(Export export, ExportPlan.Task task, int detail) {
        this.export = export;
        this.task = task;
        slice = task.slice();
        window = slice.window();
        folders = task.folders();
        this.detail = detail;
        run = export.run();
    }

    public Export export() {
        return export;
    }

    public String name() {
        return slice.name();
    }

    public boolean isForAWorker() {
        return export.ordersFor(slice).isPresent();
    }

    public void delegate(Consumer<RejectGroup> deadLetters) {
        attempt(export.ordersFor(slice).orElseThrow().read(window, task.positions()), deadLetters);
    }

    @Override
    public void spool(Consumer<RejectGroup> deadLetters) {
        export.readers().acquireUninterruptibly();
        try {
            attempt(
                    new SpooledReading(
                            run.context(),
                            slice,
                            folders.stream()
                                    .map(folder -> new SpooledReading.Wanted(
                                            task.among().indexOf(folder), folder.output(), export.header(folder)))
                                    .toList(),
                            changes().map(ChangeCheck::versions),
                            export.memory()),
                    deadLetters);
            hasMadeRoom = hasMadeRoom || export.makeRoom(spooledBytes);
        } finally {
            export.readers().release();
        }
    }

    /** However it has ended. */
    public void leave() {
        export.windowDone(hasMadeRoom);
    }

    private void attempt(Reading next, Consumer<RejectGroup> deadLetters) {
        run.context().cancellation().check();
        discardFiles();
        export.errors().forget(detail);
        reading = next;
        try {
            List<? extends List<? extends ReadyFile>> written = next.write(rejects -> deadLetters.accept(
                    new RejectGroup(export.errors(), detail, export.errors().rowsToStore(rejects, detail), false)));
            spooledBytes = written.stream()
                    .flatMap(List::stream)
                    .mapToLong(ReadyFile::bytes)
                    .sum();
            Iterator<? extends List<? extends ReadyFile>> files = written.iterator();

            replacements = folders.stream()
                    .map(folder -> export.publication(folder)
                            .replace(
                                    window,
                                    files.next(),
                                    folder.output().output().mostFileBytes() > 0,
                                    export.whenToReplace(folder, window)))
                    .toList();
        } finally {
            tally = next.tally();
            if (hasRows()) {
                export.noteRows();
            }
            if (tally.hasFailedRule()) {
                export.failures().stopTheRun();
            }
        }
    }

    private Optional<ChangeCheck> changes() {
        return export.plan().changes().filter(check -> slice.table().isPresent());
    }

    @Override
    public boolean hasRows() {
        return tally.rows().read() > 0;
    }

    @Override
    public void setAsideAsEmpty() {
        export.noteEmpty(this);
    }

    boolean isPublished() {
        return folders.stream().anyMatch(folder -> folder.state().hasRowsOf(window));
    }

    /** The manifest moves last: until then the window is pending, and a crash has the next run do it again. */
    @Override
    public void upload() {
        RowCounts counts = tally.rows();
        run.confirmMayWrite();
        replacements.forEach(Replacement::upload);
        // A file of the same name with other content is another object, whose rejects stand.
        export.errors().commit(detail, name(), window instanceof Window.File && isPublished());
        // A window with offending rows is always read, so that every run accounts for them.
        String known = changes()
                .filter(check -> counts.rejected() + counts.reported() == 0)
                .map(check -> check.text(tally.fingerprint()))
                .orElse(null);
        CompletableFuture<Void> inPlace = CompletableFuture.allOf(replacements.stream()
                .map(replacement -> replacement.confirm(known, slice.table().isPresent()))
                .toArray(CompletableFuture<?>[]::new));
        slice.release();
        discardFiles();
        boolean unchanged = replacements.stream().allMatch(Replacement::isUnchanged);
        if (hasRows() || !unchanged) {
            // A table takes many windows in one commit, and none counts as written before that.
            var unused = inPlace.whenComplete((nothing, failure) -> {
                if (failure == null) {
                    recordInPlace(unchanged);
                } else {
                    recordFailure(TrancheException.from(failure));
                }
            });
        }
    }

    private void recordInPlace(boolean unchanged) {
        RowCounts counts = tally.rows();
        WindowResult.State state = unchanged
                ? WindowResult.State.UNCHANGED
                : counts.written() == 0 ? WindowResult.State.EMPTIED : WindowResult.State.WRITTEN;
        // An unchanged window's rows were not written, so they stay out of the totals, unless that would hide rejects.
        run.record(
                new WindowResult(detail, name(), state, counts, null),
                unchanged && counts.rejected() + counts.reported() == 0 ? RowCounts.NONE : counts);
    }

    private void recordFailure(TrancheException problem) {
        RowCounts rows = tally.rows().noneWritten();
        run.record(
                new WindowResult(
                        detail,
                        name(),
                        WindowResult.State.FAILED,
                        rows,
                        run.context().hideSecrets(problem.getMessage())),
                rows);
    }

    @Override
    public void fail(TrancheException problem) {
        export.failures().add(window, problem);
        slice.release();
        recordFailure(problem);
        discardFiles();
        export.errors().rollBack(detail);
    }

    private void discardFiles() {
        Optional.ofNullable(reading).ifPresent(Reading::discard);
        reading = null;
    }
}
