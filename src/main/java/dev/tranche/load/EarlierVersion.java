package dev.tranche.load;

import static java.util.Objects.requireNonNull;

import dev.tranche.plan.Input;
import dev.tranche.quality.RowChecker;
import dev.tranche.quality.SourceRows;
import dev.tranche.row.Batch;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.Window;
import dev.tranche.source.InputFile;
import dev.tranche.source.Slice;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A file without its rows in the windows that a later version replaces. */
record EarlierVersion(Slice whole, TargetDate date, Set<Window> replaced) implements Slice {
    @Override
    public Window window() {
        return whole.window();
    }

    @Override
    public String name() {
        return whole.name();
    }

    @Override
    public RowChecker checker() {
        return whole.checker();
    }

    @Override
    public Optional<InputFile> file() {
        return whole.file();
    }

    @Override
    public void read(List<Input.Read> reads, long mostRowBytes, Consumer<SourceRows> consumer) {
        RowChecker dating = checker().narrowedTo(List.of(date.name()));
        whole.read(Stream.concat(reads.stream(), dating.reads().stream()).toList(), mostRowBytes, rows -> {
            List<ColumnVector> columns = rows.batch().columns();
            int size = rows.batch().size();
            var dated = new Batch(columns.subList(reads.size(), columns.size()), size);
            BitSet left = inReplacedWindows(
                    requireNonNull(dating.convert(new SourceRows(dated, rows.origins(), rows.respelling(), List.of()))
                            .get(date.name())));
            int[] kept = IntStream.range(0, size).filter(row -> !left.get(row)).toArray();
            consumer.accept(new SourceRows(
                    new Batch(
                            columns.subList(0, reads.size()).stream()
                                    .map(column -> rowsOf(column, left, kept))
                                    .toList(),
                            kept.length),
                    row -> rows.origins().apply(kept[row]),
                    rows.respelling(),
                    rows.badLines()));
        });
    }

    /** With the marks of the values that the file could not give, which would else pass for NULL. */
    private static ColumnVector rowsOf(ColumnVector column, BitSet left, int[] kept) {
        ColumnVector some = column.without(left);
        column.invalid().forEach((row, text) -> {
            if (!left.get(row)) {
                some.invalid().put(Arrays.binarySearch(kept, row), text);
            }
        });
        return some;
    }

    private BitSet inReplacedWindows(ColumnVector dates) {
        var rows = new BitSet();
        date.column()
                .calendar()
                .forEachRun(
                        dates,
                        (window, from, to) -> rows.set(
                                from,
                                to,
                                replaced.contains(window) && !dates.invalid().containsKey(from)));
        return rows;
    }
}
