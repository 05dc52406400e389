package dev.tranche.load;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.ColumnConfig;
import dev.tranche.config.Job;
import dev.tranche.config.Source;
import dev.tranche.config.WindowConfig;
import dev.tranche.database.DateColumn;
import dev.tranche.database.TableSource;
import dev.tranche.database.TargetTable;
import dev.tranche.plan.Mapping;
import dev.tranche.plan.WindowCalendar;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.row.DateEncoding;
import dev.tranche.row.Names;
import java.math.RoundingMode;
import java.util.List;
import java.util.Optional;

/** The target's column that holds the window's date. */
public record TargetDate(String name, DateColumn column) {
    static TargetDate of(Job job, TargetTable target, List<Mapping> mappings) {
        WindowConfig config = requireNonNull(job.window());
        return find(job, target, mappings)
                .orElseThrow(() -> new DataRefusedException(
                        "To find its windows in " + target.name() + ", the load needs " + config.column() + " there as "
                                + (config.encoding() == null ? "a date or timestamp" : config.encoding())
                                + ", without `round: half-up` or a `mask`."));
    }

    public static Optional<TargetDate> find(Job job, TargetTable target, List<Mapping> mappings) {
        WindowConfig config = requireNonNull(job.window());
        DateEncoding encoding = config.encoding();
        List<Mapping> read = mappings.stream()
                .filter(mapping -> config.lookup() == null && mapping.config().origin() instanceof ColumnConfig.From)
                .toList();
        // Rounding up could carry a row over the edge of its window, where the next run would not find it.
        return Names.matching(config.column(), read, Mapping::origin).stream()
                .filter(mapping -> mapping.config().rounding() != RoundingMode.HALF_UP && !mapping.isMasked())
                .map(Mapping::target)
                .filter(date -> date.type().isTemporal() || (encoding != null && encoding.suits(date.type())))
                .findFirst()
                .map(date -> new TargetDate(
                        date.name(),
                        target.dateColumn(
                                date.name(),
                                new WindowCalendar(
                                        config.unit(),
                                        job.zone(),
                                        date.type(),
                                        date.type().isTemporal() ? null : encoding))));
    }

    /** Opens the target for reading, in its own session: by window, or without {@code date} as a whole. */
    public static TableSource read(Job job, TargetTable target, Optional<TargetDate> date) {
        WindowConfig window = date.map(column -> new WindowConfig(
                        column.name(),
                        null,
                        column.column().calendar().encoding(),
                        column.column().calendar().unit(),
                        null,
                        null,
                        null,
                        requireNonNull(job.window()).includeUndated(),
                        null,
                        null))
                .orElse(null);
        return TableSource.within(
                target.session(),
                job.reading(
                        new Source.Database(target.session().config(), new Source.Table(target.name()), null, true),
                        window),
                unused -> Optional.empty());
    }
}
