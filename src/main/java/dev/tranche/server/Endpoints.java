package dev.tranche.server;

import dev.tranche.problem.Secrets;
import dev.tranche.problem.TrancheException;
import io.vertx.ext.web.Route;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Puts handlers on the router, each on the threads that suit it, and turns what they throw into refusals. */
final class Endpoints {
    private static final int INQUIRIES_AT_ONCE = 16;
    private static final int MOST_INQUIRIES_WAITING = 200;

    private final Router router;
    private final JobBoard jobs;
    private final Secrets secrets;
    private final List<Pattern> readable = new ArrayList<>();

    /** For requests that wait for a user's database, so that they never hold up a cancel or a look at the ledger. */
    private final ExecutorService inquiries = new ThreadPoolExecutor(
            INQUIRIES_AT_ONCE,
            INQUIRIES_AT_ONCE,
            0,
            TimeUnit.SECONDS,
            new ArrayBlockingQueue<>(MOST_INQUIRIES_WAITING),
            work -> {
                var thread = new Thread(work, "tranche-inquiry");
                thread.setDaemon(true);
                return thread;
            });

    Endpoints(Router router, JobBoard jobs, Secrets secrets) {
        this.router = router;
        this.jobs = jobs;
        this.secrets = secrets;
    }

    Router router() {
        return router;
    }

    /** A GET that the read token may ask too. It may ask nothing else. */
    Route forReaders(String path) {
        readable.add(Pattern.compile(path.replaceAll(":\\w+", "[^/]+")));
        return router.get(path);
    }

    boolean isForReaders(RoutingContext request) {
        return request.request().method().name().equals("GET")
                && readable.stream()
                        .anyMatch(path -> path.matcher(request.normalizedPath()).matches());
    }

    void serve(Route route, Function<Call, Object> answer) {
        handle(route, call -> call.answer(200, answer.apply(call)));
    }

    void handle(Route route, Consumer<Call> handler) {
        route.blockingHandler(request -> refusingOnFailure(new Call(request, jobs), handler), false);
    }

    void inquire(Route route, Function<Call, Object> answer) {
        route.handler(request -> inBackground(request, call -> call.answer(200, answer.apply(call))));
    }

    void inBackground(RoutingContext request, Consumer<Call> handler) {
        try {
            inquiries.execute(() -> {
                if (!request.response().closed()) {
                    refusingOnFailure(new Call(request, jobs), handler);
                }
            });
        } catch (RejectedExecutionException full) {
            Reply.error(503, MOST_INQUIRIES_WAITING + " requests are waiting for the databases already.")
                    .send(request);
        }
    }

    private void refusingOnFailure(Call call, Consumer<Call> handler) {
        try {
            handler.accept(call);
        } catch (Refusal refusal) {
            refusal.reply().send(call.http());
        } catch (RuntimeException | Error e) {
            TrancheException problem = TrancheException.from(e);
            int status = switch (problem.exitCode()) {
                case 2 -> 400;
                case 3 -> 422;
                case 4 -> 409;
                default -> 503;
            };
            call.answer(status, Map.of("error", secrets.hide(problem.getMessage())));
        }
    }
}
