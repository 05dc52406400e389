package dev.tranche.row;

import java.util.BitSet;
import java.util.List;

/** Some rows, column by column. */
public record Batch(List<ColumnVector> columns, int size) {
    /** Readers end a batch once it holds about this much, so that long values do not add up. */
    public static final int FULL_BYTES = 512 * 1024;

    private static final int CELLS = 32 * 1024;

    /** How many rows of this many columns a batch holds: few enough to stay in the processor's cache. */
    public static int capacity(int columnCount) {
        return Math.max(32, Math.min(4096, CELLS / Math.max(1, columnCount)));
    }

    public ColumnVector column(int index) {
        return columns.get(index);
    }

    public Batch without(BitSet rows) {
        return rows.isEmpty()
                ? this
                : new Batch(columns.stream().map(column -> column.without(rows)).toList(), size - rows.cardinality());
    }

    /** One that its reader will not reuse. */
    public Batch copy() {
        return new Batch(columns.stream().map(ColumnVector::copy).toList(), size);
    }

    public Batch range(int from, int to) {
        if (to - from == size) {
            return this;
        }
        return new Batch(
                columns.stream()
                        .map(column -> {
                            var some = new ColumnVector(column.type(), to - from);
                            some.addRange(column, from, to);
                            return some;
                        })
                        .toList(),
                to - from);
    }
}
