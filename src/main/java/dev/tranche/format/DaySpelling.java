package dev.tranche.format;

import static java.lang.Integer.parseInt;
import static java.util.regex.Pattern.CASE_INSENSITIVE;

import dev.tranche.format.Spelling.Cell;
import dev.tranche.problem.DataRefusedException;
import java.time.Month;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The spellings of a day that need no pattern. Whether the day is on the calendar is for the conversion to say. */
final class DaySpelling {
    private static final Pattern YEAR_FIRST = Pattern.compile("(\\d{4})([-/.])(\\d\\d?)\\2(\\d\\d?)");
    private static final Pattern COMPACT = Pattern.compile("(\\d{4})(\\d\\d)(\\d\\d)");
    private static final Pattern YEAR_LAST = Pattern.compile("(\\d\\d?)([-/.]) ?(\\d\\d?)\\2 ?(\\d{4}|\\d\\d)");

    private static final String WEEKDAY = "(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?,?\\h)?";
    private static final String DAY = "(?<day>\\d\\d?)(?:st|nd|rd|th)?";
    private static final String MONTH = "(?<month>[a-z]{3,9})";
    private static final String YEAR = "(?<year>\\d{4}|\\d\\d)";
    private static final String GAP = "[-/.,\\h]{1,2}";
    private static final List<Pattern> NAMED_MONTH = List.of(
            Pattern.compile(WEEKDAY + DAY + "(?:" + GAP + ")?" + MONTH + "(?:" + GAP + ")?" + YEAR, CASE_INSENSITIVE),
            Pattern.compile(WEEKDAY + MONTH + GAP + DAY + GAP + YEAR, CASE_INSENSITIVE),
            Pattern.compile("(?<year>\\d{4})" + GAP + MONTH + GAP + DAY, CASE_INSENSITIVE));

    private final Assumption dottedDayFirst = new Assumption("may have the day or the month first", eitherOrder("."));

    private final Supplier<Set<Order>> survey;
    private final @Nullable Integer centuryStart;
    private @Nullable Set<Order> ordersInColumn;

    enum Order {
        DAY_FIRST,
        MONTH_FIRST
    }

    /** {@code survey} finds the orders that the column's values show. */
    DaySpelling(@Nullable Integer centuryStart, Supplier<Set<Order>> survey) {
        this.centuryStart = centuryStart;
        this.survey = survey;
    }

    /** The order of a day that can be read in only one. */
    static Optional<Order> orderOf(String text) {
        Matcher parts = YEAR_LAST.matcher(text);
        if (!parts.matches() || parts.group(4).length() == 2) {
            return Optional.empty();
        }
        int first = parseInt(parts.group(1));
        int second = parseInt(parts.group(3));
        return isDay(first, second) == isDay(second, first)
                ? Optional.empty()
                : Optional.of(isDay(first, second) ? Order.DAY_FIRST : Order.MONTH_FIRST);
    }

    /** Null if the text is no day that this knows. */
    @Nullable
    String iso(String text, Cell cell) {
        Matcher parts = YEAR_LAST.matcher(text);
        if (parts.matches()) {
            return yearLast(parts, cell);
        }
        if (parts.usePattern(YEAR_FIRST).matches()) {
            return iso(parseInt(parts.group(1)), parseInt(parts.group(3)), parseInt(parts.group(4)));
        }
        if (parts.usePattern(COMPACT).matches()) {
            return parts.group(1) + "-" + parts.group(2) + "-" + parts.group(3);
        }
        for (Pattern pattern : NAMED_MONTH) {
            if (parts.usePattern(pattern).matches()) {
                return namedMonth(parts, cell);
            }
        }
        return null;
    }

    static String iso(int year, int month, int day) {
        String digits = Integer.toString(year);
        return "0".repeat(Math.max(0, 4 - digits.length()))
                + digits
                + (month < 10 ? "-0" : "-")
                + month
                + (day < 10 ? "-0" : "-")
                + day;
    }

    private @Nullable String yearLast(Matcher parts, Cell cell) {
        int first = parseInt(parts.group(1));
        String mark = parts.group(2);
        int second = parseInt(parts.group(3));
        int year = parseInt(parts.group(4));
        boolean dayFirst = isDay(first, second);
        boolean monthFirst = isDay(second, first);
        if (parts.group(4).length() == 2) {
            if (dayFirst || monthFirst || isDay(year, second)) {
                throw shortYear(cell, (monthFirst && !dayFirst ? "M/d/yy" : "d/M/yy").replace("/", mark));
            }
            return null;
        }
        boolean ambiguous = dayFirst && monthFirst && first != second;
        if (mark.equals(".")) {
            if (ambiguous) {
                dottedDayFirst.reliedOnBy(cell);
            } else if (monthFirst && !dayFirst) {
                dottedDayFirst.contradictedBy(cell);
            }
            return iso(year, second, first);
        }
        if (ambiguous) {
            if (ordersInColumn == null) {
                ordersInColumn = survey.get();
            }
            if (ordersInColumn.size() == 1) {
                return ordersInColumn.contains(Order.MONTH_FIRST) ? iso(year, first, second) : iso(year, second, first);
            }
            throw cell.refusal("may be " + iso(year, second, first) + " or " + iso(year, first, second) + ". "
                    + eitherOrder(mark));
        }
        return monthFirst ? iso(year, first, second) : iso(year, second, first);
    }

    private static boolean isDay(int day, int month) {
        return day >= 1 && day <= 31 && month >= 1 && month <= 12;
    }

    private @Nullable String namedMonth(Matcher parts, Cell cell) {
        String name = parts.group("month").toUpperCase(Locale.ROOT);
        for (Month month : Month.values()) {
            if (month.name().startsWith(name)) {
                int year = parseInt(parts.group("year"));
                if (parts.group("year").length() == 2) {
                    if (centuryStart == null) {
                        throw shortYear(cell, "d-MMM-yy");
                    }
                    year = centuryStart + Math.floorMod(year - centuryStart, 100);
                }
                return iso(year, month.getValue(), parseInt(parts.group("day")));
            }
        }
        return null;
    }

    private static String eitherOrder(String mark) {
        return "Set source.csv.date-format to " + "d/M/yyyy or M/d/yyyy".replace("/", mark) + ".";
    }

    private static DataRefusedException shortYear(Cell cell, String example) {
        return cell.refusal("has a year of two digits. Set source.csv.date-format to a pattern such as " + example
                + ", and source.csv.century-start to the first year that yy may be, such as 1950.");
    }
}
