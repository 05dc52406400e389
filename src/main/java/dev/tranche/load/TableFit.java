package dev.tranche.load;

import dev.tranche.config.Job;
import dev.tranche.database.Sql;
import dev.tranche.database.TableSource;
import dev.tranche.database.TargetTable;
import dev.tranche.plan.ColumnContract;
import dev.tranche.plan.Input;
import dev.tranche.plan.Mapping;
import dev.tranche.quality.RowChecker;
import dev.tranche.row.Period;
import dev.tranche.run.JobContext;
import dev.tranche.run.Parameters;
import dev.tranche.run.RunConnections;
import java.util.List;
import java.util.stream.Stream;

/**
 * A table or query, with its columns fitted to a load's target.
 *
 * @param leftOut the source's columns that the target does not take
 */
public record TableFit(
        TargetTable target, List<String> key, TableSource source, RowChecker checker, List<String> leftOut) {
    static TableFit of(LoadPlan.Destination destination, TableSource source) {
        Job job = destination.context().job();
        var contract = new ColumnContract(source.columns(), source.computed(), job.columns(), job.ignore());
        List<Mapping> mappings = destination.fit(contract);
        contract.refuseUnusedEntries();
        return new TableFit(
                destination.target(),
                destination.key(),
                source,
                destination.checker(mappings),
                contract.leftOut(mappings));
    }

    /** Whether two of the source's rows in a period have one key. Then the order of its windows matters to a keyed load. */
    public boolean repeatsAKey(Period period) {
        return repeatsAKey(source.inOrUndated(period));
    }

    boolean repeatsAKey(List<Sql> conditions) {
        List<Input.Read> reads = checker.mappings().stream()
                .filter(mapping -> key.contains(mapping.target().name()))
                .flatMap(mapping -> mapping.input() instanceof Input.Read read ? Stream.of(read) : Stream.empty())
                .distinct()
                .toList();
        return !reads.isEmpty() && source.counts().repeats(reads, conditions);
    }

    /** Whether the source's own primary key makes sure that no two of its rows have one key. */
    boolean hasUniqueKeys() {
        List<String> own = source.table()
                .map(table -> source.ask(
                        "read the primary key of " + table,
                        session -> session.dialect().primaryKey(session, table)))
                .orElse(List.of());
        return !own.isEmpty()
                && own.stream()
                        .allMatch(column -> WantedTable.copyOf(column, checker.mappings())
                                .filter(copy -> key.contains(copy.target().name()))
                                .isPresent());
    }

    /** With all the rows that the job's runs have been given between them: {@code last-success} is no bound. */
    public static TableFit ofAllRuns(JobContext context, RunConnections connections) {
        Parameters parameters = context.parameters();
        return of(
                LoadPlan.Destination.find(context, connections),
                connections.openSource(
                        name -> parameters.parameter(name).filter(any -> !parameters.followsLastSuccess(name))));
    }
}
