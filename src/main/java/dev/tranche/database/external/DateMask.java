package dev.tranche.database.external;

import dev.tranche.config.DatePattern;
import dev.tranche.config.Output;
import dev.tranche.row.ColumnType;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How a CSV output spells a column's dates, in the letters of {@link DateTimeFormatter}, and in other systems' letters. */
public record DateMask(String pattern) {
    private static final Pattern PART = Pattern.compile("'([^']+)'|([A-Za-z])\\2*|.");
    private static final Pattern ORACLE_ELEMENT = Pattern.compile(
            "\"[^\"]*\"|S?[YR]{2,4}|MONTH|MON|MM|MI|DD(?!D)|HH24|HH(?:12)?|SS(?!S)|FF\\d?|TZH\\W?TZM|TZR|[AP]M|F[XM]|X|[A-Z]");

    private record Letters(String oracle, String strftime) {}

    private static final Map<String, Letters> LETTERS = Map.ofEntries(
            Map.entry("yyyy", new Letters("YYYY", "%Y")),
            Map.entry("uuuu", new Letters("YYYY", "%Y")),
            Map.entry("MM", new Letters("MM", "%m")),
            Map.entry("MMM", new Letters("MON", "%b")),
            Map.entry("dd", new Letters("DD", "%d")),
            Map.entry("HH", new Letters("HH24", "%H")),
            Map.entry("hh", new Letters("HH12", "%I")),
            Map.entry("a", new Letters("AM", "%p")),
            Map.entry("mm", new Letters("MI", "%M")),
            Map.entry("ss", new Letters("SS", "%S")),
            Map.entry("xxx", new Letters("TZH:TZM", "%z")));

    public static DateMask of(ColumnType type, Output.Csv csv) {
        DatePattern given = csv.patternFor(type);
        if (given != null) {
            return new DateMask(given.text());
        }
        return new DateMask("yyyy-MM-dd" + (type.isTimestamp() ? " HH:mm:ss" : "")
                + (type.scale() > 0 ? "." + "S".repeat(type.scale()) : "") + (type.isZoned() ? "xxx" : ""));
    }

    /** Snowflake has the same letters. Empty if the pattern has a part with no sure equivalent. */
    public Optional<String> oracle() {
        return translate(
                letters -> letters.startsWith("S")
                        ? Optional.of("FF" + letters.length())
                        : known(letters).map(Letters::oracle),
                text -> text.matches("[-/,.;: ]+") ? text : '"' + text + '"');
    }

    /** Empty if the pattern has a part with no sure equivalent. */
    public Optional<String> strftime() {
        return translate(
                letters -> letters.matches("S{3}|S{6}")
                        ? Optional.of(letters.length() == 3 ? "%g" : "%f")
                        : known(letters).map(Letters::strftime),
                text -> text.replace("%", "%%"));
    }

    private static Optional<Letters> known(String letters) {
        return Optional.ofNullable(LETTERS.get(letters));
    }

    private Optional<String> translate(Function<String, Optional<String>> letters, UnaryOperator<String> literal) {
        var mask = new StringBuilder();
        for (Matcher part = PART.matcher(pattern); part.find(); ) {
            Optional<String> next = part.group(2) != null
                    ? letters.apply(part.group())
                    : Optional.of(Objects.requireNonNullElse(part.group(1), part.group()))
                            .filter(text -> !text.matches(".*['\"\\[\\]].*"))
                            .map(literal);
            if (next.isEmpty()) {
                return next;
            }
            mask.append(next.get());
        }
        return Optional.of(mask.toString());
    }

    /** Oracle takes any punctuation for any other, and lets a value end before its mask does. */
    static boolean cannotRead(String mask, String written) {
        List<String> expected = elements(mask);
        List<String> given = elements(written);
        return !expected.contains("?") && Collections.indexOfSubList(expected, given) != 0;
    }

    private static List<String> elements(String mask) {
        return ORACLE_ELEMENT
                .matcher(mask.toUpperCase(Locale.ROOT))
                .results()
                .map(MatchResult::group)
                .filter(element -> !element.matches("F[XM]|X|\"[^A-Z]*\""))
                .map(element -> element.replaceAll("^S?[YR]{2,4}$", "YYYY")
                        .replaceAll("^MON(TH)?$", "MM")
                        .replaceAll("^HH$", "HH12")
                        .replaceAll("^FF\\d$", "FF")
                        .replaceAll("^TZ.*", "TZ")
                        .replaceAll("^PM$", "AM")
                        .replaceAll("^[A-Z]$", "?"))
                .toList();
    }
}
