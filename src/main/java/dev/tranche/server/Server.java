package dev.tranche.server;

import dev.tranche.cluster.Coordinator;
import dev.tranche.cluster.SharedSchedules;
import dev.tranche.config.ServerConfig;
import dev.tranche.engine.Engine;
import dev.tranche.ledger.JobLock;
import dev.tranche.ledger.RunReport;
import dev.tranche.run.Workspace;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.camel.CamelContext;

/** Puts the server together, and takes it apart again. {@code routes/server.yaml} is what keeps it going. */
public final class Server implements AutoCloseable {
    static final String STOPPED = RunReport.SERVER_STOPPED;

    private final Workspace workspace;
    private final Engine engine;
    private final Log log;
    private final ExecutorService threads = Executors.newCachedThreadPool(work -> new Thread(work, "tranche-run"));
    private volatile boolean routesLoaded;
    private final JobBoard jobs;
    private final Runs runs;
    private final Schedules schedules;
    private final Dependents dependents;
    private final Deadlines deadlines;
    private final UserRoutes userRoutes;
    private final CompletableFuture<Metrics> metrics = new CompletableFuture<>();
    private final Health health;
    private final Inboxes inboxes;
    private final Polls polls;
    private final Access access;
    private final ServerConfig config;
    private final JobLock folderLock;
    private final HttpServer http;
    private final Optional<Coordinator> coordinator;

    /** Returns once it answers requests. Schedules and drop folders follow with {@link #startTriggers}. */
    public Server(Workspace workspace, Engine engine, ServerConfig config, Log log) {
        this.workspace = workspace;
        this.engine = engine;
        this.config = config;
        this.log = log;
        folderLock = workspace.ledger().lockForServing();
        coordinator = Coordinator.enlist(workspace, () -> engine, log::say);
        access = new Access(workspace.project(), config);
        jobs = new JobBoard(workspace, log, threads);
        runs = new Runs(workspace, engine, jobs, threads, config.mostRuns(), log, this::finished, this::announce);
        dependents = new Dependents(workspace, jobs, runs, log);
        deadlines = new Deadlines(workspace, jobs, threads, log);
        schedules = new Schedules(
                engine.camel(), jobs, runs, dependents, workspace.ledger().firings(), log);
        health = new Health(log);
        inboxes = new Inboxes(workspace, jobs, runs, threads, log, config.settle());
        polls = new Polls(workspace, engine.camel(), jobs, runs, threads, log, config.settle());
        userRoutes = new UserRoutes(engine.camel(), runs, log);
        CompletableFuture<Void> loading = CompletableFuture.runAsync(jobs::reload, threads);
        try {
            if (coordinator.isPresent()) {
                SharedSchedules.install(workspace, engine.camel());
            }
            http = new HttpServer(
                    engine.camel(),
                    config,
                    access,
                    new Api(
                            new Api.Parts(workspace, jobs, runs, dependents, deadlines, log),
                            coordinator,
                            metrics::join,
                            health));
            loading.join();
            log.carryOn("looking for interrupted runs", workspace.ledger()::closeDeadRuns);
        } catch (RuntimeException e) {
            threads.shutdown();
            folderLock.close();
            throw e;
        }
    }

    public void startTriggers() {
        metrics.complete(new Metrics(jobs, workspace.ledger(), runs::count, deadlines::isLate, coordinator));
        CamelContext camel = engine.camel();
        camel.getRegistry().bind("server", this);
        camel.getRegistry().bind("schedules", schedules);

        camel.getRegistry().bind("userRoutes", userRoutes);
        Engine.loadRoutes(camel, List.of("user-endpoints"));
        userRoutes.offerConnections(workspace);
        userRoutes.load(workspace.project().folder().resolve("config/routes"));
        Engine.loadRoutes(camel, List.of("server"));
        routesLoaded = true;
    }

    /** Opens the console, signed in, once. */
    public String link() {
        String host = config.host().matches("0\\.0\\.0\\.0|::") ? "127.0.0.1" : config.host();
        return new SignInLinks(workspace.project())
                .first("http://" + (host.contains(":") ? "[" + host + "]" : host) + ":" + http.port());
    }

    public void reloadJobs() {
        health.attend("reading config/jobs", () -> {
            jobs.reload();
            // A schedule's route must not be added while Camel is still starting the others.
            if (routesLoaded) {
                schedules.update();
            }
        });
    }

    public void startDependents() {
        health.attend("starting jobs whose needs are met", dependents::startThoseDue);
    }

    public void judgeDeadlines() {
        health.attend("judging deadlines", deadlines::judgeThosePassed);
    }

    public void takeSettledFiles() {
        health.attend("watching the drop folders", inboxes::takeSettledFiles);
    }

    public void startRuns() {
        health.attend("starting dropped files", inboxes::startRuns);
    }

    public void pollStores() {
        health.attend("polling the stores", polls::startDuePolls);
    }

    public void checkLedger() {
        health.attend("writing the ledger", workspace.ledger()::proveWritable);
    }

    public void pruneLedger() {
        log.carryOn(
                "pruning the ledger",
                () -> workspace
                        .ledger()
                        .prune(Instant.now().minus(workspace.project().ledgerKeep())));
    }

    private void finished(RunReport report) {
        log.tellOf(report);
        if (report.run() != null) {
            metrics.join().record(report);
        }
    }

    private void announce(RunReport report) {
        if (report.run() != null && !runs.isStopping()) {
            userRoutes.announce(report);
        }
    }

    /** Takes at most {@link Engine#LONGEST_STOP} and a few seconds. */
    @Override
    public void close() {
        log.say("stopping");
        try (folderLock;
                http) {
            runs.stop();
            threads.shutdown();
            if (!threads.awaitTermination(2, TimeUnit.SECONDS)) {
                log.say("a run was left unfinished; the next one will complete it");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
