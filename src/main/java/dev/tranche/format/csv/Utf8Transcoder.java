package dev.tranche.format.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;

/** Text of another encoding as UTF-8. Unlike a Reader, it hands over all that precedes a bad byte, to find its line. */
final class Utf8Transcoder extends InputStream {
    private static final int CHUNK = 16 * 1024;

    private final InputStream in;
    private final CharsetDecoder decoder;
    private final ByteBuffer undecoded = ByteBuffer.allocate(CHUNK);
    private final CharBuffer decoded;
    private ByteBuffer ready = ByteBuffer.allocate(0);
    private CoderResult result = CoderResult.UNDERFLOW;
    private boolean ended;

    Utf8Transcoder(InputStream in, Charset charset) {
        this.in = in;
        decoder = charset.newDecoder();
        decoded = CharBuffer.allocate(CHUNK * (int) Math.ceil(decoder.maxCharsPerByte()));
    }

    @Override
    public int read() throws IOException {
        return fill() ? ready.get() & 0xff : -1;
    }

    @Override
    public int read(byte[] bytes, int start, int length) throws IOException {
        if (!fill()) {
            return -1;
        }
        int count = Math.min(length, ready.remaining());
        ready.get(bytes, start, count);
        return count;
    }

    private boolean fill() throws IOException {
        while (!ready.hasRemaining()) {
            if (result.isError()) {
                result.throwException();
            }
            if (ended) {
                return false;
            }
            int count = in.read(undecoded.array(), undecoded.position(), undecoded.remaining());
            ended = count < 0;
            undecoded.position(undecoded.position() + Math.max(0, count)).flip();
            result = decoder.decode(undecoded, decoded.clear(), ended);
            undecoded.compact();
            ready = UTF_8.newEncoder().encode(decoded.flip());
        }
        return true;
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}
