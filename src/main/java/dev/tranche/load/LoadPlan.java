package dev.tranche.load;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.CsvInput;
import dev.tranche.config.Job;
import dev.tranche.config.LoadConfig;
import dev.tranche.config.Mask;
import dev.tranche.config.Source;
import dev.tranche.config.TableName;
import dev.tranche.database.Catalog;
import dev.tranche.database.DbColumn;
import dev.tranche.database.TargetTable;
import dev.tranche.plan.ColumnContract;
import dev.tranche.plan.Mapping;
import dev.tranche.plan.Target;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.quality.RowChecker;
import dev.tranche.run.JobContext;
import dev.tranche.run.RunConnections;
import dev.tranche.source.FileSlice;
import dev.tranche.source.InputFile;
import dev.tranche.source.Slice;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * All that a load will do, worked out without writing anything.
 *
 * @param key what identifies a row, in the target's spelling; empty where the mode needs none
 * @param leftOut a source table's columns that the target does not take
 */
public record LoadPlan(
        TargetTable target, List<String> key, List<Slice> slices, Optional<LoadWindows> windows, List<String> leftOut) {
    /** The part of a plan that hangs on the target alone. */
    record Destination(JobContext context, RunConnections connections, TargetTable target, List<String> key) {
        static Destination find(JobContext context, RunConnections connections) {
            LoadConfig load = requireNonNull(context.job().load());
            TargetTable target = TargetTable.find(connections.session(load.connection()), load.table());
            List<String> key = load.key().stream()
                    .map(name -> target.column(name, "load.key").name())
                    .toList();
            if (key.isEmpty()
                    && (load.mode() == LoadConfig.Mode.MERGE || load.mode() == LoadConfig.Mode.REPLACE_WINDOW)) {
                key = target.primaryKey();
            }
            if (key.isEmpty() && load.deleteMissing()) {
                refuseToReplace(target);
                Job job = context.job();
                return find(context.of(job.loading(load.replacing(job.window() != null))), connections);
            }
            if (key.isEmpty() && load.mode() == LoadConfig.Mode.MERGE) {
                throw new ConfigException(target.name() + " has no primary key, so a merge needs `load.key`.");
            }
            if (load.mode().deletes()) {
                refuseCascade(load, target);
            }
            return new Destination(context, connections, target, key);
        }

        private boolean merges() {
            return requireNonNull(context.job().load()).mode() == LoadConfig.Mode.MERGE;
        }

        List<Mapping> fit(ColumnContract contract) {
            List<Target> targets = target.columns().stream()
                    .filter(column -> column.filling() != DbColumn.Filling.GENERATED)
                    .map(column -> {
                        // A NULL key matches nothing, so its row would be inserted again by every merge.
                        boolean mergeKey = merges() && key.contains(column.name());
                        return new Target(
                                column.name(),
                                column.type(),
                                column.column().nullable() && !mergeKey,
                                !mergeKey
                                        && (column.filling() == DbColumn.Filling.DEFAULT
                                                // One that the source has dropped stays, and is left alone.
                                                || (requireNonNull(context.job().load())
                                                                .create()
                                                        && column.column().nullable())),
                                column.typeName());
                    })
                    .toList();
            List<Mapping> mappings = contract.fit(targets, "the target " + target.name());
            if (mappings.isEmpty()) {
                throw new DataRefusedException("The source has none of the columns of " + target.name() + ".");
            }
            for (Mapping mapping : mappings) {
                if (mapping.config().mask() instanceof Mask.Redact
                        && key.contains(mapping.target().name())) {
                    throw new ConfigException(mapping.target().name()
                            + " is part of the key, so `mask: redact` would make one row of many. Use `mask: hmac`.");
                }
            }
            return mappings;
        }

        RowChecker checker(List<Mapping> mappings) {
            return connections.checker(List.of(
                    new RowChecker.Destination(mappings, target.session().dialect())));
        }

        FileSlice.Opener opener(CsvInput options) {
            return FileSlice.Opener.forTable(context, options, target.columns());
        }

        List<Slice> slices(Source.FilePattern source, List<InputFile> files) {
            FileSlice.Opener opener = opener(source.csv());
            return files.stream()
                    .<Slice>map(file -> new FileSlice(
                            file,
                            opener,
                            checker(FileSlice.fit(file, opener, context.job().columns(), this::fit))))
                    .toList();
        }

        LoadPlan plan(List<Slice> files, Optional<LoadWindows> windows) {
            return new LoadPlan(target, key, files, windows, List.of());
        }
    }

    /** The job asked for a merge, and with no key would be given a replace. */
    private static void refuseToReplace(TargetTable target) {
        String harm = new Catalog(target.session()).isView(target.name())
                ? "empty the columns that this view does not show"
                : target.cascadesTo().stream()
                        .filter(child -> !child.equals(target.name()))
                        .findFirst()
                        .map(child -> "cascade to " + child)
                        .orElse("");
        if (!harm.isEmpty()) {
            throw new ConfigException(
                    target.name() + " has no primary key, and replacing its rows would " + harm + ". Set `load.key`.");
        }
    }

    private static void refuseCascade(LoadConfig load, TargetTable target) {
        List<TableName> reached = target.cascadesTo().stream()
                .filter(child -> load.mode() != LoadConfig.Mode.REPLACE || !child.equals(target.name()))
                .toList();
        if (!reached.isEmpty()) {
            throw new ConfigException("`mode: " + load.mode() + "` deletes rows of " + target.name()
                    + ", and a foreign key would cascade that to " + reached.get(0) + ". Use `mode: merge`.");
        }
    }

    /** For {@code check}, which runs no {@code before} statement and reads no receipt. */
    public static LoadPlan preview(JobContext context, RunConnections connections) {
        Destination destination = Destination.find(context, connections);
        SharedTarget.refuse(context, destination.target(), List::of);
        if (!(context.job().source() instanceof Source.FilePattern source)) {
            return TablePlan.of(destination).plan();
        }
        List<Slice> files = destination.slices(
                source,
                FileInput.withoutEarlierVersions(
                                InputFile.find(context, source),
                                source,
                                InputFile.modeOf(requireNonNull(context.job().load())))
                        .stream()
                        .map(path -> InputFile.hash(path, List.of()))
                        .toList());
        if (context.job().window() == null || files.isEmpty()) {
            return destination.plan(files, Optional.empty());
        }
        var byDate = new FileWindows(
                context.job(), destination.target(), files, source.several() == Source.Several.VERSIONS, Set.of());
        return destination.plan(byDate.slices(), Optional.of(byDate.all()));
    }
}
