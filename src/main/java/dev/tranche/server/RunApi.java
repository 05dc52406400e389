package dev.tranche.server;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tranche.config.Job;
import dev.tranche.config.Trigger;
import dev.tranche.inspect.WindowSurvey;
import dev.tranche.ledger.RunRange;
import dev.tranche.ledger.RunReport;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.problem.TrancheException;
import dev.tranche.run.JobContext;
import dev.tranche.run.Outcome;
import dev.tranche.run.RunEntry;
import dev.tranche.run.RunRequest;
import dev.tranche.run.RunTrigger;
import dev.tranche.run.Workspace;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;

/** Starts, shows and cancels runs. No thread waits for a run: its end sends the reply. */
final class RunApi {

    private record Started(String family, List<String> jobs) {}

    private record Backfill(List<RunRange> gaps, List<RunReport> runs) {}

    private final Workspace workspace;
    private final JobBoard jobs;
    private final Runs runs;
    private final Views views;
    private final Log log;

    RunApi(Api.Parts parts, Views views) {
        workspace = parts.workspace();
        jobs = parts.jobs();
        runs = parts.runs();
        log = parts.log();
        this.views = views;
    }

    void addTo(Endpoints api) {
        api.serve(
                api.forReaders("/api/jobs/:job/runs"),
                call -> workspace.ledger().runs(call.entry().name(), call.limit(Call.MOST_LISTED)));
        api.serve(api.forReaders("/api/runs/:id"), call -> views.run(stored(call), true));
        api.handle(api.router().post("/api/runs/:id/cancel"), this::cancel);
        api.handle(api.router().post("/api/jobs/:job/runs"), this::startJobOrFamily);
        api.handle(
                api.router().post("/api/jobs/:job/replay"),
                call -> start(call, replay(call, List.of()), outcome -> {}));
        api.router().post("/api/jobs/:job/gaps").handler(request -> api.inBackground(request, this::fillGaps));
    }

    static RunRequest replay(Call call, List<Path> files) {
        Set<RunRequest.Flag> flags = EnumSet.of(RunRequest.Flag.REPLAY);
        Map.of("dry-run", RunRequest.Flag.DRY_RUN, "force", RunRequest.Flag.FORCE)
                .forEach((name, flag) -> {
                    if (call.flag(name)) {
                        flags.add(flag);
                    }
                });
        return new RunRequest(call.job().name(), null, null, null, Map.of(), files, flags);
    }

    private RunReport stored(Call call) {
        return Optional.of(call.path("id"))
                .filter(digits -> digits.matches("\\d{1,18}"))
                .flatMap(digits -> workspace.ledger().run(Long.parseLong(digits)))
                .orElseThrow(() -> Refusal.notFound("run " + call.path("id")));
    }

    /** A trigger file, which anyone may drop, cannot ask for a rebuild or an adoption. */
    private static Function<String, RunRequest> wanted(Call call) {
        ObjectNode body = call.body();
        var flags = new ArrayList<RunRequest.Flag>();
        for (RunRequest.Flag flag : List.of(RunRequest.Flag.REBUILD, RunRequest.Flag.ADOPT)) {
            String name = flag.name().toLowerCase(Locale.ROOT);
            JsonNode given = body.remove(name);
            if (given != null && !given.isBoolean()) {
                throw Refusal.wrong("`" + name + "` is true or false.");
            }
            if (given != null && given.asBoolean()) {
                flags.add(flag);
            }
        }
        Trigger trigger = Trigger.parse(body.toString(), "the request");
        return job -> {
            RunRequest request = RunRequest.of(job, trigger);
            for (RunRequest.Flag flag : flags) {
                request = request.with(flag);
            }
            return request;
        };
    }

    private void startJobOrFamily(Call call) {
        String name = call.path("job");
        jobs.reload();
        List<JobBoard.Entry> members = jobs.entries().stream()
                .filter(entry -> entry.isOfFamily() && entry.file().equals(name))
                .toList();
        if (members.isEmpty()) {
            String job = call.job().name();
            start(call, wanted(call).apply(job), outcome -> {});
            return;
        }
        Function<String, RunRequest> wanted = wanted(call);
        boolean wait = call.flag("wait");
        List<Job> known = members.stream()
                .map(JobBoard.Entry::job)
                .filter(Objects::nonNull)
                .toList();
        known.stream()
                .filter(WindowSurvey::hasCalendar)
                .findFirst()
                .or(() -> known.stream().findFirst())
                .ifPresent(job -> refuseIfWrong(workspace, wanted.apply(job.name()), job));
        String trigger = call.trigger();
        runs.startFamily(
                name,
                entry -> true,
                entry -> RunTrigger.named(trigger),
                entry -> wanted.apply(entry.name()),
                reports -> {
                    if (wait) {
                        call.answer(200, reports);
                    }
                });
        if (!wait) {
            call.answer(
                    202,
                    new Started(name, members.stream().map(JobBoard.Entry::name).toList()));
        }
    }

    /** So that a slip in a request makes no failed run. Whatever else is wrong, the run is to meet and record. */
    static void refuseIfWrong(Workspace workspace, RunRequest request, Job job) {
        try {
            if (request.hasOverrides()) {
                JobContext.inspect(workspace, request, job, JobContext::bounds);
            }
        } catch (ConfigException wrong) {
            throw Refusal.wrong(workspace.project().secrets().hide(wrong.getMessage()));
        } catch (TrancheException notTheRequestsFault) {
            // As when a parameter's database is down.
        }
    }

    /** {@code then} comes before the answer of a request that waits. */
    void start(Call call, RunRequest wanted, Consumer<Outcome> then) {
        start(call, wanted, call.flag("wait") || wanted.has(RunRequest.Flag.DRY_RUN), then);
    }

    void start(Call call, RunRequest wanted, boolean wait, Consumer<Outcome> then) {
        refuseIfWrong(workspace, wanted, call.job());
        RunEntry run = runs.start(wanted.with(RunRequest.Flag.LEAVE_INBOX), call.trigger(), outcome -> {
            log.carryOn("ending a run of " + wanted.job(), () -> then.accept(outcome));
            if (wait) {
                call.answer(200, outcome.report());
            }
        });
        if (!wait) {
            call.http().response().putHeader("Location", "/api/runs/" + run.id());
            call.answer(202, run.reportSoFar());
        }
    }

    /** The ledger does not record it. */
    RunReport dryRun(RunRequest wanted) {
        var ended = new CompletableFuture<Outcome>();
        runs.start(wanted.with(RunRequest.Flag.DRY_RUN), "api", ended::complete);
        Outcome outcome = ended.join();
        if (outcome.problem().isPresent()) {
            throw outcome.problem().get();
        }
        return outcome.report();
    }

    private void fillGaps(Call call) {
        Job job = call.job();
        boolean wait = call.flag("wait");
        List<RunRange> gaps = WindowSurvey.of(workspace, job).gaps();
        if (gaps.isEmpty()) {
            throw new Refusal(409, "Job " + job.name() + " has no gaps.");
        }
        RunEntry first = fill(job.name(), call.trigger(), new Backfill(gaps, new ArrayList<>()), done -> {
            if (wait) {
                call.answer(200, done);
            }
        });
        if (!wait) {
            call.answer(202, new Backfill(gaps, List.of(first.reportSoFar())));
        }
    }

    /** Each gap is an ordinary run. Bad rows in one do not stop the others, but a cancel or an outage does. */
    private RunEntry fill(String job, String trigger, Backfill backfill, Consumer<Backfill> then) {
        RunRange gap = backfill.gaps().get(backfill.runs().size());
        return runs.start(RunRequest.of(job, new Trigger(gap.from(), gap.to(), Map.of(), false)), trigger, outcome -> {
            backfill.runs().add(outcome.report());
            if (backfill.runs().size() < backfill.gaps().size()
                    && outcome.problem().stream().allMatch(DataRefusedException.class::isInstance)) {
                try {
                    fill(job, trigger, backfill, then);
                    return;
                } catch (TrancheException problem) {
                    log.say("warning: " + job + ": the other gaps stay. " + problem.getMessage());
                }
            }
            then.accept(backfill);
        });
    }

    private void cancel(Call call) {
        RunReport stored = stored(call);
        RunEntry run = runs.withId(requireNonNull(stored.run()))
                .orElseThrow(() -> new Refusal(409, "Run " + stored.run() + " is not running in this server."));
        run.progress().stop();
        // Telling a database that hangs takes as long as its timeout.
        var canceller = new Thread(() -> run.cancel(RunReport.CANCELLED), "tranche-cancel");
        canceller.setDaemon(true);
        canceller.start();
        call.answer(202, views.run(stored, false));
    }
}
