package dev.tranche.format;

import dev.tranche.row.Batch;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.ValueText;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The rest of a column, for a value that does not tell by itself how it is meant. */
final class OtherValues {
    private final @Nullable ReadRequest file;
    private final String column;
    private @Nullable ColumnVector batch;

    /** {@code file} is null for values that stand alone. */
    OtherValues(@Nullable ReadRequest file, String column) {
        this.file = file;
        this.column = column;
    }

    void nowAt(ColumnVector values) {
        batch = values;
    }

    /** Shows the values of the batch in hand, while {@code goOn} holds. */
    void nearby(Predicate<String> goOn) {
        if (batch != null) {
            show(batch, goOn);
        }
    }

    /** The same for all the file's values, which takes another reading of it. */
    void all(Predicate<String> goOn) {
        if (file == null) {
            return;
        }
        try (FileRows rows = file.lookAhead()) {
            int place = Column.names(rows.columns()).indexOf(column);
            Batch next = rows.next();
            while (next != null && show(next.column(place), goOn)) {
                next = rows.next();
            }
        }
    }

    private static boolean show(ColumnVector values, Predicate<String> goOn) {
        for (int row = 0; row < values.size(); row++) {
            if (!values.isNull(row)
                    && !values.isTyped(row)
                    && values.end(row) - values.start(row) <= Spelling.LONGEST
                    && !goOn.test(Blanks.strip(String.valueOf(ValueText.of(values, row))))) {
                return false;
            }
        }
        return true;
    }
}
