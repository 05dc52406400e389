package dev.tranche.format.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;

/**
 * Parquet has no duration. Arrow, and so pandas and Polars, store one as a bare number, and keep its unit in a copy of
 * their own schema in the footer. That is a FlatBuffer of Arrow's {@code Message.fbs} and {@code Schema.fbs}.
 */
final class ArrowDurations {
    static final String FOOTER_KEY = "ARROW:schema";

    private static final int MESSAGE_HEADER = 2;
    private static final int SCHEMA_FIELDS = 1;
    private static final int FIELD_NAME = 0;
    private static final int FIELD_TYPE_CODE = 2;
    private static final int FIELD_TYPE = 3;
    private static final int DURATION_CODE = 18;
    private static final int DURATION_UNIT = 0;
    private static final short MILLISECONDS = 1;

    private final ByteBuffer bytes;

    private ArrowDurations(byte[] message) {
        bytes = ByteBuffer.wrap(message).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** By column, how many of a number's digits are a fraction of a second. */
    static Map<String, Integer> fractionDigits(Map<String, String> footer) {
        String schema = footer.get(FOOTER_KEY);
        return schema == null
                ? Map.of()
                : new ArrowDurations(Base64.getMimeDecoder().decode(schema)).read();
    }

    private Map<String, Integer> read() {
        // The length comes first, and in all but the oldest files a marker before that.
        int message = follow(bytes.getInt(0) == -1 ? 8 : 4);
        int fields = follow(member(follow(member(message, MESSAGE_HEADER)), SCHEMA_FIELDS));
        var digits = new HashMap<String, Integer>();
        for (int place = 1; place <= bytes.getInt(fields); place++) {
            int field = follow(fields + 4 * place);
            int code = member(field, FIELD_TYPE_CODE);
            if (code > 0 && bytes.get(code) == DURATION_CODE) {
                int name = follow(member(field, FIELD_NAME));
                int unit = member(follow(member(field, FIELD_TYPE)), DURATION_UNIT);
                digits.put(
                        new String(bytes.array(), name + 4, bytes.getInt(name), UTF_8),
                        3 * (unit < 0 ? MILLISECONDS : bytes.getShort(unit)));
            }
        }
        return digits;
    }

    private int follow(int offsetAt) {
        return offsetAt + bytes.getInt(offsetAt);
    }

    /** Where a table has one of its members, or -1 if it is left at its default. */
    private int member(int table, int number) {
        int layout = table - bytes.getInt(table);
        int offset = 4 + 2 * number < bytes.getShort(layout) ? bytes.getShort(layout + 4 + 2 * number) : 0;
        return offset == 0 ? -1 : table + offset;
    }
}
