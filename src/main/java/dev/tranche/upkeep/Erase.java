package dev.tranche.upkeep;

import dev.tranche.config.ColumnConfig;
import dev.tranche.config.Job;
import dev.tranche.config.LoadConfig;
import dev.tranche.config.Output;
import dev.tranche.config.Source;
import dev.tranche.config.StoreConfig;
import dev.tranche.database.DbColumn;
import dev.tranche.database.Session;
import dev.tranche.database.TableSource;
import dev.tranche.database.TargetTable;
import dev.tranche.iceberg.IcebergTable;
import dev.tranche.iceberg.TableErasure;
import dev.tranche.ledger.RowCounts;
import dev.tranche.ledger.RunReport;
import dev.tranche.ledger.WindowCounts;
import dev.tranche.plan.ColumnContract;
import dev.tranche.plan.Input;
import dev.tranche.plan.Mapping;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.problem.TrancheException;
import dev.tranche.publish.Destination;
import dev.tranche.publish.Erasure;
import dev.tranche.publish.PublishedFolder;
import dev.tranche.publish.Staging;
import dev.tranche.rejects.ErrorRemoval;
import dev.tranche.rejects.ErrorTable;
import dev.tranche.row.Batch;
import dev.tranche.row.Column;
import dev.tranche.run.JobContext;
import dev.tranche.run.MemoryBudget;
import dev.tranche.run.RunConnections;
import dev.tranche.run.RunRequest;
import dev.tranche.run.Workspace;
import dev.tranche.store.Store;
import java.time.Instant;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.camel.CamelContext;
import org.jspecify.annotations.Nullable;

/** Removes the matching rows from all that Tranche keeps for a job, and says what it cannot reach. */
public final class Erase {
    public static final String ERASED = "erased";

    /**
     * What was done, or would be. It never has the values.
     *
     * @param status {@code planned}, {@code erased} or {@code failed}
     * @param run its row in the ledger
     */
    public record Report(
            String job,
            String status,
            @Nullable Long run,
            List<String> columns,
            boolean hasTheColumns,
            long rows,
            List<Erasure.Place> places,
            List<String> alsoLost,
            List<String> beyondReach,
            List<String> failures,
            int exit) {}

    private static final long MOST_ROW_BYTES = MemoryBudget.divide(1, 1).mostRowBytes();

    private final Workspace workspace;
    private final Job job;
    private final List<String> columns;
    private final Subject subject;
    private final boolean changes;
    private final Erasure erasure = new Erasure();
    private int exit;

    /** {@code where} has each column's values. Unless it {@code changes} anything, it only looks. */
    public Erase(Workspace workspace, Job job, Map<String, List<String>> where, boolean changes) {
        this.workspace = workspace;
        this.job = job;
        this.changes = changes;
        columns = List.copyOf(where.keySet());
        subject = new Subject(job, where);
    }

    /** One place's failure does not keep it from the others. */
    public Report run(CamelContext camel) {
        try (var upkeep = new Upkeep(workspace, job, changes, camel)) {
            Instant started = workspace.project().now();
            Long id = changes ? workspace.ledger().begin(job.name(), started, "erase", true) : null;
            job.outputs()
                    .forEach(output -> attempt(
                            output.toString(),
                            () -> upkeep.with(output, (found, lock) -> erase(output, found, lock, upkeep))));
            attempt("the error table", () -> workspace.withErrorTable(job, this::erase));
            lookAtTheSource();
            lookAtTheRest();
            // A load of files may well have no error rows to search, and has no source to ask.
            boolean hasTheColumns = erasure.hasSearched()
                    || (job.load() != null && job.database().isEmpty() && targetMayHaveTheColumns(job.load()));
            if (!hasTheColumns && erasure.failures().isEmpty()) {
                erasure.cannotReach("Job " + job.name() + " has no column " + String.join(" and ", columns) + ".");
            }
            int status = exit != 0 || erasure.failures().isEmpty() ? exit : new DataRefusedException("").exitCode();
            long rows = erasure.places().stream().mapToLong(Erasure.Place::rows).sum();
            var report = new Report(
                    job.name(),
                    status != 0 ? RunReport.FAILED : changes ? ERASED : "planned",
                    id,
                    columns,
                    hasTheColumns,
                    rows,
                    erasure.places(),
                    erasure.consequences(),
                    hidden(erasure.beyondReach()),
                    hidden(erasure.failures()),
                    status);
            if (changes) {
                record(report, started);
            }
            return report;
        }
    }

    private boolean targetMayHaveTheColumns(LoadConfig load) {
        try (Session session = workspace.databases().open(load.connection())) {
            return subject.positionsIn(DbColumn.names(
                            TargetTable.find(session, load.table()).columns()))
                    .isPresent();
        } catch (TrancheException unknown) {
            return true;
        }
    }

    private List<String> hidden(List<String> messages) {
        return messages.stream().map(workspace.project().secrets()::hide).toList();
    }

    private void attempt(String place, Runnable work) {
        try {
            work.run();
        } catch (TrancheException problem) {
            erasure.failed(place + ": " + problem.getMessage());
            exit = exit == 0 ? problem.exitCode() : exit;
        }
    }

    private void erase(Output output, Destination found, Optional<Store.Lock> lock, Upkeep upkeep) {
        found.manifest().stream()
                .flatMap(manifest -> subject.maskedOtherwiseIn(manifest.layout()).stream())
                .forEach(
                        column -> erasure.failed(
                                output + " has " + column
                                        + " under another mask or key than the job has now, so the value's hash cannot be looked for."));
        // What runs that died have left half uploaded, or with workers, is of no use to anyone.
        lock.ifPresent(held -> new Staging(found.store(), found.folder(), "none").close());
        if (found instanceof IcebergTable table) {
            TableErasure.run(table, subject, lock, erasure);
        } else {
            new FolderErasure((PublishedFolder) found, output, subject, upkeep.spool(), lock, erasure).run();
        }
        if (output.store() instanceof StoreConfig.S3 s3) {
            erasure.cannotReach(output + ": if the bucket " + s3.bucket()
                    + " keeps old versions of its objects, or has replicas, those still have the rows.");
        }
    }

    private boolean erase(ErrorTable table) {
        var removal = new ErrorRemoval(table, job.name());
        Optional<Predicate<List<@Nullable String>>> matches = subject.amongTexts(removal.columns(), Optional.empty());
        matches.ifPresent(any -> erasure.searched());
        if (matches.isEmpty() && table.hasListedRows(job.name())) {
            erasure.cannotReach("The error table " + table.name()
                    + " lacks a column of --where, so its rows cannot be told apart.");
        }
        List<String> ids = removal.find(matches.orElse(row -> false), subject::isIn);
        erasure.found(table.name().toString(), "error rows", ids.size(), 0);
        if (changes) {
            removal.delete(ids);
        }
        return true;
    }

    /** Only the columns are read, and compared here, so that the value gets into no database's log. */
    private void lookAtTheSource() {
        if (job.database().isEmpty()) {
            return;
        }
        try {
            long rows = JobContext.inspect(workspace, RunRequest.of(job.name()), job, this::countInTheSource);
            if (rows > 0) {
                erasure.cannotReach("The source still has " + rows
                        + " such rows. Delete them there, or a later run brings them back.");
            }
        } catch (TrancheException problem) {
            erasure.cannotReach("The source could not be asked whether it still has the rows. " + problem.getMessage());
        }
    }

    private long countInTheSource(JobContext context) {
        try (var connections = new RunConnections(context, 1)) {
            TableSource source = connections.openSource(name -> context.parameters()
                    .parameter(name)
                    .filter(any -> !context.parameters().followsLastSuccess(name)));
            List<Mapping> mappings = new ColumnContract(source.columns(), source.computed(), job.columns(), List.of())
                    .inSourceOrder("the source").stream()
                            .filter(mapping -> mapping.input() instanceof Input.Read)
                            .toList();
            List<Mapping> asked = subject
                    .positionsIn(mappings.stream()
                            .map(mapping -> mapping.target().name())
                            .toList())
                    .orElseThrow(() -> new ConfigException("It has no column of that name."))
                    .stream()
                    .distinct()
                    .map(mappings::get)
                    .toList();
            erasure.searched();
            asked.stream()
                    .filter(mapping -> mapping.config().origin() instanceof ColumnConfig.Expression)
                    .forEach(
                            mapping -> erasure.cannotReach(
                                    mapping.target().name()
                                            + " is made by `sql`, so the value was compared with what that gives, and not with the source's own."));
            List<Column> typed = asked.stream()
                    .map(mapping ->
                            new Column(mapping.target().name(), mapping.input().type()))
                    .toList();
            subject.unmatchable(typed)
                    .forEach(column ->
                            erasure.failed("--where: the value is no " + column.type() + ", which " + column.name()
                                    + " is. Give one value with each --where, spelt like 1234.5 or 2025-01-31."));
            Function<Batch, BitSet> finder = subject.among(typed).orElseThrow();
            var rows = new AtomicLong();
            source.read(
                    asked.stream().map(mapping -> (Input.Read) mapping.input()).toList(),
                    List.of(),
                    MOST_ROW_BYTES,
                    1,
                    batch -> rows.addAndGet(finder.apply(batch).cardinality()));
            return rows.get();
        }
    }

    private void lookAtTheRest() {
        Optional.ofNullable(job.load())
                .ifPresent(load -> erasure.cannotReach(
                        "The target " + load.table() + " is yours, and is not changed. Delete the rows there."));
        if (job.source() instanceof Source.FilePattern) {
            erasure.cannotReach("Dropped files, in inbox/" + job.name()
                    + " or wherever they came from, are not changed. `keep.files` expires those in done/.");
        }
    }

    /** As a run that moved no window, with a status of its own, so that nothing takes it for the job's last success. */
    private void record(Report report, Instant started) {
        workspace
                .ledger()
                .update(new RunReport(
                        report.run(),
                        job.name(),
                        report.status(),
                        Map.of("erased-by", String.join(", ", columns)),
                        new RowCounts(0, 0, 0, 0, report.rows(), 0),
                        WindowCounts.NONE,
                        report.beyondReach(),
                        "erase",
                        started.toString(),
                        workspace.project().now().toString(),
                        report.exit(),
                        report.failures().isEmpty() ? null : String.join("\n", report.failures()),
                        null));
    }
}
