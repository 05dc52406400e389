package dev.tranche.row;

import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.temporal.IsoFields;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The rows that are read, checked and published together. A window's name identifies it. */
public sealed interface Window {
    /** Dated windows in calendar order, then the others. */
    static Comparator<Window> order() {
        return Comparator.comparing(
                        (Window window) -> window instanceof Dated dated ? dated.start() : LocalDateTime.MAX)
                .thenComparing(Window::name);
    }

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

    /** An exported file's rows. The name is the file's, made safe for any store, and the start of its hash. */
    record File(String name) implements Window {
        private static final Pattern NAME = Pattern.compile("[\\w-]+-[0-9a-f]{16}");

        public static File of(String fileName, String sha256) {
            // Hive, Trino and Spark pass over names that start with an underscore.
            String stem = fileName.replaceFirst("(?i)(\\.(csv|tsv|txt|parquet))?(\\.gz)?$", "")
                    .replaceAll("[^\\w-]+", "_")
                    .replaceFirst("^_+", "");
            return new File((stem.isEmpty() ? "file" : stem.substring(0, Math.min(stem.length(), 150))) + "-"
                    + sha256.substring(0, 16));
        }

        public boolean hasContentOf(String otherWindow) {
            return otherWindow.endsWith(name.substring(name.lastIndexOf('-')));
        }
    }

    default boolean liesIn(Period period) {
        return this instanceof Dated dated && period.contains(dated.start());
    }

    static Window named(String name) {
        return switch (name) {
            case "all" -> new All();
            case "undated" -> new Undated();
            default -> File.NAME.matcher(name).matches() ? new File(name) : Dated.parse(name);
        };
    }

    static Optional<Window> find(String name) {
        try {
            return Optional.of(named(name));
        } catch (DateTimeException notAWindow) {
            return Optional.empty();
        }
    }
}
