package dev.tranche.format;

import java.math.BigDecimal;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Numbers with a decimal point or comma, grouped thousands, a currency, and the minus signs of typesetters and accountants. */
final class NumberSpelling implements Spelling {
    private static final String REMEDY = "Set source.csv.decimal-separator to \".\" or \",\".";
    private static final Pattern WITH_POINT = unsigned('.', ',');
    private static final Pattern WITH_COMMA = unsigned(',', '.');

    /** From this many digits, spreadsheets shorten a number to scientific notation unasked. */
    private static final int SHORTENED_DIGITS = 12;

    private final boolean exact;
    private final Assumption decimalPoint;
    private final OtherValues others;
    private final boolean hasSemicolons;
    private @Nullable Currencies currencies;

    /** The job's, or the one that the column's values have shown. */
    private @Nullable Character separator;

    private boolean pointsWeighed;

    NumberSpelling(
            @Nullable Character separator,
            boolean exact,
            Assumption decimalPoint,
            OtherValues others,
            boolean hasSemicolons) {
        this.separator = separator;
        this.exact = exact;
        this.decimalPoint = decimalPoint;
        this.others = others;
        this.hasSemicolons = hasSemicolons;
    }

    /** That the point in {@code 1.234} is a decimal one. */
    static Assumption decimalPoint() {
        return new Assumption("may have a decimal point or a thousands separator", REMEDY);
    }

    private static Pattern unsigned(char decimal, char grouping) {
        return Pattern.compile("(?=[" + decimal + "]?\\d)(?<whole>\\d*+|[1-9]\\d{0,2}(?<mark>[" + grouping
                + " \u00A0\u202F\u2009'\u2019])\\d{3}(?:\\k<mark>\\d{3})*+)"
                + "(?:[" + decimal + "](?<fraction>\\d*+))?(?<exponent>[eE][+-]?\\d{1,6})?");
    }

    /** What a text is with a decimal point, and with a decimal comma. Each is null if it is no number that way. */
    private record Readings(
            boolean negative,
            @Nullable String byPoint,
            @Nullable String byComma) {
        static Readings of(String text) {
            String signed = withLeadingSign(text);
            boolean negative = signed.startsWith("-");
            String digits = negative || signed.startsWith("+") ? signed.substring(1) : signed;
            return new Readings(negative, read(WITH_POINT, digits), read(WITH_COMMA, digits));
        }

        boolean isNumber() {
            return byPoint != null || byComma != null;
        }

        boolean isDoubtful() {
            return byPoint != null && byComma != null && !byPoint.equals(byComma);
        }
    }

    /** What a column's values show about {@code mark}, which stands before the last three digits of some of them. */
    private static final class Evidence {
        /** One slip, such as 1,09 among many rates like 1.085, must not make thousands of them all. */
        private static final int MOST_SETTLED_BY_ONE = 10;

        private final char mark;
        private long forPoint;
        private long forComma;
        private long doubtful;
        private boolean showsTheMark;

        Evidence(char mark) {
            this.mark = mark;
        }

        /** Returns whether more values could change the outcome. A decimal point is the usual reading, and needs one proof. */
        boolean add(String value) {
            Readings plain = Readings.of(value);
            Readings readings = plain.isNumber() ? plain : Readings.of(Currencies.without(value));
            if (readings.isDoubtful()) {
                doubtful++;
            } else if ((readings.byPoint() == null) != (readings.byComma() == null)) {
                forPoint += readings.byComma() == null ? 1 : 0;
                forComma += readings.byPoint() == null ? 1 : 0;
                showsTheMark |= value.indexOf(mark) >= 0;
            }
            return forPoint == 0 || (mark == ',' && forComma == 0);
        }

        @Nullable
        Character separator() {
            if ((forPoint > 0) == (forComma > 0)
                    || (!showsTheMark && (forPoint + forComma) * MOST_SETTLED_BY_ONE < doubtful)) {
                return null;
            }
            return forPoint > 0 ? '.' : ',';
        }
    }

    @Override
    public boolean isPlain(byte[] text, int start, int end) {
        int first = text[start] == '-' ? start + 1 : start;
        int point = Spelling.skipDigits(text, first, end);
        if (point == end) {
            return true;
        }
        if (text[point] != '.' || Spelling.skipDigits(text, point + 1, end) != end) {
            return false;
        }
        if (separator != null) {
            return separator == '.';
        }
        if (end - point == 4 && point - first <= 3 && text[first] != '0') {
            return pointsWeighed;
        }
        decimalPoint.prove();
        return true;
    }

    @Override
    public String respell(Cell cell, Consumer<String> misfit) {
        Readings readings = Readings.of(cell.text());
        if (!readings.isNumber()) {
            readings = Readings.of(Currencies.without(cell.text()));
            if (!readings.isNumber() || !hasOneCurrency(misfit)) {
                return cell.text();
            }
        }
        if (separator == null && readings.isDoubtful()) {
            weigh(cell);
        }
        String number =
                separator == null ? choose(cell, readings) : separator == '.' ? readings.byPoint() : readings.byComma();
        if (number == null) {
            misfit.accept("is not a number with the decimal separator `" + separator + "`");
            return cell.text();
        }
        if (exact && hasLostDigits(number)) {
            misfit.accept("is in scientific notation, which may have lost digits");
            return cell.text();
        }
        return readings.negative() ? "-" + number : number;
    }

    private boolean hasOneCurrency(Consumer<String> misfit) {
        if (currencies == null) {
            currencies = new Currencies(others);
        }
        if (currencies.countInColumn() > 1) {
            misfit.accept("has a currency, and the column has more than one");
        }
        return currencies.countInColumn() == 1;
    }

    /** Lets the column's other values settle a doubtful one. Three decimals are common, so a point is questioned only with cause. */
    private void weigh(Cell cell) {
        char mark = cell.text().contains(",") ? ',' : '.';
        if (mark == '.') {
            if (pointsWeighed) {
                return;
            }
            pointsWeighed = true;
            var nearby = new Evidence(mark);
            others.nearby(nearby::add);
            if (nearby.forPoint > 0 || (nearby.forComma == 0 && !hasSemicolons)) {
                return;
            }
        }
        var evidence = new Evidence(mark);
        others.all(evidence::add);
        Character shown = evidence.separator();
        // The search for proof of a point ended early, so the values after it are still weighed one by one.
        if (shown != null && (mark == ',' || shown == ',')) {
            separator = shown;
            if (shown == ',') {
                decimalPoint.contradictedBy(cell);
            } else {
                decimalPoint.prove();
            }
        }
    }

    private static String withLeadingSign(String written) {
        String text = written.replace('\u2212', '-');
        if (text.startsWith("(") && text.endsWith(")")) {
            return "-" + Blanks.strip(text.substring(1, text.length() - 1));
        }
        return text.endsWith("-") ? "-" + Blanks.strip(text.substring(0, text.length() - 1)) : text;
    }

    private static @Nullable String read(Pattern custom, String digits) {
        Matcher parts = custom.matcher(digits);
        if (!parts.matches()) {
            return null;
        }
        String mark = parts.group("mark");
        String fraction = parts.group("fraction");
        String exponent = parts.group("exponent");
        if (mark != null && exponent != null) {
            return null;
        }
        return (mark == null ? parts.group("whole") : parts.group("whole").replace(mark, ""))
                + (fraction == null ? "" : "." + fraction)
                + (exponent == null ? "" : exponent);
    }

    private @Nullable String choose(Cell cell, Readings readings) {
        if (readings.byPoint() == null) {
            decimalPoint.contradictedBy(cell);
            return readings.byComma();
        }
        if (readings.isDoubtful()) {
            if (cell.text().contains(",")) {
                throw cell.refusal("may be " + readings.byPoint() + " or " + readings.byComma() + ". " + REMEDY);
            }
            decimalPoint.reliedOnBy(cell);
        } else if (readings.byComma() == null) {
            decimalPoint.prove();
        }
        return readings.byPoint();
    }

    /** Spreadsheets write {@code E+}. Programs write {@code 1e6} or {@code 1.0E7}, and mean the zeros. */
    private static boolean hasLostDigits(String digits) {
        if (digits.indexOf('E') < 0 && digits.indexOf('e') < 0) {
            return false;
        }
        var number = new BigDecimal(digits);
        return number.signum() != 0
                && number.scale() < 0
                && (digits.contains("E+") || number.precision() - number.scale() >= SHORTENED_DIGITS);
    }
}
