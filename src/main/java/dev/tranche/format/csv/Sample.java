package dev.tranche.format.csv;

import dev.tranche.problem.DataRefusedException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The shape of a file's first lines, if they are cut at one separator. Blank lines are left out.
 *
 * @param failure what ended the sample early, which may only be the fault of the separator
 */
record Sample(char separator, List<Line> lines, @Nullable DataRefusedException failure) {
    static final int LAST_HEADER_LINE = 100;

    private static final int LAST_LINE = 2 * LAST_HEADER_LINE;
    private static final int LONGEST_NAME = 4096;
    private static final Pattern NUMBER_OR_DATE = Pattern.compile("[-+(]?\\d[-+\\d.,:/ TZ)]*+");
    private static final Pattern REMARK = Pattern.compile("(?:#[# ]|#$|//|sep=).*|.*:");

    /**
     * @param filled how many fields are not blank
     * @param known how many of the expected names it has
     * @param values how many other fields are numbers or dates
     * @param first the first field that is not blank
     */
    record Line(long number, int width, int filled, int known, int values, String first) {
        /** A comment, or a label such as {@code Exported:} with its value. */
        boolean isRemark() {
            return REMARK.matcher(first).matches();
        }

        boolean couldBeHeader() {
            return number <= LAST_HEADER_LINE && (values == 0 || 2 * known >= filled);
        }

        /** Spreadsheets pad a title to the table's width, but it has words in just a cell or two. */
        boolean couldBeRowOf(Line header) {
            return !isRemark()
                    && filled > 0
                    && (values == filled || (width >= header.filled && 2 * filled > header.filled));
        }
    }

    /** {@code expected} is in lower case. */
    static Sample take(CsvFile file, char separator, Set<String> expected) {
        var lines = new ArrayList<Line>();
        try (var scanner = new CsvScanner(file, separator)) {
            while (scanner.next() && scanner.line() <= LAST_LINE) {
                if (scanner.line() == 1
                        && scanner.length() > 1
                        && scanner.rawText().indexOf('\0') >= 0) {
                    throw file.wrongEncoding(1);
                }
                if (!scanner.isBlank()) {
                    lines.add(describe(scanner, expected));
                }
            }
        } catch (DataRefusedException e) {
            return new Sample(separator, lines, e);
        }
        return new Sample(separator, lines, null);
    }

    private static Line describe(CsvScanner record, Set<String> expected) {
        var known = new HashSet<String>();
        int filled = 0;
        int values = 0;
        String first = "";
        int readable = record.hasTextAfterQuote() ? 0 : Math.min(record.fieldCount(), CsvScanner.MOST_FIELDS);
        for (int field = 0; field < readable; field++) {
            String text = record.length(field) > LONGEST_NAME ? "..." : record.stripped(field);
            if (text.isEmpty()) {
                continue;
            }
            first = filled++ == 0 ? text : first;
            String name = text.toLowerCase(Locale.ROOT);
            if (expected.contains(name)) {
                known.add(name);
            } else if (NUMBER_OR_DATE.matcher(text).matches()) {
                values++;
            }
        }
        return new Line(record.line(), record.fieldCount(), filled, known.size(), values, first);
    }

    /** The first of the lines that have the most expected names. */
    Optional<Line> headerByNames() {
        return lines.stream()
                .filter(line -> line.known > 0 && line.couldBeHeader())
                .reduce((best, line) -> line.known > best.known ? line : best);
    }

    /** The first line that fills most of the table's columns, unless an empty line sets it apart as a title. */
    Optional<Line> headerByShape() {
        List<Line> table = lines.stream()
                .filter(line -> line.filled > 0 && !line.isRemark())
                .toList();
        var fieldsByWidth = new TreeMap<Integer, Integer>();
        table.forEach(line -> fieldsByWidth.merge(line.width, line.width, Integer::sum));
        int width = fieldsByWidth.descendingMap().entrySet().stream()
                .max(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey)
                .orElse(0);
        int columns = table.stream()
                .filter(line -> line.width == width)
                .mapToInt(Line::filled)
                .max()
                .orElse(0);
        return table.stream()
                .filter(line -> 2 * line.filled > columns && (line.width == width || has(line.number + 1)))
                .findFirst()
                .filter(line -> line.number <= LAST_HEADER_LINE);
    }

    boolean has(long lineNumber) {
        return lines.stream().anyMatch(line -> line.number == lineNumber);
    }

    long countAsWideAs(Line header) {
        return lines.stream().filter(line -> line.width == header.width).count();
    }
}
