package dev.tranche.export;

import dev.tranche.config.Job;
import dev.tranche.config.Mask;
import dev.tranche.config.Output;
import dev.tranche.config.WindowConfig;
import dev.tranche.format.FileFormat;
import dev.tranche.format.csv.CsvRecord;
import dev.tranche.format.parquet.IcebergFiles;
import dev.tranche.plan.Input;
import dev.tranche.plan.Mapping;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.publish.Layout;
import dev.tranche.publish.ObjectNames;
import dev.tranche.quality.RowChecker;
import dev.tranche.row.Column;
import dev.tranche.row.Names;
import dev.tranche.run.RunConnections;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * One of an export's outputs, with its columns settled.
 *
 * @param leftOut source columns that it does not take
 */
public record ExportOutput(ExportTarget target, FileFormat format, List<Mapping> mappings, List<String> leftOut) {
    public Output output() {
        return target.output();
    }

    public static RowChecker checker(List<ExportOutput> outputs, RunConnections connections) {
        return connections.checker(
                outputs.stream().map(ExportOutput::destination).toList());
    }

    public RowChecker.Destination destination() {
        return new RowChecker.Destination(mappings, format);
    }

    /** The columns as the files have them. */
    public List<Column> columns() {
        return mappings.stream()
                .map(mapping -> new Column(
                        mapping.target().name(),
                        format.storedAs(mapping.target().type())))
                .toList();
    }

    /** Empty for a folder. */
    public Map<String, Integer> fieldIds() {
        return format instanceof IcebergFiles files ? files.fieldIds() : Map.of();
    }

    /** Once its table has given the ids of its columns. */
    public ExportOutput withFieldIds(Map<String, Integer> ids) {
        return format instanceof IcebergFiles files
                ? new ExportOutput(target, new IcebergFiles(files.compression(), new TreeMap<>(ids)), mappings, leftOut)
                : this;
    }

    /** Whether its files have {@link WindowColumn#LABEL} after the job's own columns. */
    boolean labelsRows() {
        return fieldIds().size() > mappings.size();
    }

    /** By column, the name that an Iceberg table may know it by. A constant, or a copy of another of its columns, is no column renamed. */
    Map<String, String> formerNames() {
        var names = new HashMap<String, String>();
        for (Mapping mapping : mappings) {
            String was = mapping.config().was();
            boolean isCopy =
                    mappings.stream().anyMatch(other -> other.target().name().equalsIgnoreCase(mapping.origin()));
            names.put(
                    mapping.target().name(),
                    was != null
                            ? was
                            : mapping.input() instanceof Input.Constant
                                    ? ""
                                    : isCopy ? mapping.target().name() : mapping.origin());
        }
        return names;
    }

    /** Empty where the files have none. */
    Optional<CsvRecord> header() {
        return output().format() instanceof Output.Csv csv && csv.header()
                ? Optional.of(CsvRecord.of(csv, Column.names(columns())))
                : Optional.empty();
    }

    public Layout layout(Job job) {
        WindowConfig window = job.window();
        String zone = job.zone().equals(ZoneOffset.UTC) ? "UTC" : job.zone().getId();
        var layout = new Layout(
                format.extension(),
                format instanceof IcebergFiles ? WindowColumn.options(job, this) : format.options(),
                mappings.stream().map(this::field).toList(),
                window == null ? null : new Layout.Windows(window.unit().toString(), zone, window.key()),
                output().hive());
        for (String partition : new ObjectNames(output().folder(), layout).partitions()) {
            if (!Names.matching(partition, columns(), Column::name).isEmpty()) {
                throw new DataRefusedException(
                        output() + " has a column " + partition + ", which readers of a hive layout"
                                + " would replace with the folder's " + partition + "=. Rename it under `columns`.");
            }
        }
        return layout;
    }

    private Layout.Field field(Mapping mapping) {
        Mask mask = mapping.config().mask();
        return new Layout.Field(
                mapping.target().name(),
                format.storedAs(mapping.target().type()).toString(),
                mask == null ? null : mask.id());
    }

    /** All about these outputs that decides their files' bytes, as values whose text can be hashed. */
    public static List<?> settings(List<ExportOutput> outputs, Job job) {
        return outputs.stream()
                .map(each -> List.of(
                        each.output().format(),
                        each.output().mostFileBytes(),
                        each.layout(job),
                        each.fieldIds(),
                        each.mappings()))
                .toList();
    }

    /** With a consumer, new columns mean that its table has changed under the older files. */
    boolean takesNewColumns() {
        return format.isReadByName() && output().consumer() == null;
    }
}
