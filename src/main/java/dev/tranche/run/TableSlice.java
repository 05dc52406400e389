package dev.tranche.run;

import dev.tranche.database.TableSource;
import dev.tranche.plan.Input;
import dev.tranche.quality.RowChecker;
import dev.tranche.quality.SourceRows;
import dev.tranche.row.Batch;
import dev.tranche.row.Window;
import java.util.List;
import java.util.function.Consumer;

public record TableSlice(TableSource source, Window window, RowChecker checker, Rows rows) implements Slice {
    /** Where the window's rows come from. */
    @FunctionalInterface
    interface Rows {
        void read(List<Input.Read> reads, long mostRowBytes, Consumer<Batch> consumer);

        default void release() {}
    }

    /** Read by a query of its own. */
    public static TableSlice queried(TableSource source, Window window, RowChecker checker, int threads) {
        return new TableSlice(
                source,
                window,
                checker,
                (reads, mostRowBytes, consumer) ->
                        source.read(reads, source.in(List.of(window)), mostRowBytes, threads, consumer));
    }

    @Override
    public void read(List<Input.Read> reads, long mostRowBytes, Consumer<SourceRows> consumer) {
        String name = window.name();
        rows.read(reads, mostRowBytes, batch -> consumer.accept(SourceRows.ofWindow(batch, name)));
    }

    @Override
    public void release() {
        rows.release();
    }
}
