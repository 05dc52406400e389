package dev.tranche.store;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Base64;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.utils.Md5Utils;

/** Bytes of an open file, which can be read any number of times: for their checksum, and for each try to send them. */
record FileRange(FileChannel file, long start, long bytes) {
    private static final int BUFFER_BYTES = 64 * 1024;

    RequestBody asBody() {
        return RequestBody.fromContentProvider(this::newStream, bytes, "application/octet-stream");
    }

    String contentMd5() throws IOException {
        return Base64.getEncoder().encodeToString(Md5Utils.computeMD5Hash(newStream()));
    }

    private InputStream newStream() {
        InputStream unbuffered = new InputStream() {
            private long done;

            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
            }

            @Override
            public int read(byte[] buffer, int offset, int length) throws IOException {
                if (done == bytes) {
                    return -1;
                }
                int count =
                        file.read(ByteBuffer.wrap(buffer, offset, (int) Math.min(length, bytes - done)), start + done);
                if (count < 0) {
                    throw new EOFException("the file became shorter while it was being sent");
                }
                done += count;
                return count;
            }
        };
        return new BufferedInputStream(unbuffered, BUFFER_BYTES);
    }
}
