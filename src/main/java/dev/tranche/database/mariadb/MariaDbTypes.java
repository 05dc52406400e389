package dev.tranche.database.mariadb;

import dev.tranche.database.DbColumn;
import dev.tranche.database.Guards;
import dev.tranche.database.JdbcType;
import dev.tranche.row.ColumnType;
import dev.tranche.row.Conversion;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** MariaDB's types by name, as its catalog or its driver spells them. */
final class MariaDbTypes {
    /** A catalog column's type name: {@code enum('a','b') COLLATE latin1_bin}, {@code double(7,2) unsigned}. */
    private static final Pattern DECLARED = Pattern.compile("(?s)(\\w+)(?:\\((.*)\\))?.*?(?: COLLATE (([^_]+)\\w*))?");

    private static final Pattern LABEL = Pattern.compile("'((?:[^']|'')*+)'");

    /** The scale that the server reports for a float that is declared with none. */
    private static final int NO_FIXED_SCALE = 31;

    private MariaDbTypes() {}

    static ColumnType of(String name, int precision, int scale) {
        String lower = name.toLowerCase(Locale.ROOT);
        boolean unsigned = lower.contains(" unsigned");
        int digits = Math.min(scale, ColumnType.MICRO_DIGITS);
        return switch (lower.split("[ (]", -1)[0]) {
            case "tinyint", "boolean" -> ColumnType.integer(unsigned ? 16 : 8);
            case "smallint" -> ColumnType.integer(unsigned ? 32 : 16);
            case "year" -> ColumnType.INT16;
            case "mediumint" -> ColumnType.INT32;
            case "int", "integer" -> ColumnType.integer(unsigned ? 64 : 32);
            case "bigint" -> unsigned ? ColumnType.decimal(20, 0) : ColumnType.INT64;
            case "bit" ->
                precision == 1 ? ColumnType.BOOLEAN : precision < 64 ? ColumnType.INT64 : ColumnType.decimal(20, 0);
            case "decimal" -> ColumnType.decimal(precision, scale);
            case "float" -> new ColumnType(ColumnType.Kind.FLOAT, 0, scale < NO_FIXED_SCALE ? Math.max(0, scale) : 0);
            case "double" -> ColumnType.DOUBLE;
            case "date" -> ColumnType.DATE;
            case "datetime" -> ColumnType.timestamp(digits, false);
            case "timestamp" -> ColumnType.timestamp(digits, true);
            case "char", "varchar" -> ColumnType.text(Math.max(0, precision));
            case "tinytext", "text", "mediumtext", "longtext", "enum", "set", "null" -> ColumnType.TEXT;
            case "binary", "varbinary" -> ColumnType.binary(Math.max(0, precision));
            case "tinyblob",
                    "blob",
                    "mediumblob",
                    "longblob",
                    "vector",
                    "geometry",
                    "point",
                    "linestring",
                    "polygon",
                    "multipoint",
                    "multilinestring",
                    "multipolygon",
                    "geometrycollection",
                    "geomcollection" -> ColumnType.BINARY;
            default -> ColumnType.OTHER;
        };
    }

    static String name(ColumnType type) {
        return switch (type.kind()) {
            case TIMESTAMP, TIMESTAMP_TZ -> "DATETIME(" + Math.min(type.scale(), ColumnType.MICRO_DIGITS) + ")";
            case TEXT, OTHER -> type.size() == 0 ? "LONGTEXT" : JdbcType.standardName(type);
            case BINARY -> "LONGBLOB";
            case FLOAT -> "FLOAT";
            case ANY_DECIMAL -> "DECIMAL(65,30)";
            default -> JdbcType.standardName(type);
        };
    }

    /** Two columns of different collations cannot be compared. */
    static String inCollationOf(DbColumn column, String value) {
        Matcher type = DECLARED.matcher(column.typeName());
        return type.matches() && type.group(3) != null
                ? "CONVERT(" + value + " USING " + type.group(4) + ") COLLATE " + type.group(3)
                : value;
    }

    /** What even the strict SQL modes let through changed. */
    static Conversion guard(DbColumn column) {
        Matcher type = DECLARED.matcher(column.typeName());
        if (!type.matches()) {
            return Conversion.NONE;
        }
        String details = Objects.requireNonNullElse(type.group(2), "");
        return switch (type.group(1)) {
            case "float", "double" ->
                details.isEmpty()
                        ? Guards.finite()
                        : Guards.requiring(
                                Number.class,
                                number -> hasScale(number, Integer.parseInt(details.replaceFirst(".*,", ""))),
                                "does not fit " + column.typeName() + " without rounding");

            case "binary" -> Guards.exactLength(column.type().size());
            case "bit" ->
                column.type().isExactNumber()
                        ? Guards.requiring(BigDecimal.class, bits -> bits.signum() >= 0, "is negative")
                        : Conversion.NONE;
            case "year" ->
                Guards.requiring(
                        BigDecimal.class,
                        year -> year.signum() == 0 || year.intValue() > 99,
                        "is not a year of four digits");
            // A number would be taken for a label's position.
            case "enum" -> Guards.requiring(String.class, labels(details)::contains, "is not one of the enum's labels");
            case "set" -> {
                Set<String> labels = labels(details);
                yield Guards.requiring(
                        String.class,
                        set -> set.isEmpty() || labels.containsAll(List.of(set.split(",", -1))),
                        "is not made of the set's labels");
            }
            default -> Conversion.NONE;
        };
    }

    private static boolean hasScale(Number number, int scale) {
        if (!Double.isFinite(number.doubleValue())) {
            return false;
        }
        BigDecimal rounded = new BigDecimal(number.doubleValue()).setScale(scale, RoundingMode.HALF_EVEN);
        return number instanceof Float
                ? rounded.floatValue() == number.floatValue()
                : rounded.doubleValue() == number.doubleValue();
    }

    private static Set<String> labels(String list) {
        return LABEL.matcher(list)
                .results()
                .map(label -> label.group(1).replace("''", "'").replace("\\\\", "\\"))
                .collect(Collectors.toSet());
    }
}
