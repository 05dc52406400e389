package dev.tranche.export;

import dev.tranche.config.Job;
import dev.tranche.config.Output;
import dev.tranche.database.TableSource;
import dev.tranche.plan.Mapping;
import dev.tranche.problem.Suggestions;
import dev.tranche.publish.Destination;
import dev.tranche.publish.DestinationState;
import dev.tranche.publish.Layout;
import dev.tranche.publish.Manifest;
import dev.tranche.publish.Provenance;
import dev.tranche.publish.PublishPlan;
import dev.tranche.row.Column;
import dev.tranche.row.Window;
import dev.tranche.run.JobContext;
import dev.tranche.run.RunRequest;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** An output together with the folder that it is published in. */
public record ExportFolder(ExportOutput output, DestinationState state) {
    /** Checks that the run may write to every output's folder. Nothing is written. */
    static List<ExportFolder> claim(JobContext context, List<ExportOutput> outputs, Optional<TableSource> source) {
        outputs.forEach(output -> output.target().refuseMisreading());
        Job job = context.job();
        Function<ExportOutput, PublishPlan.Offer> offer = output -> new PublishPlan.Offer(
                job.name(),
                output.layout(job),
                // Masks are part of the layout, which --force does not pass over.
                source.map(opened -> Provenance.of(
                        job.database().orElseThrow(),
                        opened,
                        output.mappings().stream().map(Mapping::unmasked).toList())),
                source.map(opened -> Column.names(opened.columns())).orElse(List.of()),
                output.formerNames());
        Predicate<ExportOutput> layoutChanged = output ->
                !output.target().folder().changesTo(output.layout(job)).isEmpty();
        Predicate<ExportOutput> changed = layoutChanged.or(output -> output.target()
                .folder()
                .manifest()
                .filter(old -> !offer.apply(output).redefinitionsOf(old).isEmpty())
                .isPresent());
        // --rebuild spares the outputs that stand, unless it can only mean them.
        boolean anyChanged = outputs.stream().anyMatch(changed);
        return outputs.stream()
                .map(output -> {
                    Destination found = output.target().folder();
                    // One file leaves no older ones to be misread.
                    boolean takesAnyLayout = source.isPresent()
                            && job.window() == null
                            && !(output.output().format() instanceof Output.Iceberg)
                            && output.output().consumer() == null
                            && found.manifest()
                                    .filter(old -> Set.of(new Window.All().name())
                                            .containsAll(old.windows().keySet()))
                                    .isPresent();
                    var permissions = new PublishPlan.Permissions(
                            context.has(RunRequest.Flag.ADOPT)
                                    || (context.has(RunRequest.Flag.REBUILD)
                                            && found.manifest()
                                                    .filter(offer.apply(output)::movesToAnotherSource)
                                                    .isPresent()),
                            (context.has(RunRequest.Flag.REBUILD) && (changed.test(output) || !anyChanged))
                                    || (takesAnyLayout && layoutChanged.test(output)),
                            output.takesNewColumns(),
                            context::freezes);
                    DestinationState state = found.plan(offer.apply(output), permissions);
                    state.plan().warnings().forEach(context::warn);
                    state.plan().rebuilt().ifPresent(old -> warnOfClearCopies(context, output, old.layout()));
                    return new ExportFolder(
                            output.withFieldIds(
                                    Optional.ofNullable(state.manifest().table())
                                            .map(Manifest.Table::fieldIds)
                                            .orElse(Map.of())),
                            state);
                })
                .toList();
    }

    private static void warnOfClearCopies(JobContext context, ExportOutput output, Layout old) {
        List<String> newlyMasked = output.mappings().stream()
                .filter(Mapping::isMasked)
                .map(mapping -> mapping.target().name())
                .filter(name ->
                        old.columns().stream().noneMatch(field -> field.name().equals(name) && field.mask() != null))
                .toList();
        if (!newlyMasked.isEmpty()) {
            context.warn(
                    output.output() + ": retired files, old snapshots and earlier error rows keep the clear values of "
                            + Suggestions.some(newlyMasked) + ". `keep` and `tranche prune` remove those.");
        }
    }

    /** A folder is one of a run's own, so identity is enough, and far cheaper than comparing columns and manifests. */
    @Override
    public boolean equals(@Nullable Object other) {
        return this == other;
    }

    @Override
    public int hashCode() {
        return System.identityHashCode(this);
    }
}
