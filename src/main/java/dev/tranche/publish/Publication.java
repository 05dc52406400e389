package dev.tranche.publish;

import dev.tranche.plan.Coverage;
import dev.tranche.row.Batch;
import dev.tranche.row.Window;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** One run's changes to one destination. Windows come from several threads. */
public interface Publication {
    /**
     * What a destination is told of the run.
     *
     * @param windows those that it has for this destination, in order
     */
    record Run(long id, List<Window> windows, Coverage.Stamp stamp, Supplier<Instant> clock, Consumer<String> warn) {}

    /** Hands over the rows of an object that has this layout. */
    @FunctionalInterface
    interface ObjectReader {
        void read(Layout layout, String key, Consumer<Batch> rows);
    }

    /** The window is published as it should be, and the run will not touch it. */
    void leave(Window window);

    /** Before anything is changed. It may be called again after a failure. */
    void prepare();

    /** From here on it is for the staging to clear unfinished uploads, since workers' may be under way. */
    Staging staging(String run);

    /** During a rebuild: the rows that a frozen window has had, in the layout that they had. */
    void readFrozen(Window window, Layout old, ObjectReader objects, Consumer<Batch> rows);

    /** With no files, the window is emptied. */
    Replacement replace(Window window, List<? extends ReadyFile> files, boolean inParts, Replacement.When when);

    /** Once every window has been confirmed. */
    void complete(UnaryOperator<Coverage> cover);

    /** In place of {@link #complete}, where some windows were refused for their rows. Those must not hold up the others. */
    default void completeTheOthers() {}

    /** However the run ends. */
    void finish();
}
