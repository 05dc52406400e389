package dev.tranche.plan;

import dev.tranche.config.Moment;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.Period;
import dev.tranche.row.Values;
import dev.tranche.row.Window;
import dev.tranche.row.WindowUnit;
import java.time.Instant;
import java.time.LocalDateTime;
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
import org.jspecify.annotations.Nullable;

/** Relates a job's windows, which are in wall time, to the values of its window key. */
public record WindowCalendar(WindowUnit unit, ZoneId zone, ColumnType keyType) {
    /** More than a century of days, or twenty years of hours. */
    public static final int MOST_WINDOWS = 200_000;

    public WindowCalendar {
        if (unit == WindowUnit.HOUR && keyType.kind() == ColumnType.Kind.DATE) {
            throw new ConfigException("`every: hour` needs a timestamp, but the window's key is a date.");
        }
    }

    /** The whole windows that {@code from} and {@code to} touch. A missing bound is no bound. */
    public Period widen(@Nullable LocalDateTime from, @Nullable LocalDateTime to) {
        return Period.within(
                from == null ? Period.CALENDAR.start() : unit.floor(from),
                to == null ? Period.CALENDAR.end() : unit.ceiling(to));
    }

    /** A window's edge as a value of the key's own type, so that comparing with it keeps an index usable. */
    public Temporal bound(LocalDateTime edge) {
        if (keyType.isZoned()) {
            return instant(edge, zone).atOffset(ZoneOffset.UTC);
        }
        return keyType.isTimestamp() ? edge : edge.toLocalDate();
    }

    /** When the clocks first show this time, or jump past it. */
    private static Instant instant(LocalDateTime edge, ZoneId zone) {
        ZoneOffsetTransition change = zone.getRules().getTransition(edge);
        return change != null && change.isGap()
                ? change.getInstant()
                : edge.atZone(zone).toInstant();
    }

    public Window.Dated windowOf(Temporal key) {
        Moment moment = Moment.from(key, keyType.isZoned() ? zone : ZoneOffset.UTC);
        Window.Dated window = Window.Dated.containing(unit, moment.wallTime());
        // Where clocks go back across an edge, the repeated minutes follow the edge and belong to the later window.
        while (keyType.isZoned()
                && !moment.time().toInstant().isBefore(instant(window.period().end(), zone))
                && window.period().end().isBefore(Period.CALENDAR.end())) {
            window = new Window.Dated(unit, window.period().end());
        }
        return window;
    }

    public Window windowOf(ColumnVector keys, int row) {
        if (keys.isNull(row)) {
            return new Window.Undated();
        }
        var key = (Temporal) Values.get(keys, row);
        return Period.CALENDAR.contains(Moment.from(key, keyType.isZoned() ? zone : ZoneOffset.UTC)
                        .wallTime())
                ? windowOf(key)
                : new Window.Undated();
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
            while (to < keys.size() && !keys.isNull(to) && span.holds(keys.longAt(to))) {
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
        if (!(window instanceof Window.Dated dated)
                || !Values.tryAdd(bounds, bound(dated.period().start()))
                || !Values.tryAdd(bounds, bound(dated.period().end()))) {
            return new Span(0, 0, window);
        }
        var span = new Span(bounds.longAt(0), bounds.longAt(1), window);
        known.put(span.start(), span);
        return span;
    }

    public static void refuseTooMany(int windows) {
        if (windows > MOST_WINDOWS) {
            throw new ConfigException("This run has more than " + MOST_WINDOWS
                    + " windows. Choose a longer `every`, or run it in parts with --from and --to.");
        }
    }

    /** The whole windows of this calendar that hold the rows of a period cut in another zone. */
    public Period covering(Period period, ZoneId otherZone) {
        return keyType.isZoned()
                ? widen(
                        LocalDateTime.ofInstant(instant(period.start(), otherZone), zone),
                        LocalDateTime.ofInstant(instant(period.end(), otherZone), zone))
                : widen(period.start(), period.end());
    }

    /**
     * The windows of a period that have rows. It asks for one key a window and jumps over the gaps, so a row dated
     * 9999-12-31 costs one question like any other.
     *
     * @param earliestKey the smallest key in a period, if there is any
     */
    public List<Window.Dated> occupied(Period period, Function<Period, Optional<Temporal>> earliestKey) {
        var windows = new ArrayList<Window.Dated>();
        Period rest = period;
        while (!rest.isEmpty()) {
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
