package dev.tranche.iceberg;

import dev.tranche.problem.Suggestions;
import dev.tranche.publish.Layout;
import dev.tranche.publish.Provenance;
import dev.tranche.publish.PublishPlan;
import dev.tranche.row.Column;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import org.apache.iceberg.types.TypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * Which of a table's columns each of a run's columns is.
 *
 * @param ids a column that is new, or cannot go on as it was, has one that the table has never used
 * @param changes in words
 * @param obstacles why the older rows could not be read under the new columns
 */
record Evolution(Map<String, Integer> ids, List<String> changes, List<String> obstacles) {
    /** {@code old} and {@code source} are what the table's rows were written by. */
    static Evolution of(
            TableColumns had, int lastId, Layout old, @Nullable Provenance source, PublishPlan.Offer offer) {
        List<Column> wanted = TableColumns.columnsOf(offer.layout());
        Map<Column, Column> predecessors = match(had.columns(), wanted, source, offer);
        var ids = new HashMap<String, Integer>();
        var changes = new ArrayList<String>();
        var obstacles = new ArrayList<String>();
        int nextId = lastId + 1;
        for (Column column : wanted) {
            Column before = predecessors.get(column);
            Optional<String> obstacle =
                    before == null ? Optional.empty() : obstacle(before, old, column, offer.layout());
            obstacle.ifPresent(obstacles::add);
            ids.put(column.name(), before == null || obstacle.isPresent() ? nextId++ : had.idOf(before));
            if (before == null) {
                changes.add(column.name() + " is new, and NULL in the windows that are not written again");
            } else if (!before.name().equals(column.name())) {
                changes.add(before.name() + " is now named " + column.name());
            }
            if (before != null && !before.type().equals(column.type())) {
                changes.add(column.name() + " is now " + column.type());
            }
        }
        List<String> gone = Column.names(had.columns().stream()
                .filter(column -> !predecessors.containsValue(column))
                .toList());
        gone.forEach(name -> changes.add(
                name + " is dropped. Its values stay in the older windows' files until --rebuild and `tranche prune`"));
        mayBeARenaming(
                        gone,
                        Column.names(wanted.stream()
                                .filter(column -> !predecessors.containsKey(column))
                                .toList()),
                        source,
                        offer)
                .ifPresent(obstacles::add);
        return new Evolution(ids, changes, obstacles);
    }

    /** By the surest sign first: the job's word unless the table has followed it, the name, that in another case, the same making. */
    private static Map<Column, Column> match(
            List<Column> had, List<Column> wanted, @Nullable Provenance source, PublishPlan.Offer offer) {
        List<BiPredicate<String, String>> signs = List.of(
                (before, now) -> before.equalsIgnoreCase(offer.formerNames().get(now))
                        && !Column.names(had).contains(now),
                String::equals,
                String::equalsIgnoreCase,
                (before, now) -> source != null
                        && source.columns().containsKey(before)
                        && !"".equals(offer.formerNames().get(now))
                        && offer.source()
                                .map(making -> making.columns().get(now))
                                .equals(Optional.of(source.columns().get(before))));
        var predecessors = new HashMap<Column, Column>();
        var free = new ArrayList<>(had);
        for (BiPredicate<String, String> sign : signs) {
            for (Column column : wanted) {
                free.stream()
                        .filter(before -> !predecessors.containsKey(column) && sign.test(before.name(), column.name()))
                        .findFirst()
                        .ifPresent(before -> {
                            predecessors.put(column, before);
                            free.remove(before);
                        });
            }
        }
        return predecessors;
    }

    private static Optional<String> obstacle(Column before, Layout old, Column now, Layout layout) {
        if (!maskOf(before, old).equals(maskOf(now, layout))) {
            return Optional.of(now.name() + " has another mask or key than its older rows have");
        }
        return Optional.of(now.name() + " was " + before.type() + " and is " + now.type()
                        + ", but Iceberg only widens integer to bigint, float to double, and a decimal's precision."
                        + " To keep the table's type, write `columns: {" + now.name() + ": {type: \"" + before.type()
                        + "\"}}`")
                .filter(any -> !TypeUtil.isPromotionAllowed(
                        TableColumns.typeOf(before.type()), TableColumns.typeOf(now.type())));
    }

    static Optional<String> maskOf(Column column, Layout layout) {
        return layout.columns().stream()
                .filter(field -> field.name().equals(column.name()))
                .findFirst()
                .map(Layout.Field::mask);
    }

    /** A column that the source still has was left out by the job, and one with {@code was: null} is new by its word. */
    private static Optional<String> mayBeARenaming(
            List<String> gone, List<String> added, @Nullable Provenance source, PublishPlan.Offer offer) {
        List<String> vanished = gone.stream()
                .filter(name -> source == null
                        || source.copiedBy(name)
                                .filter(offer.sourceColumns()::contains)
                                .isEmpty())
                .toList();
        List<String> appeared = added.stream()
                .filter(name -> !offer.formerNames().getOrDefault(name, "").isEmpty())
                .toList();
        if (vanished.isEmpty() || appeared.isEmpty()) {
            return Optional.empty();
        }
        String entry = "`columns: {" + appeared.get(0) + ": {was: ";
        return Optional.of("it loses " + Suggestions.some(vanished) + " and gains " + Suggestions.some(appeared)
                + ", which may be a renaming. If it is one, write " + entry + vanished.get(0) + "}}`, and if not, "
                + entry + "null}}`");
    }
}
