package dev.tranche.server;

import dev.tranche.config.Job;
import dev.tranche.ledger.JobLock;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.rejects.ErrorColumn;
import dev.tranche.rejects.ErrorDownload;
import dev.tranche.rejects.ErrorReport;
import dev.tranche.rejects.RejectBrowser;
import dev.tranche.rejects.RejectEdits;
import dev.tranche.rejects.RejectFilter;
import dev.tranche.rejects.RejectedRow;
import dev.tranche.rejects.StoredRows;
import dev.tranche.run.RunRequest;
import dev.tranche.run.Workspace;
import io.vertx.ext.web.Router;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The workbench for error rows. A change names the version of the row that its user saw, and is made under the job's
 * lock, so it overwrites neither another's correction nor a replay.
 */
final class RejectApi {
    static final String CORRECT = "/api/jobs/:job/rejects/:id/correct";
    private static final int MOST_IN_A_PAGE = 200;
    private static final String STAYS_OPEN = " rows stay open: ";

    record Correction(String version, Map<String, @Nullable String> values, boolean everywhere) {
        Correction {
            Stream.of(version, values).forEach(Objects::requireNonNull);
        }
    }

    /** {@code remaining} is why the row would still be rejected. */
    private record Corrected(long rows, @Nullable String remaining) {}

    /** Either the versions of some rows by their ids, or how many rows the request's filter has. */
    private record Discard(
            @Nullable Map<String, String> rows, @Nullable Long count) {}

    private final Workspace workspace;
    private final RunApi runs;
    private final Attention attention;
    private final Transfers transfers;

    /** By job. Two stewards take turns, where the job's lock would refuse the second. */
    private final Map<String, Object> desks = new ConcurrentHashMap<>();

    RejectApi(Workspace workspace, RunApi runs, Attention attention, Transfers transfers) {
        this.workspace = workspace;
        this.runs = runs;
        this.attention = attention;
        this.transfers = transfers;
    }

    void addTo(Endpoints api) {
        Router router = api.router();
        api.inquire(api.forReaders("/api/jobs/:job/errors"), this::summary);
        api.inquire(
                api.forReaders("/api/jobs/:job/reject-counts"),
                call -> browse(call.jobWithRows(), rows -> rows.counts(filter(call), call.isReadOnly())));
        api.inquire(
                router.get("/api/jobs/:job/rejects"),
                call -> browse(
                        call.jobWithRows(),
                        rows -> rows.page(
                                filter(call),
                                call.query("sort").orElse("run"),
                                call.flag("descending"),
                                call.number("offset", Integer.MAX_VALUE).orElse(0),
                                call.limit(MOST_IN_A_PAGE))));
        api.inquire(
                router.get("/api/jobs/:job/rejects/:id"), call -> browse(call.jobWithRows(), rows -> row(rows, call)));
        router.get("/api/jobs/:job/rejects.csv").handler(request -> api.inBackground(request, this::download));
        transfers.receive(api, "/api/jobs/:job/rejects.csv", this::replayFile);
        api.inquire(router.post(CORRECT), call -> atDesk(call.jobWithRows(), job -> correct(call, job)));
        api.inquire(
                router.post("/api/jobs/:job/rejects/discard"),
                call -> atDesk(call.jobWithRows(), job -> discard(call, job)));
    }

    private <T> T browse(Job job, Function<RejectBrowser, T> work) {
        return workspace.withErrorReport(job, report -> work.apply(new RejectBrowser(report)));
    }

    private <T> T atDesk(Job job, Function<Job, T> work) {
        synchronized (desks.computeIfAbsent(job.name(), name -> new Object())) {
            try {
                return work.apply(job);
            } finally {
                attention.lookAgainAt(job.name());
            }
        }
    }

    private <T> T underLock(Job job, Function<RejectBrowser, T> work) {
        JobLock lock = workspace.ledger().lock(job.name());
        try (lock) {
            return browse(job, work);
        }
    }

    private static RejectFilter filter(Call call) {
        if (call.isReadOnly() && call.query("search").isPresent()) {
            throw new Refusal(403, "A read-only view cannot search the rows, since that would tell their values.");
        }
        String status = call.query("status").orElse("");
        if (!status.matches("|open|reported|rolled-back|replayed|discarded|superseded")) {
            throw Refusal.wrong("`status` is open, reported, rolled-back, replayed, discarded or superseded.");
        }
        return new RejectFilter(
                call.query("search").orElse(""),
                status,
                call.query("reason").orElse(""),
                call.query("origin").orElse(""),
                call.number("run", Long.MAX_VALUE));
    }

    private ErrorReport.Summary summary(Call call) {
        Job job = call.job();
        return workspace.withErrorReport(job, report -> {
            if (!call.isReadOnly()) {
                return report.summary(call.limit(Call.MOST_LISTED), call.query("reason"));
            }
            ErrorReport.Summary whole = report.summary(0, Optional.empty());
            return new ErrorReport.Summary(whole.job(), whole.table(), whole.total(), List.of(), List.of());
        });
    }

    private static RejectedRow row(RejectBrowser rows, Call call) {
        return rows.row(call.path("id"))
                .orElseThrow(() -> Refusal.notFound("error row " + call.path("id") + " of this job"));
    }

    private void download(Call call) {
        Job job = call.jobWithRows();
        RejectFilter filter = filter(call);
        transfers.sendCsv(
                call,
                job.name() + "-rejects.csv",
                out -> browse(job, rows -> {
                    try {
                        rows.download(filter, out);
                        return true;
                    } catch (IOException e) {
                        throw OperationFailedException.cannot("write the download", e);
                    }
                }));
    }

    /** The run reads the upload where it lies, so the answer waits for its end. */
    private void replayFile(Call call, Path file) {
        RunRequest request = RunApi.replay(call, List.of(file));
        RunApi.refuseIfWrong(workspace, request, call.job());
        atDesk(call.job(), job -> {
            browse(job, rows -> new CorrectedUpload(file, rows).refuseIfWrong());
            runs.start(call, request, true, outcome -> {});
            return true;
        });
    }

    private Corrected correct(Call call, Job job) {
        Correction wanted = call.body(Correction.class, "{\"version\": \"v0123\", \"values\": {\"qty\": \"2\"}}");
        if (job.load() == null) {
            throw Refusal.wrong(
                    "An export's rows cannot be corrected here. Correct the source, and run the job again.");
        }
        if (wanted.values().isEmpty() || (wanted.everywhere() && wanted.values().size() > 1)) {
            throw Refusal.wrong(
                    wanted.everywhere() ? "Change one value to correct it in every row." : "No value was changed.");
        }
        RejectedRow seen = browse(job, rows -> asSeen(row(rows, call), wanted.version()));
        for (String column : wanted.values().keySet()) {
            if (!seen.values().containsKey(column)) {
                throw Refusal.wrong("The error table has no column `" + column + "`.");
            }
            if (wanted.everywhere() && seen.cut().contains(column)) {
                throw Refusal.wrong("This value is too long to look for in other rows.");
            }
        }
        if (!seen.status().equals("open")) {
            throw new Refusal(409, "Only an open row can be corrected, and this one is " + seen.status() + ".");
        }
        Path folder = transfers.folderFor(call.http());
        String remaining = tryOut(job, seen.id(), wanted.values(), folder).orElse(null);
        boolean dryRun = call.flag("dry-run");
        return underLock(job, rows -> {
            RejectedRow row = asSeen(row(rows, call), wanted.version());
            var edits = new RejectEdits(rows.report());
            if (wanted.everywhere()) {
                String column = wanted.values().keySet().iterator().next();
                return new Corrected(
                        edits.correctEverywhere(
                                row, column, wanted.values().get(column), folder.resolve("ids"), dryRun),
                        remaining);
            }
            if (!dryRun) {
                edits.correct(row.id(), wanted.values());
            }
            return new Corrected(1, remaining);
        });
    }

    /** A dry run of this one row judges the values as its replay will. Returns what else is wrong with the row. */
    private Optional<String> tryOut(Job job, String id, Map<String, @Nullable String> values, Path folder) {
        var line = new ArrayList<@Nullable String>(List.of(id));
        line.addAll(values.values());
        List<String> header = Stream.concat(Stream.of(ErrorColumn.ID.columnName()), values.keySet().stream())
                .toList();
        Path file = Transfers.write(
                folder.resolve("correction.csv"), out -> ErrorDownload.write(header, write -> write.accept(line), out));
        Optional<String> reason = runs
                .dryRun(new RunRequest(
                        job.name(), null, null, null, Map.of(), List.of(file), Set.of(RunRequest.Flag.REPLAY)))
                .warnings()
                .stream()
                .filter(RejectApi::tellsOfOpenRows)
                .map(warning -> warning.substring(warning.indexOf(STAYS_OPEN) + STAYS_OPEN.length()))
                .findFirst();
        if (reason.filter(text -> values.keySet().stream().anyMatch(column -> RejectedRow.blames(text, column)))
                .isPresent()) {
            throw new DataRefusedException("That value would be rejected too, so nothing was changed. " + reason.get());
        }
        return reason;
    }

    static boolean tellsOfOpenRows(String warning) {
        return warning.matches("(?s)\\d+" + STAYS_OPEN + ".*");
    }

    private static RejectedRow asSeen(RejectedRow row, String version) {
        boolean listed = StoredRows.LISTED.contains("'" + row.status() + "'");
        if (!listed || !row.version().equals(version)) {
            throw new Refusal(
                    409,
                    "Row " + row.id() + " has been " + (listed ? "corrected" : row.status())
                            + " meanwhile, so nothing was changed. Look at it again.");
        }
        return row;
    }

    private Map<String, Long> discard(Call call, Job job) {
        Discard wanted = call.body(Discard.class, "{\"rows\": {\"ID\": \"VERSION\"}} or {\"count\": 12}");
        Map<String, String> versions = Objects.requireNonNullElse(wanted.rows(), Map.of());
        Long count = wanted.count();
        if (versions.isEmpty() == (count == null) || versions.size() > Call.MOST_LISTED) {
            throw Refusal.wrong("Give either `rows`, up to " + Call.MOST_LISTED
                    + ", or the `count` of the rows that the filter has.");
        }
        return Map.of("rows", underLock(job, rows -> {
            var edits = new RejectEdits(rows.report());
            if (count != null) {
                if (!edits.discard(filter(call), count)) {
                    throw new Refusal(
                            409, "These are no longer " + count + " rows, so none was discarded. Look at them again.");
                }
                return count;
            }
            List<String> ids = List.copyOf(versions.keySet());
            Map<String, RejectedRow> found = rows.rows(ids);
            versions.forEach((id, version) -> asSeen(
                    Optional.ofNullable(found.get(id))
                            .orElseThrow(() -> Refusal.notFound("error row " + id + " of this job")),
                    version));
            edits.discard(ids);
            return (long) ids.size();
        }));
    }
}
