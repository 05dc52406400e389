package dev.tranche.database;

import dev.tranche.config.TableName;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A foreign key. One of a partition counts as its table's.
 *
 * @param cascades whether deleting a parent would delete or change its children
 */
public record ForeignKey(
        String name,
        TableName child,
        List<String> childColumns,
        TableName parent,
        List<String> parentColumns,
        boolean cascades,
        boolean deferrable) {

    /** From a catalog that has a row for each pair of columns, in their order. */
    public static List<ForeignKey> joined(List<ForeignKey> pairs) {
        var keys = new LinkedHashMap<List<?>, ForeignKey>();
        pairs.forEach(pair -> keys.merge(List.of(pair.name, pair.child, pair.parent), pair, ForeignKey::and));
        return List.copyOf(keys.values());
    }

    private ForeignKey and(ForeignKey next) {
        return new ForeignKey(
                name,
                child,
                Stream.concat(childColumns.stream(), next.childColumns.stream()).toList(),
                parent,
                Stream.concat(parentColumns.stream(), next.parentColumns.stream())
                        .toList(),
                cascades,
                deferrable);
    }

    public boolean isToItself() {
        return child.equals(parent);
    }

    /** A condition on a row of the parent, under its own name: no other row refers to it by this key. */
    public Sql isUnused(Session session) {
        String table = session.quote(parent);
        String refers = IntStream.range(0, childColumns.size())
                .mapToObj(i -> "tranche_child." + session.quote(childColumns.get(i)) + " = " + table + "."
                        + session.quote(parentColumns.get(i)))
                .collect(Collectors.joining(" AND "));
        String isItself = parentColumns.stream()
                .map(column -> "tranche_child." + session.quote(column) + " = " + table + "." + session.quote(column))
                .collect(Collectors.joining(" AND "));
        return Sql.of("NOT EXISTS (SELECT 1 FROM " + session.quote(child) + " tranche_child WHERE " + refers
                + (isToItself() ? " AND CASE WHEN " + isItself + " THEN 1 ELSE 0 END = 0)" : ")"));
    }
}
