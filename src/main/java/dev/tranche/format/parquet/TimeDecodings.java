package dev.tranche.format.parquet;

import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.Digits;
import dev.tranche.row.ValueText;
import dev.tranche.row.Words;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import org.apache.parquet.format.TimeType;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.TimestampType;

final class TimeDecodings {
    private static final long JULIAN_DAY_OF_1970 = 2_440_588;
    private static final long NANOS_PER_DAY = ValueText.MICROS_PER_DAY * 1000;
    private static final int MILLI_DIGITS = 3;
    private static final int NANO_DIGITS = 9;

    private TimeDecodings() {}

    static Decoding date(WriterCalendar calendar) {
        return new Decoding(ColumnType.DATE, (source, target) -> {
            int day = source.getInteger();
            if (Math.abs(day) == Integer.MAX_VALUE) {
                addInfinity(day, target);
            } else {
                target.addLong(calendar.day(day));
            }
        });
    }

    /** DuckDB stores infinity as the greatest number, and its opposite as the negative of that. */
    private static void addInfinity(long value, ColumnVector target) {
        target.addInvalid(value > 0 ? "infinity" : "-infinity");
    }

    static Decoding timestamp(TimestampType stored, WriterCalendar ofInstants) {
        WriterCalendar calendar = stored.isAdjustedToUTC ? ofInstants : WriterCalendar.STANDARD;
        int digits = digits(stored.unit);
        var nanos = new NanoSpelling(stored.isAdjustedToUTC);
        return new Decoding(ColumnType.timestamp(digits, stored.isAdjustedToUTC), (source, target) -> {
            long value = source.getLong();
            if (Math.abs(value) == Long.MAX_VALUE) {
                addInfinity(value, target);
            } else if (digits == NANO_DIGITS) {
                nanos.add(Math.floorDiv(value, 1000), Math.floorMod(value, 1000), target);
            } else if (digits == ColumnType.MICRO_DIGITS) {
                target.addLong(calendar.instant(value));
            } else if (value > Long.MAX_VALUE / 1000 || value < Long.MIN_VALUE / 1000) {
                target.addInvalid(Instant.ofEpochMilli(value).toString());
            } else {
                target.addLong(calendar.instant(value * 1000));
            }
        });
    }

    /** Spark, Hive and Arrow store UTC. The file does not say so, and for a column with no zone that is the wall time. */
    static Decoding int96(WriterCalendar calendar, boolean zoned) {
        var nanos = new NanoSpelling(zoned);
        return new Decoding(ColumnType.timestamp(NANO_DIGITS, zoned), (source, target) -> {
            byte[] bytes = source.getBinary().getBytesUnsafe();
            long nanoOfDay = Words.longAt(bytes, 0);
            long day = Words.intAt(bytes, Long.BYTES) - JULIAN_DAY_OF_1970;
            if (Math.abs(day) >= Long.MAX_VALUE / ValueText.MICROS_PER_DAY - 1
                    || nanoOfDay > NANOS_PER_DAY
                    || nanoOfDay < -NANOS_PER_DAY) {
                target.addInvalid(LocalDate.ofEpochDay(day) + " + " + nanoOfDay + " ns");
            } else {
                nanos.add(
                        calendar.instant(day * ValueText.MICROS_PER_DAY + Math.floorDiv(nanoOfDay, 1000)),
                        Math.floorMod(nanoOfDay, 1000),
                        target);
            }
        });
    }

    static Decoding time(TimeType stored) {
        int digits = digits(stored.unit);
        long nanosPerUnit = Digits.powerOfTen(NANO_DIGITS - digits);
        long wholeDay = NANOS_PER_DAY / nanosPerUnit;
        String offset = stored.isAdjustedToUTC ? "+00:00" : "";
        return new Decoding(ColumnType.OTHER, (source, target) -> {
            long value = digits == MILLI_DIGITS ? source.getInteger() : source.getLong();
            if (value < 0 || value > wholeDay) {
                target.addInvalid(BigDecimal.valueOf(value, digits).toPlainString() + " seconds");
            } else if (value == wholeDay) {
                target.addText("24:00:00" + offset);
            } else {
                target.addText(
                        DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.ofNanoOfDay(value * nanosPerUnit)) + offset);
            }
        });
    }

    /** As hours, minutes and seconds, which PostgreSQL's interval and MariaDB's time both take. */
    static Decoding duration(int fractionDigits) {
        return new Decoding(ColumnType.OTHER, (source, target) -> {
            BigDecimal seconds = BigDecimal.valueOf(source.getLong(), fractionDigits);
            long whole = seconds.abs().longValue();
            BigDecimal fraction = seconds.abs().remainder(BigDecimal.ONE).stripTrailingZeros();
            target.addText(String.format(
                    Locale.ROOT,
                    "%s%02d:%02d:%02d%s",
                    seconds.signum() < 0 ? "-" : "",
                    whole / 3600,
                    whole / 60 % 60,
                    whole % 60,
                    fraction.toPlainString().substring(1)));
        });
    }

    /** As an ISO 8601 duration. */
    static Decoding interval() {
        return new Decoding(ColumnType.OTHER, (source, target) -> {
            byte[] bytes = source.getBinary().getBytesUnsafe();
            BigDecimal seconds = BigDecimal.valueOf(Integer.toUnsignedLong(Words.intAt(bytes, 8)), MILLI_DIGITS);
            target.addText("P" + Integer.toUnsignedString(Words.intAt(bytes, 0)) + "M"
                    + Integer.toUnsignedString(Words.intAt(bytes, 4)) + "DT" + seconds + "S");
        });
    }

    private static int digits(TimeUnit unit) {
        return switch (unit.getSetField()) {
            case MILLIS -> MILLI_DIGITS;
            case MICROS -> ColumnType.MICRO_DIGITS;
            case NANOS -> NANO_DIGITS;
        };
    }

    /** The {@link ValueText} of the whole microseconds, with three more digits. */
    private static final class NanoSpelling {
        private final ColumnType type;

        NanoSpelling(boolean zoned) {
            type = ColumnType.timestamp(NANO_DIGITS, zoned);
        }

        void add(long wholeMicros, int nanos, ColumnVector target) {
            ValueText.appendTimestamp(
                    Math.floorDiv(wholeMicros, ValueText.MICROS_PER_DAY),
                    Math.floorMod(wholeMicros, ValueText.MICROS_PER_DAY) * 1000 + nanos,
                    type,
                    target.nextValue());
            target.endValue();
        }
    }
}
