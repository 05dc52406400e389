package dev.tranche.format.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.testing.Lines;
import io.airlift.compress.lz4.Lz4Compressor;
import io.airlift.compress.lz4.Lz4HadoopStreams;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.parquet.format.CompressionCodec;
import org.junit.jupiter.api.Test;

class OlderLz4Test {
    private final byte[] page = Lines.of("value %d", 0, 9000).getBytes(UTF_8);

    private void assertReadBack(byte[] packed, int length) throws IOException {
        byte[] read = new byte[page.length];
        assertThat(PageDecompressor.of(CompressionCodec.LZ4).decompress(packed, 0, length, read))
                .isEqualTo(page.length);
        assertThat(read).isEqualTo(page);
    }

    @Test
    void readsHadoopsBlocks() throws IOException {
        var packed = new ByteArrayOutputStream();
        try (OutputStream out = new Lz4HadoopStreams(16 * 1024).createOutputStream(packed)) {
            out.write(page);
        }
        assertReadBack(packed.toByteArray(), packed.size());
    }

    @Test
    void readsABareBlock() throws IOException {
        byte[] packed = new byte[2 * page.length];
        assertReadBack(packed, new Lz4Compressor().compress(page, 0, page.length, packed, 0, packed.length));
    }
}
