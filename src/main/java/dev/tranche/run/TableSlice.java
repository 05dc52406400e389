package dev.tranche.run;

import dev.tranche.database.TableSource;
import dev.tranche.plan.Input;
import dev.tranche.quality.RowChecker;
import dev.tranche.quality.SourceRows;
import dev.tranche.row.Window;
import java.util.List;
import java.util.function.Consumer;

public record TableSlice(TableSource source, Window window, RowChecker checker) implements Slice {
    @Override
    public void read(List<Input.Read> reads, long mostRowBytes, Consumer<SourceRows> consumer) {
        String name = window.name();
        source.read(reads, window, mostRowBytes, batch -> consumer.accept(SourceRows.ofWindow(batch, name)));
    }
}
