package dev.tranche.run;

import dev.tranche.config.Job;
import dev.tranche.config.Output;
import dev.tranche.config.WindowConfig;
import dev.tranche.database.Catalog;
import dev.tranche.database.Databases;
import dev.tranche.database.DbColumn;
import dev.tranche.database.Session;
import dev.tranche.format.FileFormat;
import dev.tranche.format.Formats;
import dev.tranche.plan.ColumnContract;
import dev.tranche.plan.Mapping;
import dev.tranche.plan.Target;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import dev.tranche.row.Names;
import dev.tranche.store.Layout;
import dev.tranche.store.ObjectNames;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;

/**
 * One of an export's outputs, with its columns settled.
 *
 * @param leftOut source columns that it does not take
 */
public record ExportOutput(Output output, FileFormat format, List<Mapping> mappings, List<String> leftOut) {
    /** What a consumer's catalog says, read before the run reserves its connections. */
    record Consumer(String label, List<Target> columns, boolean needsHexPrefix) {
        static Optional<Consumer> of(Output output, Databases databases) {
            if (output.consumer() instanceof Output.ConsumerTable table) {
                try (Session session = databases.open(table.connection())) {
                    var catalog = new Catalog(session);
                    List<Column> columns = DbColumn.plain(catalog.columns(catalog.require(table.table())));
                    boolean binary =
                            columns.stream().anyMatch(column -> column.type().kind() == ColumnType.Kind.BINARY);
                    return Optional.of(new Consumer(
                            "the consumer " + table.table(),
                            columns.stream().map(Target::of).toList(),
                            binary && session.dialect().needsHexPrefix()));
                }
            }
            return output.consumer() instanceof Output.ConsumerColumns listed
                    ? Optional.of(new Consumer(
                            "the consumer of " + output,
                            listed.names().stream().map(Target::named).toList(),
                            false))
                    : Optional.empty();
        }
    }

    static ExportOutput of(Output output, Optional<Consumer> consumer, ColumnContract contract) {
        List<Mapping> mappings = consumer.map(wanted -> contract.fit(wanted.columns(), wanted.label()))
                .orElseGet(() -> contract.inSourceOrder(output.toString()));
        FileFormat format = Formats.of(
                output.format(), consumer.filter(Consumer::needsHexPrefix).isPresent());
        return new ExportOutput(output, format, mappings, contract.leftOut(mappings));
    }

    /** The columns as the files have them. */
    public List<Column> columns() {
        return mappings.stream()
                .map(mapping -> new Column(
                        mapping.target().name(),
                        format.storedAs(mapping.target().type())))
                .toList();
    }

    Layout layout(Job job) {
        WindowConfig window = job.window();
        String zone = job.zone().equals(ZoneOffset.UTC) ? "UTC" : job.zone().getId();
        var layout = new Layout(
                format.extension(),
                format.options(),
                columns().stream()
                        .map(column ->
                                new Layout.Field(column.name(), column.type().toString()))
                        .toList(),
                window == null ? null : new Layout.Windows(window.unit().toString(), zone, window.key()),
                output.hive());
        for (String partition : new ObjectNames(output.folder(), layout).partitions()) {
            if (!Names.matching(partition, columns(), Column::name).isEmpty()) {
                throw new DataRefusedException(
                        output + " has a column " + partition + ", which readers of a hive layout"
                                + " would replace with the folder's " + partition + "=. Rename it under `columns`.");
            }
        }
        return layout;
    }

    /** With a consumer, new columns mean that its table has changed under the older files. */
    boolean takesNewColumns() {
        return format.isReadByName() && output.consumer() == null;
    }
}
