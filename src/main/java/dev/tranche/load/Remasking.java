package dev.tranche.load;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.ColumnConfig;
import dev.tranche.config.Job;
import dev.tranche.plan.Coverage;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.problem.Suggestions;
import dev.tranche.publish.Provenance;
import dev.tranche.row.Names;
import dev.tranche.run.JobContext;
import dev.tranche.run.RunRequest;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Under a new mask, the rows that a load leaves would stay in clear. Under a new mask on its key, each would be there twice. */
final class Remasking {
    private Remasking() {}

    static boolean masks(Job job, String column) {
        return Names.matching(column, job.columns(), ColumnConfig::name).stream()
                .anyMatch(entry -> entry.mask() != null);
    }

    static void refuse(LoadPlan.Destination destination, List<String> remade) {
        JobContext context = destination.context();
        if (!remade.isEmpty()
                && !requireNonNull(context.job().load()).deletes()
                && !context.has(RunRequest.Flag.FORCE)
                && !destination.target().isEmpty()) {
            throw new DataRefusedException(
                    Suggestions.some(remade) + " has another mask, key or origin than when "
                            + destination.target().name()
                            + " was loaded, whose rows would stay as they were made. Empty it first, or run with --force to keep them.");
        }
    }

    /** For a load of files, of which the ledger keeps only the masks. Returns what it is to know after the commit, if that is new. */
    static Optional<LoadCoverage> ofFiles(LoadPlan.Destination destination) {
        JobContext context = destination.context();
        Job job = context.job();
        if (requireNonNull(job.load()).deletes()) {
            return Optional.empty();
        }
        var masks = new TreeMap<String, String>();
        job.columns()
                .forEach(column -> Optional.ofNullable(column.mask())
                        .ifPresent(mask -> masks.put(column.name().toLowerCase(Locale.ROOT), mask.id())));
        LoadCoverage before = LoadCoverage.read(context, destination.target());
        Map<String, String> old = Optional.ofNullable(before.source())
                .filter(source -> source.rows().isEmpty())
                .map(Provenance::columns)
                .orElse(Map.of());
        if (masks.equals(old)) {
            return Optional.empty();
        }
        if (!old.isEmpty()
                || context.workspace().ledger().lastDelivery(job.name(), true).isPresent()) {
            refuse(
                    destination,
                    Stream.concat(
                                    masks.keySet().stream(),
                                    destination.key().stream().map(name -> name.toLowerCase(Locale.ROOT)))
                            .distinct()
                            .filter(column -> !Objects.equals(masks.get(column), old.get(column)))
                            .toList());
        }
        return Optional.of(before.next(new Provenance("", null, "", masks), Coverage.NONE, Map.of(), List.of()));
    }
}
