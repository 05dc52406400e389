package dev.tranche.ledger;

public record WindowCounts(long written, long unchanged, long emptied, long failed) {
    public static final WindowCounts NONE = new WindowCounts(0, 0, 0, 0);

    public WindowCounts plus(WindowResult.State state, long count) {
        return switch (state) {
            case WRITTEN -> new WindowCounts(written + count, unchanged, emptied, failed);
            case UNCHANGED -> new WindowCounts(written, unchanged + count, emptied, failed);
            case EMPTIED -> new WindowCounts(written, unchanged, emptied + count, failed);
            case FAILED -> new WindowCounts(written, unchanged, emptied, failed + count);
        };
    }
}
