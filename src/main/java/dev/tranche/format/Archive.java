package dev.tranche.format;

import dev.tranche.problem.DataRefusedException;
import dev.tranche.problem.OperationFailedException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/** A zip file or a workbook. It is held to the limits before anything is unpacked, and to its own word while it is. */
public final class Archive implements AutoCloseable {
    static final int MOST_ENTRIES = 10_000;

    /** Deflate cannot do much better than 1,000, and columns that are mostly blanks reach about 300. */
    static final int MOST_RATIO = 500;

    private static final long ALWAYS_ALLOWED_BYTES = 16 << 20;

    private final ReadRequest request;
    private final ZipFile zip;

    public Archive(ReadRequest request) {
        this.request = request;
        try {
            // Names that are not marked as UTF-8 are in some code page, and this one can decode any bytes.
            zip = new ZipFile(request.file().toFile(), StandardCharsets.ISO_8859_1);
        } catch (IOException e) {
            throw damaged(e);
        }
        if (zip.size() > MOST_ENTRIES) {
            throw closing(request.refusal("it has over " + MOST_ENTRIES + " entries. Send them in several archives."));
        }
        double unpacked = zip.stream().mapToDouble(ZipEntry::getSize).sum();
        if (unpacked
                > Math.max(
                        ALWAYS_ALLOWED_BYTES,
                        MOST_RATIO * request.file().toFile().length())) {
            throw closing(request.refusal("it would unpack to over " + MOST_RATIO
                    + " times its size, which is the limit. If it is sound, unpack it first."));
        }
    }

    private DataRefusedException closing(DataRefusedException refusal) {
        close();
        return refusal;
    }

    static boolean isWorkbook(ReadRequest request) {
        try (var archive = new Archive(request)) {
            return archive.find("[Content_Types].xml").isPresent()
                    || archive.find("xl/workbook.xml").isPresent();
        }
    }

    List<? extends ZipEntry> entries() {
        return zip.stream().filter(entry -> !entry.isDirectory()).toList();
    }

    public Optional<ZipEntry> find(String name) {
        return zip.stream()
                .filter(entry -> entry.getName().equalsIgnoreCase(name))
                .map(ZipEntry.class::cast)
                .findFirst();
    }

    /** The JDK checks neither the length nor the checksum of an entry. */
    public InputStream open(ZipEntry entry) throws IOException {
        return new CheckedInputStream(zip.getInputStream(entry), new CRC32()) {
            private long left = entry.getSize();

            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
            }

            @Override
            public int read(byte[] bytes, int start, int length) throws IOException {
                int count = super.read(bytes, start, length);
                left -= Math.max(0, count);
                if (left < 0 || (count < 0 && (left > 0 || getChecksum().getValue() != entry.getCrc()))) {
                    throw new ZipException(
                            entry.getName() + " does not have the size and checksum that are stated for it");
                }
                return count;
            }
        };
    }

    public DataRefusedException damaged(Exception cause) {
        String reason = String.valueOf(cause.getMessage()).lines().findFirst().orElse("");
        return request.refusal(
                reason.matches(".*(encrypted|compression method).*")
                        ? "it is a zip with a password, or packed by another method than deflate. Unpack it first."
                        : "it is a zip or workbook that is cut off or corrupt (" + reason
                                + "). Write or send it again.");
    }

    @Override
    public void close() {
        try {
            zip.close();
        } catch (IOException e) {
            throw OperationFailedException.cannot("close " + request.file(), e);
        }
    }
}
