package dev.tranche.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tranche.problem.DataRefusedException;
import dev.tranche.row.Batch;
import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import java.util.List;
import java.util.regex.Pattern;

/** Finds the totals that a report has under its table. As a row, they would double every sum of the target. */
final class TotalsRow {
    private static final Pattern LABEL = Pattern.compile("(?i)(grand )?totals?:?|sum(me)?:?|gesamt(summe)?:?");
    private static final int LONGEST_LABEL = 13;

    private TotalsRow() {}

    /** Whether the row's first value says so. This is asked of every row, and most are told by one byte. */
    static boolean hasLabel(ColumnVector[] vectors, int row) {
        for (ColumnVector values : vectors) {
            int length = values.end(row) - values.start(row);
            if (length > 0) {
                int first = values.bytes()[values.start(row)] | ' ';
                return length <= LONGEST_LABEL
                        && (first == 't' || first == 's' || first == 'g')
                        && LABEL.matcher(new String(values.bytes(), values.start(row), length, UTF_8))
                                .matches();
            }
        }
        return false;
    }

    /** Whether the file's last row is at this line, and one of its values is the sum of those above it. */
    static boolean isAt(long line, ReadRequest request) {
        if (request.trust() != ReadRequest.Trust.FOREIGN) {
            return false;
        }
        try (FileRows rows = request.lookAhead()) {
            List<ColumnSum> sums = rows.columns().stream()
                    .map(column -> new ColumnSum(rows.respelling(column.name(), ColumnType.ANY_DECIMAL)))
                    .toList();
            for (Batch batch = rows.next(); batch != null; batch = rows.next()) {
                if (batch.size() > 0 && rows.lineOf(batch.size() - 1) > line) {
                    return false;
                }
                for (int column = 0; column < sums.size(); column++) {
                    sums.get(column).add(batch.column(column));
                }
            }
            return sums.stream()
                    .anyMatch(column -> column.last().signum() != 0
                            && column.last().add(column.last()).compareTo(column.sum()) == 0);
        } catch (DataRefusedException unclear) {
            // A text column may hold what would be an ambiguous number. If the fault is real, the reading meets it too.
            return false;
        }
    }
}
