package dev.tranche.format.xlsx;

import java.math.BigDecimal;
import java.math.MathContext;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/**
 * What a cell's number stands for. Only its format tells a date from a count of days.
 *
 * @param leastDigits of a format such as {@code 00000}, which keeps the zeros of a postal code
 */
record NumberStyle(Kind kind, int leastDigits) {
    enum Kind {
        NUMBER,
        DATE,
        DATE_AND_TIME,
        TIME,
        ELAPSED
    }

    static final NumberStyle PLAIN = new NumberStyle(Kind.NUMBER, 0);

    /** All that Excel keeps of a number. Further digits in a file are the noise of binary fractions. */
    static final int DIGITS = 15;

    private static final long MILLIS_PER_DAY = 86_400_000;
    private static final int LAST_DAY = 2_958_465;

    /** Excel has a 29 February 1900, which never was. */
    private static final int FALSE_LEAP_DAY = 60;

    static NumberStyle builtIn(String id) {
        return new NumberStyle(
                switch (id) {
                    case "14",
                            "15",
                            "16",
                            "17",
                            "27",
                            "28",
                            "29",
                            "30",
                            "31",
                            "34",
                            "35",
                            "36",
                            "50",
                            "51",
                            "52",
                            "53",
                            "54",
                            "57",
                            "58" -> Kind.DATE;
                    case "22" -> Kind.DATE_AND_TIME;
                    case "18", "19", "20", "21", "32", "33", "45", "47", "55", "56" -> Kind.TIME;
                    case "46" -> Kind.ELAPSED;
                    default -> Kind.NUMBER;
                },
                0);
    }

    static NumberStyle of(String code) {
        String unquoted = code.toLowerCase(Locale.ROOT).replaceAll("\"[^\"]*\"|[\\\\_*].", "");
        if (unquoted.matches("(?s).*\\[(h+|m+|s+)].*")) {
            return new NumberStyle(Kind.ELAPSED, 0);
        }
        String letters = unquoted.replaceAll("\\[[^]]*]|general|am/pm|a/p", "");
        boolean time = letters.matches("(?s).*[hs].*");
        boolean date = letters.matches(time ? "(?s).*([dy]|mmm).*" : "(?s).*[dmy].*");
        return new NumberStyle(
                date ? (time ? Kind.DATE_AND_TIME : Kind.DATE) : time ? Kind.TIME : Kind.NUMBER,
                code.matches("0{2,20}") ? code.length() : 0);
    }

    /** As Excel shows a number at full width. A whole number that a program wrote keeps all its digits. */
    String number(String stored, boolean forFloat, boolean forText) {
        String shown = stored;
        boolean hasExponent = stored.indexOf('E') >= 0 || stored.indexOf('e') >= 0;
        if (hasExponent || (stored.indexOf('.') >= 0 && (stored.length() > DIGITS || stored.endsWith("0")))) {
            var value = BigDecimal.valueOf(Double.parseDouble(stored));
            if (!forFloat && value.precision() - value.scale() > DIGITS) {
                // Its last digits are gone, and that notation lets an exact column refuse it.
                return value.round(new MathContext(DIGITS)).stripTrailingZeros().toString();
            }
            shown = forFloat
                    ? stored
                    : value.round(new MathContext(DIGITS)).stripTrailingZeros().toPlainString();
        }
        return forText && shown.length() < leastDigits && shown.chars().allMatch(Character::isDigit)
                ? "0".repeat(leastDigits - shown.length()) + shown
                : shown;
    }

    /** In ISO's order, to the millisecond. A number that is no date stays as it is, and so fits no date column. */
    String time(String stored, boolean countsFrom1904) {
        double days = Double.parseDouble(stored);
        if (!(days >= 0 && days < LAST_DAY + 1)) {
            return stored;
        }
        long millis = Math.round(days * MILLIS_PER_DAY);
        long day = millis / MILLIS_PER_DAY;
        long ofDay = millis % MILLIS_PER_DAY;
        if (kind == Kind.ELAPSED) {
            return String.format(Locale.ROOT, "%02d", millis / 3_600_000)
                    + clock(ofDay).substring(2);
        }
        if (day == 0 && (kind == Kind.TIME || !countsFrom1904)) {
            return clock(ofDay);
        }
        String date = countsFrom1904
                ? LocalDate.of(1904, 1, 1).plusDays(day).toString()
                : day == FALSE_LEAP_DAY
                        ? "1900-02-29"
                        : LocalDate.of(1899, 12, 31)
                                .plusDays(day > FALSE_LEAP_DAY ? day - 1 : day)
                                .toString();
        return kind == Kind.DATE && ofDay == 0 ? date : date + " " + clock(ofDay);
    }

    private static String clock(long millis) {
        return DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.ofNanoOfDay(millis * 1_000_000));
    }
}
