package dev.tranche.config;

import java.text.ParseException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.Date;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.TimeZone;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.quartz.CronExpression;

/** A Quartz cron expression, in a job's time zone. */
public record Schedule(String cron, ZoneId zone) {
    private static final List<String> DAYS = List.of("SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN");
    private static final Pattern DAY_RANGE = Pattern.compile("(?:\\*|([0-7])(?:-([0-7]))?)(?:/([1-7]))?");

    /** Takes Unix cron's five fields too. Throws {@link IllegalArgumentException} with what is wrong. */
    static Schedule parse(String text, ZoneId zone) {
        List<String> fields = List.of(text.strip().toUpperCase(Locale.ROOT).split("\\s+", -1));
        if (fields.size() < 5 || fields.size() > 7 || !text.matches("[\\w\\s*?/,#-]+")) {
            throw new IllegalArgumentException(
                    "`" + text + "` is not a cron expression. `0 0 2 * * ?` is every day at 02:00.");
        }
        var schedule = new Schedule(fields.size() == 5 ? fromUnix(fields) : String.join(" ", fields), zone);
        if (schedule.next(Instant.EPOCH).isEmpty()) {
            throw new IllegalArgumentException("`" + text + "` never fires.");
        }
        return schedule;
    }

    private static String fromUnix(List<String> fields) {
        String time = "0 " + fields.get(0) + " " + fields.get(1) + " ";
        String byMonthDay = time + fields.get(2) + " " + fields.get(3) + " ?";
        if (fields.contains("?")) {
            throw new IllegalArgumentException(
                    "Quartz cron starts with the seconds: `0 " + String.join(" ", fields) + "`.");
        }
        if (fields.get(4).equals("*")) {
            return byMonthDay;
        }
        String byWeekday = time + "? " + fields.get(3) + " " + weekdays(fields.get(4));
        if (!fields.get(2).equals("*")) {
            throw new IllegalArgumentException("Quartz cannot combine a day of the month with a weekday. Choose `"
                    + byMonthDay + "` or `" + byWeekday + "`.");
        }
        return byWeekday;
    }

    /** By name, since Unix counts Monday as 1 and Quartz as 2. */
    private static String weekdays(String field) {
        String numbered = field.replace("-SUN", "-7");
        for (int day = 0; day < 7; day++) {
            numbered = numbered.replace(DAYS.get(day), Integer.toString(day));
        }
        var names = new LinkedHashSet<String>();
        for (String part : numbered.split(",", -1)) {
            Matcher range = DAY_RANGE.matcher(part);
            if (!range.matches()) {
                throw new IllegalArgumentException("`" + field + "` is not a list of weekdays.");
            }
            int first = range.group(1) == null ? 0 : Integer.parseInt(range.group(1));
            int last = range.group(2) != null
                    ? Integer.parseInt(range.group(2))
                    : range.group(1) == null || range.group(3) != null ? 7 : first;
            if (last < first) {
                throw new IllegalArgumentException("the weekdays `" + part + "` run backwards.");
            }
            for (int day = first; day <= last; day += range.group(3) == null ? 1 : Integer.parseInt(range.group(3))) {
                names.add(DAYS.get(day));
            }
        }
        return String.join(",", names);
    }

    /**
     * When the job is next due. Quartz passes over a time that daylight saving skips; here the expression is read on the
     * wall clock, so that such a firing falls due just after the gap.
     */
    public Optional<Instant> next(Instant after) {
        try {
            var expression = new CronExpression(cron);
            expression.setTimeZone(TimeZone.getTimeZone(ZoneOffset.UTC));
            Date wall = expression.getNextValidTimeAfter(
                    Date.from(LocalDateTime.ofInstant(after, zone).toInstant(ZoneOffset.UTC)));
            return Optional.ofNullable(wall)
                    .map(time -> LocalDateTime.ofInstant(time.toInstant(), ZoneOffset.UTC)
                            .atZone(zone)
                            .withLaterOffsetAtOverlap()
                            .toInstant());
        } catch (ParseException e) {
            throw new IllegalArgumentException("`" + cron + "` is not a Quartz cron expression: " + e.getMessage(), e);
        }
    }

    /** When it was last due, at that time or before. */
    public Optional<Instant> previous(Instant upTo) {
        for (long seconds = 1; seconds < upTo.getEpochSecond(); seconds *= 2) {
            Optional<Instant> found = next(upTo.minusSeconds(seconds)).filter(time -> !time.isAfter(upTo));
            if (found.isPresent()) {
                return Stream.iterate(
                                found,
                                time -> time.filter(due -> !due.isAfter(upTo)).isPresent(),
                                time -> time.flatMap(this::next))
                        .flatMap(Optional::stream)
                        .max(Comparator.naturalOrder());
            }
        }
        return Optional.empty();
    }

    @Override
    public String toString() {
        return cron + " " + zone;
    }
}
