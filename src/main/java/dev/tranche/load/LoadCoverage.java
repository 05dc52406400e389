package dev.tranche.load;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.tranche.config.Job;
import dev.tranche.config.Json;
import dev.tranche.database.TargetTable;
import dev.tranche.ledger.Ledger;
import dev.tranche.ledger.WindowState;
import dev.tranche.plan.Coverage;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.publish.Provenance;
import dev.tranche.row.Window;
import dev.tranche.run.JobContext;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What the ledger knows of a load from a table or query.
 *
 * @param target the table that it is true of
 * @param firstRun the earliest run whose windows went to that table
 * @param source null before a run has recorded it
 * @param fingerprints by window, what the source's was when the window was loaded
 * @param leftOut the source's columns that the target did not take; null before a run has recorded them
 */
public record LoadCoverage(
        int version,
        String target,
        long firstRun,
        @Nullable Provenance source,
        Coverage coverage,
        Map<String, String> fingerprints,
        @Nullable List<String> leftOut) {
    private static final int VERSION = 1;

    LoadCoverage next(Provenance now, Coverage read, Map<String, String> seen, List<String> notTaken) {
        return new LoadCoverage(VERSION, target, firstRun, now, read, seen, notTaken);
    }

    /** The target's columns that the last load filled. */
    Set<String> columns() {
        return source == null ? Set.of() : source.columns().keySet();
    }

    /** Whether {@code create} has added a column that the rows loaded so far have no values in. */
    boolean lacksColumnsOf(Job job, TableFit fit) {
        return requireNonNull(job.load()).create()
                && source != null
                && !columns().containsAll(fit.checker().columnNames());
    }

    List<String> newlyLeftOut(TableFit fit) {
        List<String> known = Objects.requireNonNullElse(leftOut, fit.leftOut());
        return fit.leftOut().stream().filter(column -> !known.contains(column)).toList();
    }

    /** For a table that has none of what earlier runs loaded. */
    private static LoadCoverage afresh(JobContext context, String target) {
        long lastEnded = context.workspace().ledger().runs(context.job().name(), 2).stream()
                .filter(run -> run.finished() != null)
                .mapToLong(run -> requireNonNull(run.run()))
                .max()
                .orElse(0);
        return new LoadCoverage(VERSION, target, lastEnded + 1, null, Coverage.NONE, Map.of(), null);
    }

    /** How each window fared when it was last read for this target. */
    public Map<Window, WindowState> windows(JobContext context) {
        return context.workspace().ledger().windowStates(context.job().name()).stream()
                .filter(state -> state.run() >= firstRun)
                .collect(Collectors.toMap(state -> Window.named(state.window()), state -> state));
    }

    /** A job starts again on another table, and on one that is empty, unless its own statements may have moved the rows on. */
    public static LoadCoverage read(JobContext context, TargetTable table) {
        Ledger ledger = context.workspace().ledger();
        Job job = context.job();
        String target =
                table.session()
                                .call(
                                        "read the database's name",
                                        () -> table.session().connection().getCatalog()) + " " + table.name();
        if (job.window() != null && job.before().isEmpty() && job.after().isEmpty() && table.isEmpty()) {
            return afresh(context, target);
        }
        return recorded(ledger, job.name())
                .map(known -> known.target.equals(target) ? known : afresh(context, target))
                .orElseGet(() -> new LoadCoverage(
                        VERSION,
                        target,
                        0,
                        null,
                        ledger.lastSuccess(job.name())
                                .map(run -> Coverage.unknownUpTo(
                                        LocalDateTime.ofInstant(Instant.parse(run.started()), job.zone())))
                                .orElse(Coverage.NONE),
                        Map.of(),
                        null));
    }

    public static Optional<LoadCoverage> recorded(Ledger ledger, String job) {
        return ledger.coverage().read(job).map(LoadCoverage::parse);
    }

    private static LoadCoverage parse(String json) {
        try {
            if (Json.MAPPER.readTree(json).path("version").asInt() > VERSION) {
                throw new ConfigException(
                        "The ledger holds this job's coverage in a format that a newer Tranche wrote. Upgrade this one.");
            }
            return Json.MAPPER.readValue(json, LoadCoverage.class);
        } catch (JsonProcessingException e) {
            throw new DataRefusedException("This job's row of the ledger's tranche_coverage is damaged. Delete it.", e);
        }
    }

    void write(JobContext context) {
        context.workspace().ledger().coverage().write(context.job().name(), Json.write(this));
    }
}
