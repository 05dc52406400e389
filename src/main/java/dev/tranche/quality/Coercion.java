package dev.tranche.quality;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.tranche.config.Moment;
import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.Digits;
import dev.tranche.row.Values;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.Temporal;

/**
 * Puts one value of any type into a vector of another, or says why it does not fit.
 *
 * @param rounding UNNECESSARY unless the job allows rounding
 * @param zone the wall time of timestamps that gain or lose their zone
 */
record Coercion(RoundingMode rounding, ZoneId zone) {
    private static final int WIDEST_SCALE = 200_000;

    void add(Object value, ColumnVector out) throws Misfit {
        ColumnType type = out.type();
        Object converted = switch (type.kind()) {
            case BOOLEAN -> truth(value);
            case INTEGER, DECIMAL, ANY_DECIMAL -> rounded(exact(value), type);
            case FLOAT, DOUBLE -> floating(value, type);
            case DATE, TIMESTAMP, TIMESTAMP_TZ -> time((Temporal) value, type);
            case TEXT, OTHER, BINARY -> value;
        };
        if (!Values.tryAdd(out, converted)) {
            throw outOfRange(type);
        }
    }

    private static Misfit outOfRange(ColumnType type) {
        return new Misfit("is out of range for " + type);
    }

    private static Misfit needsRounding(ColumnType type) {
        return new Misfit("does not fit " + type + " without rounding");
    }

    private static Boolean truth(Object value) throws Misfit {
        BigDecimal number = exact(value);
        if (number.signum() != 0 && number.compareTo(BigDecimal.ONE) != 0) {
            throw new Misfit("is neither 1 nor 0");
        }
        return number.signum() != 0;
    }

    /** A float stands for the shortest decimal that reads back as it: 0.1, not 0.1000000000000000055. */
    private static BigDecimal exact(Object value) throws Misfit {
        if (value instanceof BigDecimal number) {
            return number;
        }
        if (value instanceof Boolean truth) {
            return truth ? BigDecimal.ONE : BigDecimal.ZERO;
        }
        double number = ((Number) value).doubleValue();
        if (!Double.isFinite(number)) {
            throw new Misfit("is not a finite number");
        }
        return new BigDecimal(
                        value instanceof Float single
                                ? NumberOutput.toString(single, true)
                                : NumberOutput.toString(number, true))
                .stripTrailingZeros();
    }

    private BigDecimal rounded(BigDecimal number, ColumnType type) throws Misfit {
        if (type.kind() == ColumnType.Kind.ANY_DECIMAL || number.scale() <= type.scale()) {
            return number;
        }
        if (number.scale() > WIDEST_SCALE) {
            throw outOfRange(type);
        }
        BigDecimal cut = number.setScale(type.scale(), RoundingMode.DOWN);
        if (cut.compareTo(number) == 0) {
            return cut;
        }
        if (rounding == RoundingMode.UNNECESSARY) {
            throw needsRounding(type);
        }
        return number.setScale(type.scale(), rounding);
    }

    /** A number fits if the nearest float gives back all the digits that it was written with. */
    private Number floating(Object value, ColumnType type) throws Misfit {
        boolean single = type.kind() == ColumnType.Kind.FLOAT;
        if (value instanceof Float || value instanceof Double) {
            double number = ((Number) value).doubleValue();
            if (!single) {
                return number;
            }
            if (Double.isNaN(number) || (float) number == number) {
                return (float) number;
            }
        }
        BigDecimal number = exact(value);
        String digits = number.toString();
        Number nearest = single ? (Number) Float.valueOf(digits) : (Number) Double.valueOf(digits);
        if (!Double.isFinite(nearest.doubleValue())) {
            throw outOfRange(type);
        }
        if (rounding == RoundingMode.UNNECESSARY
                && exact(nearest).compareTo(number) != 0
                && new BigDecimal(nearest.doubleValue())
                                .round(new MathContext(number.precision()))
                                .compareTo(number)
                        != 0) {
            throw needsRounding(type);
        }
        return nearest;
    }

    private Temporal time(Temporal value, ColumnType type) throws Misfit {
        if (type.isZoned()) {
            return rounded(LocalDateTime.ofInstant(instant(value), ZoneOffset.UTC), type)
                    .atOffset(ZoneOffset.UTC);
        }
        LocalDateTime time = value instanceof LocalDateTime wallTime
                ? wallTime
                : Moment.from(value, zone).wallTime();
        return type.isTimestamp() ? rounded(time, type) : rounded(time, type).toLocalDate();
    }

    private Instant instant(Temporal value) throws Misfit {
        if (value instanceof LocalDateTime time
                && zone.getRules().getValidOffsets(time).size() != 1) {
            throw new Misfit("is a time that the clocks in " + zone + " skip or repeat");
        }
        return Moment.from(value, zone).time().toInstant();
    }

    private LocalDateTime rounded(LocalDateTime time, ColumnType type) throws Misfit {
        long step = type.isTimestamp()
                ? Digits.powerOfTen(9 - type.scale())
                : Duration.ofDays(1).toNanos();
        long excess = time.toLocalTime().toNanoOfDay() % step;
        if (excess != 0 && rounding == RoundingMode.UNNECESSARY) {
            throw type.isTimestamp() ? needsRounding(type) : new Misfit("has a time of day, which a date cannot hold");
        }
        return time.plusNanos(rounding == RoundingMode.HALF_UP && 2 * excess >= step ? step - excess : -excess);
    }
}
