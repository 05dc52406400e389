package dev.tranche.format.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tranche.row.ByteSink;
import dev.tranche.row.ColumnType;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.util.HexFormat;
import java.util.UUID;
import org.apache.parquet.io.api.Binary;

final class TextDecodings {
    private TextDecodings() {}

    static Decoding binary() {
        return new Decoding(ColumnType.BINARY, (source, target) -> {
            append(source.getBinary(), target.nextValue());
            target.endValue();
        });
    }

    static Decoding uuid() {
        return new Decoding(ColumnType.OTHER, (source, target) -> {
            ByteBuffer bytes = ByteBuffer.wrap(source.getBinary().getBytesUnsafe());
            target.addText(new UUID(bytes.getLong(), bytes.getLong()).toString());
        });
    }

    static Decoding utf8(ColumnType type) {
        CharsetDecoder decoder = UTF_8.newDecoder();
        return new Decoding(type, (source, target) -> {
            ByteSink text = target.nextValue();
            int start = append(source.getBinary(), text);
            if (isAscii(text, start) || isValid(from(text, start), decoder)) {
                target.endValue();
            } else {
                String escaped = escaped(from(text, start), decoder);
                text.truncate(start);
                target.addInvalid(escaped);
            }
        });
    }

    /** Returns where the value starts. */
    private static int append(Binary value, ByteSink out) {
        int start = out.extend(value.length());
        value.toByteBuffer().get(out.array(), start, value.length());
        return start;
    }

    private static ByteBuffer from(ByteSink text, int start) {
        return ByteBuffer.wrap(text.array(), start, text.size() - start);
    }

    private static boolean isAscii(ByteSink text, int start) {
        byte[] bytes = text.array();
        int all = 0;
        for (int i = start; i < text.size(); i++) {
            all |= bytes[i];
        }
        return all >= 0;
    }

    private static boolean isValid(ByteBuffer bytes, CharsetDecoder decoder) {
        return !decoder.reset()
                .decode(bytes, CharBuffer.allocate(bytes.remaining()), true)
                .isError();
    }

    /** Spells each stray byte as {@code \xNN}, where a replacement character would lose it. */
    private static String escaped(ByteBuffer bytes, CharsetDecoder decoder) {
        CharBuffer text = CharBuffer.allocate(4 * bytes.remaining());
        while (decoder.reset().decode(bytes, text, true).isError()) {
            text.put("\\x").put(HexFormat.of().toHexDigits(bytes.get()));
        }
        return text.flip().toString();
    }
}
