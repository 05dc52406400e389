package dev.tranche.load;

import dev.tranche.config.ColumnConfig;
import dev.tranche.config.Rule;
import dev.tranche.database.DbColumn;
import dev.tranche.plan.ColumnContract;
import dev.tranche.plan.Mapping;
import dev.tranche.quality.RowChecker;
import dev.tranche.rejects.ErrorTable;
import dev.tranche.rejects.Original;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import dev.tranche.row.Names;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sorts rows from the error table by the columns that they fill: those that their source had, and any that the user filled in. */
final class CorrectedRows {
    private final LoadPlan.Destination destination;
    private final UnaryOperator<RowChecker> narrowing;
    private final CorrectedSlice.Screen screen;
    private final List<Mapping> mappings;
    private final List<String> columns;
    private final Set<String> needed = new HashSet<>();
    private final Set<String> inTheErrorTable = new HashSet<>();
    private final Map<List<Integer>, CorrectedSlice> slices = new LinkedHashMap<>();

    /** The rows have the target's names already, so of the {@code entries} only what they say about types applies. A clear value that the user has written into a masked column is masked. */
    CorrectedRows(
            LoadPlan.Destination destination,
            ErrorTable errors,
            List<ColumnConfig> entries,
            UnaryOperator<RowChecker> narrowing,
            CorrectedSlice.Screen screen) {
        this.destination = destination;
        this.narrowing = narrowing;
        this.screen = screen;
        List<DbColumn> writable = destination.target().columns().stream()
                .filter(column -> column.filling() != DbColumn.Filling.GENERATED)
                .toList();
        columns = DbColumn.names(writable);
        List<ColumnConfig> masked = destination.context().job().columns().stream()
                .filter(entry -> entry.mask() != null)
                .toList();
        List<ColumnConfig> types = Stream.concat(entries.stream(), masked.stream())
                .distinct()
                .filter(entry ->
                        !Names.matching(entry.name(), columns, name -> name).isEmpty())
                .map(entry -> new ColumnConfig(
                                entry.name(),
                                new ColumnConfig.From(entry.name()),
                                entry.type(),
                                entry.rounding(),
                                false)
                        .masked(entry.mask() == null ? null : entry.mask().again()))
                .toList();
        mappings = destination.fit(new ColumnContract(
                columns.stream().map(name -> new Column(name, ColumnType.TEXT)).toList(), List.of(), types, List.of()));
        for (DbColumn column : writable) {
            boolean hasNoDefault = column.filling() == DbColumn.Filling.NONE;
            if (hasNoDefault && (!column.column().nullable() || isJudged(column.name()))) {
                needed.add(column.name());
            }
            if (hasNoDefault || errors.has(column.name())) {
                inTheErrorTable.add(column.name());
            }
        }
    }

    /** Whether the key or a rule may ask for a column, even of a row that is older than the column. */
    private boolean isJudged(String column) {
        return destination.key().contains(column)
                || destination.context().job().rules().stream()
                        .anyMatch(rule -> rule.check() instanceof Rule.Condition condition
                                ? condition
                                        .sql()
                                        .toString()
                                        .toLowerCase(Locale.ROOT)
                                        .contains(column.toLowerCase(Locale.ROOT))
                                : rule.columns().stream().anyMatch(column::equalsIgnoreCase));
    }

    /** Those that a load can write. Each row has a value for each, in this order. */
    List<String> columns() {
        return columns;
    }

    /** The first type that a column's text takes. */
    ColumnType typeOf(int column) {
        return mappings.get(column).firstStep();
    }

    /** A row of version 1 of the error table has no original to say which columns its source had. */
    void add(Optional<Original> original, List<@Nullable String> values, CorrectedSlice.Note note) {
        Predicate<String> sourceHad =
                original.<Predicate<String>>map(row -> row::has).orElse(inTheErrorTable::contains);
        List<Integer> filled = IntStream.range(0, columns.size())
                .filter(i -> values.get(i) != null || needed.contains(columns.get(i)) || sourceHad.test(columns.get(i)))
                .boxed()
                .toList();
        slices.computeIfAbsent(filled, this::newSlice).add(values, note);
    }

    private CorrectedSlice newSlice(List<Integer> filled) {
        RowChecker checker = destination.checker(
                filled.isEmpty() ? mappings : filled.stream().map(mappings::get).toList());
        return new CorrectedSlice(
                narrowing.apply(checker),
                columns.size(),
                screen,
                destination.context().spool());
    }

    /** Those that have rows which have not been released. */
    List<CorrectedSlice> slices() {
        return slices.values().stream().filter(slice -> !slice.isEmpty()).toList();
    }
}
