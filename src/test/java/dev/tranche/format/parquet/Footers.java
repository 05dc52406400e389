package dev.tranche.format.parquet;

import dev.tranche.row.Words;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Util;

/** Changes a file's metadata into what other writers, or damage, would leave. */
final class Footers {
    private Footers() {}

    static Path edit(Path file, Consumer<FileMetaData> change) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        int length = Words.intAt(bytes, bytes.length - 8);
        int start = bytes.length - 8 - length;
        FileMetaData footer = Util.readFileMetaData(new ByteArrayInputStream(bytes, start, length));
        change.accept(footer);
        var out = new ByteArrayOutputStream();
        out.write(bytes, 0, start);
        Util.writeFileMetaData(footer, out);
        out.write(Bounds.littleEndian(out.size() - start, Integer.BYTES));
        out.write(FooterWriter.MAGIC);
        return Files.write(file, out.toByteArray());
    }
}
