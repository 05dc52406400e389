package dev.tranche.server;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.Job;
import dev.tranche.config.Source;
import dev.tranche.config.Trigger;
import dev.tranche.inspect.CalendarReport;
import dev.tranche.inspect.Check;
import dev.tranche.inspect.CheckReport;
import dev.tranche.inspect.Verify;
import dev.tranche.inspect.VerifyReport;
import dev.tranche.inspect.WindowSurvey;
import dev.tranche.ledger.JobHistory;
import dev.tranche.ledger.WindowResult;
import dev.tranche.ledger.WindowState;
import dev.tranche.row.Window;
import dev.tranche.run.RunRequest;
import dev.tranche.run.Workspace;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** What the API tells of a job: its state, calendar, columns and proof. */
final class JobApi {
    private static final int PROOFS_AT_ONCE = 2;

    record Dismissal(String kind, long run) {
        Dismissal {
            requireNonNull(kind);
        }
    }

    private final Workspace workspace;
    private final Views views;
    private final Attention attention;

    /** A proof takes its memory outside the budget that runs share. */
    private final Semaphore proofs = new Semaphore(PROOFS_AT_ONCE);

    JobApi(Workspace workspace, Views views, Attention attention) {
        this.workspace = workspace;
        this.views = views;
        this.attention = attention;
    }

    void addTo(Endpoints api) {
        api.serve(api.forReaders("/api/jobs"), call -> views.jobs());
        api.serve(api.forReaders("/api/jobs/:job"), call -> views.job(call.entry()));
        api.inquire(api.forReaders("/api/jobs/:job/calendar"), call -> WindowSurvey.of(workspace, call.job()));
        api.inquire(api.forReaders("/api/jobs/:job/windows"), this::windows);
        api.inquire(api.forReaders("/api/jobs/:job/check"), call -> check(call.job()));
        api.inquire(api.forReaders("/api/jobs/:job/verify"), this::verify);
        api.serve(api.router().post("/api/jobs/:job/dismiss"), this::dismiss);
    }

    /** The ledger's states, without those of an earlier {@code every}, and without failures that later runs have got past. */
    private List<WindowState> windows(Call call) {
        JobBoard.Entry entry = call.entry();
        List<WindowState> states = workspace.ledger().windowStates(entry.name());
        Job job = entry.job();
        if (job == null || !WindowSurvey.hasCalendar(job)) {
            return states;
        }
        Predicate<WindowState> failed = state -> state.state().equals(WindowResult.State.FAILED.toString());
        Map<String, CalendarReport.Entry> shown = states.stream().noneMatch(failed)
                ? Map.of()
                : WindowSurvey.of(workspace, job).windows().stream()
                        .collect(Collectors.toMap(CalendarReport.Entry::window, window -> window));
        return states.stream()
                .filter(state -> !(Window.named(state.window()) instanceof Window.Dated dated)
                        || dated.unit() == requireNonNull(job.window()).unit())
                .map(state -> {
                    CalendarReport.Entry now = shown.get(state.window());
                    return !failed.test(state) || (now != null && now.error() != null)
                            ? state
                            : new WindowState(
                                    state.window(),
                                    now == null ? "emptied" : "unchanged",
                                    now == null ? 0 : now.rows(),
                                    0,
                                    state.run());
                })
                .toList();
    }

    /** A drop folder is empty nearly always, so its last file stands in. */
    private CheckReport check(Job job) {
        CheckReport next = Check.of(workspace, RunRequest.of(job.name()), false);
        return job.source() instanceof Source.FilePattern && next.windows().isEmpty()
                ? new Deliveries(workspace, job)
                        .lastDone()
                        .map(file -> Check.of(workspace, DeliveryApi.runOf(job, List.of(file), true), false))
                        .orElse(next)
                : next;
    }

    private VerifyReport verify(Call call) {
        Job job = call.jobWithRows();
        List<String> sums = call.http().queryParam("sum");
        if (call.isReadOnly() && !sums.isEmpty()) {
            throw new Refusal(403, "A read-only view has no control totals, since that of one row is its value.");
        }
        RunRequest request = RunRequest.of(
                job.name(),
                new Trigger(call.query("from").orElse(null), call.query("to").orElse(null), Map.of(), false));
        RunApi.refuseIfWrong(workspace, request, job);
        if (!proofs.tryAcquire()) {
            throw new Refusal(409, PROOFS_AT_ONCE + " proofs are under way already. Try again when one has ended.");
        }
        try {
            return Verify.of(workspace, request, call.flag("through-consumer"), sums);
        } finally {
            proofs.release();
        }
    }

    private Views.JobView dismiss(Call call) {
        JobBoard.Entry entry = call.entry();
        Dismissal wanted = call.body(Dismissal.class, "{\"kind\": \"warnings\", \"run\": 7}");
        if (workspace
                .ledger()
                .run(wanted.run())
                .filter(run -> run.job().equals(entry.name()))
                .isEmpty()) {
            throw Refusal.notFound("run " + wanted.run() + " of this job");
        }
        JobHistory history = workspace.ledger().history(entry.name());
        switch (wanted.kind()) {
            case "warnings" -> history.dismissWarningsUpTo(wanted.run());
            case "failed" -> history.dismissFailure(wanted.run());
            default -> throw Refusal.wrong("`kind` is warnings or failed. The others go when their cause does.");
        }
        attention.lookAgainAt(entry.name());
        return views.job(entry);
    }
}
