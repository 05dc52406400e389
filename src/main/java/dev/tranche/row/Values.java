package dev.tranche.row;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.util.Arrays;
import java.util.Locale;

/**
 * Vectors' values as Java objects, for the paths where generality matters more than speed.
 *
 * <p>The objects are Boolean, BigDecimal (all exact numbers), Float, Double, LocalDate, LocalDateTime, OffsetDateTime,
 * String and byte[].
 */
public final class Values {
    private static final int WIDEST_NUMBER = 200_000;

    private static final DateTimeFormatter TIMESTAMP = new DateTimeFormatterBuilder()
            .appendValue(ChronoField.YEAR_OF_ERA, 4, 9, java.time.format.SignStyle.NOT_NEGATIVE)
            .appendPattern("-MM-dd HH:mm:ss")
            .appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true)
            .appendPattern("['+00:00'][ G]")
            .toFormatter(Locale.ENGLISH);

    private Values() {}

    /** A value that is not NULL. */
    public static Object get(ColumnVector values, int row) {
        ColumnType type = values.type();
        return switch (type.kind()) {
            case BOOLEAN -> values.longAt(row) != 0;
            case INTEGER, DECIMAL, ANY_DECIMAL ->
                values.isHeldAsLong()
                        ? BigDecimal.valueOf(values.longAt(row), type.scale())
                        : new BigDecimal(text(values, row));
            case FLOAT -> Float.intBitsToFloat((int) values.longAt(row));
            case DOUBLE -> Double.longBitsToDouble(values.longAt(row));
            case DATE -> LocalDate.ofEpochDay(values.longAt(row));
            case TIMESTAMP -> wallTime(values, row);
            case TIMESTAMP_TZ -> wallTime(values, row).atOffset(ZoneOffset.UTC);
            case TEXT, OTHER -> text(values, row);
            case BINARY -> Arrays.copyOfRange(values.bytes(), values.start(row), values.end(row));
        };
    }

    /** An object that is equal for equal values of one type. */
    public static Object key(ColumnVector values, int row) {
        if (values.isHeldAsLong()) {
            return values.longAt(row);
        }
        return values.type().isExactNumber()
                ? new BigDecimal(text(values, row)).stripTrailingZeros()
                : requireNonNull(ValueText.of(values, row));
    }

    private static String text(ColumnVector values, int row) {
        return new String(values.bytes(), values.start(row), values.end(row) - values.start(row), UTF_8);
    }

    private static LocalDateTime wallTime(ColumnVector values, int row) {
        if (!values.isHeldAsLong()) {
            return LocalDateTime.parse(text(values, row), TIMESTAMP);
        }
        long micros = values.longAt(row);
        return LocalDateTime.ofEpochSecond(
                Math.floorDiv(micros, 1_000_000), Math.floorMod(micros, 1_000_000) * 1000, ZoneOffset.UTC);
    }

    /** Adds the value if it is of the vector's kind and the type holds it exactly. Lengths are not checked. */
    public static boolean tryAdd(ColumnVector out, Object value) {
        try {
            return switch (out.type().kind()) {
                case BOOLEAN -> value instanceof Boolean truth && add(out, truth ? 1 : 0);
                case INTEGER, DECIMAL, ANY_DECIMAL -> value instanceof BigDecimal number && addNumber(out, number);
                case FLOAT -> value instanceof Float number && add(out, Float.floatToRawIntBits(number));
                case DOUBLE -> value instanceof Double number && add(out, Double.doubleToRawLongBits(number));
                case DATE ->
                    value instanceof LocalDate day
                            && day.toEpochDay() == (int) day.toEpochDay()
                            && add(out, day.toEpochDay());
                case TIMESTAMP ->
                    value instanceof LocalDateTime time && addTimestamp(out, time.toInstant(ZoneOffset.UTC));
                case TIMESTAMP_TZ -> value instanceof OffsetDateTime time && addTimestamp(out, time.toInstant());
                case TEXT, OTHER -> value instanceof String text && isUnicode(text) && add(out, text.getBytes(UTF_8));
                case BINARY -> value instanceof byte[] bytes && add(out, bytes);
            };
        } catch (ArithmeticException doesNotFit) {
            return false;
        }
    }

    /** Half of a surrogate pair has no UTF-8, and would become a question mark. */
    private static boolean isUnicode(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i))) {
                return UTF_8.newEncoder().canEncode(text);
            }
        }
        return true;
    }

    private static boolean addNumber(ColumnVector out, BigDecimal number) {
        ColumnType type = out.type();
        // An exponent such as 1e999999999 is short to write and ruinous to expand.
        if (Math.abs((long) number.scale()) > WIDEST_NUMBER) {
            return false;
        }
        if (type.kind() == ColumnType.Kind.ANY_DECIMAL) {
            return add(out, number.toPlainString().getBytes(UTF_8));
        }
        BigDecimal scaled = number.setScale(type.scale(), RoundingMode.UNNECESSARY);
        if (type.kind() == ColumnType.Kind.INTEGER) {
            return scaled.toBigInteger().bitLength() < type.size() && add(out, scaled.longValueExact());
        }
        return scaled.precision() <= type.size()
                && (out.isHeldAsLong()
                        ? add(out, scaled.unscaledValue().longValueExact())
                        : add(out, scaled.toPlainString().getBytes(UTF_8)));
    }

    private static boolean addTimestamp(ColumnVector out, Instant time) {
        if (time.getNano() % Digits.powerOfTen(9 - out.type().scale()) != 0) {
            return false;
        }
        long second = time.getEpochSecond();
        long micros = Math.addExact(Math.multiplyExact(second, 1_000_000), time.getNano() / 1000);
        if (out.isHeldAsLong()) {
            return add(out, micros);
        }
        long nanoOfDay = Math.floorMod(second, 86_400) * 1_000_000_000L + time.getNano();
        ValueText.appendTimestamp(Math.floorDiv(second, 86_400), nanoOfDay, out.type(), out.nextValue());
        out.endValue();
        return true;
    }

    private static boolean add(ColumnVector out, long value) {
        out.addLong(value);
        return true;
    }

    private static boolean add(ColumnVector out, byte[] value) {
        out.addBytes(value, 0, value.length);
        return true;
    }
}
