package dev.tranche.row;

import java.time.LocalDateTime;

/** Wall time from {@code start} up to, and not including, {@code end}. */
public record Period(LocalDateTime start, LocalDateTime end) {
    /** The years 1 to 9999, which every database and every reader of file names understands. */
    public static final Period CALENDAR =
            new Period(LocalDateTime.of(1, 1, 1, 0, 0), LocalDateTime.of(10_000, 1, 1, 0, 0));

    /** The part of a period that lies in the calendar. */
    public static Period within(LocalDateTime start, LocalDateTime end) {
        return new Period(
                start.isBefore(CALENDAR.start) ? CALENDAR.start : start,
                end.isAfter(CALENDAR.end) ? CALENDAR.end : end);
    }

    public boolean isEmpty() {
        return !start.isBefore(end);
    }

    public boolean contains(LocalDateTime time) {
        return !time.isBefore(start) && time.isBefore(end);
    }
}
