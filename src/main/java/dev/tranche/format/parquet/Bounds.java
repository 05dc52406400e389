package dev.tranche.format.parquet;

import dev.tranche.row.Words;
import java.util.Arrays;
import org.apache.parquet.format.Statistics;

/** The least and greatest value of a column chunk, in the order that Parquet defines for its type. */
sealed interface Bounds permits IntegerBounds, FloatBounds, ByteBounds {
    static Bounds of(StoredColumn column) {
        return switch (column.element().type) {
            case BOOLEAN, INT32, INT64 -> new IntegerBounds(column.width());
            case FLOAT, DOUBLE -> new FloatBounds(column.width());
            default -> new ByteBounds(column.width(), column.type().isTextual());
        };
    }

    /** Takes in {@link PlainValues}, from a {@linkplain Words#pad padded} array. */
    void include(byte[] plain, int size);

    /** Leaves out bounds that are unknown or could mislead a reader. */
    void addTo(Statistics statistics);

    static byte[] littleEndian(long value, int width) {
        byte[] bytes = new byte[Long.BYTES];
        Words.putLong(bytes, 0, value);
        return Arrays.copyOf(bytes, width);
    }
}
