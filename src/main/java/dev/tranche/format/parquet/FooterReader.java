package dev.tranche.format.parquet;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.tranche.problem.DataRefusedException;
import dev.tranche.row.Words;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.jspecify.annotations.Nullable;
import shaded.parquet.org.apache.thrift.TException;
import shaded.parquet.org.apache.thrift.protocol.TCompactProtocol;
import shaded.parquet.org.apache.thrift.protocol.TField;
import shaded.parquet.org.apache.thrift.protocol.TProtocol;
import shaded.parquet.org.apache.thrift.protocol.TProtocolUtil;
import shaded.parquet.org.apache.thrift.transport.TIOStreamTransport;

/** A file's metadata. Row groups are decoded one at a time, since all of them together can outgrow the heap. */
final class FooterReader {
    private static final byte[] ENCRYPTED_MAGIC = "PARE".getBytes(US_ASCII);
    private static final int MAGIC_BYTES = FooterWriter.MAGIC.length;
    private static final int TAIL_BYTES = Integer.BYTES + MAGIC_BYTES;
    private static final int MOST_BYTES = 256 << 20;
    private static final int MOST_STRING_BYTES = 16 << 20;
    private static final int MOST_LIST_ITEMS = 1 << 20;
    private static final int MOST_FIELDS = 64 * 1024;
    private static final int MOST_NOTES = 10_000;
    private static final int LONGEST_NOTE = 200;

    // Type codes of Thrift, whose class for them is left out of the shaded jar.
    private static final byte STOP = 0;
    private static final byte STRUCT = 12;

    private final FileRange footer;
    private final List<SchemaElement> schema = new ArrayList<>();
    private final Map<String, String> notes = new HashMap<>();
    private long rowsLeft;
    private int groupsLeft;
    private long nextGroupAt;

    FooterReader(FileRange file) throws IOException, TException {
        footer = locate(file);
        TProtocol protocol = protocol(footer);
        protocol.readStructBegin();
        for (TField field = protocol.readFieldBegin(); field.type != STOP; field = protocol.readFieldBegin()) {
            read(field, protocol);
        }
        if (schema.isEmpty()) {
            throw new IOException("its footer has no schema");
        }
    }

    private static FileRange locate(FileRange file) throws IOException {
        long size = file.remaining();
        if (size == 0) {
            throw new DataRefusedException("it is empty. Send it again.");
        }
        byte[] head = file.part(0, size).readNBytes(MAGIC_BYTES);
        if (Arrays.equals(head, ENCRYPTED_MAGIC)) {
            throw encrypted();
        }
        if (!Arrays.equals(head, FooterWriter.MAGIC)) {
            throw new DataRefusedException(
                    "it is not a Parquet file, which would begin with PAR1. Check its name and format.");
        }
        byte[] tail = size < MAGIC_BYTES + TAIL_BYTES
                ? new byte[TAIL_BYTES]
                : file.part(size - TAIL_BYTES, TAIL_BYTES).take(TAIL_BYTES);
        byte[] magic = Arrays.copyOfRange(tail, Integer.BYTES, TAIL_BYTES);
        if (Arrays.equals(magic, ENCRYPTED_MAGIC)) {
            throw encrypted();
        }
        if (!Arrays.equals(magic, FooterWriter.MAGIC)) {
            throw new DataRefusedException("it is cut off before its footer. Send it again once it is complete.");
        }
        long length = Integer.toUnsignedLong(Words.intAt(tail, 0));
        FileRange footer = file.part(size - TAIL_BYTES - length, length);
        if (length > MOST_BYTES) {
            throw new DataRefusedException(
                    "its footer is over " + (MOST_BYTES >> 20) + " MiB. Split it into smaller files.");
        }
        return footer;
    }

    private static DataRefusedException encrypted() {
        return new DataRefusedException("it is encrypted. Write it again without encryption.");
    }

    /** Refuses the lengths that damage produces before it allocates them. */
    static TProtocol protocol(FileRange bytes) throws TException {
        return new TCompactProtocol(new TIOStreamTransport(bytes), MOST_STRING_BYTES, MOST_LIST_ITEMS);
    }

    private void read(TField field, TProtocol protocol) throws TException {
        FileMetaData._Fields name = FileMetaData._Fields.findByThriftId(field.id);
        if (name == FileMetaData._Fields.SCHEMA) {
            readSchema(protocol);
        } else if (name == FileMetaData._Fields.NUM_ROWS) {
            rowsLeft = protocol.readI64();
        } else if (name == FileMetaData._Fields.ROW_GROUPS) {
            groupsLeft = protocol.readListBegin().size;
            nextGroupAt = footer.position();
            for (int i = 0; i < groupsLeft; i++) {
                TProtocolUtil.skip(protocol, STRUCT);
            }
            protocol.readListEnd();
        } else if (name == FileMetaData._Fields.KEY_VALUE_METADATA) {
            readNotes(protocol);
        } else if (name == FileMetaData._Fields.ENCRYPTION_ALGORITHM) {
            throw encrypted();
        } else {
            TProtocolUtil.skip(protocol, field.type);
        }
    }

    private void readSchema(TProtocol protocol) throws TException {
        int count = protocol.readListBegin().size;
        if (count > MOST_FIELDS) {
            throw FileColumn.tooMany();
        }
        for (int i = 0; i < count; i++) {
            var element = new SchemaElement();
            element.read(protocol);
            schema.add(element);
        }
        protocol.readListEnd();
    }

    private void readNotes(TProtocol protocol) throws TException {
        for (int left = protocol.readListBegin().size; left > 0; left--) {
            var note = new KeyValue();
            note.read(protocol);
            String value = Objects.requireNonNullElse(note.value, "");
            if (note.key.equals(ArrowDurations.FOOTER_KEY)
                    || (notes.size() < MOST_NOTES && note.key.length() + value.length() <= LONGEST_NOTE)) {
                notes.put(note.key, value);
            }
        }
        protocol.readListEnd();
    }

    /** The writer's keys and values, without the long ones but Arrow's. Those are schemas in its own form. */
    Map<String, String> notes() {
        return notes;
    }

    /** The root, then the tree of fields, depth first. */
    List<SchemaElement> schema() {
        return schema;
    }

    @Nullable
    RowGroup nextRowGroup() throws IOException, TException {
        if (groupsLeft == 0) {
            if (rowsLeft != 0) {
                throw new IOException("its row groups do not add up to its row count");
            }
            return null;
        }
        FileRange bytes = footer.part(nextGroupAt, footer.position() - nextGroupAt);
        var group = new RowGroup();
        group.read(protocol(bytes));
        nextGroupAt = bytes.position();
        groupsLeft--;
        rowsLeft -= group.num_rows;
        return group;
    }
}
