package dev.tranche.source;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.WindowConfig;
import dev.tranche.database.Fingerprint;
import dev.tranche.database.TableSource;
import dev.tranche.plan.Input;
import dev.tranche.plan.WindowCalendar;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.row.Period;
import dev.tranche.row.Periods;
import dev.tranche.row.Window;
import dev.tranche.run.JobContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds out which of a table's windows have rows, and proves that no row lies between them. */
public final class Census {
    /** Each window that an index finds costs two or three round trips. Past so many, small ones are scanned together. */
    private static final int MOST_PROBED_FIRST = 48;

    private static final long MOST_ROWS_OF_A_SMALL_WINDOW = 5000;
    private static final long MOST_ROWS_SCANNED_BESIDE_AN_INDEX = 1_000_000;

    private final JobContext context;
    private final TableSource source;
    private final Optional<TableSource.Versions> versions;
    private final int threads;
    private final Map<Window, Fingerprint> counts = new HashMap<>();
    private Optional<Input.Read> dates = Optional.empty();
    private Optional<Period> counted = Optional.empty();
    private boolean hasChosenItsWay;
    private boolean hasIndex;
    private boolean keepsToQueries;
    private Duration scanTime = Duration.ZERO;
    private boolean isProven;

    public Census(JobContext context, TableSource source) {
        this(context, source, Optional.empty(), 1);
    }

    Census(JobContext context, TableSource source, Optional<TableSource.Versions> versions, int threads) {
        this.context = context;
        this.source = source;
        this.versions = versions;
        this.threads = threads;
    }

    /** The window's column, to read beside the others. Empty where each window has a query of its own. */
    Optional<Input.Read> datesToScanBy() {
        return dates;
    }

    Duration scanTime() {
        return scanTime;
    }

    /** The windows that have rows, or with a lookup, that may have. */
    public List<Window.Dated> occupied(Periods periods) {
        Optional<Period> span = periods.span();
        if (span.isEmpty()) {
            return List.of();
        }
        if (!hasChosenItsWay) {
            hasChosenItsWay = true;
            hasIndex = !source.scansForEachWindow(span.get());
            dates = hasIndex ? Optional.empty() : Optional.of(source.dateColumn());
        }
        boolean isCounted =
                counted.filter(known -> periods.within(known).equals(periods)).isPresent();
        if (hasIndex && !isCounted) {
            List<Window.Dated> first = probe(periods, MOST_PROBED_FIRST);
            if (first.size() < MOST_PROBED_FIRST || !isCheaperToScan(first, span.get())) {
                return withTheRest(first, periods);
            }
            dates = Optional.of(source.dateColumn());
        }
        if (!isCounted) {
            scan(counted.isEmpty() ? span.get() : Period.CALENDAR);
        }
        return counts.keySet().stream()
                .filter(periods::holds)
                .sorted(Window.order())
                .map(Window.Dated.class::cast)
                .toList();
    }

    /** Only a window with a query of its own can go to a worker. */
    void keepToQueries() {
        keepsToQueries = true;
    }

    private List<Window.Dated> probe(Periods periods, int most) {
        var found = new ArrayList<Window.Dated>();
        periods.list().forEach(period -> found.addAll(source.occupied(period, most - found.size())));
        return found;
    }

    private List<Window.Dated> withTheRest(List<Window.Dated> first, Periods periods) {
        var found = new ArrayList<>(first);
        if (first.size() == MOST_PROBED_FIRST) {
            found.addAll(probe(
                    periods.within(
                            new Period(first.get(first.size() - 1).period().end(), Period.CALENDAR.end())),
                    Integer.MAX_VALUE));
        }
        WindowCalendar.refuseTooMany(found.size());
        refuseRowsBetween(periods, found);
        return found;
    }

    /** By counts alone, so that a job reads in the same way from night to night. A large table is not counted whole. */
    private boolean isCheaperToScan(List<Window.Dated> first, Period span) {
        return counted.isEmpty()
                && !keepsToQueries
                && source.counts()
                                .rowsIn(List.of(Periods.ofWindows(first).span().orElseThrow()))
                        <= first.size() * MOST_ROWS_OF_A_SMALL_WINDOW
                && source.counts().rows(source.inOrUndated(span)) <= MOST_ROWS_SCANNED_BESIDE_AN_INDEX;
    }

    private void scan(Period period) {
        long started = System.nanoTime();
        counts.clear();
        WindowCalendar calendar = source.calendar().orElseThrow();
        List<Input.Read> reads = Stream.concat(dates.stream(), versions.map(TableSource.Versions::column).stream())
                .toList();
        source.read(reads, source.inOrUndated(period), Long.MAX_VALUE, threads, batch -> {
            context.cancellation().check();
            calendar.forEachRun(
                    batch.column(0),
                    (window, from, to) -> counts.merge(
                            window,
                            versions.isEmpty()
                                    ? new Fingerprint(to - from, 0)
                                    : Fingerprint.of(batch.column(1), from, to),
                            Fingerprint::plus));
            WindowCalendar.refuseTooMany(counts.size());
        });
        scanTime = Duration.ofNanos(System.nanoTime() - started);
        cover(period);
    }

    /** Takes the counts of a scan that read the rows themselves. */
    void adopt(Period period, Input.Read scannedBy, Map<Window, Long> rows) {
        hasChosenItsWay = true;
        dates = Optional.of(scannedBy);
        counts.clear();
        rows.forEach((window, count) -> counts.put(window, new Fingerprint(count, 0)));
        cover(period);
    }

    private void cover(Period period) {
        counted = Optional.of(period);
        isProven = false;
        counts.keySet().stream()
                .filter(window -> window instanceof Window.Undated ? !includesUndated() : !window.liesIn(period))
                .findFirst()
                .ifPresent(stray -> {
                    throw new DataRefusedException("Asked for other dates, the source gave a row of " + stray.name()
                            + ". Its driver does not compare this column as a date.");
                });
    }

    private boolean includesUndated() {
        return Optional.ofNullable(context.job().window())
                .filter(WindowConfig::includeUndated)
                .isPresent();
    }

    public long rowsOf(Window window) {
        return known(window)
                .map(Fingerprint::rows)
                .orElseGet(() -> source.counts().rows(source.in(List.of(window))));
    }

    /** Empty where the database would have to be asked. */
    Optional<Fingerprint> known(Window window) {
        if (window instanceof Window.Undated && !includesUndated()) {
            return Optional.of(Fingerprint.NONE);
        }
        return counted.filter(period -> window instanceof Window.Undated || window.liesIn(period))
                .map(any -> counts.getOrDefault(window, Fingerprint.NONE));
    }

    /**
     * The scan put each row in a window by its own reading of the date, and the database by comparing. Where they agree
     * on every window, no row lies between. A filter on the clock makes them differ a little, so the database is asked.
     */
    void compare(Window window, long rowsRead) {
        if (known(window).filter(expected -> expected.rows() != rowsRead).isPresent()) {
            prove();
        }
    }

    synchronized void prove() {
        if (!isProven && counted.isPresent()) {
            refuseRowsBetween(Periods.of(counted.get()), counts.keySet());
            if (includesUndated() && !counts.containsKey(new Window.Undated()) && source.isOneMoment()) {
                refuseUnplaced(source.counts().rows(source.in(List.of(new Window.Undated()))));
            }
            isProven = true;
        }
    }

    /** Windows share their edges, so only the gaps between those that were found could hide a row. */
    private void refuseRowsBetween(Periods periods, Collection<? extends Window> found) {
        if (source.isOneMoment()) {
            refuseUnplaced(source.counts()
                    .rowsIn(periods.minus(Periods.ofWindows(found)).list()));
        }
    }

    private void refuseUnplaced(long rows) {
        if (rows > 0) {
            throw new DataRefusedException("The source has " + rows
                    + " rows in the run's range that lie in none of the windows found, so they would be missed. Look for values of "
                    + requireNonNull(context.job().window()).column()
                    + " that the database orders oddly, or for a filter that changes from one query to the next.");
        }
    }
}
