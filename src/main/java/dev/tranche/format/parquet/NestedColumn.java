package dev.tranche.format.parquet;

import static java.util.Objects.requireNonNull;

import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import dev.tranche.row.Values;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.parquet.avro.AvroReadSupport;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.hadoop.api.ReadSupport;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Type.Repetition;
import org.apache.parquet.schema.Types;
import shaded.parquet.org.apache.thrift.TException;

/**
 * A list, map or struct, as JSON text. parquet-avro assembles each value. Avro cannot have every name, key or type that
 * Parquet has, so it is shown only plain records and lists with the same levels, and {@link NestedJson} restores the rest.
 */
final class NestedColumn implements SourceColumn {
    private static final int INT96_BYTES = 12;

    private final SchemaNode node;
    private final int firstChunk;
    private final NestedJson json;
    private final MessageType schema;
    private int named;

    NestedColumn(SchemaNode node, int firstChunk, Map<String, String> footer) {
        this.node = node;
        this.firstChunk = firstChunk;
        json = new NestedJson(node, footer);
        schema = new MessageType("row", plain(node));
    }

    /** Groups that are required add no level, so a repeated field can be wrapped as a list. */
    private Type plain(SchemaNode field) {
        String name = "f" + named++;
        if (!field.isRepeated()) {
            return plain(
                    field,
                    field.element().repetition_type == FieldRepetitionType.REQUIRED
                            ? Repetition.REQUIRED
                            : Repetition.OPTIONAL,
                    name);
        }
        return Types.requiredGroup()
                .as(LogicalTypeAnnotation.listType())
                .addField(new GroupType(Repetition.REPEATED, "list", plain(field, Repetition.REQUIRED, "element")))
                .named(name);
    }

    private Type plain(SchemaNode field, Repetition repetition, String name) {
        if (!field.isLeaf()) {
            return new GroupType(
                    repetition, name, field.children().stream().map(this::plain).toList());
        }
        PrimitiveTypeName physical = FileColumn.physical(field.element());
        return physical == PrimitiveTypeName.INT96
                ? new PrimitiveType(repetition, PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY, INT96_BYTES, name)
                : new PrimitiveType(repetition, physical, field.element().type_length, name);
    }

    @Override
    public Column column() {
        return new Column(
                node.element().name, ColumnType.OTHER, node.element().repetition_type == FieldRepetitionType.OPTIONAL);
    }

    @Override
    public Values open(FileRange file, RowGroup group) throws IOException, TException {
        var pages = new HashMap<ColumnDescriptor, PageReader>();
        List<SchemaNode> leaves = node.leaves().toList();
        for (ColumnDescriptor leaf : schema.getColumns()) {
            int place = pages.size();
            pages.put(
                    leaf,
                    FileColumn.pages(
                            file,
                            group.columns.get(firstChunk + place),
                            leaves.get(place).element()));
        }
        var settings = new PlainParquetConfiguration(
                Map.of("parquet.avro.add-list-element-records", "false", AvroReadSupport.AVRO_COMPATIBILITY, "false"));
        RecordReader<GenericRecord> rows = new ColumnIOFactory()
                .getColumnIO(schema)
                .getRecordReader(
                        new PageReadStore() {
                            @Override
                            public PageReader getPageReader(ColumnDescriptor leaf) {
                                return requireNonNull(pages.get(leaf));
                            }

                            @Override
                            public long getRowCount() {
                                return group.num_rows;
                            }
                        },
                        new AvroReadSupport<GenericRecord>(new GenericData())
                                .prepareForRead(
                                        settings, Map.of(), schema, new ReadSupport.ReadContext(schema, Map.of())));
        return target -> json.add(rows.read().get(0), target);
    }
}
