package dev.tranche.inspect;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.Job;
import dev.tranche.inspect.CalendarReport.State;
import dev.tranche.ledger.RunRange;
import dev.tranche.ledger.WindowResult;
import dev.tranche.ledger.WindowState;
import dev.tranche.load.LoadCoverage;
import dev.tranche.plan.Coverage;
import dev.tranche.row.Period;
import dev.tranche.row.Periods;
import dev.tranche.row.Window;
import dev.tranche.row.WindowUnit;
import dev.tranche.run.Workspace;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Derives a job's calendar from what its outputs or its target record as read. It never asks the source for rows. */
public final class WindowSurvey {
    /** The most by which a read lags behind its run because of open transactions. */
    private static final Duration LONGEST_LAG = Duration.ofDays(1);

    private final Workspace workspace;
    private final Job job;
    private final WindowUnit unit;
    private final List<String> warnings = new ArrayList<>();
    private final List<WindowState> states;
    private final List<Holding> holdings;
    private final Map<Long, Periods> readSinceRun = new HashMap<>();
    private final Map<Long, Map<String, String>> errorsOfRun = new HashMap<>();
    private final NavigableMap<LocalDateTime, CalendarReport.Span> spans = new TreeMap<>();

    private WindowSurvey(Workspace workspace, Job job, WindowUnit unit) {
        this.workspace = workspace;
        this.job = job;
        this.unit = unit;
        Optional<LoadCoverage> load =
                LoadCoverage.recorded(workspace.ledger(), job.name()).filter(any -> job.load() != null);
        long firstRun = load.map(LoadCoverage::firstRun).orElse(0L);
        states = workspace.ledger().windowStates(job.name()).stream()
                .filter(state -> state.run() >= firstRun)
                .toList();
        holdings = job.load() == null
                ? Holding.ofOutputs(workspace, job, unit, warnings::add)
                : List.of(Holding.ofTarget(load, states));
    }

    public static boolean hasCalendar(Job job) {
        return job.window() != null && job.database().isPresent();
    }

    public static CalendarReport of(Workspace workspace, Job job) {
        return hasCalendar(job)
                ? new WindowSurvey(workspace, job, requireNonNull(job.window()).unit()).report()
                : CalendarReport.NONE;
    }

    private CalendarReport report() {
        DueWindows due = DueWindows.of(workspace, job, holdings, warnings::add);
        SortedMap<Window, CalendarReport.Entry> entries = entries();
        Periods withRows = windows(
                        entries, entry -> entry.rows() > 0 || (entry.rejected() > 0 && entry.error() == null))
                .plus(coarserWindows());
        Periods known = inAny(Holding::known).inWhole(unit);
        Periods lacking = inAny(holding -> due.periods().minus(holding.known().inWhole(unit)));
        Periods partial = inAny(holding -> known.minus(holding.known()).plus(holding.unfinished()))
                .inWhole(unit);
        Periods early =
                inAny(holding -> holding.coverage().unsettled(Duration.ZERO)).inWhole(unit);
        LocalDateTime freezeBefore = due.freezeBefore();
        Periods frozen = freezeBefore == null
                ? Periods.NONE
                : withRows.within(new Period(Period.CALENDAR.start(), unit.ceiling(freezeBefore)))
                        .minus(early)
                        .minus(partial);
        Periods failed = windows(entries, entry -> entry.error() != null).minus(frozen);
        Periods overdue = both(early.minus(settling(due.lastCall())).plus(partial), due.periods());

        Window.Dated now = Window.Dated.containing(
                unit, LocalDateTime.ofInstant(workspace.project().now(), job.zone()));
        LocalDateTime start = Stream.concat(due.periods().plus(withRows).list().stream(), known.list().stream())
                .map(Period::start)
                .filter(Period.CALENDAR.start()::isBefore)
                .min(LocalDateTime::compareTo)
                .orElse(now.start());
        Periods left =
                Periods.of(new Period(start, now.period().end())).plus(withRows).plus(failed);
        left = take(left, failed, State.FAILED, true);
        left = take(left, lacking, State.MISSING, true);
        left = take(left, overdue, State.INCOMPLETE, true);
        left = take(left, early.plus(partial), State.INCOMPLETE, false);
        left = take(left, frozen, State.FROZEN, false);
        left = take(left, withRows, State.COMPLETE, false);
        take(left, known, State.EMPTY, false);
        return new CalendarReport(
                unit.toString(),
                now.name(),
                List.copyOf(spans.values()),
                entries.entrySet().stream()
                        .map(entry ->
                                frozen.holds(entry.getKey()) ? withoutFailure(entry.getValue()) : entry.getValue())
                        .toList(),
                failed.plus(lacking).plus(overdue).list().stream()
                        .map(RunRange::of)
                        .toList(),
                warnings);
    }

    /** No run will try a final window again, so a failure from before it froze says nothing of it. */
    private static CalendarReport.Entry withoutFailure(CalendarReport.Entry entry) {
        return new CalendarReport.Entry(entry.window(), entry.rows(), entry.rejected(), entry.run(), null);
    }

    /** Gives a state to those of the windows that have none yet, and returns the rest. */
    private Periods take(Periods left, Periods windows, State state, boolean gap) {
        for (Period period : both(left, windows).list()) {
            Window.Dated last = Window.Dated.containing(unit, period.end().minusSeconds(1));
            spans.put(
                    period.start(),
                    new CalendarReport.Span(
                            state,
                            Window.Dated.containing(unit, period.start()).name(),
                            last.name(),
                            unit.length().between(unit.floor(period.start()), last.start()) + 1,
                            gap));
        }
        return left.minus(windows);
    }

    private static Periods both(Periods one, Periods other) {
        return one.minus(one.minus(other));
    }

    private Periods inAny(Function<Holding, Periods> periods) {
        return holdings.stream().map(periods).reduce(Periods.NONE, Periods::plus);
    }

    private static Periods windows(Map<Window, CalendarReport.Entry> entries, Predicate<CalendarReport.Entry> wanted) {
        return Periods.ofWindows(entries.entrySet().stream()
                .filter(entry -> wanted.test(entry.getValue()))
                .map(Map.Entry::getKey)
                .toList());
    }

    /** The latest run came after their end, but an open transaction may have hidden rows. A backfill would see no more. */
    private Periods settling(Instant lastCall) {
        Instant oldest =
                job.schedule() == null ? workspace.project().now().minus(LONGEST_LAG.multipliedBy(2)) : Instant.EPOCH;
        return Periods.of(holdings.stream()
                .flatMap(holding -> holding.coverage().reads().stream())
                .map(Coverage.Read::stamp)
                .filter(stamp -> !stamp.at().isBefore(lastCall) && stamp.at().isAfter(oldest))
                .filter(stamp -> !stamp.asOf()
                        .isBefore(LocalDateTime.ofInstant(stamp.at().minus(LONGEST_LAG), job.zone())))
                .map(stamp -> new Period(
                        unit.floor(stamp.asOf()), unit.floor(LocalDateTime.ofInstant(stamp.at(), job.zone())))));
    }

    private SortedMap<Window, CalendarReport.Entry> entries() {
        var entries = new TreeMap<Window, CalendarReport.Entry>(Window.order());
        holdings.forEach(holding -> holding.rows().forEach((window, rows) -> {
            if (isOfThisUnit(window)) {
                entries.putIfAbsent(window, new CalendarReport.Entry(window.name(), rows, 0, null, null));
            }
        }));
        var shorter = new HashMap<Window, Long>();
        for (WindowState state : states) {
            Window window = Window.named(state.window());
            if (isOfThisUnit(window)) {
                long rows = Optional.ofNullable(entries.get(window))
                        .map(CalendarReport.Entry::rows)
                        .orElse(0L);
                boolean tried = state.state().equals(WindowResult.State.FAILED.toString());
                String error = tried && !wasReadSince(window, state.run()) ? errorOf(state) : null;
                long rejected = tried && error == null ? 0 : state.rejected();
                if (rows + rejected > 0 || error != null) {
                    entries.put(window, new CalendarReport.Entry(window.name(), rows, rejected, state.run(), error));
                }
            } else if (window instanceof Window.Dated dated
                    && dated.unit().compareTo(unit) < 0
                    && isStillLoaded(state)) {
                shorter.merge(Window.Dated.containing(unit, dated.start()), state.rows(), Long::sum);
            }
        }
        shorter.forEach((window, rows) ->
                entries.putIfAbsent(window, new CalendarReport.Entry(window.name(), rows, 0, null, null)));
        return entries;
    }

    private boolean isOfThisUnit(Window window) {
        return window instanceof Window.Undated || (window instanceof Window.Dated dated && dated.unit() == unit);
    }

    /** A target keeps the rows that it was given under another {@code every}, until their time is read again. */
    private boolean isStillLoaded(WindowState state) {
        return job.load() != null && state.rows() > 0 && !wasReadSince(Window.named(state.window()), state.run());
    }

    private Periods coarserWindows() {
        return Periods.of(states.stream()
                        .filter(state -> job.load() != null && state.rows() > 0)
                        .flatMap(state -> Window.named(state.window()) instanceof Window.Dated dated
                                        && dated.unit().compareTo(unit) > 0
                                ? Periods.of(dated.period()).minus(readSince(state.run())).list().stream()
                                : Stream.<Period>empty()))
                .inWhole(unit);
    }

    /** A window that has become empty leaves no result, but its time is on record as read. Every run reads `undated`. */
    private boolean wasReadSince(Window window, long run) {
        return window instanceof Window.Dated
                ? readSince(run).holds(window)
                : !readSince(run).list().isEmpty();
    }

    private Periods readSince(long run) {
        return readSinceRun.computeIfAbsent(run, id -> {
            Instant began = workspace
                    .ledger()
                    .run(id)
                    .map(report -> Instant.parse(report.started()))
                    .orElseGet(() ->
                            workspace.project().now().minus(workspace.project().ledgerKeep()));
            return holdings.stream()
                    .map(holding -> holding.readAfter(began))
                    .reduce(WindowSurvey::both)
                    .orElseThrow();
        });
    }

    private String errorOf(WindowState state) {
        return errorsOfRun
                .computeIfAbsent(state.run(), run -> {
                    var errors = new HashMap<String, String>();
                    workspace
                            .ledger()
                            .windows(run)
                            .forEach(result -> Optional.ofNullable(result.error())
                                    .ifPresent(error -> errors.put(result.window(), error)));
                    return errors;
                })
                .getOrDefault(state.window(), "Its rejected rows made run " + state.run() + " fail.");
    }
}
