package dev.tranche.format.parquet;

import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.DateType;
import org.apache.parquet.format.DecimalType;
import org.apache.parquet.format.EnumType;
import org.apache.parquet.format.IntType;
import org.apache.parquet.format.JsonType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.MicroSeconds;
import org.apache.parquet.format.MilliSeconds;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.StringType;
import org.apache.parquet.format.TimeType;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.TimestampType;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/** The type that a Parquet column is read as, and how its values get there. */
record Decoding(ColumnType type, Copier copier) {
    /** Adds the source's current value, which is not NULL. */
    @FunctionalInterface
    interface Copier {
        void copy(ColumnReader source, ColumnVector target);
    }

    /** Two kinds of value do not say what they are, and are read as the type that they go to. */
    static Decoding of(SchemaElement element, Map<String, String> footer, Optional<ColumnType> wanted) {
        if (element.type == Type.INT96 && wanted.filter(ColumnType::isZoned).isPresent()) {
            return TimeDecodings.int96(WriterCalendar.ofInt96(footer), true);
        }
        Integer digits = element.type == Type.INT64
                        && wanted.filter(type -> type.kind() == ColumnType.Kind.OTHER)
                                .isPresent()
                ? ArrowDurations.fractionDigits(footer).get(element.name)
                : null;
        return digits == null ? of(element, footer) : TimeDecodings.duration(digits);
    }

    static Decoding of(SchemaElement element, Map<String, String> footer) {
        LogicalType logical = element.isSetLogicalType() && element.logicalType.isSet()
                ? element.logicalType
                : fromOlderAnnotation(element);
        if (logical == null) {
            boolean interval = element.converted_type == ConvertedType.INTERVAL;
            return interval ? TimeDecodings.interval() : unannotated(element.type, footer);
        }
        return switch (logical.getSetField()) {
            case STRING -> TextDecodings.utf8(ColumnType.TEXT);
            case ENUM, JSON -> TextDecodings.utf8(ColumnType.OTHER);
            case UUID -> TextDecodings.uuid();
            case INTEGER -> NumberDecodings.integer(logical.getINTEGER());
            case DECIMAL -> NumberDecodings.decimal(logical.getDECIMAL(), element.type);
            case FLOAT16 -> NumberDecodings.halfFloat();
            case DATE -> TimeDecodings.date(WriterCalendar.of(footer));
            case TIME -> TimeDecodings.time(logical.getTIME());
            case TIMESTAMP -> TimeDecodings.timestamp(logical.getTIMESTAMP(), WriterCalendar.of(footer));
            // The type of a column that holds only NULLs. Text converts to any other.
            case UNKNOWN -> TextDecodings.utf8(ColumnType.TEXT);
            default -> unannotated(element.type, footer);
        };
    }

    private static Decoding unannotated(Type physical, Map<String, String> footer) {
        return switch (physical) {
            case BOOLEAN ->
                new Decoding(ColumnType.BOOLEAN, (source, target) -> target.addLong(source.getBoolean() ? 1 : 0));
            case INT32 -> NumberDecodings.integer(new IntType((byte) 32, true));
            case INT64 -> NumberDecodings.integer(new IntType((byte) 64, true));
            case INT96 -> TimeDecodings.int96(WriterCalendar.ofInt96(footer), false);
            case FLOAT ->
                new Decoding(
                        ColumnType.FLOAT,
                        (source, target) -> target.addLong(Float.floatToRawIntBits(source.getFloat())));
            case DOUBLE ->
                new Decoding(
                        ColumnType.DOUBLE,
                        (source, target) -> target.addLong(Double.doubleToRawLongBits(source.getDouble())));
            case BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY -> TextDecodings.binary();
        };
    }

    private static @Nullable LogicalType fromOlderAnnotation(SchemaElement element) {
        if (!element.isSetConverted_type()) {
            return null;
        }
        return switch (element.converted_type) {
            case UTF8 -> LogicalType.STRING(new StringType());
            case ENUM -> LogicalType.ENUM(new EnumType());
            case JSON -> LogicalType.JSON(new JsonType());
            case DECIMAL -> LogicalType.DECIMAL(new DecimalType(element.scale, element.precision));
            case DATE -> LogicalType.DATE(new DateType());
            case TIME_MILLIS -> LogicalType.TIME(new TimeType(true, TimeUnit.MILLIS(new MilliSeconds())));
            case TIME_MICROS -> LogicalType.TIME(new TimeType(true, TimeUnit.MICROS(new MicroSeconds())));
            case TIMESTAMP_MILLIS ->
                LogicalType.TIMESTAMP(new TimestampType(true, TimeUnit.MILLIS(new MilliSeconds())));
            case TIMESTAMP_MICROS ->
                LogicalType.TIMESTAMP(new TimestampType(true, TimeUnit.MICROS(new MicroSeconds())));
            case INT_8 -> integer(8, true);
            case INT_16 -> integer(16, true);
            case UINT_8 -> integer(8, false);
            case UINT_16 -> integer(16, false);
            case UINT_32 -> integer(32, false);
            case UINT_64 -> integer(64, false);
            default -> null;
        };
    }

    private static LogicalType integer(int bits, boolean signed) {
        return LogicalType.INTEGER(new IntType((byte) bits, signed));
    }
}
