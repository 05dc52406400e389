package dev.tranche.inspect;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.Job;
import dev.tranche.config.LoadConfig;
import dev.tranche.database.Session;
import dev.tranche.load.LoadCoverage;
import dev.tranche.load.LoadPlan;
import dev.tranche.load.LoadWindows;
import dev.tranche.load.TableFit;
import dev.tranche.load.TargetDate;
import dev.tranche.plan.Coverage;
import dev.tranche.problem.Suggestions;
import dev.tranche.quality.RowChecker;
import dev.tranche.rejects.ErrorTable;
import dev.tranche.row.Batch;
import dev.tranche.row.Period;
import dev.tranche.row.Periods;
import dev.tranche.row.ValueText;
import dev.tranche.row.Window;
import dev.tranche.run.JobContext;
import dev.tranche.run.MemoryBudget;
import dev.tranche.run.RunConnections;
import dev.tranche.source.Slice;
import dev.tranche.source.SourceWindows;
import dev.tranche.source.TableSlice;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Holds a load's target and error table against its source: by window where the target has the date, and by key. */
final class LoadProof {
    private static final long MOST_ROW_BYTES = MemoryBudget.divide(1, 4).mostRowBytes();

    private final JobContext context;
    private final RunConnections connections;
    private final LoadConfig load;
    private final List<String> sums;
    private final List<VerifyReport.Balance> balances = new ArrayList<>();
    private final List<VerifyReport.Difference> differences = new ArrayList<>();
    private Optional<Period> range = Optional.empty();
    private Optional<TargetDate> dateColumn = Optional.empty();

    private LoadProof(JobContext context, RunConnections connections, List<String> sums) {
        this.context = context;
        this.connections = connections;
        this.sums = sums;
        load = requireNonNull(context.job().load());
    }

    static VerifyReport of(JobContext context, List<String> sums) {
        try (var connections = new RunConnections(context, 1)) {
            return new LoadProof(context, connections, sums).report();
        }
    }

    private VerifyReport report() {
        Session session = connections.session(load.connection());
        session.run(
                "start reading the target",
                () -> session.dialect().beginReading(session, context.job().zone()));
        if (context.job().database().isPresent()) {
            compareTable();
        } else {
            compareFiles();
        }
        VerifyReport.Balance total = VerifyReport.Balance.total(balances);
        return VerifyReport.of(
                context,
                range,
                List.of(new VerifyReport.Output(
                        load.table().toString(),
                        balances.size(),
                        0,
                        total.delivered(),
                        balances.size(),
                        false,
                        total,
                        balances)),
                differences);
    }

    private void differs(VerifyReport.Kind kind, @Nullable String window, String message) {
        differences.add(new VerifyReport.Difference(load.table().toString(), kind, window, message));
    }

    private void compareTable() {
        Job job = context.job();
        TableFit fit = TableFit.ofAllRuns(context, connections);
        var source = new SourceWindows(context, fit.source(), fit.checker(), Optional.empty(), 1);
        LoadCoverage known = LoadCoverage.read(context, fit.target());
        Coverage coverage = known.coverage();
        List<Window> loaded = known.windows(context).values().stream()
                .filter(state -> state.rows() > 0)
                .map(state -> Window.named(state.window()))
                .toList();
        Periods periods = ProofScope.periods(context, source, coverage, loaded);
        range = source.range().flatMap(any -> periods.span());
        dateColumn = source.range()
                .flatMap(any -> TargetDate.find(job, fit.target(), fit.checker().mappings()));
        // A key that has rows in several windows is merged into one of them.
        Optional<TargetDate> date = dateColumn.filter(any -> load.mode() != LoadConfig.Mode.MERGE
                || periods.span().filter(fit::repeatsAKey).isEmpty());
        var target = new TargetRows(context, fit.target(), fit.checker().columnNames(), date);
        List<Window> held = target.scan(periods);
        ProofScope scope = ProofScope.of(
                context,
                periods,
                coverage,
                Stream.concat(held.stream(), loaded.stream().filter(periods::holds))
                        .toList());
        var windows = new TreeSet<>(Window.order());
        windows.addAll(source.windowsOf(periods));
        date.ifPresent(any -> windows.addAll(held));
        windows.removeIf(window -> !scope.compares(window));
        List<TableSlice> slices = source.slices(windows);
        compare(
                slices.stream()
                        .collect(Collectors.groupingBy(
                                slice -> date.isPresent() ? slice.window() : new Window.All(),
                                LinkedHashMap::new,
                                Collectors.<Slice>toList())),
                target,
                fit.key(),
                load.deletes());
        ProofScope.checkTotal(
                        fit.source(),
                        periods.span(),
                        Periods.ofWindows(scope.frozen()),
                        requireNonNull(VerifyReport.Balance.total(balances).source()))
                .ifPresent(message -> differs(VerifyReport.Kind.TOTAL, null, message));
        if (balances.isEmpty()) {
            ProofScope.whyNothingWasCompared(fit.source(), !scope.frozen().isEmpty())
                    .ifPresent(message -> differs(VerifyReport.Kind.UNCOMPARED, null, message));
        }
    }

    /** The target may also have the rows of files that are gone. */
    private void compareFiles() {
        LoadPlan plan = LoadPlan.preview(context, connections);
        dateColumn = plan.windows().flatMap(LoadWindows::date);
        plan.slices().stream()
                .collect(Collectors.groupingBy(
                        file -> file.checker().columnNames(), LinkedHashMap::new, Collectors.toList()))
                .forEach((columns, files) -> {
                    var target = new TargetRows(context, plan.target(), columns, Optional.empty());
                    target.scan(Periods.NONE);
                    compare(
                            Map.of(new Window.All(), files),
                            target,
                            plan.key(),
                            (load.mode() == LoadConfig.Mode.REPLACE || load.deleteMissing())
                                    && files.size() == plan.slices().size());
                });
        if (balances.isEmpty()) {
            differs(
                    VerifyReport.Kind.UNCOMPARED,
                    null,
                    "no rows were compared: no file that the job's pattern matches has any");
        }
    }

    private void compare(
            Map<Window, List<Slice>> windows, TargetRows target, List<String> key, boolean ownsItsWindows) {
        List<Slice> slices = windows.values().stream().flatMap(List::stream).toList();
        if (slices.isEmpty()) {
            return;
        }
        Slice.survey(slices, MOST_ROW_BYTES);
        RowSpelling spelling =
                RowSpelling.of(slices.get(0).checker(), slices.get(0).table(), target, key);
        if (!spelling.opaqueColumns().isEmpty()) {
            context.warn("The target has its own spelling for " + Suggestions.some(spelling.opaqueColumns())
                    + ", or the values differ from run to run, so only whether they are NULL is sure to be compared.");
        }
        try (var matcher = new RowMatcher(context, spelling);
                Session errors = connections.openForErrors()) {
            matcher.readErrors(
                    new ErrorTable(errors, context.job().errors().table().table()),
                    context.job().name(),
                    dateColumn.map(TargetDate::name));
            windows.forEach((window, parts) -> {
                VerifyReport.Balance balance = byTallies(window, parts, target)
                        .orElseGet(() -> rowByRow(window, parts, target, matcher, ownsItsWindows));
                if (requireNonNull(balance.source()) + balance.delivered() > 0) {
                    balances.add(balance);
                }
                parts.forEach(Slice::release);
            });
        }
    }

    private List<SourceTally.Summed> summed(RowChecker checker) {
        return sums.stream()
                .map(name -> SourceTally.Summed.find(name, checker))
                .distinct()
                .toList();
    }

    private RowTally newTally(RowChecker checker) {
        return new RowTally(
                checker.columnNames(),
                summed(checker).stream().map(SourceTally.Summed::name).toList());
    }

    /** Empty unless both sides have just the same rows, as they mostly do. */
    private Optional<VerifyReport.Balance> byTallies(Window window, List<Slice> parts, TargetRows target) {
        RowChecker checker = parts.get(0).checker();
        var inSource = new SourceTally(summed(checker));
        RowTally wanted = newTally(checker);
        RowTally found = newTally(checker);
        parts.forEach(part -> part.read(part.checker().reads(), MOST_ROW_BYTES, rows -> {
            RowChecker.Checked checked = part.checker().check(rows);
            inSource.add(rows, checked.rejected(), summed(part.checker()));
            wanted.add(
                    checked.outputs().get(0).columns(), checked.outputs().get(0).size());
        }));
        target.read(window, batch -> found.add(batch.columns(), batch.size()));
        return Optional.of(inSource.against(window.name(), found.rows(), found.sums(), List.of()))
                .filter(any -> inSource.rejected() == 0 && found.hasSameRows(wanted));
    }

    private VerifyReport.Balance rowByRow(
            Window window, List<Slice> parts, TargetRows target, RowMatcher matcher, boolean ownsTheWindow) {
        RowChecker checker = parts.get(0).checker();
        var inSource = new SourceTally(summed(checker));
        RowTally inTarget = newTally(checker);
        RowTally matched = newTally(checker);
        var corrected = new AtomicLong();
        matcher.startWindow();
        target.read(window, batch -> {
            matcher.addTarget(batch);
            inTarget.add(batch.columns(), batch.size());
        });
        parts.forEach(part -> part.read(part.checker().reads(), MOST_ROW_BYTES, rows -> {
            RowChecker.Checked checked = part.checker().check(rows);
            Batch accepted = checked.outputs().get(0);
            var rejected = new BitSet();
            var undelivered = new BitSet();
            for (int row = 0, refused = 0; row < rows.batch().size(); row++) {
                boolean passes = !checked.rejected().get(row);
                RowMatcher.Fate fate = matcher.match(
                        passes
                                ? ValueText.ofRow(accepted.columns(), row - refused)
                                : checked.rejects().get(refused++).values(),
                        passes);
                rejected.set(row, fate == RowMatcher.Fate.REJECTED);
                if (passes) {
                    undelivered.set(row - refused, fate != RowMatcher.Fate.DELIVERED);
                } else if (fate == RowMatcher.Fate.DELIVERED) {
                    corrected.incrementAndGet();
                }
            }
            inSource.add(rows, rejected, summed(part.checker()));
            Batch delivered = accepted.without(undelivered);
            matched.add(delivered.columns(), delivered.size());
        }));
        RowMatcher.Rest rest = matcher.rest(load.mode(), ownsTheWindow);
        if (rest.missing() + rest.changed() + rest.extra() > 0) {
            differs(
                    VerifyReport.Kind.SOURCE,
                    window.name(),
                    "window " + window.name() + " differs from the source: " + rest.missing()
                            + " rows are neither in the target nor in the error table, " + rest.changed()
                            + " have other values, and " + rest.extra() + " are only in the target"
                            + (rest.examples().isEmpty() ? "" : ". Among them: " + String.join("; ", rest.examples())));
        }
        return ownsTheWindow
                ? inSource.against(window.name(), inTarget.rows(), inTarget.sums(), List.of())
                : inSource.against(
                        window.name(),
                        matched.rows() + corrected.get() + rest.overwritten(),
                        matched.sums(),
                        List.of());
    }
}
