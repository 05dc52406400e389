package dev.tranche.export;

import dev.tranche.config.Output;
import dev.tranche.config.StoreConfig;
import dev.tranche.config.TableName;
import dev.tranche.database.Catalog;
import dev.tranche.database.Databases;
import dev.tranche.database.DbColumn;
import dev.tranche.database.Session;
import dev.tranche.database.external.ExternalTables;
import dev.tranche.format.Formats;
import dev.tranche.iceberg.IcebergTable;
import dev.tranche.plan.ColumnContract;
import dev.tranche.plan.Mapping;
import dev.tranche.plan.Target;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.publish.Destination;
import dev.tranche.publish.PublishedFolder;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import dev.tranche.run.JobContext;
import dev.tranche.run.Spool;
import dev.tranche.store.Store;
import dev.tranche.store.Stores;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.camel.CamelContext;

/**
 * An output's folder and consumer as they are found, before the run reserves its connections.
 *
 * @param needsHexPrefix whether the consumer has binary columns that it would misread without {@code \x}
 * @param misreadings where the way that the consumer reads its files disagrees with the output
 * @param fieldIds those of an Iceberg table, for a worker, which is told them and never looks at the table
 */
public record ExportTarget(
        Output output,
        Destination folder,
        Optional<Wanted> consumer,
        boolean needsHexPrefix,
        List<String> misreadings,
        Map<String, Integer> fieldIds) {
    public ExportTarget(
            Output output,
            Destination folder,
            Optional<Wanted> consumer,
            boolean needsHexPrefix,
            List<String> misreadings) {
        this(output, folder, consumer, needsHexPrefix, misreadings, Map.of());
    }

    /** An ordered column list, and whose it is. */
    public record Wanted(String label, List<Target> columns) {}

    public static List<ExportTarget> survey(JobContext context, CamelContext camel) {
        var stores = new HashMap<StoreConfig, Store>();
        context.cleanUps().add(() -> stores.values().forEach(Store::close));
        return context.job().outputs().stream()
                .map(output -> {
                    Store store = stores.computeIfAbsent(output.store(), config -> Stores.open(config, camel));
                    return of(
                            output,
                            find(store, output, context.workspace().databases(), context.spool()),
                            context.workspace().databases());
                })
                .toList();
    }

    public static Destination find(Store store, Output output, Databases databases, Spool spool) {
        return output.format() instanceof Output.Iceberg
                ? IcebergTable.find(store, output, databases, spool::newFile)
                : PublishedFolder.read(store, output);
    }

    public static ExportTarget of(Output output, Destination folder, Databases databases) {
        if (output.consumer() instanceof Output.ConsumerTable table) {
            try (Session session = databases.open(table.connection())) {
                var catalog = new Catalog(session);
                TableName name = catalog.require(table.table());
                List<Column> columns = DbColumn.plain(catalog.columns(name));
                boolean binary =
                        columns.stream().anyMatch(column -> column.type().kind() == ColumnType.Kind.BINARY);
                var wanted = new Wanted(
                        "the consumer " + table.table(),
                        columns.stream().map(Target::of).toList());
                return new ExportTarget(
                        output,
                        folder,
                        Optional.of(wanted),
                        binary && session.dialect().needsHexPrefix(),
                        ExternalTables.misreadings(session, name, columns, output.format()));
            }
        }
        Optional<Wanted> listed = output.consumer() instanceof Output.ConsumerColumns given
                ? Optional.of(new Wanted(
                        "the consumer of " + output,
                        given.names().stream().map(Target::named).toList()))
                : Optional.empty();
        return new ExportTarget(output, folder, listed, false, List.of());
    }

    void refuseMisreading() {
        if (!misreadings.isEmpty()) {
            throw new DataRefusedException(output + " would be misread by "
                    + consumer.orElseThrow().label() + ":\n  " + String.join("\n  ", misreadings)
                    + "\nChange the output's `csv` options, or the table: `tranche ddl` prints one that fits.");
        }
    }

    ExportOutput fit(ColumnContract contract, Optional<Wanted> wanted) {
        List<Mapping> mappings = wanted.map(list -> contract.fit(list.columns(), list.label()))
                .orElseGet(() -> contract.inSourceOrder(output.toString()));
        return new ExportOutput(this, Formats.of(output.format(), needsHexPrefix), mappings, contract.leftOut(mappings))
                .withFieldIds(fieldIds);
    }
}
