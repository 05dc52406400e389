package dev.tranche.plan;

import dev.tranche.config.Moment;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.DateEncoding;
import dev.tranche.row.Period;
import dev.tranche.row.Values;
import dev.tranche.row.Window;
import dev.tranche.row.WindowUnit;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.Temporal;
import java.time.zone.ZoneOffsetTransition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Relates a job's windows, which are in wall time, to the values of its window key.
 *
 * @param encoding null for a key that is a date or timestamp
 */
public record WindowCalendar(
        WindowUnit unit,
        ZoneId zone,
        ColumnType keyType,
        @Nullable DateEncoding encoding) {
    private static final Pattern IMPOSSIBLE_DATE = Pattern.compile("(\\d{4})-(0\\d|1[0-2])-(\\d\\d).*");

    /** More than a century of days, or twenty years of hours. */
    public static final int MOST_WINDOWS = 200_000;

    public WindowCalendar {
        if (unit == WindowUnit.HOUR && (keyType.kind() == ColumnType.Kind.DATE || encoding == DateEncoding.YYYYMMDD)) {
            throw new ConfigException("`every: hour` needs a timestamp, but the window's key is a date.");
        }
    }

    public WindowCalendar(WindowUnit unit, ZoneId zone, ColumnType keyType) {
        this(unit, zone, keyType, null);
    }

    private ColumnType dateType() {
        return encoding == null ? keyType : encoding.dateType();
    }

    /** The date that a key stands for, if it does. */
    public Optional<Temporal> dateOf(Object key) {
        return encoding == null ? Optional.of((Temporal) key) : encoding.decode(key);
    }

    /** Where MariaDB and MySQL sort a date that the calendar lacks, such as 2024-03-00 or 2024-02-31. */
    public static LocalDateTime lastMomentBefore(int year, int month, int day) {
        return YearMonth.of(year, Math.max(1, month))
                .plusMonths(month == 0 || day == 0 ? 0 : 1)
                .atDay(1)
                .atStartOfDay()
                .minusSeconds(1);
    }

    private Optional<Temporal> whereItSorts(@Nullable String invalidKey) {
        return Optional.ofNullable(invalidKey)
                .map(IMPOSSIBLE_DATE::matcher)
                .filter(parts -> encoding == null && !keyType.isZoned() && parts.matches())
                .map(parts -> lastMomentBefore(
                        Integer.parseInt(parts.group(1)),
                        Integer.parseInt(parts.group(2)),
                        Integer.parseInt(parts.group(3))));
    }

    /** The whole windows that {@code from} and {@code to} touch. A missing bound is no bound. */
    public Period widen(@Nullable LocalDateTime from, @Nullable LocalDateTime to) {
        return Period.within(
                from == null ? Period.CALENDAR.start() : unit.floor(from),
                to == null ? Period.CALENDAR.end() : unit.ceiling(to));
    }

    /** A window's edge as a value of the key's own type, so that comparing with it keeps an index usable. */
    public Temporal bound(LocalDateTime edge) {
        if (dateType().isZoned()) {
            return instant(edge, zone).atOffset(ZoneOffset.UTC);
        }
        return dateType().isTimestamp() ? edge : edge.toLocalDate();
    }

    /** When the clocks first show this time, or jump past it. */
    private static Instant instant(LocalDateTime edge, ZoneId zone) {
        ZoneOffsetTransition change = zone.getRules().getTransition(edge);
        return change != null && change.isGap()
                ? change.getInstant()
                : edge.atZone(zone).toInstant();
    }

    public Window.Dated windowOf(Temporal key) {
        Moment moment = Moment.from(key, dateType().isZoned() ? zone : ZoneOffset.UTC);
        Window.Dated window = Window.Dated.containing(unit, moment.wallTime());
        // Where clocks go back across an edge, the repeated minutes follow the edge and belong to the later window.
        while (dateType().isZoned()
                && !moment.time().toInstant().isBefore(instant(window.period().end(), zone))
                && window.period().end().isBefore(Period.CALENDAR.end())) {
            window = new Window.Dated(unit, window.period().end());
        }
        return window;
    }

    public Window windowOf(ColumnVector keys, int row) {
        return (keys.isNull(row) ? whereItSorts(keys.invalid().get(row)) : dateOf(Values.get(keys, row)))
                .filter(date ->
                        Period.CALENDAR.contains(Moment.from(date, dateType().isZoned() ? zone : ZoneOffset.UTC)
                                .wallTime()))
                .<Window>map(this::windowOf)
                .orElseGet(Window.Undated::new);
    }

    /** Neighbouring rows that share a window. */
    @FunctionalInterface
    public interface Neighbours {
        void of(Window window, int from, int to);
    }

    /** Goes through the keys, working out a window only where a key leaves the one before. */
    public void forEachRun(ColumnVector keys, Neighbours action) {
        var known = new TreeMap<Long, Span>();
        for (int from = 0, to; from < keys.size(); from = to) {
            Span span = keys.isHeldAsLong() && !keys.isNull(from)
                    ? spanOf(keys, from, known)
                    : new Span(0, 0, windowOf(keys, from));
            to = from + 1;
            while (to < keys.size() && keys.isHeldAsLong() && !keys.isNull(to) && span.holds(keys.longAt(to))) {
                to++;
            }
            action.of(span.window(), from, to);
        }
    }

    /** A window's bounds as a vector holds them. */
    private record Span(long start, long end, Window window) {
        boolean holds(long key) {
            return key >= start && key < end;
        }
    }

    private Span spanOf(ColumnVector keys, int row, NavigableMap<Long, Span> known) {
        Map.Entry<Long, Span> before = known.floorEntry(keys.longAt(row));
        if (before != null && before.getValue().holds(keys.longAt(row))) {
            return before.getValue();
        }
        Window window = windowOf(keys, row);
        var bounds = new ColumnVector(keyType, 2);
        // Between the bounds of a month as yyyymmdd lie numbers that are no dates.
        var span = encoding != DateEncoding.YYYYMMDD
                        && keyType.kind() != ColumnType.Kind.DOUBLE
                        && window instanceof Window.Dated dated
                        && Values.tryAdd(bounds, keyAt(dated.period().start()))
                        && Values.tryAdd(bounds, keyAt(dated.period().end()))
                ? new Span(bounds.longAt(0), bounds.longAt(1), window)
                : new Span(keys.longAt(row), keys.longAt(row) + 1, window);
        known.put(span.start(), span);
        return span;
    }

    private Object keyAt(LocalDateTime edge) {
        return encoding == null ? bound(edge) : BigDecimal.valueOf(encoding.encode(bound(edge)));
    }

    public static void refuseTooMany(int windows) {
        if (windows > MOST_WINDOWS) {
            throw new ConfigException("This run has more than " + MOST_WINDOWS
                    + " windows. Choose a longer `every`, or run it in parts with --from and --to.");
        }
    }

    /** The whole windows of this calendar that hold the rows of a period cut in another zone. */
    public Period covering(Period period, ZoneId otherZone) {
        return dateType().isZoned()
                ? widen(
                        LocalDateTime.ofInstant(instant(period.start(), otherZone), zone),
                        LocalDateTime.ofInstant(instant(period.end(), otherZone), zone))
                : widen(period.start(), period.end());
    }

    /**
     * The first windows of a period that have rows. It asks for one key a window and jumps over the gaps, so a row dated
     * 9999-12-31 costs one question like any other.
     *
     * @param earliestKey the smallest key in a period, if there is any
     */
    public List<Window.Dated> occupied(Period period, int most, Function<Period, Optional<Temporal>> earliestKey) {
        var windows = new ArrayList<Window.Dated>();
        Period rest = period;
        while (!rest.isEmpty() && windows.size() < most) {
            Optional<Window.Dated> found = earliestKey.apply(rest).map(this::windowOf);
            if (found.isEmpty()) {
                break;
            }
            if (found.get().start().isBefore(rest.start())) {
                throw new DataRefusedException("Asked for dates from " + rest.start() + ", the source gave one in "
                        + found.get().name() + ". Its driver does not compare this column as a date.");
            }
            windows.add(found.get());
            refuseTooMany(windows.size());
            rest = new Period(found.get().period().end(), period.end());
        }
        return windows;
    }
}
