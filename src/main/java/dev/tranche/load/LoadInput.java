package dev.tranche.load;

import dev.tranche.config.Source;
import dev.tranche.ledger.Receipts;
import dev.tranche.rejects.ErrorLog;
import dev.tranche.row.Batch;
import dev.tranche.run.Run;
import dev.tranche.run.RunRequest;
import dev.tranche.source.Slice;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.IntPredicate;

/** What one try at a load puts into its target. */
sealed interface LoadInput permits TableInput, FileInput, ReplayInput {
    /**
     * What an input needs to write its receipts.
     *
     * @param skipped hears the name of each part that need not be loaded
     */
    record Claiming(Receipts receipts, String runToken, BooleanSupplier targetIsEmpty, Consumer<String> skipped) {}

    static LoadInput of(Run run, Set<FileWindows.Claim> withdrawn) {
        if (run.has(RunRequest.Flag.REPLAY)) {
            return new ReplayInput(run.context());
        }
        return run.job().source() instanceof Source.FilePattern files
                ? new FileInput(run, files, withdrawn)
                : new TableInput(run);
    }

    /** How many connections to the source it needs. */
    default int readers() {
        return 0;
    }

    /** A replay only adds rows. The statements and the delete that prepare for a new delivery are not for it. */
    default boolean isNewDelivery() {
        return true;
    }

    /** Writes its own receipts. Returns false if they show that there is nothing to load. */
    default boolean claim(Claiming claiming) {
        return true;
    }

    /** Whether a run with nothing to load has receipts to commit all the same. */
    default boolean hasWrittenReceipts() {
        return false;
    }

    LoadPlan plan(LoadPlan.Destination destination, ErrorLog errors);

    /** The table or query that {@link #plan} has opened. */
    default Optional<TableFit> fit() {
        return Optional.empty();
    }

    default ErrorStatuses statuses(LoadPlan.Destination destination, ErrorLog errors, LoadPlan plan) {
        return new StaleRejects(destination, errors, plan);
    }

    /** Present where a slice replaces windows apart from the others, and so may take a key over from an earlier one. */
    default Optional<LoadWindows> ownWindows(Slice slice) {
        return Optional.empty();
    }

    default void beforeSlice(Slice slice) {}

    /** Rows that the database has judged. */
    default void sawJudged(Slice slice, Batch rows, List<String> columns, IntPredicate written) {}

    default void afterSlice(Slice slice, long rowsRead) {}

    /** False if, with every row judged, it no longer means to replace all of these. The next try then plans less. */
    default boolean standsBy(Set<String> unitsDeleted) {
        return true;
    }

    /** Every row has been read. */
    default void release() {}

    default void afterCommit() {}
}
