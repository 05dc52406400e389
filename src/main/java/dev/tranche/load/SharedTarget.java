package dev.tranche.load;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.JobFiles;
import dev.tranche.config.LoadConfig;
import dev.tranche.database.Catalog;
import dev.tranche.database.TargetTable;
import dev.tranche.problem.ConfigException;
import dev.tranche.run.JobContext;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A job that deletes must have its target to itself. */
final class SharedTarget {
    private SharedTarget() {}

    /**
     * Refuses a job that would delete another's rows.
     *
     * @param byReceipts the jobs that have loaded the target. They include those that the job files hide: a family's,
     *     or one with another URL for the same database.
     */
    static void refuse(JobContext context, TargetTable target, Supplier<List<String>> byReceipts) {
        LoadConfig load = requireNonNull(context.job().load());
        if (!load.deletes()) {
            return;
        }
        JobFiles files = context.workspace().project().jobFiles();
        Stream<String> declared = files.loadsOtherThan(context.job().name()).entrySet().stream()
                .filter(other -> loadsSame(other.getValue(), load, target))
                .map(Map.Entry::getKey);
        Stream<String> seen = byReceipts.get().stream().filter(job -> files.mayLoad(job, target.name()));
        Stream.concat(declared, seen).findFirst().ifPresent(other -> {
            throw new ConfigException((load.deleteMissing() ? "`delete-missing" : "`mode: " + load.mode())
                    + "` would delete the rows that job " + other + " loads into " + target.name()
                    + ". Use a plain `mode: merge`, or give each job its own table.");
        });
    }

    private static boolean loadsSame(LoadConfig other, LoadConfig load, TargetTable target) {
        return other.connection().url().equals(load.connection().url())
                && other.table().name().equalsIgnoreCase(load.table().name())
                && new Catalog(target.session()).find(other.table()).equals(Optional.of(target.name()));
    }
}
