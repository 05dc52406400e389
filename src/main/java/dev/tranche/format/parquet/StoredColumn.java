package dev.tranche.format.parquet;

import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import java.math.BigInteger;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.DateType;
import org.apache.parquet.format.DecimalType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.MicroSeconds;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.StringType;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.TimestampType;
import org.apache.parquet.format.Type;

/**
 * How the writer lays out a column.
 *
 * @param width the bytes of a value in a page's buffer, or {@link #VARIABLE}
 */
record StoredColumn(ColumnType type, SchemaElement element, int width) {
    /** Each value follows its length. */
    static final int VARIABLE = 0;

    private static final int INT_DIGITS = 9;

    static StoredColumn of(Column column) {
        ColumnType type = column.type();
        var element = new SchemaElement(column.name())
                .setRepetition_type(FieldRepetitionType.OPTIONAL)
                .setType(physical(type));
        annotate(element, type);
        int width = width(element.type, type);
        if (element.type == Type.FIXED_LEN_BYTE_ARRAY) {
            element.setType_length(width);
        }
        return new StoredColumn(type, element, width);
    }

    private static Type physical(ColumnType type) {
        return switch (type.kind()) {
            case BOOLEAN -> Type.BOOLEAN;
            case INTEGER -> type.size() <= 32 ? Type.INT32 : Type.INT64;
            case DECIMAL ->
                type.size() <= INT_DIGITS ? Type.INT32 : type.isHeldAsLong() ? Type.INT64 : Type.FIXED_LEN_BYTE_ARRAY;
            case FLOAT -> Type.FLOAT;
            case DOUBLE -> Type.DOUBLE;
            case DATE -> Type.INT32;
            case TIMESTAMP, TIMESTAMP_TZ -> Type.INT64;
            case ANY_DECIMAL, TEXT, OTHER, BINARY -> Type.BYTE_ARRAY;
        };
    }

    private static int width(Type physical, ColumnType type) {
        return switch (physical) {
            case BOOLEAN -> 1;
            case INT32, FLOAT -> Integer.BYTES;
            case INT64, DOUBLE -> Long.BYTES;
            case FIXED_LEN_BYTE_ARRAY -> BigInteger.TEN.pow(type.size()).bitLength() / 8 + 1;
            default -> VARIABLE;
        };
    }

    private static void annotate(SchemaElement element, ColumnType type) {
        switch (type.kind()) {
            case DECIMAL ->
                element.setLogicalType(LogicalType.DECIMAL(new DecimalType(type.scale(), type.size())))
                        .setConverted_type(ConvertedType.DECIMAL)
                        .setPrecision(type.size())
                        .setScale(type.scale());
            case DATE ->
                element.setLogicalType(LogicalType.DATE(new DateType())).setConverted_type(ConvertedType.DATE);
            // The older annotation always means UTC, so wall time goes without it.
            case TIMESTAMP -> element.setLogicalType(micros(false));
            case TIMESTAMP_TZ -> element.setLogicalType(micros(true)).setConverted_type(ConvertedType.TIMESTAMP_MICROS);
            case TEXT ->
                element.setLogicalType(LogicalType.STRING(new StringType())).setConverted_type(ConvertedType.UTF8);
            default -> {}
        }
    }

    private static LogicalType micros(boolean utc) {
        return LogicalType.TIMESTAMP(new TimestampType(utc, TimeUnit.MICROS(new MicroSeconds())));
    }

    StoredColumn withFieldId(int id) {
        return new StoredColumn(type, element.deepCopy().setField_id(id), width);
    }

    boolean isBoolean() {
        return element.type == Type.BOOLEAN;
    }
}
