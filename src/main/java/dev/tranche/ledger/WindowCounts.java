package dev.tranche.ledger;

import com.fasterxml.jackson.annotation.JsonInclude;

/** {@code left} are those that a run did not get to finish because it was stopped. */
public record WindowCounts(
        long written,
        long unchanged,
        long emptied,
        long failed,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) long left) {
    public static final WindowCounts NONE = new WindowCounts(0, 0, 0, 0);

    public WindowCounts(long written, long unchanged, long emptied, long failed) {
        this(written, unchanged, emptied, failed, 0);
    }

    public WindowCounts plus(WindowResult.State state, long count) {
        return switch (state) {
            case WRITTEN -> new WindowCounts(written + count, unchanged, emptied, failed, left);
            case UNCHANGED -> new WindowCounts(written, unchanged + count, emptied, failed, left);
            case EMPTIED -> new WindowCounts(written, unchanged, emptied + count, failed, left);
            case FAILED -> new WindowCounts(written, unchanged, emptied, failed + count, left);
        };
    }

    public WindowCounts plusLeft(long count) {
        return new WindowCounts(written, unchanged, emptied, failed, left + count);
    }
}
