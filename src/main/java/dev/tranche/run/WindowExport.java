package dev.tranche.run;

import dev.tranche.database.Fingerprint;
import dev.tranche.ledger.RowCounts;
import dev.tranche.ledger.WindowResult;
import dev.tranche.problem.TrancheException;
import dev.tranche.quality.RowChecker;
import dev.tranche.quality.SourceRows;
import dev.tranche.row.Window;
import dev.tranche.store.Publication;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** One window of an export: read, checked and spooled, then published. Either step may be tried again. */
public final class WindowExport {
    private final Export export;
    private final Run run;
    private final Slice slice;
    private final Window window;
    private final List<ExportFolder> folders;
    private final int detail;
    private final Map<ExportFolder, SpoolWriter> writers = new LinkedHashMap<>();
    private List<Publication.Replacement> replacements = List.of();
    private Fingerprint fingerprint = Fingerprint.NONE;
    private RowCounts counts = RowCounts.NONE;

    WindowExport(Export export, Slice slice, List<ExportFolder> folders, int detail) {
        this.export = export;
        this.slice = slice;
        window = slice.window();
        this.folders = folders;
        this.detail = detail;
        run = export.run();
    }

    Export export() {
        return export;
    }

    public String name() {
        return slice.name();
    }

    void spool(Consumer<RejectGroup> deadLetters) {
        run.cancellation().check();
        discardSpool();
        export.errors().forget(detail);
        folders.forEach(folder -> writers.put(folder, export.newWriter(folder)));
        var account = new RowAccount(
                run,
                run.job().errors().limit(),
                rejects -> deadLetters.accept(new RejectGroup(export.errors(), detail, rejects, false)));
        export.readers().acquireUninterruptibly();
        try {
            run.cancellation().check();
            fingerprint = Fingerprint.NONE;
            // Row versions ride along as a last column, which costs the source less than a second pass.
            slice.read(
                    Stream.concat(slice.checker().reads().stream(), changes().map(ChangeCheck::versions).stream())
                            .toList(),
                    export.memory().mostRowBytes(),
                    rows -> write(rows, account));
            account.close();
            boolean force = run.request().has(RunRequest.Flag.FORCE);
            replacements = writers.entrySet().stream()
                    .map(writer -> writer.getKey()
                            .publication()
                            .replace(
                                    window,
                                    writer.getValue().finish(),
                                    writer.getKey().output().output().mostFileBytes() > 0,
                                    force))
                    .toList();
        } finally {
            export.readers().release();
            counts = account.counts();
            if (account.hasFailedRule()) {
                export.giveUp();
            }
        }
    }

    private void write(SourceRows rows, RowAccount account) {
        export.noteRows();
        if (changes().isPresent()) {
            fingerprint = fingerprint.plus(Fingerprint.of(
                    rows.batch().column(slice.checker().reads().size()),
                    0,
                    rows.batch().size()));
        }
        account.read(rows.batch().size() + rows.badLines().size());
        RowChecker.Checked checked = slice.checker().check(rows);
        account.log(checked.rejects());
        account.log(new TreeMap<>(checked.reported()).values());
        writers.forEach((folder, writer) -> writer.write(checked.outputs()
                .get(
                        slice instanceof ConvertedSlice
                                ? 0
                                : export.plan().folders().indexOf(folder))));
        account.wrote(checked.outputs().get(0).size());
    }

    private Optional<ChangeCheck> changes() {
        return export.plan().changes().filter(check -> slice instanceof TableSlice);
    }

    boolean hasRows() {
        return counts.read() > 0;
    }

    boolean isPublished() {
        return folders.stream().anyMatch(folder -> folder.publication().hasObjects(window));
    }

    /** The manifest moves last: until then the window is pending, and a crash has the next run do it again. */
    void publish() {
        run.confirmMayWrite();
        replacements.forEach(Publication.Replacement::upload);
        // A file of the same name with other content is another object, whose rejects stand.
        export.errors().commit(detail, name(), window instanceof Window.File && isPublished());
        // A window with offending rows is always read, so that every run accounts for them.
        String known = changes()
                .filter(check -> counts.rejected() + counts.reported() == 0)
                .map(check -> check.text(fingerprint))
                .orElse(null);
        replacements.forEach(replacement -> replacement.confirm(known));
        slice.release();
        discardSpool();
        boolean unchanged = replacements.stream().allMatch(Publication.Replacement::isUnchanged);
        if (hasRows() || !unchanged) {
            WindowResult.State state = unchanged
                    ? WindowResult.State.UNCHANGED
                    : counts.written() == 0 ? WindowResult.State.EMPTIED : WindowResult.State.WRITTEN;
            // An unchanged window's rows were not written, so they stay out of the totals, unless that would hide
            // rejects.
            run.record(
                    new WindowResult(detail, name(), state, counts, null),
                    unchanged && counts.rejected() + counts.reported() == 0 ? RowCounts.NONE : counts);
        }
    }

    void fail(TrancheException problem) {
        export.noteFailure(window, problem);
        slice.release();
        RowCounts rows = counts.noneWritten();
        run.record(
                new WindowResult(
                        detail, name(), WindowResult.State.FAILED, rows, run.hideSecrets(problem.getMessage())),
                rows);
        discardSpool();
        export.errors().rollBack(detail);
    }

    private void discardSpool() {
        writers.values().forEach(SpoolWriter::discard);
        writers.clear();
    }
}
