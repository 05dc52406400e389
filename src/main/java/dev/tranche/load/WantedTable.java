package dev.tranche.load;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.ColumnConfig;
import dev.tranche.config.Job;
import dev.tranche.config.Mask;
import dev.tranche.database.DbColumn;
import dev.tranche.database.Session;
import dev.tranche.database.TableDesign;
import dev.tranche.database.TableSource;
import dev.tranche.plan.ColumnContract;
import dev.tranche.plan.Input;
import dev.tranche.plan.Mapping;
import dev.tranche.problem.ConfigException;
import dev.tranche.row.ColumnType;
import dev.tranche.row.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * The table that would hold just what a job reads.
 *
 * @param key its primary key; empty for none
 * @param date its window column, if that needs an index of its own
 */
public record WantedTable(List<WantedColumn> columns, List<String> key, Optional<String> date) {
    /**
     * One column, by the name that the target is to give it.
     *
     * @param sourceType the source's own name for its type
     * @param ownType that type as the target can declare it too, being of the same product
     */
    public record WantedColumn(
            String name,
            Mapping mapping,
            TableDesign.Wanted wanted,
            boolean required,
            boolean declaredNullable,
            String sourceType,
            Optional<String> ownType) {}

    /** What a source table's catalog says, beyond what a query of it shows. */
    private record Declared(List<DbColumn> columns, List<String> key, Map<String, String> ownTypes) {}

    public static WantedTable of(Job job, TableSource source, Session target) {
        var contract = new ColumnContract(source.columns(), source.computed(), job.columns(), job.ignore());
        List<Mapping> mappings =
                contract.inSourceOrder(requireNonNull(job.load()).table().toString());
        boolean sameProduct = source.product().equals(target.product());
        Declared declared = source.table()
                .map(table -> source.ask(
                        "read the definition of " + table,
                        session -> new Declared(
                                session.dialect().columns(session, table),
                                session.dialect().primaryKey(session, table),
                                sameProduct ? session.dialect().design().ownTypes(session, table) : Map.of())))
                .orElse(new Declared(List.of(), List.of(), Map.of()));
        List<Mapping> key = key(job, mappings, declared.key());
        Optional<Mapping> date = Optional.ofNullable(job.window())
                .flatMap(window -> copyOf(window.column(), mappings))
                .filter(column -> key.indexOf(column) != 0);

        List<String> folded = mappings.stream()
                .map(mapping -> target.fold(mapping.target().name()))
                .toList();
        boolean folds = !sameProduct && Set.copyOf(folded).size() == folded.size();
        Function<Mapping, String> name = mapping ->
                folds ? folded.get(mappings.indexOf(mapping)) : mapping.target().name();
        var columns = new ArrayList<WantedColumn>();
        for (Mapping mapping : mappings) {
            ColumnType type = mapping.target().type();
            Optional<DbColumn> original = declared.columns().stream()
                    .filter(column -> isCopy(mapping) && column.name().equals(mapping.origin()))
                    .findFirst();
            boolean asItIs = mapping.config().type() == null && mapping.config().mask() == null;
            String sourceType = mapping.input() instanceof Input.Read read ? source.typeNameOf(read) : type.toString();
            columns.add(new WantedColumn(
                    name.apply(mapping),
                    mapping,
                    new TableDesign.Wanted(
                            type,
                            TableDesign.Special.of(new DbColumn(mapping.target(), sourceType)),
                            key.contains(mapping) ? key.size() : date.equals(Optional.of(mapping)) ? 1 : 0),
                    key.contains(mapping)
                            || original.filter(column -> !column.column().nullable()
                                            && !mapping.config().invalidAsNull())
                                    .isPresent(),
                    original.filter(column -> column.column().nullable()).isPresent(),
                    sourceType,
                    original.filter(any -> asItIs)
                            .map(column -> declared.ownTypes().get(column.name()))));
        }
        return new WantedTable(columns, key.stream().map(name).toList(), date.map(name));
    }

    private static List<Mapping> key(Job job, List<Mapping> mappings, List<String> primaryKey) {
        List<String> given = requireNonNull(job.load()).key();
        if (!given.isEmpty()) {
            return given.stream()
                    .map(name -> Names.matching(
                                    name, mappings, mapping -> mapping.target().name())
                            .stream()
                            .findFirst()
                            .orElseThrow(
                                    () -> new ConfigException("load.key: the source has no column `" + name + "`.")))
                    .toList();
        }
        List<Mapping> copies = primaryKey.stream()
                .flatMap(column -> copyOf(column, mappings).stream())
                .filter(mapping -> !(mapping.config().mask() instanceof Mask.Redact))
                .toList();
        return copies.size() == primaryKey.size() ? copies : List.of();
    }

    private static boolean isCopy(Mapping mapping) {
        return mapping.config().origin() instanceof ColumnConfig.From;
    }

    static Optional<Mapping> copyOf(String sourceColumn, List<Mapping> mappings) {
        return Names.matching(
                        sourceColumn,
                        mappings.stream().filter(WantedTable::isCopy).toList(),
                        Mapping::origin)
                .stream()
                .findFirst();
    }
}
