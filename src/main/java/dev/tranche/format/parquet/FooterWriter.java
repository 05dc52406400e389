package dev.tranche.format.parquet;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.TypeDefinedOrder;
import org.apache.parquet.format.Util;
import shaded.parquet.org.apache.thrift.TException;
import shaded.parquet.org.apache.thrift.protocol.TCompactProtocol;
import shaded.parquet.org.apache.thrift.protocol.TProtocol;
import shaded.parquet.org.apache.thrift.transport.TIOStreamTransport;

/**
 * Collects and writes a file's metadata. parquet-java's {@code ParquetFileWriter} would keep about 900 bytes for each
 * column of each row group until the file ends, and would give wall time the annotation for UTC.
 */
final class FooterWriter {
    static final byte[] MAGIC = "PAR1".getBytes(US_ASCII);

    /** In the form that parquet-java must parse to trust statistics. Not the release, which would change every file. */
    private static final String CREATED_BY = "tranche version 1.0.0 (build 1)";

    private final List<StoredColumn> columns;
    private final List<RowGroup> groups = new ArrayList<>();
    private long rows;
    private long memoryBytes;

    /** A tenth of the size of the objects that it stands for. */
    private static final class EncodedRowGroup extends RowGroup {
        private static final long serialVersionUID = 1L;

        private final byte[] encoded;

        EncodedRowGroup(byte[] encoded) {
            this.encoded = encoded;
        }

        @Override
        public void write(TProtocol protocol) throws TException {
            protocol.getTransport().write(encoded);
        }
    }

    private static final class CountingStream extends OutputStream {
        private final OutputStream out;
        private int count;

        CountingStream(OutputStream out) {
            this.out = out;
        }

        @Override
        public void write(int value) throws IOException {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int start, int length) throws IOException {
            count = Math.addExact(count, length);
            out.write(bytes, start, length);
        }
    }

    FooterWriter(List<StoredColumn> columns) {
        this.columns = columns;
    }

    long memoryBytes() {
        return memoryBytes;
    }

    void add(RowGroup group) throws IOException {
        var encoded = new ByteArrayOutputStream();
        try {
            group.write(new TCompactProtocol(new TIOStreamTransport(encoded)));
        } catch (TException e) {
            throw new IOException(e);
        }
        groups.add(new EncodedRowGroup(encoded.toByteArray()));
        rows += group.num_rows;
        memoryBytes += encoded.size();
    }

    void writeTo(OutputStream out) throws IOException {
        var schema = new ArrayList<SchemaElement>();
        schema.add(new SchemaElement("schema").setNum_children(columns.size()));
        for (StoredColumn column : columns) {
            schema.add(column.element());
        }
        var footer = new FileMetaData(1, schema, rows, groups)
                .setCreated_by(CREATED_BY)
                .setColumn_orders(Collections.nCopies(columns.size(), ColumnOrder.TYPE_ORDER(new TypeDefinedOrder())));
        var counted = new CountingStream(out);
        Util.writeFileMetaData(footer, counted);
        out.write(Bounds.littleEndian(counted.count, Integer.BYTES));
        out.write(MAGIC);
    }
}
