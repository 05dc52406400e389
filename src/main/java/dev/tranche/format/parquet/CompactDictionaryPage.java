package dev.tranche.format.parquet;

import dev.tranche.row.Words;
import java.util.Objects;
import java.util.function.IntFunction;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Dictionary;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.io.api.Binary;

/**
 * Leaves byte values in their page. parquet-java keeps an object for each, several times the page's size, and pyarrow
 * gives every column a dictionary of up to 1 MiB.
 */
final class CompactDictionaryPage extends DictionaryPage {
    private final byte[] content;

    CompactDictionaryPage(byte[] content, int size, Encoding encoding) {
        super(BytesInput.from(content), size, encoding);
        this.content = content;
    }

    @Override
    public Dictionary decode(ColumnDescriptor column) {
        return switch (column.getPrimitiveType().getPrimitiveTypeName()) {
            case BINARY -> variable();
            case FIXED_LEN_BYTE_ARRAY -> fixed(column.getPrimitiveType().getTypeLength());
            case INT96 -> fixed(Long.BYTES + Integer.BYTES);
            default -> super.decode(column);
        };
    }

    private Dictionary fixed(int width) {
        return dictionary(id -> slice(Math.multiplyExact(id, width), width));
    }

    private Dictionary variable() {
        int[] starts = new int[getDictionarySize()];
        for (int id = 1; id < starts.length; id++) {
            starts[id] = starts[id - 1] + Integer.BYTES + Words.intAt(content, starts[id - 1]);
        }
        return dictionary(id -> slice(starts[id] + Integer.BYTES, Words.intAt(content, starts[id])));
    }

    private Binary slice(int start, int length) {
        return Binary.fromConstantByteArray(content, Objects.checkFromIndexSize(start, length, content.length), length);
    }

    private Dictionary dictionary(IntFunction<Binary> entry) {
        return new Dictionary(getEncoding()) {
            @Override
            public int getMaxId() {
                return getDictionarySize() - 1;
            }

            @Override
            public Binary decodeToBinary(int id) {
                return entry.apply(id);
            }
        };
    }
}
