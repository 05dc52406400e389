package dev.tranche.quality;

import dev.tranche.row.ColumnType;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.Temporal;
import java.util.HexFormat;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads text in Tranche's own spelling, or ISO 8601, as one of the {@link Values} objects. */
final class TextParser {
    private static final int LONGEST_NUMBER = 150_000;
    private static final Pattern NUMBER = Pattern.compile("[+-]?(?:\\d++\\.?\\d*+|\\.\\d++)(?:[eE][+-]?\\d{1,6})?");
    private static final Pattern TIME = Pattern.compile("(\\d{4,7})-(\\d\\d)-(\\d\\d)"
            + "(?:[Tt ](\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d{1,9})?)?) ?(Z|z|UTC|[+-]\\d\\d(?::?\\d\\d){0,2})?)?( BC)?");

    private static final Pattern UUID = Pattern.compile("\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    private TextParser() {}

    static Object parse(String written, ColumnType type) throws Misfit {
        String text = written.strip();
        return switch (type.kind()) {
            case BOOLEAN -> truth(text);
            case INTEGER, DECIMAL, ANY_DECIMAL -> number(text);
            case FLOAT, DOUBLE -> floating(text);
            case DATE, TIMESTAMP, TIMESTAMP_TZ -> time(text);
            case TEXT, OTHER -> written;
            case BINARY -> bytes(text);
        };
    }

    private static Boolean truth(String text) throws Misfit {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "t", "yes", "y", "on", "1" -> true;
            case "false", "f", "no", "n", "off", "0" -> false;
            default -> throw new Misfit("is not true or false");
        };
    }

    private static BigDecimal number(String text) throws Misfit {
        if (text.length() > LONGEST_NUMBER || !NUMBER.matcher(text).matches()) {
            throw new Misfit("is not a number");
        }
        return new BigDecimal(text);
    }

    /** What a BigDecimal cannot hold comes back as a Double. */
    private static Object floating(String text) throws Misfit {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "nan" -> Double.NaN;
            case "infinity", "+infinity", "inf", "+inf" -> Double.POSITIVE_INFINITY;
            case "-infinity", "-inf" -> Double.NEGATIVE_INFINITY;
            default -> {
                BigDecimal number = number(text);
                yield number.signum() == 0 && text.startsWith("-") ? (Object) (-0.0) : number;
            }
        };
    }

    private static Temporal time(String text) throws Misfit {
        Matcher parts = TIME.matcher(text);
        if (!parts.matches()) {
            throw new Misfit("is not a date");
        }
        try {
            int year = Integer.parseInt(parts.group(1));
            if (year == 0) {
                throw new DateTimeException("There is no year 0");
            }
            LocalDate day = LocalDate.of(
                    parts.group(6) == null ? year : 1 - year,
                    Integer.parseInt(parts.group(2)),
                    Integer.parseInt(parts.group(3)));
            if (parts.group(4) == null) {
                return day;
            }
            LocalDateTime time = day.atTime(LocalTime.parse(parts.group(4)));
            String offset = parts.group(5);
            return offset == null
                    ? time
                    : time.atOffset(offset.matches("[+-].*") ? ZoneOffset.of(offset) : ZoneOffset.UTC);
        } catch (DateTimeException e) {
            throw new Misfit("is not on the calendar");
        }
    }

    private static byte[] bytes(String written) throws Misfit {
        String text = UUID.matcher(written).matches() ? written.replace("-", "") : written;
        try {
            return HexFormat.of()
                    .parseHex(text, text.startsWith("\\x") || text.startsWith("0x") ? 2 : 0, text.length());
        } catch (IllegalArgumentException e) {
            throw new Misfit("is not hex digits");
        }
    }
}
