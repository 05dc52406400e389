package dev.tranche.row;

import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The type of a column, in terms that every database and file format maps to.
 *
 * @param size an integer's bits, a decimal's precision, or the most characters or bytes (0 for no limit)
 * @param scale the fraction digits of a decimal or timestamp
 */
public record ColumnType(Kind kind, int size, int scale) {
    /** The most decimal digits that always fit a {@code long}. */
    public static final int LONG_DIGITS = 18;

    public static final int MICRO_DIGITS = 6;

    public static final ColumnType BOOLEAN = plain(Kind.BOOLEAN);
    public static final ColumnType INT16 = integer(16);
    public static final ColumnType INT32 = integer(32);
    public static final ColumnType INT64 = integer(64);
    public static final ColumnType ANY_DECIMAL = plain(Kind.ANY_DECIMAL);
    public static final ColumnType FLOAT = plain(Kind.FLOAT);
    public static final ColumnType DOUBLE = plain(Kind.DOUBLE);
    public static final ColumnType DATE = plain(Kind.DATE);
    public static final ColumnType TEXT = plain(Kind.TEXT);
    public static final ColumnType OTHER = plain(Kind.OTHER);
    public static final ColumnType BINARY = plain(Kind.BINARY);

    /** Each kind says how a {@link ColumnVector} holds its values. */
    public enum Kind {
        /** A long: 0 or 1. */
        BOOLEAN,
        /** A long. */
        INTEGER,
        /** Up to 18 digits, the unscaled value as a long; above, plain text with exactly {@code scale} fraction digits. */
        DECIMAL,
        /** A decimal with no declared precision, as plain text. */
        ANY_DECIMAL,
        /** A long: the value's 32 bits. */
        FLOAT,
        /** A long: the value's 64 bits. */
        DOUBLE,
        /** A long: days since 1970. */
        DATE,
        /** Wall time. Up to six fraction digits, microseconds since 1970 as a long; above, its {@link ValueText}. */
        TIMESTAMP,
        /** An instant, held like a timestamp in UTC. */
        TIMESTAMP_TZ,
        /** UTF-8 bytes. */
        TEXT,
        /** A type that only its database understands (UUID, JSON, enum, array), as its UTF-8 text. */
        OTHER,
        /** Bytes. */
        BINARY
    }

    private static ColumnType plain(Kind kind) {
        return new ColumnType(kind, 0, 0);
    }

    public static ColumnType integer(int bits) {
        return new ColumnType(Kind.INTEGER, bits, 0);
    }

    /** Databases allow a scale below zero or above the precision; files do not, so those widen to a type that holds them. */
    public static ColumnType decimal(int precision, int scale) {
        return scale < 0
                ? new ColumnType(Kind.DECIMAL, precision - scale, 0)
                : new ColumnType(Kind.DECIMAL, Math.max(precision, scale), scale);
    }

    public static ColumnType timestamp(int fractionDigits, boolean zoned) {
        return new ColumnType(zoned ? Kind.TIMESTAMP_TZ : Kind.TIMESTAMP, 0, fractionDigits);
    }

    public static ColumnType text(int mostCharacters) {
        return new ColumnType(Kind.TEXT, mostCharacters, 0);
    }

    public static ColumnType binary(int mostBytes) {
        return new ColumnType(Kind.BINARY, mostBytes, 0);
    }

    public boolean isHeldAsLong() {
        return switch (kind) {
            case BOOLEAN, INTEGER, FLOAT, DOUBLE, DATE -> true;
            case DECIMAL -> size <= LONG_DIGITS;
            case TIMESTAMP, TIMESTAMP_TZ -> scale <= MICRO_DIGITS;
            case ANY_DECIMAL, TEXT, OTHER, BINARY -> false;
        };
    }

    public boolean isExactNumber() {
        return kind == Kind.INTEGER || kind == Kind.DECIMAL || kind == Kind.ANY_DECIMAL;
    }

    public boolean isNumber() {
        return isExactNumber() || kind == Kind.FLOAT || kind == Kind.DOUBLE;
    }

    public boolean isTimestamp() {
        return kind == Kind.TIMESTAMP || kind == Kind.TIMESTAMP_TZ;
    }

    public boolean isTemporal() {
        return kind == Kind.DATE || isTimestamp();
    }

    public boolean isZoned() {
        return kind == Kind.TIMESTAMP_TZ;
    }

    public boolean isTextual() {
        return kind == Kind.TEXT || kind == Kind.OTHER;
    }

    /** The inverse of {@link #toString}. Any other text is an {@link IllegalArgumentException}. */
    public static ColumnType parse(String text) {
        int[] numbers = Pattern.compile("\\d+")
                .matcher(text)
                .results()
                .mapToInt(found -> Integer.parseInt(found.group()))
                .toArray();
        int first = numbers.length == 0 ? 0 : numbers[0];
        int last = numbers.length == 0 ? 0 : numbers[numbers.length - 1];
        return Stream.of(
                        BOOLEAN,
                        integer(8),
                        INT16,
                        INT32,
                        INT64,
                        decimal(first, last),
                        ANY_DECIMAL,
                        FLOAT,
                        DOUBLE,
                        DATE,
                        timestamp(first, false),
                        timestamp(first, true),
                        text(first),
                        OTHER,
                        binary(first))
                .filter(type -> type.toString().equals(text))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("`" + text + "` is not a column type"));
    }

    /** The spelling used in messages and manifests. */
    @Override
    public String toString() {
        return switch (kind) {
            case BOOLEAN -> "boolean";
            case INTEGER -> size == 8 ? "tinyint" : size == 16 ? "smallint" : size == 32 ? "integer" : "bigint";
            case DECIMAL -> "decimal(" + size + "," + scale + ")";
            case ANY_DECIMAL -> "decimal";
            case FLOAT -> "float";
            case DOUBLE -> "double";
            case DATE -> "date";
            case TIMESTAMP -> "timestamp(" + scale + ")";
            case TIMESTAMP_TZ -> "timestamptz(" + scale + ")";
            case TEXT -> size == 0 ? "text" : "varchar(" + size + ")";
            case OTHER -> "other";
            case BINARY -> size == 0 ? "binary" : "binary(" + size + ")";
        };
    }
}
