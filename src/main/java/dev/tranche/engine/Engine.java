package dev.tranche.engine;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.Moment;
import dev.tranche.config.Resources;
import dev.tranche.export.RemoteReaders;
import dev.tranche.ledger.Ledger;
import dev.tranche.load.LinkedLoads;
import dev.tranche.problem.RunStoppedException;
import dev.tranche.problem.TrancheException;
import dev.tranche.run.Company;
import dev.tranche.run.Outcome;
import dev.tranche.run.Progress;
import dev.tranche.run.RunEntry;
import dev.tranche.run.RunRequest;
import dev.tranche.run.Workspace;
import dev.tranche.store.OpenS3Clients;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.spi.Registry;
import org.apache.camel.support.PluginHelper;
import org.apache.camel.support.ResourceHelper;

/** The Camel context with Tranche's routes. The command line and the server start runs through it. */
public final class Engine implements AutoCloseable {
    /** How long a stop waits for cancelled runs to record themselves. */
    public static final Duration LONGEST_STOP = Duration.ofSeconds(20);

    private static final List<String> ROUTES = List.of(
            "run",
            "parameters",
            "statement",
            "fetch",
            "try-fetch",
            "export",
            "export-window",
            "s3-upload",
            "load",
            "load-transaction",
            "dead-letters");

    private final CamelContext camel;
    private final ProducerTemplate template;
    private final Set<RunEntry> running = ConcurrentHashMap.newKeySet();

    public Engine() {
        camel = new LeanCamelContext();
        camel.disableJMX();
        install(camel);
        camel.getShutdownStrategy().setTimeout(2);
        camel.start();
        template = camel.createProducerTemplate();
    }

    /** Binds the steps and loads the routes. */
    public static void install(CamelContext camel) {
        ExecutorService windowThreads = camel.getExecutorServiceManager().newCachedThreadPool(camel, "window");
        ProducerTemplate template = camel.createProducerTemplate();
        var rejects = new DeadLetterSteps(template);
        Registry registry = camel.getRegistry();
        registry.bind("run", new RunSteps());
        registry.bind("parameters", new ParameterSteps(template));
        registry.bind("statements", new StatementSteps());
        registry.bind("export", new ExportSteps(camel, rejects::send, windowThreads));
        registry.bind("load", new LoadSteps(rejects::send));
        registry.bind("files", new FetchSteps(camel));
        registry.bind("deadLetters", rejects);
        registry.bind("windowThreads", windowThreads);
        registry.bind("awaitSpoolSlot", (Processor) ExportSteps::awaitSpoolSlot);
        registry.bind("csvFormatOfExchange", new CsvFormatOfExchange());
        // By supplier, so that a run which sends no SQL through Camel does not load these.
        registry.bind("noDatabase", DataSource.class, (Supplier<Object>) SqlMessage::noDatabase);
        registry.bind("ownConnection", Object.class, (Supplier<Object>) StatementSteps.OwnConnection::new);
        registry.bind("bindsByPosition", Object.class, (Supplier<Object>) StatementSteps.BindsByPosition::new);
        OpenS3Clients.install(camel);
        camel.setStreamCaching(false);
        loadRoutes(camel, ROUTES);
    }

    /** From {@code routes/}, which is packaged into the jar. */
    public static void loadRoutes(CamelContext camel, List<String> names) {
        try {
            PluginHelper.getRoutesLoader(camel)
                    .loadRoutes(names.stream()
                            .map(name -> "routes/" + name + ".yaml")
                            .map(file -> ResourceHelper.fromString(file, Resources.text(file)))
                            .toList());
        } catch (Exception e) {
            throw new IllegalStateException("The packaged routes do not load", e);
        }
    }

    public CamelContext camel() {
        return camel;
    }

    /** Before the first run. */
    public void readRemotely(RemoteReaders readers) {
        steps("export", ExportSteps.class).readRemotely(readers);
    }

    public void storeParameters(Workspace workspace, Map<String, Moment> values) {
        steps("parameters", ParameterSteps.class).store(workspace, values);
    }

    private <T> T steps(String name, Class<T> type) {
        return requireNonNull(camel.getRegistry().lookupByNameAndType(name, type));
    }

    /** Never throws for a run that fails or is refused: the outcome says so. */
    public Outcome run(Workspace workspace, RunRequest request, Progress progress) {
        RunEntry entry;
        try {
            entry = RunEntry.forCommand(
                    workspace, request, () -> workspace.job(request.job()), progress, Company.none(workspace));
        } catch (RuntimeException e) {
            return RunEntry.failureToStart(workspace.project(), request.job(), e);
        }
        return run(entry);
    }

    /** Ends every run, though it does not yet announce them. */
    void run(LinkedLoads linked) {
        running.addAll(linked.entries());
        try (linked) {
            loadOnce("linked-loads", () -> camel.getRegistry().bind("linked", new LinkedLoadSteps()));
            Exception failure = template.send(
                            "direct:linked-loads",
                            exchange -> exchange.getMessage().setBody(linked))
                    .getException();
            linked.entries()
                    .forEach(entry ->
                            entry.conclude(failure == null ? new RunStoppedException(Ledger.INTERRUPTED) : failure));
        } finally {
            linked.entries().forEach(running::remove);
        }
    }

    /** For routes that few runs need, and that would slow every start. */
    private synchronized void loadOnce(String route, Runnable bindSteps) {
        if (camel.getRoute(route) == null) {
            bindSteps.run();
            loadRoutes(camel, List.of(route));
        }
    }

    private void prepareFor(RunEntry entry) {
        try {
            if (entry.job().isCommand()) {
                loadOnce("command", () -> camel.getRegistry().bind("commands", new CommandSteps()));
            }
        } catch (TrancheException unreadable) {
            // The run will ask again, and say so.
        }
    }

    /** Never throws for a failed run: the outcome says so. */
    public Outcome run(RunEntry entry) {
        running.add(entry);
        try {
            prepareFor(entry);
            Exchange done = template.send(
                    "direct:run", exchange -> exchange.getMessage().setBody(entry));
            // A context that is stopping takes the message no further, and the lock must still be freed.
            return done.getMessage().getBody() instanceof Outcome outcome
                    ? outcome
                    : entry.conclude(done.getException());
        } finally {
            running.remove(entry);
        }
    }

    /** Cancels every run, and waits for them to end, though no longer than {@link #LONGEST_STOP}. */
    public void cancelAll(String reason) {
        cancelUntilGone(running, run -> run.cancel(reason));
    }

    /** Again and again, since each may be just about to send its next statement. */
    public static <T> void cancelUntilGone(Set<T> underWay, Consumer<T> cancel) {
        long deadline = System.nanoTime() + LONGEST_STOP.toNanos();
        while (!underWay.isEmpty() && System.nanoTime() - deadline < 0) {
            underWay.forEach(cancel);
            LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
        }
    }

    @Override
    public void close() {
        camel.stop();
    }
}
