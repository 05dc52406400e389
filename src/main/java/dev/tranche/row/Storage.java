package dev.tranche.row;

/** What a file format or a database does to the values that it is given. */
public interface Storage {
    /** The type that a column has there. Values are converted to it, or rejected, before they are written. */
    default ColumnType storedAs(ColumnType type) {
        return type;
    }

    /** What else happens to values of a stored type. It runs before any output is written, as it may reject. */
    default Conversion spelling(ColumnType stored) {
        return Conversion.NONE;
    }
}
