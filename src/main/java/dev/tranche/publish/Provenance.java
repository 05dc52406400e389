package dev.tranche.publish;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.ColumnConfig;
import dev.tranche.config.Mask;
import dev.tranche.config.Source;
import dev.tranche.config.TableName;
import dev.tranche.database.TableSource;
import dev.tranche.plan.Mapping;
import dev.tranche.row.Sha256;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a folder's or a target's rows come from. SQL is kept only as hashes, since it may hold a secret.
 *
 * @param table null for a query
 * @param rows a hash of the query and filter that choose the rows
 * @param columns by each column of the files, the source's column that it copies, or a hash of what makes it
 */
public record Provenance(String database, @Nullable String table, String rows, Map<String, String> columns) {
    private static final String COPY = "column ";

    public Provenance {
        Stream.of(database, rows).forEach(Objects::requireNonNull);
        columns = Collections.unmodifiableMap(new TreeMap<>(Map.copyOf(columns)));
    }

    public static Provenance of(Source.Database source, TableSource opened, List<Mapping> mappings) {
        return new Provenance(
                opened.database(),
                opened.table().map(TableName::toString).orElse(null),
                hash((source.relation() instanceof Source.Query query ? query.sql() : "") + " where " + source.where()),
                mappings.stream()
                        .collect(Collectors.toMap(
                                mapping -> mapping.target().name(), Provenance::recipe, (first, second) -> first)));
    }

    private static String recipe(Mapping mapping) {
        Mask mask = mapping.config().mask();
        if (mask != null) {
            return hash(mask.id() + " of " + mapping.origin());
        }
        return mapping.config().origin() instanceof ColumnConfig.From
                ? COPY + mapping.origin()
                : hash(mapping.origin());
    }

    private static String hash(String sql) {
        return Sha256.of(sql.strip().replaceAll("\\s+", " ")).substring(0, 16);
    }

    /** The source's column that a column copies, if it does. */
    public Optional<String> copiedBy(String column) {
        return Optional.ofNullable(columns.get(column))
                .filter(recipe -> recipe.startsWith(COPY))
                .map(recipe -> recipe.substring(COPY.length()));
    }

    public String digest() {
        return hash(toString());
    }

    /** A table that becomes a query on the same database is a change of definition, and not another source. */
    boolean isOfAnotherSourceThan(Provenance old) {
        return !database.equals(old.database) || (table != null && old.table != null && !table.equals(old.table));
    }

    String source() {
        return (table == null ? "a query" : table) + (database.isEmpty() ? "" : " in database " + database);
    }

    public boolean choosesOtherRowsThan(Provenance old) {
        return !rows.equals(old.rows) || isOfAnotherSourceThan(old);
    }

    /**
     * In words; empty if the same rows would give the same files.
     *
     * @param sourceColumns the names that the source has now. A copy of one that it no longer has is taken to be renamed.
     */
    public List<String> changesFrom(Provenance old, List<String> sourceColumns) {
        return Stream.concat(
                        choosesOtherRowsThan(old) ? Stream.of("the source's table, query or filter") : Stream.empty(),
                        remadeSince(old, sourceColumns).stream().map(name -> "column " + name))
                .toList();
    }

    /** The columns whose values are now made in another way. */
    public List<String> remadeSince(Provenance old, List<String> sourceColumns) {
        return columns.keySet().stream()
                .filter(name -> {
                    String before = old.columns.get(name);
                    String now = requireNonNull(columns.get(name));
                    return before != null
                            && !before.equals(now)
                            && !(before.startsWith(COPY)
                                    && now.startsWith(COPY)
                                    && !sourceColumns.contains(before.substring(COPY.length())));
                })
                .toList();
    }
}
