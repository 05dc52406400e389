package dev.tranche.ledger;

/** {@code reported} rows broke a rule but were kept, so they are among the {@code written}. */
public record RowCounts(long read, long written, long rejected, long reported) {
    public static final RowCounts NONE = new RowCounts(0, 0, 0, 0);

    public RowCounts plus(RowCounts other) {
        return new RowCounts(
                read + other.read, written + other.written, rejected + other.rejected, reported + other.reported);
    }

    public RowCounts minus(RowCounts other) {
        return new RowCounts(
                read - other.read, written - other.written, rejected - other.rejected, reported - other.reported);
    }

    public RowCounts noneWritten() {
        return new RowCounts(read, 0, rejected, reported);
    }
}
