package dev.tranche.row;

/** Turns a vector into one of another type or spelling, or just checks it. It never changes its input. */
@FunctionalInterface
public interface Conversion {
    Conversion NONE = (values, misfits) -> values;

    /** A value that does not fit is reported, and its place in the result holds nothing of meaning. */
    ColumnVector apply(ColumnVector values, Misfits misfits);

    default Conversion then(Conversion next) {
        return (values, misfits) -> next.apply(apply(values, misfits), misfits);
    }

    @FunctionalInterface
    interface Misfits {
        /** The reason leaves the value out, so that like rejects can be counted together. */
        void add(int row, String reason);
    }
}
