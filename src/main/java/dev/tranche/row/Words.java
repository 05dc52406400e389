package dev.tranche.row;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Little-endian numbers in byte arrays. */
public final class Words {
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private Words() {}

    public static int intAt(byte[] bytes, int at) {
        return (int) INTS.get(bytes, at);
    }

    public static long longAt(byte[] bytes, int at) {
        return (long) LONGS.get(bytes, at);
    }

    public static void putInt(byte[] bytes, int at, int value) {
        INTS.set(bytes, at, value);
    }

    public static void putLong(byte[] bytes, int at, long value) {
        LONGS.set(bytes, at, value);
    }

    /** Up to the first eight of {@code length} bytes. The array must be {@linkplain #pad padded}. */
    public static long head(byte[] bytes, int at, int length) {
        return longAt(bytes, at) & (length >= Long.BYTES ? -1 : (1L << (8 * length)) - 1);
    }

    /** Makes room to read a whole long at any place up to the sink's end, which spares the loops a case for the tail. */
    public static void pad(ByteSink sink) {
        sink.truncate(sink.extend(Long.BYTES));
    }
}
