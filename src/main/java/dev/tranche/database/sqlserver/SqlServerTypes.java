package dev.tranche.database.sqlserver;

import dev.tranche.database.DbColumn;
import dev.tranche.database.Guards;
import dev.tranche.database.JdbcType;
import dev.tranche.row.ColumnType;
import dev.tranche.row.Conversion;
import dev.tranche.row.Period;
import java.nio.charset.Charset;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.util.Set;
import java.util.regex.Pattern;

/** SQL Server's types, where its driver's JDBC codes say too little. */
final class SqlServerTypes {
    private static final int MOST_FRACTION_DIGITS = 7;
    private static final int LONGEST_NVARCHAR = 4000;
    private static final int UTF_8_CODE_PAGE = 65001;
    private static final Pattern GUID = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    private SqlServerTypes() {}

    static ColumnType of(JdbcType type) {
        return switch (type.name()) {
            case "money" -> ColumnType.decimal(19, 4);
            case "smallmoney" -> ColumnType.decimal(10, 4);
            case "datetime" -> ColumnType.timestamp(3, false);
            case "smalldatetime" -> ColumnType.timestamp(0, false);
            case "datetimeoffset" -> ColumnType.timestamp(type.scale(), true);
            case "uniqueidentifier", "time", "sql_variant", "json", "vector" -> ColumnType.OTHER;
            case "xml" -> ColumnType.TEXT;
            case "geometry", "geography", "hierarchyid" -> ColumnType.BINARY;
            default -> type.standardMapping();
        };
    }

    static String name(ColumnType type) {
        int digits = Math.min(type.scale(), MOST_FRACTION_DIGITS);
        return switch (type.kind()) {
            case BOOLEAN -> "bit";
            case ANY_DECIMAL -> "decimal(38,10)";
            case TIMESTAMP -> "datetime2(" + digits + ")";
            case TIMESTAMP_TZ -> "datetimeoffset(" + digits + ")";
            case TEXT, OTHER ->
                "nvarchar(" + (type.size() == 0 || type.size() > LONGEST_NVARCHAR ? "max" : type.size()) + ")";
            case BINARY -> "varbinary(max)";
            default -> JdbcType.standardName(type);
        };
    }

    static Period dateRange(DbColumn column) {
        return switch (column.typeName()) {
            case "datetime" -> new Period(LocalDateTime.of(1753, 1, 1, 0, 0), Period.CALENDAR.end());
            case "smalldatetime" -> new Period(LocalDateTime.of(1900, 1, 1, 0, 0), LocalDateTime.of(2079, 6, 7, 0, 0));
            default -> Period.CALENDAR;
        };
    }

    /** ISO 8601, which every language setting reads alike. */
    static String literal(Temporal value) {
        if (value instanceof LocalDate) {
            return "CAST('" + value + "' AS date)";
        }
        return "CAST('" + DateTimeFormatter.ISO_DATE_TIME.format(value) + "' AS "
                + (value instanceof OffsetDateTime ? "datetimeoffset)" : "datetime2)");
    }

    static Conversion guard(DbColumn column) {
        String needsRounding = "does not fit " + column.typeName() + " without rounding";
        return switch (column.typeName()) {
            // It counts in 300ths of a second, shown as .000, .003 and .007.
            case "datetime" ->
                Guards.requiring(
                        LocalDateTime.class,
                        time -> Set.of(0, 3, 7).contains(time.get(ChronoField.MILLI_OF_SECOND) % 10),
                        needsRounding);
            case "smalldatetime" ->
                Guards.requiring(
                        LocalDateTime.class, time -> time.get(ChronoField.SECOND_OF_MINUTE) == 0, needsRounding);
            case "real", "float" -> Guards.finite();
            case "binary" -> Guards.exactLength(column.type().size());
            // The server cuts a longer text, and ends the transaction over any other.
            case "uniqueidentifier" -> Guards.requiring(String.class, GUID.asMatchPredicate(), "is not a GUID");
            default -> Conversion.NONE;
        };
    }

    /** The server would store a question mark, or a similar letter, for a character that the code page lacks. */
    static Conversion inCodePage(int codePage) {
        if (codePage == UTF_8_CODE_PAGE) {
            return Conversion.NONE;
        }
        return Guards.encodable(Charset.forName((codePage == 437 || codePage == 850 ? "IBM" : "windows-") + codePage));
    }
}
