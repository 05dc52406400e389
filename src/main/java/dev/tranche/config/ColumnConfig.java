package dev.tranche.config;

import static dev.tranche.config.Key.optional;

import dev.tranche.row.ColumnType;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One entry of a job's {@code columns}.
 *
 * @param rounding UNNECESSARY unless the user allows rounding
 * @param invalidAsNull whether NaN and infinite dates become NULL, where they would otherwise reject their row
 * @param was the column's earlier name in an Iceberg table; empty where the job says that it had none
 */
public record ColumnConfig(
        String name,
        Origin origin,
        @Nullable ColumnType type,
        RoundingMode rounding,
        boolean invalidAsNull,
        @Nullable Mask mask,
        @Nullable String was) {
    private static final Pattern TYPE = Pattern.compile("([a-z0-9]+)(?:\\((\\d{1,7})(?:,(\\d{1,4}))?\\))?");

    static final Shape.Section KEYS = Shape.section(
            optional("from", Shape.COLUMN, "The source column to read.").otherwise("the column's own name"),
            optional("sql", Shape.SQL, "An expression that the source database computes."),
            optional("value", Shape.TEXT, "A constant, or `null` for a column that is empty on purpose."),
            optional("file", Shape.choice("name"), "The name of the input file that the row came from."),
            optional("type", new Shape.Text("column type"), "The type to convert the values to."),
            optional("round", Shape.choice("half-up", "down"), "Allows values to be rounded to fit.")
                    .otherwise("no rounding"),
            optional(
                            "invalid",
                            Shape.choice("reject", "empty"),
                            "Whether NaN and infinite or zero dates reject their row or become NULL.")
                    .byDefault("reject"),
            optional(
                    "mask",
                    Shape.choice("hmac", "redact"),
                    "Replaces each value with a keyed hash, which can still be joined on, or with a mark."),
            optional("key", Shape.TEXT, "The secret of `mask: hmac`."),
            optional(
                    "was",
                    Shape.COLUMN,
                    "The name that the column has had in an Iceberg table, or `null` to say that it is new."));

    public ColumnConfig(
            String name, Origin origin, @Nullable ColumnType type, RoundingMode rounding, boolean invalidAsNull) {
        this(name, origin, type, rounding, invalidAsNull, null, null);
    }

    public ColumnConfig masked(@Nullable Mask other) {
        return new ColumnConfig(name, origin, type, rounding, invalidAsNull, other, was);
    }

    public sealed interface Origin {}

    public record From(String column) implements Origin {}

    public record Expression(UserSql sql) implements Origin {}

    /** {@code type} is what the YAML looks like; the text is converted from there. */
    public record Constant(@Nullable String text, ColumnType type) implements Origin {}

    /** The name of the row's input file. */
    public record FileName() implements Origin {}

    /** This entry as it reads for one file, whose name is then a constant. */
    public ColumnConfig forFile(String fileName) {
        return origin instanceof FileName
                ? new ColumnConfig(
                        name, new Constant(fileName, ColumnType.TEXT), type, rounding, invalidAsNull, mask, was)
                : this;
    }

    /** A source column that the job does not mention. */
    public static ColumnConfig plain(String name) {
        return renaming(name, name);
    }

    private static ColumnConfig renaming(String name, String from) {
        return new ColumnConfig(name, new From(from), null, RoundingMode.UNNECESSARY, false);
    }

    static ColumnConfig read(String name, Setting setting, Function<Setting, UserSql> sql) {
        if (setting.isNull()) {
            throw setting.wrong("name a source column, or write {value: null} for a column that is empty on purpose.");
        }
        if (!setting.isMapping()) {
            return renaming(name, setting.text());
        }
        setting.withKeys();
        boolean sameName = Stream.of("from", "sql", "value", "file")
                .allMatch(key -> setting.findEvenIfNull(key).isEmpty());
        Origin origin = sameName
                ? new From(name)
                : switch (setting.oneOf("from", "sql", "value", "file")) {
                    case "from" -> new From(setting.get("from").text());
                    case "sql" -> new Expression(sql.apply(setting.get("sql")));
                    case "file" -> {
                        setting.get("file").choice();
                        yield new FileName();
                    }
                    default ->
                        setting.find("value").map(ColumnConfig::constant).orElse(new Constant(null, ColumnType.TEXT));
                };
        if (origin instanceof Constant || origin instanceof FileName) {
            setting.refuse("mask", "this goes with a column of the source.");
        }
        return new ColumnConfig(
                name,
                origin,
                setting.find("type")
                        .map(type -> type.parsed(ColumnConfig::type))
                        .orElse(null),
                setting.find("round")
                        .map(round -> round.choice().equals("down") ? RoundingMode.DOWN : RoundingMode.HALF_UP)
                        .orElse(RoundingMode.UNNECESSARY),
                setting.get("invalid").choice().equals("empty"),
                Mask.read(setting).orElse(null),
                setting.findEvenIfNull("was")
                        .map(was -> was.isNull() ? "" : was.text())
                        .orElse(null));
    }

    /** Only where the text would come back as written: {@code 007} and {@code 1e3} stay text. */
    private static Constant constant(Setting value) {
        String text = value.text();
        ColumnType type = ColumnType.TEXT;
        if (value.isBareLiteral() && text.matches("true|false")) {
            type = ColumnType.BOOLEAN;
        } else if (value.isBareLiteral() && text.matches("0|-?[1-9]\\d{0,17}")) {
            type = ColumnType.INT64;
        } else if (value.isBareLiteral() && text.matches("-?(0|[1-9]\\d*)\\.\\d+")) {
            var number = new BigDecimal(text);
            type = ColumnType.decimal(Math.max(ColumnType.LONG_DIGITS, number.precision()), number.scale());
        }
        return new Constant(text, type);
    }

    private static ColumnType type(String text) {
        Matcher parts = TYPE.matcher(text.toLowerCase(Locale.ROOT).replace(" ", ""));
        var unknown = new IllegalArgumentException("`" + text + "` is not one of: boolean, smallint, integer, bigint,"
                + " decimal(p,s), float, double, date, timestamp(0-9), timestamptz(0-9), text, varchar(n), binary.");
        if (!parts.matches()) {
            throw unknown;
        }
        int size = parts.group(2) == null ? -1 : Integer.parseInt(parts.group(2));
        int scale = parts.group(3) == null ? 0 : Integer.parseInt(parts.group(3));
        return switch (parts.group(1)) {
            case "boolean" -> ColumnType.BOOLEAN;
            case "smallint" -> ColumnType.INT16;
            case "integer", "int", "int32" -> ColumnType.INT32;
            case "bigint", "int64" -> ColumnType.INT64;
            case "decimal", "numeric" -> {
                if (size == 0 || size > 1000 || scale > Math.max(size, 0)) {
                    throw new IllegalArgumentException(
                            "a decimal has 1 to 1000 digits, and no more fraction digits than that.");
                }
                yield size < 0 ? ColumnType.ANY_DECIMAL : ColumnType.decimal(size, scale);
            }
            case "float", "real" -> ColumnType.FLOAT;
            case "double" -> ColumnType.DOUBLE;
            case "date" -> ColumnType.DATE;
            case "timestamp", "timestamptz" -> {
                if (size > 9) {
                    throw unknown;
                }
                yield ColumnType.timestamp(
                        size < 0 ? ColumnType.MICRO_DIGITS : size,
                        parts.group(1).endsWith("tz"));
            }
            case "text", "string", "varchar" -> ColumnType.text(Math.max(size, 0));
            case "binary" -> ColumnType.binary(Math.max(size, 0));
            default -> throw unknown;
        };
    }
}
