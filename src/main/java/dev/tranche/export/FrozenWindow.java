package dev.tranche.export;

import dev.tranche.config.ColumnConfig;
import dev.tranche.config.Mask;
import dev.tranche.plan.ColumnContract;
import dev.tranche.plan.Input;
import dev.tranche.plan.Mapping;
import dev.tranche.plan.Target;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.problem.Suggestions;
import dev.tranche.publish.Layout;
import dev.tranche.publish.Manifest;
import dev.tranche.publish.Publication;
import dev.tranche.quality.RowChecker;
import dev.tranche.quality.SourceRows;
import dev.tranche.row.Batch;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import dev.tranche.row.Names;
import dev.tranche.row.Window;
import dev.tranche.run.JobContext;
import dev.tranche.run.Run;
import dev.tranche.source.Slice;
import dev.tranche.store.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A frozen window in a rebuild. The source may have been purged of its rows, so they come from its retired files.
 *
 * @param old the layout that those files have
 */
public record FrozenWindow(ExportFolder folder, Window window, Layout old, RowChecker checker) {
    /** Refuses, before anything is retired, a new layout that the old files cannot fill. */
    static List<FrozenWindow> plan(JobContext context, ExportFolder folder) {
        Manifest manifest = folder.state().manifest();
        var windows = new ArrayList<FrozenWindow>();
        for (Manifest.FrozenFiles frozenFiles : manifest.converting()) {
            if (!Objects.equals(frozenFiles.layout().window(), manifest.layout().window())) {
                throw new DataRefusedException(folder.output().output() + " has frozen windows ("
                        + Suggestions.some(frozenFiles.objects().keySet())
                        + "), which cannot be cut anew. Export the new windows to another folder, or remove `freeze-before` if the"
                        + " source still has their rows.");
            }
            var checker = new RowChecker(
                    List.of(new RowChecker.Destination(
                            mappings(context, folder.output(), frozenFiles.layout()),
                            folder.output().format())),
                    context.job().zone(),
                    unused -> List.of());
            for (String name : frozenFiles.objects().keySet()) {
                windows.add(new FrozenWindow(folder, Window.named(name), frozenFiles.layout(), checker));
            }
        }
        return windows;
    }

    private static List<Mapping> mappings(JobContext context, ExportOutput output, Layout old) {
        List<Column> had = PublishedRows.of(old).columns();
        var columns = new ArrayList<ColumnConfig>();
        var lacking = new ArrayList<String>();
        for (Mapping mapping : output.mappings()) {
            String name = mapping.target().name();
            ColumnConfig config = mapping.config();
            Optional<ColumnConfig.Origin> origin = Stream.of(name, config.was(), mapping.origin())
                    .filter(Objects::nonNull)
                    .flatMap(either -> Names.matching(either, had, Column::name).stream())
                    .<ColumnConfig.Origin>map(column -> new ColumnConfig.From(column.name()))
                    .findFirst()
                    .or(() -> Optional.of(config.origin()).filter(ColumnConfig.Constant.class::isInstance));
            if (origin.isEmpty()) {
                lacking.add(name);
            }
            columns.add(new ColumnConfig(
                            name,
                            origin.orElse(new ColumnConfig.Constant(null, ColumnType.TEXT)),
                            config.type(),
                            config.rounding(),
                            false)
                    .masked(origin.flatMap(from -> maskLeftToApply(output, mapping, from, old))
                            .orElse(null)));
        }
        var contract = new ColumnContract(had, List.of(), columns, List.of());
        List<Mapping> mappings = contract.fit(
                output.mappings().stream().map(Mapping::target).map(Target::of).toList(),
                "the new layout, for the frozen windows of " + output.output());
        List<String> dropped = contract.leftOut(mappings);
        if (!lacking.isEmpty() && !dropped.isEmpty()) {
            throw new DataRefusedException(
                    "The frozen windows of " + output.output() + " have " + Suggestions.some(dropped) + " and lack "
                            + Suggestions.some(lacking)
                            + ". If that is a renaming, they would lose its values. Export the new layout to another"
                            + " folder; or if it is none, drop and add the columns in two rebuilds.");
        }
        if (!lacking.isEmpty()) {
            context.warn(output.output() + ": the frozen windows have no values for " + Suggestions.some(lacking)
                    + ", which are NULL there.");
        }
        return mappings;
    }

    /** The old files may have been through the mask already. */
    private static Optional<Mask> maskLeftToApply(
            ExportOutput output, Mapping mapping, ColumnConfig.Origin from, Layout old) {
        Optional<Mask> mask = Optional.ofNullable(mapping.config().mask());
        Optional<String> before = old.columns().stream()
                .filter(field -> from.equals(new ColumnConfig.From(field.name())))
                .flatMap(field -> Stream.ofNullable(field.mask()))
                .findFirst();
        if (before.isEmpty() || mask.orElse(null) instanceof Mask.Redact) {
            return mask;
        }
        if (!before.equals(mask.map(Mask::id))) {
            throw new DataRefusedException(
                    "The frozen windows of " + output.output() + " have "
                            + mapping.target().name()
                            + " only as another mask or key left it. Undo the change, or remove `freeze-before` if the source still has their rows.");
        }
        return Optional.empty();
    }

    /** Not the window's own name, so that the rejects of its last real reading stand. */
    public String name() {
        return window.name() + " (converted)";
    }

    ExportPlan.Task task(Run run, Publication publication) {
        return new ExportPlan.Task(new RetiredRows(this, run, publication), List.of(folder), List.of(folder));
    }

    private record RetiredRows(FrozenWindow frozen, Run run, Publication publication) implements Slice {
        @Override
        public Window window() {
            return frozen.window();
        }

        @Override
        public String name() {
            return frozen.name();
        }

        @Override
        public RowChecker checker() {
            return frozen.checker();
        }

        @Override
        public void read(List<Input.Read> reads, long mostRowBytes, Consumer<SourceRows> consumer) {
            run.confirmMayWrite();
            Store store = frozen.folder().output().target().folder().store();
            publication.readFrozen(
                    window(),
                    frozen.old(),
                    (layout, key, rows) -> PublishedRows.read(
                            store, layout, key, run.context().spool().folder(), rows),
                    batch -> consumer.accept(SourceRows.ofWindow(
                            new Batch(
                                    reads.stream()
                                            .map(read -> batch.column(read.position()))
                                            .toList(),
                                    batch.size()),
                            name())));
        }
    }
}
