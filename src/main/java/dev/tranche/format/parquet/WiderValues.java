package dev.tranche.format.parquet;

import dev.tranche.problem.DataRefusedException;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.Values;

/** Gives values that were read from a file a type that holds them all, so that they can be written again. */
public final class WiderValues {
    private WiderValues() {}

    /** Refuses where a value would change. */
    public static ColumnVector to(Column column, ColumnVector values) {
        ColumnType type = column.type();
        if (!values.invalid().isEmpty()) {
            throw doesNotFit(column, values);
        }
        if (values.type().equals(type)) {
            return values;
        }
        var wider = new ColumnVector(type, values.size());
        for (int row = 0; row < values.size(); row++) {
            if (values.isNull(row)) {
                wider.addNull();
                continue;
            }
            Object value = Values.get(values, row);
            if (!Values.tryAdd(
                    wider,
                    value instanceof Float single && type.equals(ColumnType.DOUBLE)
                            ? (Object) single.doubleValue()
                            : value)) {
                throw doesNotFit(column, values);
            }
        }
        return wider;
    }

    private static DataRefusedException doesNotFit(Column column, ColumnVector values) {
        return new DataRefusedException("A file has " + column.name() + " as " + values.type() + ", with a value that "
                + column.type() + " cannot hold.");
    }
}
