package dev.tranche.format.xlsx;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tranche.format.ReadRequest;
import dev.tranche.problem.OperationFailedException;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.IntFunction;
import javax.xml.stream.XMLStreamException;
import org.jspecify.annotations.Nullable;

/**
 * The texts that a workbook's cells refer to by number. A large sheet has millions, so they lie on disk.
 *
 * @param ends where each of {@code texts} ends
 */
record SharedStrings(Path texts, Path ends) {
    private static final int MOST_BYTES = 1 << 30;

    static SharedStrings store(ReadRequest request, @Nullable Part part) throws IOException, XMLStreamException {
        var strings =
                new SharedStrings(request.scratch().newFile(), request.scratch().newFile());
        try (DataOutputStream texts = output(strings.texts);
                DataOutputStream ends = output(strings.ends)) {
            while (part != null && skipTo("si", part)) {
                texts.write(part.richText("si").getBytes(UTF_8));
                ends.writeInt(texts.size());
                if (Math.max(texts.size(), ends.size()) > MOST_BYTES) {
                    throw request.refusal("its texts are over the limit of 1 GiB. Split it, or send it as CSV.");
                }
            }
        }
        return strings;
    }

    private static boolean skipTo(String wanted, Part part) throws IOException, XMLStreamException {
        String element = part.next();
        while (element != null && !element.equals(wanted)) {
            element = part.next();
        }
        return element != null;
    }

    private static DataOutputStream output(Path file) throws IOException {
        return new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(file), 64 * 1024));
    }

    /** A number that is no text's is an {@link IndexOutOfBoundsException}. */
    IntFunction<String> open() {
        ByteBuffer bytes = map(texts);
        IntBuffer offsets = map(ends).asIntBuffer();
        return number -> {
            int start = number == 0 ? 0 : offsets.get(number - 1);
            byte[] text = new byte[offsets.get(number) - start];
            bytes.get(start, text);
            return new String(text, UTF_8);
        };
    }

    private static ByteBuffer map(Path file) {
        try (FileChannel channel = FileChannel.open(file)) {
            return channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size());
        } catch (IOException e) {
            throw OperationFailedException.cannot("read " + file, e);
        }
    }
}
