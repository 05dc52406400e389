package dev.tranche.format.csv;

import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;

/** The JDK takes a damaged header of a later gzip member for the end of the file, which would lose the rest. */
final class WholeGzip extends GZIPInputStream {
    private final Path file;
    private long checksum;

    WholeGzip(InputStream in, Path file) throws IOException {
        super(in, 64 * 1024);
        this.file = file;
    }

    @Override
    public int read(byte[] bytes, int start, int length) throws IOException {
        int count = super.read(bytes, start, length);
        if (count >= 0) {
            checksum = crc.getValue();
        } else if (!endsWithLastTrailer()) {
            throw new ZipException("unreadable bytes follow");
        }
        return count;
    }

    /** A member ends with its checksum and size, so a whole file ends with those of the last member read. */
    private boolean endsWithLastTrailer() throws IOException {
        long size = inf.getBytesWritten();
        long trailer = size == 0 ? 0 : (size << 32) | checksum;
        try (var stored = new RandomAccessFile(file.toFile(), "r")) {
            stored.seek(stored.length() - Long.BYTES);
            return Long.reverseBytes(stored.readLong()) == trailer;
        }
    }
}
