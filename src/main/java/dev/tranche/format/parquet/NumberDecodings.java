package dev.tranche.format.parquet;

import dev.tranche.row.ColumnType;
import dev.tranche.row.Digits;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.function.ToLongFunction;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.format.DecimalType;
import org.apache.parquet.format.IntType;
import org.apache.parquet.format.Type;

final class NumberDecodings {
    /** PostgreSQL's limit, the highest that any database has. */
    private static final int MOST_DIGITS = 1000;

    private NumberDecodings() {}

    static Decoding integer(IntType stored) {
        int bits = stored.bitWidth;
        if (bits == Long.SIZE) {
            return stored.isSigned
                    ? new Decoding(ColumnType.INT64, (source, target) -> target.addLong(source.getLong()))
                    : new Decoding(
                            ColumnType.decimal(20, 0),
                            (source, target) -> target.addText(Long.toUnsignedString(source.getLong())));
        }
        long span = 1L << bits;
        return stored.isSigned
                ? within(ColumnType.integer(bits), -span / 2, span / 2 - 1, ColumnReader::getInteger)
                : within(
                        ColumnType.integer(2 * bits),
                        0,
                        span - 1,
                        source -> Integer.toUnsignedLong(source.getInteger()));
    }

    static Decoding decimal(DecimalType stored, Type physical) {
        if (stored.precision < 1 || stored.precision > MOST_DIGITS || Math.abs((long) stored.scale) > MOST_DIGITS) {
            throw new IllegalArgumentException("a column is decimal(" + stored.precision + "," + stored.scale + ")");
        }
        ColumnType type = ColumnType.decimal(stored.precision, stored.scale);
        if (type.isHeldAsLong() && stored.scale >= 0 && (physical == Type.INT32 || physical == Type.INT64)) {
            long most = Digits.powerOfTen(type.size()) - 1;
            return within(type, -most, most, physical == Type.INT32 ? ColumnReader::getInteger : ColumnReader::getLong);
        }
        return new Decoding(type, (source, target) -> {
            BigDecimal value = new BigDecimal(unscaled(source, physical), stored.scale).setScale(type.scale());
            if (value.precision() > type.size()) {
                target.addInvalid(value.toPlainString());
            } else if (type.isHeldAsLong()) {
                target.addLong(value.movePointRight(type.scale()).longValue());
            } else {
                target.addText(value.toPlainString());
            }
        });
    }

    private static BigInteger unscaled(ColumnReader source, Type physical) {
        return switch (physical) {
            case INT32 -> BigInteger.valueOf(source.getInteger());
            case INT64 -> BigInteger.valueOf(source.getLong());
            default -> new BigInteger(source.getBinary().getBytesUnsafe());
        };
    }

    /** The physical type holds more than the annotation allows, and not every writer checks. */
    private static Decoding within(ColumnType type, long least, long most, ToLongFunction<ColumnReader> read) {
        return new Decoding(type, (source, target) -> {
            long value = read.applyAsLong(source);
            if (value < least || value > most) {
                target.addInvalid(BigDecimal.valueOf(value, type.scale()).toPlainString());
            } else {
                target.addLong(value);
            }
        });
    }

    static Decoding halfFloat() {
        return new Decoding(ColumnType.FLOAT, (source, target) -> {
            int bits = source.getBinary().get2BytesLittleEndian();
            int exponent = (bits >> 10) & 31;
            int fraction = bits & 1023;
            float magnitude = switch (exponent) {
                case 0 -> Math.scalb((float) fraction, -24);
                case 31 -> fraction == 0 ? Float.POSITIVE_INFINITY : Float.NaN;
                default -> Math.scalb((float) (1024 + fraction), exponent - 25);
            };
            target.addLong(Float.floatToIntBits(bits < 0 ? -magnitude : magnitude));
        });
    }
}
