package dev.tranche.load;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.Job;
import dev.tranche.config.WindowConfig;
import dev.tranche.database.Fingerprint;
import dev.tranche.ledger.WindowState;
import dev.tranche.plan.Coverage;
import dev.tranche.plan.Mapping;
import dev.tranche.plan.WindowChoice;
import dev.tranche.publish.Provenance;
import dev.tranche.row.Column;
import dev.tranche.row.Period;
import dev.tranche.row.Periods;
import dev.tranche.row.Sha256;
import dev.tranche.row.Window;
import dev.tranche.run.JobContext;
import dev.tranche.run.RunRequest;
import dev.tranche.source.Census;
import dev.tranche.source.Redefinition;
import dev.tranche.source.SourceWindows;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** Chooses the windows of a load from a table or query, by what the target holds and what the ledger knows. */
final class TableWindows {
    private final JobContext context;
    private final SourceWindows source;
    private final TableFit fit;
    private final LoadCoverage before;
    private final Provenance provenance;
    private final boolean replaces;
    private final Optional<TargetDate> date;
    private final Optional<Census> inTarget;
    private final Map<Window, WindowState> history;
    private final Coverage coverage;
    private final WindowChoice choice;
    private final Map<String, String> fingerprints;
    private final Set<Window> unchanged = new HashSet<>();

    TableWindows(JobContext context, SourceWindows source, TableFit fit, LoadCoverage before) {
        this.context = context;
        this.source = source;
        this.fit = fit;
        this.before = before;
        Job job = context.job();
        WindowConfig config = job.window();
        List<Mapping> mappings = fit.checker().mappings();
        provenance = Provenance.of(job.database().orElseThrow(), fit.source(), mappings);
        replaces = requireNonNull(job.load()).deletes();
        date = config != null && (replaces || config.freezeBefore() != null)
                ? Optional.of(TargetDate.of(job, fit.target(), mappings))
                : Optional.empty();
        inTarget = date.or(() -> config == null || config.changedBy() == null
                        ? Optional.empty()
                        : TargetDate.find(job, fit.target(), mappings))
                .map(column -> new Census(context, TargetDate.read(job, fit.target(), Optional.of(column))));
        history = config == null ? Map.of() : before.windows(context);
        coverage = config == null
                ? Coverage.NONE
                : context.has(RunRequest.Flag.REBUILD)
                        ? Coverage.NONE.with(before.coverage().course())
                        : before.coverage();
        choice = choose();
        choice.warningAboutKept().ifPresent(warning -> context.warn(fit.target().name() + ": " + warning));
        Optional.ofNullable(before.source()).ifPresent(this::refuseMixedHistory);
        fingerprints = new TreeMap<>(before.fingerprints());
        choice.windows(WindowChoice.Action.READ, WindowChoice.Action.EXTEND, WindowChoice.Action.DELETE)
                .forEach(window -> fingerprints.remove(window.name()));
    }

    /** Not what the target holds: rows that came from elsewhere are not this job's. */
    private List<Window> loaded() {
        return history.keySet().stream()
                .filter(window -> window instanceof Window.Dated && lastTime(window, WindowState::rows) > 0)
                .toList();
    }

    private long lastTime(Window window, ToLongFunction<WindowState> count) {
        return Stream.ofNullable(history.get(window)).mapToLong(count).sum();
    }

    private WindowChoice choose() {
        WindowChoice.Scope scope = source.scopeFor(coverage, loaded())
                .goingBackFor(
                        context.has(RunRequest.Flag.REBUILD) || before.lacksColumnsOf(context.job(), fit)
                                ? Periods.ofWindows(loaded())
                                : Periods.NONE);
        List<Window> inSource = source.windowsOf(scope.periods());
        var held = new HashSet<Window>(
                inTarget.map(census -> census.occupied(scope.periods())).orElse(List.of()));
        if (!fit.key().isEmpty()) {
            // Later rows with their keys may have taken all of a window's rows away, and must not be undone.
            loaded().stream()
                    .filter(window -> context.freezes(window) && scope.covers(window))
                    .forEach(held::add);
        }
        // A merge deletes nothing, so only a frozen window needs to be kept from it.
        ToLongFunction<Window> given = window -> !replaces && !context.freezes(window)
                ? 0
                : Math.max(
                                inTarget.orElseThrow().rowsOf(window),
                                context.freezes(window) ? lastTime(window, WindowState::rows) : 0)
                        + lastTime(window, WindowState::rejected);
        return WindowChoice.of(
                inSource, source, new WindowChoice.Target(held, Set.of(), Set.of(), coverage, given), scope);
    }

    private void refuseMixedHistory(Provenance old) {
        Set<Window> rewritten = Set.copyOf(choice.windows(WindowChoice.Action.READ, WindowChoice.Action.DELETE));
        List<Window> kept = loaded().stream()
                .filter(window -> !rewritten.contains(window)
                        && (choice.actions().containsKey(window)
                                || !choice.scope().covers(window)))
                .toList();
        new Redefinition(
                        fit.target().name().toString(),
                        provenance.changesFrom(old, Column.names(fit.source().columns())),
                        provenance.choosesOtherRowsThan(old))
                .refuseMixedHistory(context, fit.source(), coverage, choice.scope(), kept);
    }

    /** The target must also have as many rows as the source, so a window that was tampered with is read. */
    void skipUnchanged(String basis) {
        Job job = context.job();
        String settings = Sha256.of(List.of(
                                job.zone(),
                                job.source(),
                                job.rules(),
                                fit.checker().mappings(),
                                requireNonNull(job.load()),
                                basis)
                        .toString())
                .substring(0, 16);
        List<Window> windows = choice.windows(WindowChoice.Action.READ, WindowChoice.Action.EXTEND);
        var read = new ArrayList<Window>();
        for (Window window : windows) {
            Fingerprint rows = source.fingerprint(window);
            String now = settings + ":" + rows;
            fingerprints.put(window.name(), now);
            if (rows.rows() > 0) {
                boolean stands = !context.has(RunRequest.Flag.FORCE)
                        && now.equals(before.fingerprints().get(window.name()))
                        && lastTime(window, WindowState::rejected) == 0
                        && inTarget.filter(census -> census.rowsOf(window) == rows.rows())
                                .isPresent();
                (stands ? unchanged : read).add(window);
            }
        }
        // Of two rows with one key the later must win, also where only the earlier one's window has changed.
        List<Window> later = unchanged.stream()
                .filter(window -> !read.isEmpty() && Window.order().compare(window, read.get(0)) > 0)
                .toList();
        if (!later.isEmpty()
                && choice.scope().periods().span().filter(fit::repeatsAKey).isPresent()) {
            later.forEach(unchanged::remove);
        }
    }

    LoadWindows chosen(Period range) {
        List<Window> toRead = choice.windows(WindowChoice.Action.READ, WindowChoice.Action.EXTEND).stream()
                .filter(window -> !unchanged.contains(window))
                .toList();
        var covered = new HashSet<>(toRead);
        covered.addAll(replaces ? choice.windows(WindowChoice.Action.DELETE) : List.of());
        return new LoadWindows(
                Optional.of(range),
                toRead,
                covered,
                Set.copyOf(choice.windows(WindowChoice.Action.FREEZE, WindowChoice.Action.KEEP)),
                unchanged,
                date);
    }

    /** With no window, a run with overrides has read other rows than the next will go on from. */
    LoadCoverage coverageAfter() {
        return source.range().isEmpty() && context.request().hasOverrides()
                ? before
                : before.next(
                        provenance,
                        choice.recordedIn(coverage, source.stamp(provenance.digest()), List.of()),
                        fingerprints,
                        fit.leftOut());
    }
}
