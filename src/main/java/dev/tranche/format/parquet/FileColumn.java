package dev.tranche.format.parquet;

import dev.tranche.format.Expectation;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.Values;
import java.io.IOException;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReaderImpl;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type.Repetition;
import shaded.parquet.org.apache.thrift.TException;

/**
 * A flat column of a file that is being read.
 *
 * @param chunkIndex its place in each row group, where the parts of nested columns count too
 */
record FileColumn(SchemaElement element, int chunkIndex, Decoding decoding) implements SourceColumn {
    private static final int MOST_COLUMNS = 4096;
    private static final PrimitiveConverter UNUSED = new PrimitiveConverter() {};

    /** Nested columns that the job ignores are left out, so that they cost nothing. */
    static List<SourceColumn> of(FooterReader footer, Expectation expected) throws IOException {
        if (footer.schema().get(0).num_children > MOST_COLUMNS) {
            throw tooMany();
        }
        var columns = new ArrayList<SourceColumn>();
        int chunks = 0;
        for (SchemaNode field : SchemaNode.root(footer.schema()).children()) {
            SchemaElement element = field.element();
            if (field.isLeaf() && !field.isRepeated()) {
                columns.add(new FileColumn(
                        element, chunks, Decoding.of(element, footer.notes(), expected.typeOf(element.name))));
            } else if (!expected.ignores(element.name)) {
                columns.add(new NestedColumn(field, chunks, footer.notes()));
            }
            chunks += (int) field.leaves().count();
        }
        if (columns.isEmpty()) {
            throw new DataRefusedException("it has no column to load.");
        }
        return columns;
    }

    static DataRefusedException tooMany() {
        return new DataRefusedException("it has more than " + MOST_COLUMNS + " columns. Write it again with fewer.");
    }

    @Override
    public Column column() {
        return new Column(element.name, decoding.type(), element.repetition_type != FieldRepetitionType.REQUIRED);
    }

    static ChunkPages pages(FileRange file, ColumnChunk chunk, SchemaElement element) throws IOException, TException {
        if (chunk.isSetFile_path() && !chunk.file_path.isEmpty()) {
            throw new DataRefusedException("its rows are in another file, " + chunk.file_path + ". Load that instead.");
        }
        if (chunk.meta_data.type != element.type) {
            throw mismatch(element);
        }
        return new ChunkPages(file, chunk.meta_data);
    }

    private static IOException mismatch(SchemaElement element) {
        return new IOException("a row group does not match column " + element.name);
    }

    static PrimitiveTypeName physical(SchemaElement element) {
        return element.type == Type.BYTE_ARRAY
                ? PrimitiveTypeName.BINARY
                : PrimitiveTypeName.valueOf(element.type.name());
    }

    @Override
    public Values open(FileRange file, RowGroup group) throws IOException, TException {
        ColumnChunk chunk = group.columns.get(chunkIndex);
        ChunkPages pages = pages(file, chunk, element);
        if (chunk.meta_data.num_values != group.num_rows) {
            throw mismatch(element);
        }
        boolean nullable = column().nullable();
        var type = new PrimitiveType(
                nullable ? Repetition.OPTIONAL : Repetition.REQUIRED,
                physical(element),
                element.type_length,
                element.name);
        var descriptor = new ColumnDescriptor(new String[] {element.name}, type, 0, nullable ? 1 : 0);
        var source = new ColumnReaderImpl(descriptor, pages, UNUSED, null);
        return target -> readValue(source, target);
    }

    private void readValue(ColumnReader source, ColumnVector target) throws IOException {
        int level = source.getCurrentDefinitionLevel();
        if (level == source.getDescriptor().getMaxDefinitionLevel()) {
            try {
                decoding.copier().copy(source, target);
            } catch (DateTimeException noSuchDate) {
                target.addInvalid(String.valueOf(noSuchDate.getMessage()));
            }
        } else if (level == 0) {
            target.addNull();
        } else {
            throw new IOException("column " + element.name + " has a value that is neither present nor NULL");
        }
        source.consume();
    }
}
