package dev.tranche.format.csv;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Tells a field with line breaks from several rows that two stray quotes, such as an inch mark, have glued together. */
final class StrayQuotes {
    private static final Pattern NUMBER_OR_DATE = Pattern.compile("\\s*[-+]?\\d[-+\\d.,:/ TZ]*+");

    private StrayQuotes() {}

    /** Whether each of the record's lines would be a whole row if quotes were plain text. */
    static boolean glueRows(String record, String separator, int width) {
        List<String[]> rows = record.lines()
                .filter(line -> !line.isBlank())
                .map(line -> line.split(Pattern.quote(separator), -1))
                .toList();
        if (width < 2 || rows.size() < 2 || rows.stream().anyMatch(row -> row.length != width)) {
            return false;
        }
        // Addresses and letters have commas on every line too, so there the columns must also look alike.
        return !separator.matches("[,;]")
                || IntStream.range(0, width)
                        .anyMatch(column -> rows.stream()
                                .allMatch(row ->
                                        NUMBER_OR_DATE.matcher(row[column]).matches()));
    }
}
