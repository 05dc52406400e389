package dev.tranche.database;

import dev.tranche.row.ColumnType;
import java.sql.Types;
import java.util.Locale;

/**
 * A type as a driver reports it.
 *
 * @param code from {@link Types}
 */
public record JdbcType(int code, String name, int precision, int scale) {
    private static final int MOST_DECLARED_DIGITS = 1000;
    private static final int LONGEST_DECLARED_LENGTH = 100_000_000;

    /** A type with no exact mapping is carried as its text. */
    public ColumnType standardMapping() {
        boolean unsigned = name.toLowerCase(Locale.ROOT).contains("unsigned");
        int length = precision > LONGEST_DECLARED_LENGTH ? 0 : Math.max(precision, 0);
        return switch (code) {
            case Types.BOOLEAN -> ColumnType.BOOLEAN;
            case Types.BIT -> precision <= 1 ? ColumnType.BOOLEAN : ColumnType.OTHER;
            case Types.TINYINT -> ColumnType.INT16;
            case Types.SMALLINT -> unsigned ? ColumnType.INT32 : ColumnType.INT16;
            case Types.INTEGER -> unsigned ? ColumnType.INT64 : ColumnType.INT32;
            case Types.BIGINT -> unsigned ? ColumnType.decimal(20, 0) : ColumnType.INT64;
            // Drivers say "no declared precision" with 0, with a huge one, or with a scale of -127.
            case Types.NUMERIC, Types.DECIMAL ->
                precision <= 0 || precision > MOST_DECLARED_DIGITS || scale == -127
                        ? ColumnType.ANY_DECIMAL
                        : ColumnType.decimal(precision, scale);
            case Types.REAL -> ColumnType.FLOAT;
            case Types.FLOAT, Types.DOUBLE -> ColumnType.DOUBLE;
            case Types.DATE -> ColumnType.DATE;
            case Types.TIMESTAMP, Types.TIMESTAMP_WITH_TIMEZONE ->
                ColumnType.timestamp(Math.max(0, Math.min(9, scale)), code == Types.TIMESTAMP_WITH_TIMEZONE);
            case Types.CHAR, Types.VARCHAR, Types.NCHAR, Types.NVARCHAR -> ColumnType.text(length);
            case Types.LONGVARCHAR, Types.LONGNVARCHAR, Types.CLOB, Types.NCLOB -> ColumnType.TEXT;
            case Types.BINARY, Types.VARBINARY -> ColumnType.binary(length);
            case Types.LONGVARBINARY, Types.BLOB -> ColumnType.BINARY;
            default -> ColumnType.OTHER;
        };
    }

    public static int codeOf(ColumnType type) {
        return switch (type.kind()) {
            case BOOLEAN -> Types.BOOLEAN;
            case INTEGER -> Types.BIGINT;
            case DECIMAL, ANY_DECIMAL -> Types.DECIMAL;
            case FLOAT -> Types.REAL;
            case DOUBLE -> Types.DOUBLE;
            case DATE -> Types.DATE;
            case TIMESTAMP -> Types.TIMESTAMP;
            case TIMESTAMP_TZ -> Types.TIMESTAMP_WITH_TIMEZONE;
            case TEXT, OTHER -> Types.VARCHAR;
            case BINARY -> Types.VARBINARY;
        };
    }

    /** The SQL standard's name. */
    public static String standardName(ColumnType type) {
        return switch (type.kind()) {
            case BOOLEAN -> "BOOLEAN";
            case INTEGER -> type.size() <= 16 ? "SMALLINT" : type.size() == 32 ? "INTEGER" : "BIGINT";
            case DECIMAL -> "DECIMAL(" + type.size() + "," + type.scale() + ")";
            case ANY_DECIMAL -> "DECFLOAT";
            case FLOAT -> "REAL";
            case DOUBLE -> "DOUBLE PRECISION";
            case DATE -> "DATE";
            case TIMESTAMP -> "TIMESTAMP(" + type.scale() + ")";
            case TIMESTAMP_TZ -> "TIMESTAMP(" + type.scale() + ") WITH TIME ZONE";
            case TEXT, OTHER -> type.size() == 0 ? "CLOB" : "VARCHAR(" + type.size() + ")";
            case BINARY -> "BLOB";
        };
    }
}
