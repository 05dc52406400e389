package dev.tranche.row;

import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.temporal.IsoFields;
import java.util.Comparator;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The rows that are read, checked and published together. A window's name identifies it. */
public sealed interface Window {
    /** Dated windows in calendar order, then the others. */
    Comparator<Window> ORDER = Comparator.comparing(
                    (Window window) -> window instanceof Dated dated ? dated.start() : LocalDateTime.MAX)
            .thenComparing(Window::name);

    String name();

    /** Every row of a job that has no window. */
    record All() implements Window {
        @Override
        public String name() {
            return "all";
        }
    }

    /** The rows whose key is no date in {@link Period#CALENDAR}. */
    record Undated() implements Window {
        @Override
        public String name() {
            return "undated";
        }
    }

    record Dated(WindowUnit unit, LocalDateTime start) implements Window {
        private static final Pattern NAME =
                Pattern.compile("(\\d{4})(?:-W(\\d\\d)|-(\\d\\d)(?:-(\\d\\d)(?:T(\\d\\d))?)?)?");

        public static Dated containing(WindowUnit unit, LocalDateTime time) {
            return new Dated(unit, unit.floor(time));
        }

        public Period period() {
            return Period.within(start, start.plus(1, unit.length()));
        }

        @Override
        public String name() {
            String iso = start.toString();
            return switch (unit) {
                case HOUR -> iso.substring(0, 13);
                case DAY -> iso.substring(0, 10);
                case WEEK ->
                    String.format(
                            Locale.ROOT,
                            "%04d-W%02d",
                            start.get(IsoFields.WEEK_BASED_YEAR),
                            start.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR));
                case MONTH -> iso.substring(0, 7);
                case YEAR -> iso.substring(0, 4);
            };
        }

        private static Dated parse(String name) {
            Matcher parts = NAME.matcher(name);
            if (!parts.matches()) {
                throw new DateTimeException("`" + name + "` is not the name of a window");
            }
            // 4 January is always in the first ISO week.
            LocalDateTime time = LocalDateTime.of(Integer.parseInt(parts.group(1)), 1, 4, 0, 0);
            if (parts.group(2) != null) {
                return containing(
                        WindowUnit.WEEK,
                        time.with(IsoFields.WEEK_OF_WEEK_BASED_YEAR, Integer.parseInt(parts.group(2))));
            }
            if (parts.group(3) == null) {
                return containing(WindowUnit.YEAR, time);
            }
            time = time.withMonth(Integer.parseInt(parts.group(3)));
            if (parts.group(4) == null) {
                return containing(WindowUnit.MONTH, time);
            }
            time = time.withDayOfMonth(Integer.parseInt(parts.group(4)));
            return parts.group(5) == null
                    ? containing(WindowUnit.DAY, time)
                    : containing(WindowUnit.HOUR, time.withHour(Integer.parseInt(parts.group(5))));
        }
    }

    static Window named(String name) {
        return switch (name) {
            case "all" -> new All();
            case "undated" -> new Undated();
            default -> Dated.parse(name);
        };
    }
}
