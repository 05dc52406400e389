package dev.tranche.format.table;

import dev.tranche.config.TrailerPattern;
import dev.tranche.format.ReadRequest;
import dev.tranche.problem.DataRefusedException;
import java.util.ArrayList;
import java.util.BitSet;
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
 * The shape of a file's first lines, if they are cut in one way. Blank lines are left out.
 *
 * @param failure what ended the sample early, which may only be the fault of the separator
 */
record Sample(
        Cut cut,
        boolean isRagged,
        List<Line> lines,
        @Nullable DataRefusedException failure) {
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
     * @param filledAt which fields are not blank
     * @param readsAsProse whether a field starts with a space, as after a comma within a sentence
     */
    record Line(
            long number,
            int width,
            int filled,
            int known,
            int values,
            String first,
            BitSet filledAt,
            boolean readsAsProse) {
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
    static Sample take(ReadRequest request, Cut cut, Set<String> expected) {
        var lines = new ArrayList<Line>();
        TrailerPattern trailer = request.options().trailer();
        try (Records records = cut.opener().get()) {
            while (records.next() && records.line() <= LAST_LINE) {
                if (records.line() > request.options().skipLines()
                        && !records.isBlank()
                        && (trailer == null || trailer.read(records.rawText()).isEmpty())) {
                    lines.add(describe(records, expected));
                }
            }
            return new Sample(cut, records.isRagged(), lines, null);
        } catch (DataRefusedException e) {
            return new Sample(cut, false, lines, e);
        }
    }

    private static Line describe(Records record, Set<String> expected) {
        var filledAt = new BitSet();
        boolean prose = false;
        var known = new HashSet<String>();
        int filled = 0;
        int values = 0;
        String first = "";
        int readable = record.fault() != null ? 0 : Math.min(record.fieldCount(), Records.MOST_FIELDS);
        for (int field = 0; field < readable; field++) {
            String text = record.length(field) > LONGEST_NAME ? "..." : record.stripped(field);
            if (text.isEmpty()) {
                continue;
            }
            first = filled++ == 0 ? text : first;
            filledAt.set(field);
            prose |= field > 0 && record.firstByte(field) == ' ';
            String name = text.toLowerCase(Locale.ROOT);
            if (expected.contains(name)) {
                known.add(name);
            } else if (NUMBER_OR_DATE.matcher(text).matches()) {
                values++;
            }
        }
        return new Line(record.line(), record.fieldCount(), filled, known.size(), values, first, filledAt, prose);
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

    List<Line> after(long lineNumber) {
        return lines.stream().filter(line -> line.number > lineNumber).toList();
    }

    /** The width that most of these lines have; of two that are as common, the larger. */
    static int usualWidth(List<Line> lines) {
        var counts = new TreeMap<Integer, Integer>();
        lines.forEach(line -> counts.merge(line.width, 1, Integer::sum));
        return counts.descendingMap().entrySet().stream()
                .max(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey)
                .orElse(0);
    }

    boolean has(long lineNumber) {
        return lines.stream().anyMatch(line -> line.number == lineNumber);
    }

    long countAsWideAs(Line header) {
        return lines.stream().filter(line -> line.width == header.width).count();
    }
}
