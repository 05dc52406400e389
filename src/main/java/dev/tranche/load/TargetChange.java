package dev.tranche.load;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.LoadConfig;
import dev.tranche.config.RejectLimit;
import dev.tranche.database.Session;
import dev.tranche.database.Sql;
import dev.tranche.database.TableWriter;
import dev.tranche.ledger.RowCounts;
import dev.tranche.ledger.WindowResult;
import dev.tranche.row.Reject;
import dev.tranche.row.Window;
import dev.tranche.run.JobContext;
import dev.tranche.run.MemoryBudget;
import dev.tranche.run.RejectGroup;
import dev.tranche.run.RowAccount;
import dev.tranche.run.Run;
import dev.tranche.source.Slice;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The deletes and inserts of one try at a load, from the moment that its plan is settled, and the account of them. */
public final class TargetChange implements AutoCloseable {
    /** One message of the split: a window or a file. */
    public record Part(TargetChange change, Slice slice) {
        public void write() {
            change.write(slice);
        }
    }

    /** Slices that are alike in this share a writer. */
    private record Shape(List<String> columns, Optional<LoadWindows> ownWindows) {}

    private final Run run;
    private final LoadConfig config;
    private final LoadTransaction transaction;
    private final LoadInput input;
    private final LoadPlan plan;
    private final ErrorStatuses statuses;
    private final RowAccount account;
    private final ExecutorService sender = Executors.newSingleThreadExecutor(work -> new Thread(work, "tranche-load"));
    private final long mostRowBytes = MemoryBudget.divide(1, 4).mostRowBytes();
    private final Map<Shape, SliceLoader.Outlet> outlets = new HashMap<>();
    private final LoadedKeys keys;
    private final JobContext context;
    private Optional<MissingKeys> missing = Optional.empty();
    private Optional<TargetBalance> balance = Optional.empty();

    TargetChange(
            Run run,
            JobContext context,
            LoadTransaction transaction,
            LoadInput input,
            LoadPlan plan,
            ErrorStatuses statuses,
            Consumer<RejectGroup> deadLetters) {
        this.run = run;
        this.transaction = transaction;
        this.input = input;
        this.plan = plan;
        this.statuses = statuses;
        this.context = context;
        config = requireNonNull(context.job().load());
        keys = new LoadedKeys(plan);
        // A replayed row that fails again was rejected before, and is no reason to hold back the others.
        account = new RowAccount(
                run.context(),
                input.isNewDelivery() ? run.job().errors().limit() : RejectLimit.NONE,
                offenders -> statuses.sawOffenders(offenders, transaction.nextDetail())
                        .ifPresent(deadLetters));
    }

    /** For {@code delete-missing}: reads the keys of both sides. */
    public void findMissingKeys() {
        if (input.isNewDelivery() && config.deleteMissing()) {
            missing = Optional.of(new MissingKeys(context, plan, input, mostRowBytes));
        }
    }

    List<Slice> slices() {
        return Stream.concat(plan.slices().stream(), missing.stream().flatMap(found -> found.moved().stream()))
                .toList();
    }

    public void surveyForRules() {
        Slice.survey(slices(), mostRowBytes);
    }

    public void deleteReplacedRows() {
        if (input.isNewDelivery() && config.mode().deletes()) {
            ReplacedRows replaced = ReplacedRows.of(context.job(), plan);
            balance = Optional.of(new TargetBalance(context, plan, replaced, replaced.delete()));
        }
    }

    /** A deferred constraint would fail the commit, where it should reject a row. */
    public void makeConstraintsImmediate() {
        Session session = transaction.session();
        session.run("check the target's constraints", () -> session.dialect().checkConstraintsAtOnce(session));
    }

    /** Those that no other row refers to. */
    public void deleteMissingKeys() {
        missing.ifPresent(MissingKeys::deleteUnused);
    }

    /** Those whose children have since gone, or got other parents. */
    public void deleteFormerParents() {
        missing.ifPresent(MissingKeys::deleteTheRest);
    }

    public List<Part> parts() {
        run.progress().plan(slices().size());
        return slices().stream().map(slice -> new Part(this, slice)).toList();
    }

    private void write(Slice slice) {
        input.beforeSlice(slice);
        RowCounts before = account.counts();
        try {
            new SliceLoader(
                            slice.checker(),
                            columns ->
                                    outlets.computeIfAbsent(new Shape(columns, input.ownWindows(slice)), this::outlet),
                            account,
                            statuses,
                            (rows, columns, written) -> {
                                input.sawJudged(slice, rows, columns, written);
                                keys.sawJudged(rows, columns, written);
                                missing.ifPresent(found -> found.sawJudged(rows, columns, written));
                            },
                            run.context().spool())
                    .load(slice, mostRowBytes);
            account.flush();
            slice.release();
        } finally {
            RowCounts rows = account.counts().minus(before);
            if (rows.read() > 0 || slice.file().isPresent()) {
                transaction.note(slice.name(), WindowResult.State.WRITTEN, rows);
            }
        }
        input.afterSlice(slice, account.counts().minus(before).read());
        run.progress().windowDone();
    }

    private SliceLoader.Outlet outlet(Shape shape) {
        // In a merge, a row that had waited would overwrite a later one with its key, if there can be one.
        Predicate<Reject.Reason> lacksParent = config.mode() == LoadConfig.Mode.MERGE
                        && input.fit().filter(TableFit::hasUniqueKeys).isEmpty()
                ? refusal -> false
                : plan.target().refusalsByItself();
        return new SliceLoader.Outlet(
                transaction.session(),
                writer(shape.columns(), shape.ownWindows().or(plan::windows)),
                lacksParent,
                config.batchSize(),
                sender);
    }

    private TableWriter writer(List<String> columns, Optional<LoadWindows> windows) {
        if (config.mode() == LoadConfig.Mode.MERGE) {
            return plan.target().writer(columns, plan.key(), null);
        }
        if (windows.isEmpty() || plan.key().isEmpty() || !columns.containsAll(plan.key())) {
            return plan.target().writer(columns, List.of(), null);
        }
        // What the target has in the replaced windows is this run's own, and a second row with its key is a duplicate.
        return plan.target()
                .writer(
                        columns,
                        plan.key(),
                        Sql.of("CASE WHEN ").add(windows.get().replaced()).add(" THEN 1 ELSE 0 END = 0"));
    }

    /** Proves that read = written + rejected, and holds the reject limit. */
    public void balanceSource() {
        account.close();
        close();
    }

    /** False if rows were deleted on the word of rejected ones alone. The load must then start over. */
    public boolean deletedRightly() {
        return balance.map(books -> input.standsBy(books.deleted().keySet())).orElse(true);
    }

    /** Proves that the target has the written rows in place of the deleted ones, holds {@code max-shrink}, and frees the source. */
    public void balanceTarget() {
        boolean mayOvertake = !plan.key().isEmpty()
                && plan.slices().stream()
                        .anyMatch(slice -> input.ownWindows(slice).isPresent());
        balance.ifPresent(books -> books.check(account.counts(), mayOvertake));
        Optional<Map<String, Long>> deleted =
                missing.map(found -> found.balance(account.counts())).or(() -> balance.map(TargetBalance::deleted));
        noteWindowsNotRead();
        deleted.ifPresent(transaction::noteDeleted);
        input.release();
    }

    private void noteWindowsNotRead() {
        Set<String> read =
                transaction.results().stream().map(WindowResult::window).collect(Collectors.toSet());
        plan.windows().filter(windows -> windows.range().isPresent()).ifPresent(windows -> {
            Stream.concat(windows.frozen().stream(), windows.unchanged().stream())
                    .forEach(window -> transaction.note(window.name(), WindowResult.State.UNCHANGED, RowCounts.NONE));
            windows.covered().stream()
                    .filter(window ->
                            config.deletes() && window instanceof Window.Dated && !read.contains(window.name()))
                    .sorted(Window.order())
                    .forEach(window -> transaction.note(window.name(), WindowResult.State.EMPTIED, RowCounts.NONE));
        });
    }

    public void settleErrorRows() {
        statuses.settle(transaction.session());
        transaction.closeBooks(account.counts().read());
    }

    void moveSequences() {
        keys.moveSequences(run.context()::warn);
    }

    @Override
    public void close() {
        sender.shutdown();
        outlets.clear();
    }
}
