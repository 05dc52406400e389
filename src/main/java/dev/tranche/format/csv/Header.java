package dev.tranche.format.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A file's column names, and what they demand of its other records. */
final class Header {
    private final List<String> cells;
    private final int[] named;
    private final int[] unnamed;
    private final byte firstByte;

    /** Takes the scanner's current record. */
    Header(CsvScanner record, CsvFile file, Collection<String> expected) {
        if (record.fieldCount() > CsvScanner.MOST_FIELDS) {
            throw file.refusal("the header on line " + record.line() + " has " + record.fieldCount()
                    + " columns, over the limit of " + CsvScanner.MOST_FIELDS + ".");
        }
        cells = IntStream.range(0, record.fieldCount())
                .mapToObj(record::stripped)
                .toList();
        named = IntStream.range(0, width()).filter(i -> !cells.get(i).isEmpty()).toArray();
        unnamed =
                IntStream.range(0, width()).filter(i -> cells.get(i).isEmpty()).toArray();
        firstByte = cells.get(named[0]).getBytes(UTF_8)[0];
        var seen = new HashMap<String, String>();
        for (String name : names()) {
            String twin = seen.put(name.toLowerCase(Locale.ROOT), name);
            // A table may have two columns that differ only in case.
            if (twin != null
                    && (!expected.contains(twin)
                            || !expected.contains(name)
                            || Collections.frequency(cells, name) > 1)) {
                throw file.refusal("the header on line " + record.line() + " has the column `" + name
                        + "` twice. Rename or remove one.");
            }
        }
    }

    List<String> names() {
        return IntStream.of(named).mapToObj(cells::get).toList();
    }

    /** Counts the unnamed columns too. */
    int width() {
        return cells.size();
    }

    int fieldOf(int column) {
        return named[column];
    }

    /** Why the record is no row of this file, or null if it is one. */
    @Nullable
    String objection(CsvScanner record) {
        if (record.hasTextAfterQuote()) {
            return "has text after a closing quote";
        }
        if (record.fieldCount() != width()) {
            return "has " + record.fieldCount() + (record.fieldCount() == 1 ? " field" : " fields")
                    + ", but the header has " + width();
        }
        for (int field : unnamed) {
            if (record.length(field) > 0 && !record.stripped(field).isEmpty()) {
                return "has a value in column " + (field + 1) + ", which has no name";
            }
        }
        return isRepeatedBy(record) ? "repeats the header" : null;
    }

    private boolean isRepeatedBy(CsvScanner record) {
        // Most rows differ in their first letter, whatever its case, and need no String.
        byte first = record.firstByte(named[0]);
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
