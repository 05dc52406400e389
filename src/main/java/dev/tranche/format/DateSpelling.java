package dev.tranche.format;

import static java.util.regex.Pattern.CASE_INSENSITIVE;

import dev.tranche.config.CsvInput;
import dev.tranche.config.DatePattern;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Dates and timestamps: in the job's patterns, or else as a day that {@link DaySpelling} knows and a time. */
final class DateSpelling implements Spelling {
    private static final Pattern ISO_DAY = Pattern.compile("\\d{4,7}-\\d\\d-\\d\\d");
    private static final Pattern ISO_BC = Pattern.compile(ISO_DAY + "(?: [\\d:.+]+)? BC");
    private static final Pattern TIME = Pattern.compile(
            "(?:T|,?\\h++(?:at\\h)?)(?<hour>\\d\\d?):(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:[.,](?<fraction>\\d++))?)?"
                    + "\\h*+(?:(?<half>[AP])\\.?M\\.?)?"
                    + "\\h*+(?<utc>Z|UTC|GMT)?(?<offset>[+-]\\d\\d(?::?\\d\\d){0,2})?$",
            CASE_INSENSITIVE);

    /** A year of two digits from here on is as likely to be in the last century as in this one. */
    private static final int FIRST_DOUBTFUL_YEAR = 2050;

    private final @Nullable Format dateFormat;
    private final @Nullable Format timestampFormat;

    /** The setting that this column's values must follow, unless they are ISO. */
    private final @Nullable String binding;

    private final DaySpelling days;

    /** A job's pattern, with the zone that it states as plain text. */
    private record Format(DatePattern pattern, Optional<ZoneId> zone, boolean lacksCentury) {
        static @Nullable Format of(@Nullable DatePattern pattern, @Nullable Integer centuryStart) {
            return pattern == null
                    ? null
                    : new Format(
                            centuryStart == null ? pattern : pattern.withCenturyFrom(centuryStart),
                            pattern.statedZone(),
                            centuryStart == null && pattern.hasShortYear());
        }

        String text() {
            return pattern.text();
        }

        Optional<Temporal> read(String written, Cell cell) {
            Optional<Temporal> value = pattern.read(written);
            if (lacksCentury
                    && value.filter(found -> found.get(ChronoField.YEAR) >= FIRST_DOUBTFUL_YEAR)
                            .isPresent()) {
                throw cell.refusal(
                        "may be in either century. Set source.csv.century-start to the first year that yy may be, such as 1950.");
            }
            if (zone.isEmpty() || !(value.orElse(null) instanceof LocalDateTime time)) {
                return value;
            }
            List<ZoneOffset> offsets = zone.get().getRules().getValidOffsets(time);
            return offsets.size() == 1 ? Optional.of(time.atOffset(offsets.get(0))) : Optional.empty();
        }
    }

    DateSpelling(CsvInput options, boolean timestamps, OtherValues others) {
        Integer centuryStart = options.words().centuryStart();
        dateFormat = Format.of(options.dateFormat(), centuryStart);
        timestampFormat = Format.of(options.timestampFormat(), centuryStart);
        days = new DaySpelling(centuryStart, () -> ordersAmong(others));
        if (timestamps && timestampFormat != null) {
            binding = "timestamp-format " + timestampFormat.text();
        } else {
            binding = dateFormat == null ? null : "date-format " + dateFormat.text();
        }
    }

    @Override
    public boolean isPlain(byte[] text, int start, int end) {
        // A pattern has the first say, since it may be yyyy-dd-MM.
        if (dateFormat != null
                || timestampFormat != null
                || end - start < 10
                || Spelling.skipDigits(text, start, end) != start + 4
                || text[start + 4] != '-'
                || text[start + 7] != '-'
                || text[end - 1] <= ' ') {
            return false;
        }
        if (end - start == 10) {
            return true;
        }
        if (end - start < 19 || (text[start + 10] != ' ' && text[start + 10] != 'T') || text[start + 13] != ':') {
            return false;
        }
        for (int at = start + 16; at < (text[end - 1] == 'Z' ? end - 1 : end); at++) {
            if (text[at] < '+' || text[at] > ':' || text[at] == ',') {
                return false;
            }
        }
        return true;
    }

    @Override
    public String respell(Cell cell, Consumer<String> misfit) {
        String text = cell.text();
        Optional<Temporal> whole = read(timestampFormat, text, cell);
        if (whole.isPresent()) {
            return iso(whole.get());
        }
        Matcher time = TIME.matcher(text);
        boolean timed = time.find();
        String day = day(timed ? text.substring(0, time.start()) : text, cell);
        String clock = timed ? clock(time) : "";
        if (day != null && clock != null) {
            return day + clock;
        }
        whole = timed ? read(dateFormat, text, cell) : Optional.empty();
        if (whole.isEmpty() && binding != null && !ISO_BC.matcher(text).matches()) {
            misfit.accept("is not a date in source.csv." + binding);
        }
        return whole.map(DateSpelling::iso).orElse(text);
    }

    private @Nullable String day(String text, Cell cell) {
        Optional<Temporal> day = read(dateFormat, text, cell);
        if (day.isPresent()) {
            return iso(day.get());
        }
        if (ISO_DAY.matcher(text).matches()) {
            return text;
        }
        return binding == null ? days.iso(text, cell) : null;
    }

    private static Optional<Temporal> read(@Nullable Format format, String text, Cell cell) {
        return format == null ? Optional.empty() : format.read(text, cell);
    }

    private static Set<DaySpelling.Order> ordersAmong(OtherValues others) {
        Set<DaySpelling.Order> orders = EnumSet.noneOf(DaySpelling.Order.class);
        others.all(value -> {
            Matcher time = TIME.matcher(value);
            DaySpelling.orderOf(time.find() ? value.substring(0, time.start()) : value)
                    .ifPresent(orders::add);
            return orders.size() < 2;
        });
        return orders;
    }

    private static String iso(Temporal value) {
        int year = value.get(ChronoField.YEAR);
        String text = value.toString();
        if (year >= 1 && year <= 9999) {
            return text;
        }
        String time = value instanceof LocalDate ? "" : text.substring(text.indexOf('T'));
        return DaySpelling.iso(
                        value.get(ChronoField.YEAR_OF_ERA),
                        value.get(ChronoField.MONTH_OF_YEAR),
                        value.get(ChronoField.DAY_OF_MONTH))
                + time
                + (year < 1 ? " BC" : "");
    }

    private static @Nullable String clock(Matcher time) {
        int hour = Integer.parseInt(time.group("hour"));
        String half = time.group("half");
        if (half != null) {
            if (hour < 1 || hour > 12) {
                return null;
            }
            hour = hour % 12 + (half.equalsIgnoreCase("P") ? 12 : 0);
        }
        String fraction = time.group("fraction");
        return (hour < 10 ? " 0" : " ") + hour + ":" + time.group("minute") + ":"
                + Objects.requireNonNullElse(time.group("second"), "00")
                + (fraction == null ? "" : "." + fraction)
                + Objects.requireNonNullElse(time.group("offset"), time.group("utc") == null ? "" : "+00:00");
    }
}
