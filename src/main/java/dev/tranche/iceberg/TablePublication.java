package dev.tranche.iceberg;

import dev.tranche.plan.Coverage;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.problem.RunStoppedException;
import dev.tranche.problem.Suggestions;
import dev.tranche.problem.TrancheException;
import dev.tranche.publish.Layout;
import dev.tranche.publish.Manifest;
import dev.tranche.publish.Publication;
import dev.tranche.publish.ReadyFile;
import dev.tranche.publish.Replacement;
import dev.tranche.publish.Staging;
import dev.tranche.row.Batch;
import dev.tranche.row.Periods;
import dev.tranche.row.Sha256;
import dev.tranche.row.Window;
import dev.tranche.run.Run;
import dev.tranche.store.Store;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.iceberg.PartitionSpec;
import org.jspecify.annotations.Nullable;

/**
 * One run's changes to one table. They wait, and become one snapshot when the run ends. Only windows that the table
 * does not have yet are committed earlier, once a minute, so that a long backfill keeps what it has done.
 */
final class TablePublication implements Publication {
    private static final Duration BETWEEN_COMMITS = Duration.ofMinutes(1);

    private record Waiting(
            Arrival arrival, Manifest.Entry entry, boolean isFromTheSource, CompletableFuture<Void> inPlace) {
        Window window() {
            return arrival.window();
        }
    }

    private final TableState state;
    private final IcebergTable table;
    private final Store.Lock lock;
    private final Run run;
    private final TableFiles files;
    private final Commits commits;
    private final Uploads uploads;
    private final AtomicLong bytesWaiting = new AtomicLong();
    private final SortedMap<Window, Waiting> waiting = new TreeMap<>(Window.order());
    private final List<Window> newlyRead = new ArrayList<>();

    /** With all that is in place, and nothing that waits. */
    private Manifest manifest;

    private @Nullable List<LiveFile> filesBefore;
    private @Nullable TrancheException failure;
    private Instant nextCommit;
    private boolean needsCommit;
    private boolean isUnsaved;
    private boolean isPrepared;
    private boolean isComplete;

    TablePublication(TableState state, Store.Lock lock, Run run) {
        this.state = state;
        this.lock = lock;
        this.run = run;
        table = state.found();
        manifest = state.manifest().copy();
        manifest.converting().clear();
        files = new TableFiles(table, manifest);
        commits = new Commits(table, lock);
        uploads = new Uploads(table, files, commits);
        nextCommit = run.clock().get().plus(BETWEEN_COMMITS);
        needsCommit = state.startsOver()
                || table.manifest()
                        .filter(old -> old.layout().equals(manifest.layout())
                                && old.job().equals(manifest.job()))
                        .isEmpty();
        if (!state.plan().redefined().isEmpty()) {
            // They are all owed, whichever run gets to finish them.
            run.windows().forEach(window -> manifest.pending().add(window.name()));
        }
    }

    @Override
    public synchronized void leave(Window window) {
        isUnsaved |= manifest.pending().remove(window.name());
    }

    @Override
    public synchronized void prepare() {
        if (failure != null) {
            throw new RunStoppedException(failure.getMessage(), failure);
        }
        lock.confirm();
        if (!isPrepared) {
            table.store().clearUnfinished(table.folder());
            isPrepared = true;
        }
    }

    @Override
    public synchronized Staging staging(String name) {
        isPrepared = true;
        return new Staging(table.store(), table.folder(), name);
    }

    @Override
    public void readFrozen(Window window, Layout old, ObjectReader objects, Consumer<Batch> rows) {
        var before = new TableFiles(
                table,
                old,
                TableColumns.of(
                        old,
                        TableColumns.of(table.metadata().orElseThrow().schema()).ids()));
        for (LiveFile file : filesBefore(before)) {
            if (file.span().mayHave(window)) {
                before.read(file, batch -> rows.accept(before.without(batch, other -> !other.equals(window))));
            }
        }
    }

    private synchronized List<LiveFile> filesBefore(TableFiles before) {
        if (filesBefore == null) {
            filesBefore = Failures.call(
                    "read " + table.fullName(),
                    () -> before.live(table.metadata().orElseThrow()));
        }
        return filesBefore;
    }

    @Override
    public Replacement replace(
            Window window, List<? extends ReadyFile> written, boolean inParts, Replacement.When when) {
        long rows = written.stream().mapToLong(ReadyFile::rows).sum();
        String hash = written.size() == 1
                ? written.get(0).sha256()
                : Sha256.of(written.stream().map(ReadyFile::sha256).collect(Collectors.joining()));
        Optional<Manifest.Entry> before = state.entry(window);
        boolean declined = when == Replacement.When.MORE_ROWS
                && rows <= before.orElseThrow().rows();
        boolean unchanged = declined
                || before.map(old -> when != Replacement.When.ALWAYS && hash.equals(old.sha256()))
                        .orElse(rows == 0);
        var arrival = new Arrival(table, files, uploads, window, unchanged ? List.of() : written, bytesWaiting);
        return new Replacement() {
            @Override
            public boolean isUnchanged() {
                return unchanged;
            }

            @Override
            public void upload() {
                commitNewWindowsIfDue();
                arrival.take();
            }

            @Override
            public CompletableFuture<Void> confirm(@Nullable String fingerprint, boolean isFromTheSource) {
                var done = new Waiting(
                        arrival,
                        declined ? before.orElseThrow() : new Manifest.Entry(rows, List.of(), fingerprint, hash),
                        isFromTheSource,
                        new CompletableFuture<>());
                admit(done, unchanged);
                return done.inPlace();
            }
        };
    }

    private synchronized void admit(Waiting done, boolean unchanged) {
        if (unchanged) {
            enter(done, manifest, newlyRead);
            isUnsaved = true;
            done.inPlace().complete(null);
        } else {
            waiting.put(done.window(), done);
        }
    }

    private static void enter(Waiting done, Manifest into, List<Window> read) {
        String name = done.window().name();
        into.pending().remove(name);
        if (done.entry().rows() == 0) {
            into.windows().remove(name);
        } else {
            into.windows().put(name, done.entry());
        }
        if (done.isFromTheSource()) {
            read.add(done.window());
        }
    }

    private synchronized void commitNewWindowsIfDue() {
        prepare();
        if (!state.startsOver() && !run.clock().get().isBefore(nextCommit)) {
            List<Waiting> added = waiting.values().stream()
                    .filter(done -> !state.hasRowsOf(done.window()))
                    .toList();
            if (!added.isEmpty()) {
                commit(added, UnaryOperator.identity());
            }
            nextCommit = run.clock().get().plus(BETWEEN_COMMITS);
        }
    }

    private Manifest after(List<Waiting> windows, UnaryOperator<Coverage> cover) {
        Manifest next = manifest.copy();
        var read = new ArrayList<>(newlyRead);
        windows.forEach(done -> enter(done, next, read));
        return next.with(cover.apply(next.coverage().with(Periods.ofWindows(read), run.stamp())));
    }

    private void commit(List<Waiting> windows, UnaryOperator<Coverage> cover) {
        Manifest next = after(windows, cover);
        try {
            manifest = commits.commit(
                            (staged, name) -> {
                                stage(staged, windows, name);
                                return next;
                            },
                            this::create)
                    .copy();
        } catch (TrancheException e) {
            failure = e;
            throw e;
        }
        newlyRead.clear();
        needsCommit = false;
        isUnsaved = false;
        uploads.startNextCommit();
        for (Waiting done : windows) {
            waiting.remove(done.window());
            done.arrival().release();
            state.entry(done.window())
                    .flatMap(old -> Replacement.lossWorthAWarning(
                            old.rows(), done.entry().rows(), state.plan().hasOtherRows()))
                    .ifPresent(loss -> run.warn()
                            .accept(table.label() + ": window " + done.window().name() + " " + loss
                                    + ". The snapshot before this one has the old rows."));
            done.inPlace().complete(null);
        }
    }

    private void create() {
        if (table.metadata().isPresent()) {
            throw new RunStoppedException(table.fullName() + " was dropped during the run.");
        }
        TableShape.create(table, files, manifest.job());
    }

    private void stage(StagedTable staged, List<Waiting> windows, String commit) {
        boolean isFirst = Commits.lastOf(staged.current()).isEmpty();
        if (isFirst
                && !state.startsOver()
                && !manifest.job().equals(staged.current().properties().get(Commits.JOB))) {
            throw new DataRefusedException(table.fullName() + " was created by another job or tool during the run.");
        }
        if (!isFirst && !state.startsOver()) {
            table.refuseForeignChanges(
                    staged.current(), needsCommit ? table.manifest().orElseThrow() : manifest);
        }
        PartitionSpec spec = TableShape.stage(staged, files);
        if (!windows.isEmpty() || state.startsOver()) {
            var leaving = new HashMap<Window, Long>();
            windows.forEach(
                    done -> state.entry(done.window()).ifPresent(old -> leaving.put(done.window(), old.rows())));
            new Overwrite(table, files, uploads, staged, spec, leaving)
                    .stage(
                            windows.stream().map(Waiting::arrival).toList(),
                            state.startsOver(),
                            Map.of(
                                    Commits.JOB,
                                    manifest.job(),
                                    "tranche.run",
                                    String.valueOf(run.id()),
                                    Commits.COMMIT,
                                    commit,
                                    "tranche.windows",
                                    Suggestions.some(windows.stream()
                                            .map(done -> done.window().name())
                                            .toList())));
        }
    }

    @Override
    public synchronized void complete(UnaryOperator<Coverage> cover) {
        prepare();
        if (needsCommit || !waiting.isEmpty()) {
            commit(List.copyOf(waiting.values()), cover);
        } else {
            save(cover);
        }
        isComplete = true;
    }

    /** A run that changes no row makes no snapshot. An earlier one may have died before every reader knew of its own. */
    private void save(UnaryOperator<Coverage> cover) {
        manifest = after(List.of(), cover);
        newlyRead.clear();
        lock.confirm();
        manifest.write(table.store(), table.folder());
        table.home().announce();
        isUnsaved = false;
    }

    /** A table starts over whole or not at all. */
    @Override
    public synchronized void completeTheOthers() {
        if (!state.startsOver() && !waiting.isEmpty()) {
            prepare();
            commit(List.copyOf(waiting.values()), UnaryOperator.identity());
        }
    }

    /** What still waits is given up, so that an outage or an interruption never leaves readers with a part of a run. */
    @Override
    public synchronized void finish() {
        try {
            if (failure == null && isUnsaved && !needsCommit) {
                save(UnaryOperator.identity());
            }
        } finally {
            TrancheException why = failure != null
                    ? failure
                    : new RunStoppedException("It was not committed, since the run could not finish.");
            waiting.values().forEach(done -> done.inPlace().completeExceptionally(why));
            try {
                commits.tidy(isComplete);
            } catch (TrancheException e) {
                run.warn()
                        .accept(table.label()
                                + ": some files that no snapshot lists are left for a later run to clear. "
                                + e.getMessage());
            }
        }
    }
}
