package dev.tranche.iceberg;

import static java.util.Objects.requireNonNull;

import dev.tranche.publish.Layout;
import dev.tranche.publish.Manifest;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.Values;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;

/** A table's columns in Tranche's types, in order, with the label of each row's window last if there is one. */
record TableColumns(List<Column> columns, Map<String, Integer> ids) {
    static List<Column> columnsOf(Layout layout) {
        return Stream.concat(
                        layout.columns().stream()
                                .map(field -> new Column(field.name(), ColumnType.parse(field.type()))),
                        Stream.ofNullable(layout.options().get(Layout.WINDOW_LABEL))
                                .map(label -> new Column(label, ColumnType.TEXT)))
                .toList();
    }

    static TableColumns of(Layout layout, Map<String, Integer> ids) {
        return new TableColumns(columnsOf(layout), ids);
    }

    static TableColumns of(Manifest manifest) {
        return of(manifest.layout(), requireNonNull(manifest.table()).fieldIds());
    }

    /** Without those of a type that only another tool can have given it. */
    static TableColumns of(Schema schema) {
        List<Column> columns = schema.columns().stream()
                .flatMap(field -> typeOf(field.type()).map(type -> new Column(field.name(), type)).stream())
                .toList();
        return new TableColumns(
                columns,
                schema.columns().stream()
                        .collect(Collectors.toMap(Types.NestedField::name, Types.NestedField::fieldId)));
    }

    int idOf(Column column) {
        return requireNonNull(ids.get(column.name()));
    }

    /** It keeps the comments that users have given the columns of the {@code old} one. */
    Schema schema(Schema old) {
        return new Schema(columns.stream()
                .map(column -> Types.NestedField.optional(
                        idOf(column),
                        column.name(),
                        typeOf(column.type()),
                        Optional.ofNullable(old.findField(idOf(column)))
                                .map(Types.NestedField::doc)
                                .orElse(null)))
                .toList());
    }

    /** Of a type that Parquet stores. */
    static Type.PrimitiveType typeOf(ColumnType type) {
        return switch (type.kind()) {
            case BOOLEAN -> Types.BooleanType.get();
            case INTEGER -> type.size() <= Integer.SIZE ? Types.IntegerType.get() : Types.LongType.get();
            case DECIMAL -> Types.DecimalType.of(type.size(), type.scale());
            case FLOAT -> Types.FloatType.get();
            case DOUBLE -> Types.DoubleType.get();
            case DATE -> Types.DateType.get();
            case TIMESTAMP -> Types.TimestampType.withoutZone();
            case TIMESTAMP_TZ -> Types.TimestampType.withZone();
            case TEXT, OTHER, ANY_DECIMAL -> Types.StringType.get();
            case BINARY -> Types.BinaryType.get();
        };
    }

    static Optional<ColumnType> typeOf(Type type) {
        if (type instanceof Types.DecimalType decimal) {
            return Optional.of(ColumnType.decimal(decimal.precision(), decimal.scale()));
        }
        return Stream.of(
                        ColumnType.BOOLEAN,
                        ColumnType.INT32,
                        ColumnType.INT64,
                        ColumnType.FLOAT,
                        ColumnType.DOUBLE,
                        ColumnType.DATE,
                        ColumnType.timestamp(ColumnType.MICRO_DIGITS, false),
                        ColumnType.timestamp(ColumnType.MICRO_DIGITS, true),
                        ColumnType.TEXT,
                        ColumnType.BINARY)
                .filter(own -> typeOf(own).equals(type))
                .findFirst();
    }

    /** A bound from a file's metrics, as a vector of that one value. */
    static ColumnVector valueOf(ColumnType type, ByteBuffer bound) {
        var vector = new ColumnVector(type, 1);
        Object value = Conversions.fromByteBuffer(typeOf(type), bound);
        if (value instanceof Integer || value instanceof Long) {
            vector.addLong(((Number) value).longValue());
        } else if (value instanceof CharSequence text) {
            vector.addText(text.toString());
        } else if (!Values.tryAdd(vector, value instanceof ByteBuffer bytes ? ByteBuffers.toByteArray(bytes) : value)) {
            vector.addNull();
        }
        return vector;
    }
}
