package dev.tranche.load;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.ConnectionConfig;
import dev.tranche.config.Job;
import dev.tranche.config.LoadConfig;
import dev.tranche.config.Moment;
import dev.tranche.config.Source;
import dev.tranche.database.TableSource;
import dev.tranche.plan.Coverage;
import dev.tranche.problem.ConfigException;
import dev.tranche.run.JobContext;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Opens the table or query that a load reads. */
final class LoadSource {
    /** For clocks that differ, and for a statement that takes its time before its transaction shows. */
    private static final Duration SLACK = Duration.ofMinutes(1);

    private static final Duration UNRECORDED_LATENESS = Duration.ofHours(1);

    private LoadSource() {}

    static TableFit fit(LoadPlan.Destination destination, LoadCoverage before) {
        JobContext context = destination.context();
        TableFit fit = TableFit.of(destination, open(destination, before.coverage(), false));
        if (!before.lacksColumnsOf(context.job(), fit)
                || followingLastSuccess(context).isEmpty()) {
            return fit;
        }
        // The rows that have not changed since the last run have values in the new column too.
        fit.source().close();
        return TableFit.of(destination, open(destination, before.coverage(), true));
    }

    private static TableSource open(LoadPlan.Destination destination, Coverage coverage, boolean fromTheStart) {
        JobContext context = destination.context();
        Job job = context.job();
        LoadConfig load = requireNonNull(job.load());
        List<String> following = followingLastSuccess(context);
        if (load.mode() == LoadConfig.Mode.APPEND && !following.isEmpty()) {
            throw new ConfigException(
                    "`mode: append` cannot go on from :" + following.get(0)
                            + ". A row that is written while a run starts would be loaded twice, and one that commits late never."
                            + " Drop the filter, and write:\n  window: {column: THE_DATE_COLUMN, every: day, from: last-success}\n  load: {connection: "
                            + load.connection().name() + ", table: " + load.table()
                            + ", mode: replace-window}\nIf the rows have a key, `mode: merge` also works, with the filter as it is.");
        }
        // Merging a row again changes nothing, so a merge can go back for what the last run could not yet see.
        Duration lateness =
                load.mode() == LoadConfig.Mode.MERGE && !context.request().hasOverrides()
                        ? lateness(coverage, job.zone())
                        : Duration.ZERO;
        Function<String, Optional<Moment>> parameters = name -> context.parameters()
                .parameter(name)
                .filter(any -> !fromTheStart || !following.contains(name))
                .map(value -> following.contains(name) && !value.isDate()
                        ? new Moment(value.time().minus(lateness), false)
                        : value);
        return isChangedByBefore(job, load)
                ? TableSource.within(destination.target().session(), job, parameters)
                : destination.connections().openSource(parameters);
    }

    /** The parameters that choose the source's rows by {@code last-success}. */
    private static List<String> followingLastSuccess(JobContext context) {
        Source.Database source = context.job().database().orElseThrow();
        return Stream.concat(
                        Stream.ofNullable(source.where()),
                        source.relation() instanceof Source.Query query ? Stream.of(query.sql()) : Stream.empty())
                .flatMap(sql -> sql.parameters().stream())
                .filter(context.parameters()::followsLastSuccess)
                .toList();
    }

    private static Duration lateness(Coverage coverage, ZoneId zone) {
        return coverage.reads().stream()
                .map(Coverage.Read::stamp)
                .max(Comparator.comparing(Coverage.Stamp::at))
                .map(last -> Duration.between(last.asOf().atZone(zone).toInstant(), last.at())
                        .abs()
                        .plus(SLACK))
                .orElse(UNRECORDED_LATENESS);
    }

    /** No other connection would see what those statements did, and it could wait for ever on their locks. */
    private static boolean isChangedByBefore(Job job, LoadConfig load) {
        ConnectionConfig source = job.database().orElseThrow().connection();
        return source.url().equals(load.connection().url())
                && source.properties().equals(load.connection().properties())
                && job.before().stream().anyMatch(hook -> hook.connection().equals(load.connection()));
    }
}
