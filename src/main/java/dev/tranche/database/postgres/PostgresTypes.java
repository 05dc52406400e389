package dev.tranche.database.postgres;

import dev.tranche.database.DbColumn;
import dev.tranche.database.Sql;
import dev.tranche.row.ColumnType;
import java.util.Set;

/** PostgreSQL's types by name: its driver's JDBC codes call money a double and timestamptz a timestamp. */
final class PostgresTypes {
    private static final int LONGEST_VARCHAR = 10_485_760;

    private PostgresTypes() {}

    static ColumnType of(String name, int precision, int scale) {
        return switch (name) {
            case "bool" -> ColumnType.BOOLEAN;
            case "int2", "smallserial" -> ColumnType.INT16;
            case "int4", "serial" -> ColumnType.INT32;
            case "int8", "bigserial", "oid" -> ColumnType.INT64;
            // The scale is a signed number of 11 bits.
            case "numeric" ->
                precision <= 0
                        ? ColumnType.ANY_DECIMAL
                        : ColumnType.decimal(precision, ((scale & 0x7ff) ^ 1024) - 1024);
            case "money" -> ColumnType.decimal(19, 2);
            case "float4" -> ColumnType.FLOAT;
            case "float8" -> ColumnType.DOUBLE;
            case "date" -> ColumnType.DATE;
            case "timestamp", "timestamptz" -> ColumnType.timestamp(scale, name.endsWith("tz"));
            case "varchar", "bpchar" -> ColumnType.text(precision > LONGEST_VARCHAR ? 0 : Math.max(0, precision));
            case "text" -> ColumnType.TEXT;
            case "bit" -> new ColumnType(ColumnType.Kind.OTHER, Math.max(0, precision), 0);
            case "bytea" -> ColumnType.BINARY;
            default -> ColumnType.OTHER;
        };
    }

    /** From the catalog's type modifier, which is -1 where none is declared. */
    static ColumnType of(String name, int modifier) {
        if (name.startsWith("timestamp")) {
            return of(name, 0, modifier < 0 ? ColumnType.MICRO_DIGITS : modifier);
        }
        int declared = Math.max(0, name.equals("bit") ? modifier : modifier - 4);
        return name.equals("numeric") ? of(name, declared >> 16, declared & 0xffff) : of(name, declared, 0);
    }

    /** Casts a column to a type whose binary form {@link CopyDecoder} knows. */
    static Sql selectable(Sql expression, DbColumn column) {
        return switch (column.typeName()) {
            case "money" -> expression.add("::numeric");
            case "oid" -> expression.add("::int8");
            // Its cast to text adds a /32 that the value is not shown with.
            case "inet" -> Sql.of("abbrev").add(expression.inParentheses());
            default -> column.type().kind() == ColumnType.Kind.OTHER ? expression.add("::text") : expression;
        };
    }

    /** Whether a number may fit the column's {@link ColumnType} and still be rounded, by its scale or its currency. */
    static boolean roundsFurther(DbColumn column, PostgresTarget.Cast cast) {
        return column.typeName().equals("money") || cast.exact().contains(",-");
    }

    static boolean hasKnownBinaryForm(DbColumn column) {
        return column.type().kind() != ColumnType.Kind.OTHER
                && !Set.of("money", "oid").contains(column.typeName());
    }
}
