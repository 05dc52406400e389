package dev.tranche.publish;

import dev.tranche.row.Batch;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnVector;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** The rows that are to be erased. */
public interface RowMatch {
    /** What finds them in batches of these columns. Empty if a column that it goes by is not among them. */
    Optional<Function<Batch, BitSet>> among(List<Column> columns);

    /** Whether one of a column's values is one that it goes by. */
    boolean isNamedBy(String column, ColumnVector values);
}
