package dev.tranche.inspect;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How a header differs from the columns of a table that reads by position. Letter case makes no difference.
 *
 * @param causes the fewest moved, missing and extra columns that explain it
 * @param misread every position at which the table gets something other than its column
 */
public record ColumnShift(List<String> causes, List<Misread> misread) {

    /** Positions count from 1. A name is null where its list has ended. */
    public record Misread(
            int position, @Nullable String column, @Nullable String header) {}

    static ColumnShift between(List<String> columns, List<String> header) {
        var misread = new ArrayList<Misread>();
        for (int at = 0; at < Math.max(columns.size(), header.size()); at++) {
            String column = at < columns.size() ? columns.get(at) : null;
            String name = at < header.size() ? header.get(at) : null;
            if (column == null || !column.equalsIgnoreCase(name)) {
                misread.add(new Misread(at + 1, column, name));
            }
        }
        return new ColumnShift(misread.isEmpty() ? List.of() : causes(columns, header), misread);
    }

    /** What is left over once the longest run of names that both have in the same order is set aside. */
    private static List<String> causes(List<String> columns, List<String> header) {
        int[][] common = new int[columns.size() + 1][header.size() + 1];
        for (int c = columns.size() - 1; c >= 0; c--) {
            for (int h = header.size() - 1; h >= 0; h--) {
                common[c][h] = columns.get(c).equalsIgnoreCase(header.get(h))
                        ? common[c + 1][h + 1] + 1
                        : Math.max(common[c + 1][h], common[c][h + 1]);
            }
        }
        var oddColumns = new ArrayList<Integer>();
        var oddFields = new ArrayList<Integer>();
        for (int c = 0, h = 0; c < columns.size() || h < header.size(); ) {
            if (c < columns.size() && h < header.size() && columns.get(c).equalsIgnoreCase(header.get(h))) {
                c++;
                h++;
            } else if (h == header.size() || (c < columns.size() && common[c + 1][h] >= common[c][h + 1])) {
                oddColumns.add(c++);
            } else {
                oddFields.add(h++);
            }
        }
        var causes = new ArrayList<String>();
        for (int c : oddColumns) {
            Optional<Integer> field = oddFields.stream()
                    .filter(h -> header.get(h).equalsIgnoreCase(columns.get(c)))
                    .findFirst();
            field.ifPresent(oddFields::remove);
            causes.add(columns.get(c) + " is column " + (c + 1) + " of the table, and "
                    + field.map(h -> "column " + (h + 1) + " of the files").orElse("not in the files"));
        }
        oddFields.forEach(
                h -> causes.add(header.get(h) + " is column " + (h + 1) + " of the files, and not in the table"));
        return causes;
    }
}
