package dev.tranche.source;

import static java.util.Objects.requireNonNull;

import dev.tranche.database.TableSource;
import dev.tranche.plan.Input;
import dev.tranche.quality.RowChecker;
import dev.tranche.quality.RuleCheck;
import dev.tranche.quality.SourceRows;
import dev.tranche.row.Batch;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.Window;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** A part of the source that is read in one go: a table's window, or a file. */
public interface Slice {
    Window window();

    /** For people, and the ledger. */
    default String name() {
        return window().name();
    }

    RowChecker checker();

    /** Each batch has the columns of {@code reads}, and is valid only during the call. */
    void read(List<Input.Read> reads, long mostRowBytes, Consumer<SourceRows> consumer);

    /** The table or query that it is a window of. */
    default Optional<TableSource> table() {
        return Optional.empty();
    }

    default Optional<InputFile> file() {
        return Optional.empty();
    }

    /** All that its table, query or file has, whether or not they are read. */
    default List<Column> sourceColumns() {
        return table().map(TableSource::columns).orElse(List.of());
    }

    /** Whether a query of its own reads it, which any process could send. */
    default boolean hasOwnQuery() {
        return false;
    }

    /** Whether its rows come from one scan for several windows. */
    default boolean sharesScan() {
        return false;
    }

    /** It will not be read again. */
    default void release() {}

    /** Shows some columns of every row, in their target's types, ahead of the real reading. */
    default void preview(Collection<String> columns, long mostRowBytes, Consumer<Map<String, ColumnVector>> consumer) {
        RowChecker narrow = checker().narrowedTo(columns);
        read(narrow.reads(), mostRowBytes, rows -> consumer.accept(narrow.convert(rows)));
    }

    /** {@code unique} and {@code determines} flag every row of a group, so they must see all rows before the first moves. */
    static void survey(Collection<? extends Slice> slices, long mostRowBytes) {
        for (Slice slice : slices) {
            List<RuleCheck.SpanningRows> rules = slice.checker().spanningRules();
            if (!rules.isEmpty()) {
                slice.preview(
                        rules.stream().flatMap(rule -> rule.columns().stream()).toList(), mostRowBytes, values -> {
                            for (RuleCheck.SpanningRows rule : rules) {
                                List<ColumnVector> columns = rule.columns().stream()
                                        .map(name -> requireNonNull(values.get(name)))
                                        .toList();
                                rule.survey(new Batch(columns, columns.get(0).size()));
                            }
                        });
            }
        }
    }
}
