package dev.tranche.load;

import static java.util.Objects.requireNonNull;

import dev.tranche.database.Catalog;
import dev.tranche.database.DbColumn;
import dev.tranche.database.KeySequence;
import dev.tranche.database.Session;
import dev.tranche.database.Sql;
import dev.tranche.database.TargetTable;
import dev.tranche.problem.TrancheException;
import dev.tranche.row.Batch;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.ValueText;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Moves a target's sequences past the values that a load gave their columns, or the next insert would collide. */
final class LoadedKeys {
    private static final BigDecimal MOST = BigDecimal.valueOf(Long.MAX_VALUE);

    private final TargetTable target;

    /** Each sequence, with the loaded columns that may be its own: one, unless a view has renamed it. */
    private final Map<KeySequence, List<String>> sequences = new LinkedHashMap<>();

    private final Map<String, Long> highest = new HashMap<>();

    LoadedKeys(LoadPlan plan) {
        target = plan.target();
        List<String> numbers = DbColumn.names(target.columns().stream()
                .filter(column -> column.type().isExactNumber() && column.type().scale() == 0)
                .filter(column -> plan.slices().stream()
                        .anyMatch(slice -> slice.checker().columnNames().contains(column.name())))
                .toList());
        for (KeySequence sequence : numbers.isEmpty() ? List.<KeySequence>of() : target.keySequences()) {
            if (DbColumn.names(target.columns()).contains(sequence.column())) {
                sequences.put(
                        sequence,
                        numbers.stream().filter(sequence.column()::equals).toList());
            } else {
                List<String> beneath = DbColumn.names(new Catalog(target.session()).columns(sequence.table()));
                sequences.put(
                        sequence,
                        numbers.stream().filter(name -> !beneath.contains(name)).toList());
            }
        }
    }

    void sawJudged(Batch rows, List<String> columns, IntPredicate written) {
        sequences.values().stream()
                .flatMap(List::stream)
                .distinct()
                .filter(columns::contains)
                .forEach(column -> {
                    ColumnVector values = rows.column(columns.indexOf(column));
                    IntStream.range(0, rows.size())
                            .filter(row -> !values.isNull(row) && written.test(row))
                            .mapToLong(row -> values.isHeldAsLong()
                                    ? values.longAt(row)
                                    : new BigDecimal(requireNonNull(ValueText.of(values, row)))
                                            .min(MOST)
                                            .longValue())
                            .max()
                            .ifPresent(value -> highest.merge(column, value, Math::max));
                });
    }

    /** After the commit: a rollback would not undo it, and on some databases it commits. */
    void moveSequences(Consumer<String> warn) {
        sequences.forEach((sequence, columns) -> columns.stream()
                .flatMap(column -> Stream.ofNullable(highest.get(column)))
                .max(Long::compare)
                .filter(value -> value >= sequence.next())
                .ifPresent(value -> move(sequence, value, columns.contains(sequence.column()), warn)));
    }

    private void move(KeySequence sequence, long loaded, boolean isItsOwn, Consumer<String> warn) {
        Session session = target.session();
        try {
            session.run("move it", () -> {
                session.connection().setAutoCommit(true);
                // Only the table beneath can tell which of a view's columns this was.
                long value = isItsOwn
                        ? loaded
                        : session.totals(Sql.of("SELECT MAX(" + session.quote(sequence.column()) + ") FROM "
                                        + session.quote(sequence.table())))
                                .get(0)
                                .min(BigDecimal.valueOf(loaded))
                                .longValue();
                if (value >= sequence.next()) {
                    session.command(sequence.statement().apply(value));
                }
            });
        } catch (TrancheException e) {
            warn.accept("The load " + (isItsOwn ? "" : "may have ") + "put values up to " + loaded + " into "
                    + sequence.column() + " of " + sequence.table()
                    + ", which its sequence may give again. Have its owner run: "
                    + sequence.statement().apply(loaded) + "; " + e.getMessage());
        }
    }
}
