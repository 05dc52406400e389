package dev.tranche.format.parquet;

import dev.tranche.problem.OperationFailedException;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** Part of a file as a buffered stream. Many can read one channel side by side. */
final class FileRange extends InputStream {
    private final Path file;
    private final FileChannel channel;
    private final long end;
    private final ByteBuffer buffer = ByteBuffer.allocate(512).limit(0);
    private long next;

    FileRange(Path file, FileChannel channel, long start, long end) {
        this.file = file;
        this.channel = channel;
        this.end = end;
        next = start;
    }

    /** Another part of the same file, which must lie within this one. */
    FileRange part(long start, long length) throws IOException {
        if (start < 0 || length < 0 || length > end - start) {
            throw new EOFException("it points beyond its end");
        }
        return new FileRange(file, channel, start, start + length);
    }

    long position() {
        return next - buffer.remaining();
    }

    long remaining() {
        return end - position();
    }

    byte[] take(int count) throws IOException {
        if (count < 0 || count > remaining()) {
            throw new EOFException("it points beyond its end");
        }
        byte[] bytes = new byte[count];
        if (readNBytes(bytes, 0, count) < count) {
            throw new EOFException("it shrank while it was read");
        }
        return bytes;
    }

    @Override
    public int read() {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] target, int start, int length) {
        if (length == 0) {
            return 0;
        }
        if (!buffer.hasRemaining()) {
            if (length >= buffer.capacity()) {
                return fill(ByteBuffer.wrap(target, start, length));
            }
            fill(buffer.clear());
            buffer.flip();
        }
        int count = Math.min(length, buffer.remaining());
        buffer.get(target, start, count);
        return count > 0 ? count : -1;
    }

    /** A failure of the disk is unchecked, so that it is not taken for damage in the file. */
    private int fill(ByteBuffer target) {
        target.limit(target.position() + (int) Math.min(target.remaining(), end - next));
        try {
            int count = next < end ? channel.read(target, next) : -1;
            next += Math.max(0, count);
            return count;
        } catch (IOException e) {
            throw OperationFailedException.cannot("read " + file, e);
        }
    }
}
