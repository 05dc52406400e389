package dev.tranche.iceberg;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.UpdatePartitionSpec;
import org.apache.iceberg.expressions.Expressions;

/** Gives a table the schema and the partitions that a run's files have. */
final class TableShape {
    /**
     * Old metadata files hold nothing that the present one lacks, and would grow with the square of the runs. Tranche
     * holds a page and a dictionary of each column while it reads a file that another engine has compacted.
     */
    private static final Map<String, String> PROPERTIES = Map.of(
            TableProperties.FORMAT_VERSION, String.valueOf(IcebergTable.FORMAT_VERSION),
            TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true",
            TableProperties.PARQUET_PAGE_SIZE_BYTES, String.valueOf(128 << 10),
            TableProperties.PARQUET_DICT_SIZE_BYTES, String.valueOf(256 << 10));

    private TableShape() {}

    static void create(IcebergTable table, TableFiles files, String job) {
        Schema schema = files.columns().schema(new Schema());
        var properties = new HashMap<>(PROPERTIES);
        properties.put(Commits.JOB, job);
        table.home().create(schema, files.windows().specFor(schema), properties);
    }

    /** Returns the spec to add the files under, which need not be the one that users have chosen for other writers. */
    static PartitionSpec stage(StagedTable staged, TableFiles files) {
        Schema schema = files.columns().schema(staged.current().schema());
        if (!schema.asStruct().equals(staged.current().schema().asStruct())) {
            staged.change(table -> table.updateSchema(schema));
        }
        PartitionSpec wanted = files.windows().specFor(schema);
        return staged.current().specs().stream()
                .filter(spec -> partsOf(spec).equals(partsOf(wanted)))
                .findFirst()
                .orElseGet(() -> {
                    UpdatePartitionSpec update = staged.table().updateSpec();
                    staged.current().spec().fields().forEach(field -> update.removeField(field.name()));
                    wanted.fields()
                            .forEach(field -> update.addField(
                                    field.name() + "_" + field.sourceId(),
                                    Expressions.transform(schema.findColumnName(field.sourceId()), field.transform())));
                    update.commit();
                    return staged.current().spec();
                });
    }

    private static List<String> partsOf(PartitionSpec spec) {
        return spec.fields().stream()
                .map(field -> field.transform() + " of " + field.sourceId())
                .toList();
    }
}
