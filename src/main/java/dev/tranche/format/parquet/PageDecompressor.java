package dev.tranche.format.parquet;

import com.github.luben.zstd.Zstd;
import dev.tranche.problem.DataRefusedException;
import io.airlift.compress.lz4.Lz4Decompressor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.GZIPInputStream;
import org.apache.parquet.format.CompressionCodec;
import org.xerial.snappy.Snappy;

@FunctionalInterface
interface PageDecompressor {
    /** Returns how many bytes the source holds, and never writes beyond the target. */
    long decompress(byte[] source, int start, int length, byte[] target) throws IOException;

    static PageDecompressor of(CompressionCodec codec) {
        return switch (codec) {
            case UNCOMPRESSED -> PageDecompressor::copy;
            case SNAPPY -> PageDecompressor::snappy;
            case GZIP -> PageDecompressor::gzip;
            case ZSTD ->
                (source, start, length, target) ->
                        Zstd.decompressByteArray(target, 0, target.length, source, start, length);
            case LZ4_RAW -> PageDecompressor::rawLz4;
            case LZ4 -> PageDecompressor::olderLz4;
            default ->
                throw new DataRefusedException("it is compressed with " + codec
                        + ". Write it again with snappy, gzip, zstd, lz4 or no compression.");
        };
    }

    private static long copy(byte[] source, int start, int length, byte[] target) {
        System.arraycopy(source, start, target, 0, Math.min(length, target.length));
        return length;
    }

    private static long rawLz4(byte[] source, int start, int length, byte[] target) {
        return new Lz4Decompressor().decompress(source, start, length, target, 0, target.length);
    }

    /** Hadoop puts two lengths before each block. Other writers have used this codec's name for one bare block. */
    private static long olderLz4(byte[] source, int start, int length, byte[] target) {
        ByteBuffer blocks = ByteBuffer.wrap(source, start, length);
        int filled = 0;
        while (blocks.remaining() > 2 * Integer.BYTES) {
            int plain = blocks.getInt();
            int packed = blocks.getInt();
            if (plain < 0 || plain > target.length - filled || packed < 0 || packed > blocks.remaining()) {
                return rawLz4(source, start, length, target);
            }
            filled += new Lz4Decompressor().decompress(source, blocks.position(), packed, target, filled, plain);
            blocks.position(blocks.position() + packed);
        }
        return filled == target.length ? filled : rawLz4(source, start, length, target);
    }

    /** The native code trusts the length in its input, so that is checked first. */
    private static long snappy(byte[] source, int start, int length, byte[] target) throws IOException {
        int declared = Snappy.uncompressedLength(source, start, length);
        return declared == target.length ? Snappy.uncompress(source, start, length, target, 0) : declared;
    }

    private static long gzip(byte[] source, int start, int length, byte[] target) throws IOException {
        try (var gzip = new GZIPInputStream(new ByteArrayInputStream(source, start, length), 4096)) {
            // Reading on to the end verifies gzip's own checksum.
            return gzip.readNBytes(target, 0, target.length) + (gzip.read() < 0 ? 0L : 1L);
        }
    }
}
