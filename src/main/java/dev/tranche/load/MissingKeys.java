package dev.tranche.load;

import static java.util.Objects.requireNonNull;

import dev.tranche.database.DbColumn;
import dev.tranche.database.ForeignKey;
import dev.tranche.database.Session;
import dev.tranche.database.Sql;
import dev.tranche.database.TableSource;
import dev.tranche.database.TargetTable;
import dev.tranche.ledger.RowCounts;
import dev.tranche.plan.Input;
import dev.tranche.plan.Mapping;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.problem.Suggestions;
import dev.tranche.quality.RowChecker;
import dev.tranche.quality.SourceRows;
import dev.tranche.row.Batch;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.Period;
import dev.tranche.row.Window;
import dev.tranche.run.JobContext;
import dev.tranche.source.Slice;
import dev.tranche.source.TableSlice;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The target's rows whose keys the source lacks, for {@code delete-missing}.
 *
 * <p>They go before the merge, so that a new row may take over a unique value, and so that a key which the target only
 * spells otherwise comes back. Those that other rows refer to wait until after it, when the children may have other parents.
 */
final class MissingKeys {
    private static final int MOST_LEVELS = 100;

    private final JobContext context;
    private final LoadPlan plan;
    private final TargetTable target;
    private final List<DbColumn> key;
    private final ReplacedRows scope;
    private final long mostRowBytes;
    private final Map<String, Long> before;
    private final Map<String, Long> deleted = new LinkedHashMap<>();
    private final KeySet written;
    private final List<Slice> moved = new ArrayList<>();
    private KeySet missing;
    private boolean hasNullKeys;
    private List<ForeignKey> referring = List.of();

    MissingKeys(JobContext context, LoadPlan plan, LoadInput input, long mostRowBytes) {
        this.context = context;
        this.plan = plan;
        this.mostRowBytes = mostRowBytes;
        target = plan.target();
        key = plan.key().stream().map(name -> target.column(name, "load.key")).toList();
        scope = ReplacedRows.of(context.job(), plan);
        before = scope.count();
        written = new KeySet(context.spool(), key);
        missing = written.emptyCopy();
        if (!before.isEmpty()) {
            sourceKeys().ifPresent(present -> find(present, input));
        }
    }

    /** Windows outside the run's range, to which rows of its own have moved. They are merged too. */
    List<Slice> moved() {
        return moved;
    }

    /** Empty if a line's key cannot be read, since any row of the target may then be that line's. */
    private Optional<KeySet> sourceKeys() {
        KeySet present = written.emptyCopy();
        var unreadable = new TreeSet<String>();
        for (Slice slice : plan.slices()) {
            RowChecker narrow = slice.checker().narrowedTo(plan.key());
            slice.read(narrow.reads(), mostRowBytes, rows -> {
                context.cancellation().check();
                List<ColumnVector> keys = keysOf(narrow, rows);
                IntStream.range(0, rows.batch().size()).forEach(row -> present.add(present.hash(keys, row)));
                if (slice.file().isPresent()
                        && (!rows.badLines().isEmpty() || keys.stream().anyMatch(column -> column.nullCount() > 0))) {
                    unreadable.add(slice.name());
                }
            });
        }
        if (!unreadable.isEmpty()) {
            context.warn("Nothing is deleted, since " + Suggestions.some(unreadable)
                    + " has lines whose keys cannot be read.");
        }
        return Optional.of(present).filter(any -> unreadable.isEmpty());
    }

    private List<ColumnVector> keysOf(RowChecker narrow, SourceRows rows) {
        Map<String, ColumnVector> converted = narrow.convert(rows);
        return plan.key().stream()
                .map(name -> requireNonNull(converted.get(name)))
                .toList();
    }

    private void find(KeySet present, LoadInput input) {
        var firstValues = new LongSummaryStatistics();
        KeySet absent = missing;
        scanTarget(List.of(), (keys, row, hash) -> {
            hasNullKeys |= hash == 0;
            if (hash != 0 && !present.contains(hash)) {
                absent.add(hash);
                if (key.get(0).type().kind() == ColumnType.Kind.INTEGER) {
                    firstValues.accept(keys.get(0).longAt(row));
                }
            }
        });
        if (absent.size() > 0) {
            input.fit().ifPresent(fit -> plan.windows().ifPresent(windows -> lookElsewhere(fit, windows, firstValues)));
            referring = target.keysToIt();
            referring.stream()
                    .filter(other -> other.cascades() && !other.parent().equals(target.name()))
                    .findFirst()
                    .ifPresent(other -> {
                        throw new ConfigException("`delete-missing` deletes rows of " + target.name()
                                + ", and a foreign key would cascade that to " + other.child() + ". Load "
                                + other.parent() + " itself.");
                    });
        }
    }

    /** A row whose date has changed is not missing. */
    private void lookElsewhere(TableFit fit, LoadWindows windows, LongSummaryStatistics firstValues) {
        if (windows.range().equals(Optional.of(Period.CALENDAR))
                && windows.frozen().isEmpty()) {
            return;
        }
        TableSource source = fit.source();
        RowChecker narrow = fit.checker().narrowedTo(plan.key());
        int width = narrow.reads().size();
        var conditions = new ArrayList<>(source.inOrUndated(Period.CALENDAR));
        narrow.mappings().stream()
                .filter(mapping -> mapping.target().name().equals(plan.key().get(0))
                        && mapping.config().mask() == null)
                .map(Mapping::input)
                .filter(first -> firstValues.getCount() > 0 && first.type().kind() == ColumnType.Kind.INTEGER)
                .forEach(first -> {
                    if (first instanceof Input.Read read) {
                        conditions.add(source.between(read, firstValues.getMin(), firstValues.getMax()));
                    }
                });
        KeySet found = written.emptyCopy();
        var movedTo = new TreeSet<>(Window.order());
        source.read(
                Stream.concat(narrow.reads().stream(), Stream.of(source.dateColumn()))
                        .toList(),
                conditions,
                mostRowBytes,
                1,
                batch -> {
                    context.cancellation().check();
                    List<ColumnVector> keys = keysOf(
                            narrow,
                            SourceRows.ofWindow(new Batch(batch.columns().subList(0, width), batch.size()), ""));
                    for (int row = 0; row < batch.size(); row++) {
                        long hash = found.hash(keys, row);
                        if (missing.contains(hash)) {
                            found.add(hash);
                            movedTo.add(source.calendar().orElseThrow().windowOf(batch.column(width), row));
                        }
                    }
                });
        if (found.size() > 0) {
            keepMissing(hash -> !found.contains(hash));
        }
        movedTo.stream()
                .filter(window -> !context.freezes(window)
                        && !windows.toRead().contains(window)
                        && !windows.unchanged().contains(window))
                .forEach(window -> moved.add(TableSlice.queried(source, window, fit.checker())));
    }

    /** Leaves those that are still in the target, and pass a test. */
    private void keepMissing(LongPredicate test) {
        KeySet left = written.emptyCopy();
        scanTarget(List.of(), (keys, row, hash) -> {
            if (missing.contains(hash) && test.test(hash)) {
                left.add(hash);
            }
        });
        missing = left;
    }

    @FunctionalInterface
    private interface KeyAction {
        void accept(List<ColumnVector> keys, int row, long hash);
    }

    private void scanTarget(List<Sql> conditions, KeyAction action) {
        TableSource rows = TargetDate.read(context.job(), target, Optional.empty());
        List<String> names = Column.names(rows.columns());
        List<Input.Read> reads = plan.key().stream()
                .map(names::indexOf)
                .map(place -> new Input.Read(place, rows.columns().get(place)))
                .toList();
        rows.read(
                reads, Stream.concat(Stream.of(inScope()), conditions.stream()).toList(), mostRowBytes, 1, batch -> {
                    context.cancellation().check();
                    IntStream.range(0, batch.size())
                            .forEach(row -> action.accept(batch.columns(), row, written.hash(batch.columns(), row)));
                });
    }

    private Sql inScope() {
        return plan.windows().map(LoadWindows::replaced).orElse(Sql.of("1 = 1")).inParentheses();
    }

    void deleteUnused() {
        if (missing.size() > 0 || hasNullKeys) {
            counted(() -> {
                if (hasNullKeys) {
                    target.delete(
                            inScope().add(" AND (" + target.session().list(plan.key(), "%s IS NULL", " OR ") + ")"));
                }
                sweepUnused();
            });
        }
    }

    /** The database judges rows that refer to each other, unless it would silently take their children along. */
    void deleteTheRest() {
        if (missing.size() == 0) {
            return;
        }
        counted(() -> {
            sweepUnused();
            if (missing.size() > 0) {
                sweepReferredTo();
            }
        });
        if (missing.size() > 0) {
            throw new DataRefusedException(
                    missing.size() + " rows that the source lacks are still in " + target.name()
                            + ", so nothing is changed. Row security, a trigger or a rule keeps the DELETE from them. Let this user delete them.");
        }
    }

    private void sweepReferredTo() {
        try {
            sweep(referring.stream().filter(ForeignKey::cascades).toList());
        } catch (DataRefusedException refused) {
            throw stillReferredTo(refused.getMessage());
        }
        List<String> cascading = referring.stream()
                .filter(ForeignKey::cascades)
                .map(other -> other.child().toString())
                .distinct()
                .toList();
        if (missing.size() > 0 && cascading.equals(List.of(target.name().toString()))) {
            throw new DataRefusedException(
                    "The source lacks " + missing.size() + " rows of " + target.name()
                            + " that its own rows still refer to, perhaps in a circle, and the delete would cascade. Delete them there yourself.");
        }
        if (missing.size() > 0 && !cascading.isEmpty()) {
            throw stillReferredTo("The delete would cascade to " + Suggestions.some(cascading) + ".");
        }
    }

    private DataRefusedException stillReferredTo(String detail) {
        return new DataRefusedException("The source lacks " + missing.size() + " rows of " + target.name()
                + " that other rows still refer to. Load their tables in the same family and run, with --from if they lie in older windows. "
                + detail);
    }

    /** Each round frees one more level of a hierarchy. */
    private void sweepUnused() {
        int levels = referring.stream().anyMatch(ForeignKey::isToItself) ? MOST_LEVELS : 1;
        long left = Long.MAX_VALUE;
        for (int level = 0; level < levels && missing.size() > 0 && missing.size() < left; level++) {
            left = missing.size();
            sweep(referring);
        }
    }

    /** Deletes the missing rows that nothing refers to by these keys. */
    private void sweep(List<ForeignKey> unusedBy) {
        Session session = target.session();
        var doomed = new ArrayList<SpooledRows>(1);
        scanTarget(
                unusedBy.stream()
                        .filter(other -> other.parent().equals(target.name()))
                        .map(other -> other.isUnused(session))
                        .toList(),
                (keys, row, hash) -> {
                    if (missing.contains(hash)) {
                        if (doomed.isEmpty()) {
                            doomed.add(new SpooledRows(
                                    context.spool(),
                                    keys.stream().map(ColumnVector::type).toList()));
                        }
                        doomed.get(0).add(keys, row, row + 1);
                    }
                });
        for (SpooledRows rows : doomed) {
            rows.readFrom(
                    0,
                    keys -> session.run(
                            "delete from " + target.name(),
                            () -> session.dialect().deleteKeys(session, target.name(), key, keys)));
            keepMissing(hash -> true);
        }
    }

    /** By the database's own counts. */
    private void counted(Runnable deletion) {
        Map<String, Long> had = scope.count();
        deletion.run();
        Map<String, Long> has = scope.count();
        had.forEach((unit, rows) -> {
            if (rows > has.getOrDefault(unit, 0L)) {
                deleted.merge(unit, rows - has.getOrDefault(unit, 0L), Long::sum);
            }
        });
    }

    void sawJudged(Batch rows, List<String> columns, IntPredicate isWritten) {
        List<ColumnVector> keys =
                plan.key().stream().map(columns::indexOf).map(rows::column).toList();
        IntStream.range(0, rows.size()).filter(isWritten).forEach(row -> written.add(written.hash(keys, row)));
    }

    /** Returns what was deleted, by window. */
    Map<String, Long> balance(RowCounts rows) {
        new TargetBalance(context, plan, scope, before)
                .checkMirror(rows, moved.isEmpty() ? written.size() : 0, !deleted.isEmpty());
        return deleted;
    }
}
