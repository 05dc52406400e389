package dev.tranche.database.postgres;

import dev.tranche.problem.OperationFailedException;
import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.ValueText;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.stream.Stream;

/** Decodes the messages of a binary COPY into vectors, with no object for any value. */
final class CopyDecoder {
    private static final VarHandle SHORT = MethodHandles.byteArrayViewVarHandle(short[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    /** The signature and the flags, before the length of the header's extension. */
    private static final int FIXED_HEADER_BYTES = 15;

    /** PostgreSQL counts from the year 2000. */
    static final int EPOCH_DAYS = 10_957;

    static final long EPOCH_MICROS = EPOCH_DAYS * ValueText.MICROS_PER_DAY;

    private final ColumnVector[] vectors;
    private final ColumnType.Kind[] kinds;
    private boolean started;

    CopyDecoder(ColumnVector[] vectors) {
        this.vectors = vectors;
        kinds = Stream.of(vectors).map(vector -> vector.type().kind()).toArray(ColumnType.Kind[]::new);
    }

    static int shortAt(byte[] message, int at) {
        return (short) SHORT.get(message, at);
    }

    private static int intAt(byte[] message, int at) {
        return (int) INT.get(message, at);
    }

    /** Returns false for the trailer, which holds no row. */
    boolean decode(byte[] message) {
        try {
            return decodeRow(message);
        } catch (IndexOutOfBoundsException | NumberFormatException e) {
            throw malformed();
        }
    }

    private boolean decodeRow(byte[] message) {
        int at = 0;
        if (!started) {
            started = true;
            at = FIXED_HEADER_BYTES + 4 + intAt(message, FIXED_HEADER_BYTES);
        }
        int fields = shortAt(message, at);
        if (fields == -1) {
            return false;
        }
        if (fields != vectors.length) {
            throw malformed();
        }
        at += 2;
        for (int i = 0; i < fields; i++) {
            int length = intAt(message, at);
            at += 4;
            if (length < 0) {
                vectors[i].addNull();
            } else if (length > message.length - at) {
                throw malformed();
            } else {
                add(kinds[i], vectors[i], message, at, length);
                at += length;
            }
        }
        if (at != message.length) {
            throw malformed();
        }
        return true;
    }

    private static void add(ColumnType.Kind kind, ColumnVector vector, byte[] message, int at, int length) {
        switch (kind) {
            case TEXT, OTHER, BINARY -> vector.addBytes(message, at, length);
            case DECIMAL, ANY_DECIMAL -> NumericDecoder.add(vector, message, at);
            case BOOLEAN, INTEGER, FLOAT, DOUBLE -> vector.addLong(signed(message, at, length));
            case DATE -> addDate(vector, intAt(message, at));
            case TIMESTAMP, TIMESTAMP_TZ -> addTimestamp(vector, (long) LONG.get(message, at));
        }
    }

    private static long signed(byte[] message, int at, int length) {
        return switch (length) {
            case 8 -> (long) LONG.get(message, at);
            case 4 -> intAt(message, at);
            case 2 -> shortAt(message, at);
            case 1 -> message[at];
            default -> throw malformed();
        };
    }

    private static void addDate(ColumnVector vector, int days) {
        if (days == Integer.MAX_VALUE || days == Integer.MIN_VALUE) {
            vector.addInvalid(days > 0 ? "infinity" : "-infinity");
        } else {
            vector.addLong((long) days + EPOCH_DAYS);
        }
    }

    private static void addTimestamp(ColumnVector vector, long micros) {
        if (micros == Long.MAX_VALUE || micros == Long.MIN_VALUE) {
            vector.addInvalid(micros > 0 ? "infinity" : "-infinity");
        } else if (micros >= Long.MAX_VALUE - EPOCH_MICROS) {
            // PostgreSQL's last thirty years lie past what 64 bits count from 1970.
            vector.addInvalid(LocalDateTime.of(2000, 1, 1, 0, 0)
                    .plus(micros, ChronoUnit.MICROS)
                    .toString());
        } else {
            vector.addLong(micros + EPOCH_MICROS);
        }
    }

    private static OperationFailedException malformed() {
        return new OperationFailedException("The source sent a row that does not match the columns it described.");
    }
}
