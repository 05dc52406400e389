package dev.tranche.config;

import dev.tranche.row.WindowUnit;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.Temporal;

/** The value of a date expression: a point in time, which is a pure date until hours come into it. */
public record Moment(ZonedDateTime time, boolean isDate) {
    public static Moment of(LocalDate day, ZoneId zone) {
        return new Moment(day.atStartOfDay(zone), true);
    }

    /** From a LocalDate, a LocalDateTime in the zone's wall time, or an OffsetDateTime. */
    public static Moment from(Temporal value, ZoneId zone) {
        if (value instanceof LocalDate day) {
            return of(day, zone);
        }
        return new Moment(
                value instanceof LocalDateTime wallTime
                        ? wallTime.atZone(zone)
                        : Instant.from(value).atZone(zone),
                false);
    }

    /** A date's is midnight, even on a day whose clocks skip it. */
    public LocalDateTime wallTime() {
        return isDate ? time.toLocalDate().atStartOfDay() : time.toLocalDateTime();
    }

    /** Hours are elapsed time; days and longer follow the calendar. */
    Moment plus(long amount, WindowUnit unit) {
        return isDate && unit != WindowUnit.HOUR
                ? of(time.toLocalDate().plus(amount, unit.length()), time.getZone())
                : new Moment(time.plus(amount, unit.length()), false);
    }

    @Override
    public String toString() {
        return isDate ? time.toLocalDate().toString() : DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time);
    }
}
