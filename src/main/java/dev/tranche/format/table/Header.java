package dev.tranche.format.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tranche.format.Expectation;
import dev.tranche.format.ReadRequest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A file's column names, and what they demand of its records. */
final class Header {
    private final List<String> cells;
    private final List<String> names = new ArrayList<>();
    private final int[] named;
    private final int[] unnamed;
    private final int firstTitled;
    private final byte firstByte;
    private final int rowWidth;
    private final boolean numbersRows;
    private final String standard;

    /**
     * @param cells as the file or the job has them; empty for a column with no name
     * @param rows the first lines under them
     */
    Header(ReadRequest request, List<String> cells, List<Sample.Line> rows, boolean isRagged) {
        this.cells = cells;
        standard = request.csv().layout().header() ? "the header has " : "the job names ";
        rowWidth = isRagged ? cells.size() : widthOfRows(cells, rows);
        List<Sample.Line> fitting =
                rows.stream().filter(row -> isRagged || row.width() == rowWidth).toList();
        boolean counts = cells.get(0).isEmpty() && isNumbering(rows);
        var taken = new ArrayList<Integer>();
        for (int field = 0; field < Math.min(cells.size(), rowWidth); field++) {
            String name =
                    cells.get(field).isEmpty() ? nameFor(field, fitting, counts, request.expected()) : cells.get(field);
            if (name != null) {
                names.add(name);
                taken.add(field);
            }
        }
        numbersRows = counts && !taken.contains(0);
        named = taken.stream().mapToInt(Integer::intValue).toArray();
        unnamed = IntStream.range(numbersRows ? 1 : 0, rowWidth)
                .filter(field -> Collections.binarySearch(taken, field) < 0)
                .toArray();
        firstTitled = IntStream.range(0, cells.size())
                .filter(field -> !cells.get(field).isEmpty())
                .findFirst()
                .orElseThrow();
        firstByte = cells.get(firstTitled).getBytes(UTF_8)[0];
    }

    /** The cells of a header line. */
    static List<String> cellsOf(Records record, ReadRequest file) {
        if (record.fieldCount() > Records.MOST_FIELDS) {
            throw file.refusal("the header on line " + record.line() + " has " + record.fieldCount()
                    + " columns, over the limit of " + Records.MOST_FIELDS + ".");
        }
        List<String> cells = IntStream.range(0, record.fieldCount())
                .mapToObj(record::stripped)
                .toList();
        List<String> expected = file.expected().names();
        var seen = new HashMap<String, String>();
        for (String name : cells) {
            String twin = name.isEmpty() ? null : seen.put(name.toLowerCase(Locale.ROOT), name);
            // A table may have two columns that differ only in case.
            if (twin != null
                    && (!expected.contains(twin)
                            || !expected.contains(name)
                            || Collections.frequency(cells, name) > 1)) {
                throw file.refusal("the header on line " + record.line() + " has the column `" + name
                        + "` twice. Rename or remove one.");
            }
        }
        return cells;
    }

    /**
     * The header's width, unless the rows as a rule end with a separator that it lacks, or lack one that it has. A
     * single such row is more likely to have a stray separator, which would shift its values.
     */
    static int widthOfRows(List<String> cells, List<Sample.Line> rows) {
        int usual = Sample.usualWidth(rows);
        List<Sample.Line> alike =
                rows.stream().filter(row -> row.width() == usual).toList();
        if (2 * alike.size() <= rows.size()) {
            return cells.size();
        }
        if (usual == cells.size() + 1) {
            long filled =
                    alike.stream().filter(row -> row.filledAt().get(usual - 1)).count();
            boolean mayBeStray = alike.size() < 3 && alike.stream().anyMatch(Sample.Line::readsAsProse);
            return 10 * filled <= alike.size() && !mayBeStray ? usual : cells.size();
        }
        return usual == cells.size() - 1 && cells.get(usual).isEmpty() ? usual : cells.size();
    }

    /** Whether the first field counts up from 0 or 1, as pandas and R number their rows. */
    private static boolean isNumbering(List<Sample.Line> rows) {
        long start = !rows.isEmpty() && rows.get(0).first().equals("0") ? 0 : 1;
        List<Sample.Line> sound = rows.stream().filter(row -> row.filled() > 0).toList();
        return !sound.isEmpty()
                && IntStream.range(0, rows.size())
                        .allMatch(place -> rows.get(place).filled() == 0
                                || (rows.get(place).filledAt().get(0)
                                        && rows.get(place).first().equals(Long.toString(start + place))));
    }

    /** A column with no name gets one if the job asks for it, or if it has values that would else be lost. */
    private @Nullable String nameFor(int field, List<Sample.Line> rows, boolean firstCounts, Expectation expected) {
        String byPlace = "column_" + (field + 1);
        long filled = rows.stream().filter(row -> row.filledAt().get(field)).count();
        if (!names.contains("")
                && (filled > 0 || field == 0)
                && (expected.ignores("") || expected.find("").isPresent())) {
            return "";
        }
        boolean isAskedFor = expected.ignores(byPlace) || expected.find(byPlace).isPresent();
        return isAskedFor || (2 * filled > rows.size() && !(field == 0 && firstCounts)) ? byPlace : null;
    }

    List<String> cells() {
        return cells;
    }

    List<String> names() {
        return names;
    }

    /** How many fields a row has, the unnamed ones too. */
    int width() {
        return rowWidth;
    }

    int fieldOf(int column) {
        return named[column];
    }

    /** Why the record is no row of this file, or null if it is one. */
    @Nullable
    String objection(Records record) {
        String fault = record.fault();
        if (fault != null) {
            return fault;
        }
        int count = record.fieldCount();
        // Where rows end with a separator, one without it is whole only if its last value is there.
        if (count != rowWidth
                && (count != cells.size()
                        || (count < rowWidth && record.length(count - 1) == 0)
                        || (count > rowWidth && record.length(count - 1) > 0))) {
            return "has " + count + (count == 1 ? " field" : " fields") + ", but "
                    + (rowWidth == cells.size() ? standard : "the other rows have ") + rowWidth;
        }
        for (int field : unnamed) {
            if (field < count
                    && record.length(field) > 0
                    && !record.stripped(field).isEmpty()) {
                return "has a value in column " + (field + 1) + ", which has no name";
            }
        }
        if (isRepeatedBy(record)) {
            return "repeats the header";
        }
        return numbersRows && !record.stripped(0).chars().allMatch(Character::isDigit)
                ? "has no row number in column 1, which has no name"
                : null;
    }

    boolean isRepeatedBy(Records record) {
        // Most rows differ in their first letter, whatever its case, and need no String.
        byte first = record.firstByte(firstTitled);
        if (first > ' ' && (first | ' ') != (firstByte | ' ')) {
            return false;
        }
        for (int field : named) {
            if (!record.stripped(field).equalsIgnoreCase(cells.get(field))) {
                return false;
            }
        }
        return true;
    }
}
