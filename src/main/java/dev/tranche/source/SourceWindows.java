package dev.tranche.source;

import dev.tranche.config.WindowConfig;
import dev.tranche.database.Fingerprint;
import dev.tranche.database.TableSource;
import dev.tranche.plan.Coverage;
import dev.tranche.plan.Input;
import dev.tranche.plan.WindowChoice;
import dev.tranche.quality.RowChecker;
import dev.tranche.row.Period;
import dev.tranche.row.Periods;
import dev.tranche.row.Window;
import dev.tranche.run.JobContext;
import dev.tranche.run.MemoryBudget;
import java.time.Duration;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Finds and reads a table's windows in the way that suits it. With an index, each window is a query of its own. With none, or many small windows, one scan of the dates finds them all, and one scan of the rows sorts them into the spool.
 */
public final class SourceWindows implements WindowChoice.SourceCounts {
    /** For one scan: about 8 GB of spool, and few enough windows for each to get long runs of it. */
    private static final long MOST_VALUES_PER_SCAN = 1_000_000_000;

    private static final int MOST_WINDOWS_PER_SCAN = 5000;

    /** The most that the source is made to scan, by the time of one scan, so that workers can share the windows. */
    private static final Duration LONGEST_RESCANS = Duration.ofMinutes(1);

    /** How long a transaction is taken to have been open, where the database does not show it. */
    private static final Duration UNSEEN_TRANSACTION = Duration.ofDays(1);

    private final JobContext context;
    private final TableSource source;
    private final RowChecker checker;
    private final Optional<TableSource.Versions> versions;
    private final List<Input.Read> reads;
    private final Optional<Period> range;
    private final int threads;
    private final Census census;
    private Optional<SharedScan> allRows = Optional.empty();
    private Periods scanned = Periods.NONE;
    private boolean prefersQueries;

    public SourceWindows(
            JobContext context,
            TableSource source,
            RowChecker checker,
            Optional<TableSource.Versions> versions,
            int threads) {
        this.context = context;
        this.source = source;
        this.checker = checker;
        this.versions = versions;
        this.threads = threads;
        reads = Stream.concat(checker.reads().stream(), versions.map(TableSource.Versions::column).stream())
                .toList();
        range = source.calendar()
                .map(calendar ->
                        calendar.widen(context.bounds().from(), context.bounds().to()));
        census = new Census(context, source, versions, threads);
    }

    /** Only a window with a query of its own can go to a worker. */
    public void preferQueries() {
        prefersQueries = true;
        census.keepToQueries();
    }

    public TableSource source() {
        return source;
    }

    /** What the run was asked for. Empty for a job with no window. */
    public Optional<Period> range() {
        return range;
    }

    /** What the run is to cover for a folder or table that was given the windows {@code delivered}. */
    public WindowChoice.Scope scopeFor(Coverage coverage, Collection<Window> delivered) {
        return range.map(asked -> context.reach(asked).scopeFor(coverage, Periods.ofWindows(delivered)))
                .orElseGet(() ->
                        WindowChoice.Scope.everything(context.parameters().now().toLocalDateTime()));
    }

    public Coverage.Stamp stamp(String settings) {
        ZonedDateTime started = context.parameters().started();
        ZonedDateTime committed = started.minus(source.oldestTransaction().orElse(UNSEEN_TRANSACTION));
        return new Coverage.Stamp(
                started.toInstant(),
                Collections.min(List.of(committed, context.parameters().now())).toLocalDateTime(),
                settings);
    }

    /** The windows that may have rows in these periods, and `undated`; or for a job with no window, `all`. */
    public List<Window> windowsOf(Periods periods) {
        if (source.readsAtOnce() && (allRows.isEmpty() || !scanned.plus(periods).equals(scanned))) {
            Period span =
                    scanned.plus(periods).span().orElse(new Period(Period.CALENDAR.start(), Period.CALENDAR.start()));
            readAtOnce(span);
            scanned = Periods.of(span);
        }
        WindowConfig config = context.job().window();
        if (config == null || range.isEmpty()) {
            return List.of(new Window.All());
        }
        var windows = new ArrayList<Window>(census.occupied(periods));
        if (config.includeUndated()) {
            windows.add(new Window.Undated());
        }
        return windows;
    }

    /** One statement sees one moment on any database. A load's own transaction also cannot write while it reads. */
    private void readAtOnce(Period period) {
        Optional<Input.Read> dates = range.map(any -> source.dateColumn());
        var scan = new SharedScan(context, source, reads, dates, 1);
        Map<Window, Long> rows = scan.scanAll(
                dates.isEmpty() ? List.of() : source.inOrUndated(period),
                MemoryBudget.divide(1, 4).mostRowBytes());
        dates.ifPresent(column -> census.adopt(period, column, rows));
        allRows = Optional.of(scan);
    }

    @Override
    public boolean hasRowsBefore(Window.Dated window) {
        return source.counts()
                        .rowsIn(Periods.of(new Period(Period.CALENDAR.start(), window.start()))
                                .list())
                > 0;
    }

    @Override
    public long rowsOf(Window window) {
        return census.rowsOf(window);
    }

    public Fingerprint fingerprint(Window window) {
        return census.known(window).orElseGet(() -> source.counts().fingerprint(versions.orElseThrow(), window));
    }

    /** A slice for each window, in their order. */
    public List<TableSlice> slices(Collection<Window> windows) {
        long dated = windows.stream()
                .filter(window -> !(window instanceof Window.Undated))
                .count();
        long withRows = windows.stream()
                .filter(window -> !census.known(window).equals(Optional.of(Fingerprint.NONE)))
                .count();
        boolean forWorkers =
                prefersQueries && census.scanTime().multipliedBy(withRows).compareTo(LONGEST_RESCANS) < 0;
        if (forWorkers) {
            // Their windows are not counted here.
            census.prove();
        }
        boolean queries = census.datesToScanBy().isEmpty() || withRows < 2 || forWorkers;
        var slices = new ArrayList<TableSlice>();
        SharedScan scan = null;
        long values = 0;
        for (Window window : windows) {
            Optional<Long> known = census.known(window).map(Fingerprint::rows);
            TableSlice.Rows rows;
            if (known.equals(Optional.of(0L))) {
                rows = TableSlice.NO_ROWS;
            } else if (allRows.isPresent() && (known.isPresent() || range.isEmpty())) {
                rows = allRows.get().add(window);
            } else if (queries || allRows.isPresent()) {
                rows = TableSlice.query(
                        source, window, dated == 1 && !(window instanceof Window.Undated) ? threads : 1);
            } else {
                values += known.orElse(0L) * reads.size();
                if (scan == null || values > MOST_VALUES_PER_SCAN || scan.size() >= MOST_WINDOWS_PER_SCAN) {
                    scan = new SharedScan(context, source, reads, census.datesToScanBy(), threads);
                    values = known.orElse(0L) * reads.size();
                }
                rows = scan.add(window);
            }
            slices.add(new TableSlice(source, window, checker, rows, count -> census.compare(window, count)));
        }
        return slices;
    }
}
