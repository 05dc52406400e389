package dev.tranche.cluster;

import dev.tranche.config.ClusterConfig;
import dev.tranche.config.Project;
import dev.tranche.engine.Engine;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.problem.Secrets;
import dev.tranche.problem.TrancheException;
import dev.tranche.run.Workspace;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.camel.Body;
import org.apache.camel.CamelContext;
import org.apache.camel.CamelExecutionException;
import org.apache.camel.Header;
import org.apache.camel.ProducerTemplate;
import org.jspecify.annotations.Nullable;

/** A {@code run} or {@code serve} process's side of the broker, and the steps of {@code routes/coordinator.yaml}. */
public final class Coordinator implements Workers {
    /** Every waiting window asks several times a second. */
    private static final Duration ABSENCE_KNOWN_FOR = Duration.ofMillis(500);

    /** Less than a browser or Prometheus waits, so that they blame the broker and not the server. */
    private static final Duration LONGEST_ROSTER_WAIT = Duration.ofSeconds(8);

    private final ClusterConfig config;
    private final Secrets secrets;
    private final CamelContext camel;
    private final Broker broker;
    private final ProducerTemplate template;
    private final Consumer<String> say;
    private final Map<String, CompletableFuture<WindowReport>> awaited = new ConcurrentHashMap<>();
    private final Object asking = new Object();
    private CompletableFuture<Roster> asked = CompletableFuture.completedFuture(Roster.NO_CLUSTER);
    private boolean listening;
    private Optional<String> absence = Optional.empty();
    private volatile long askAgainAt = System.nanoTime();

    private Coordinator(Project project, CamelContext camel, Consumer<String> say) {
        config = project.cluster();
        secrets = project.secrets();
        this.camel = camel;
        this.say = say;
        broker = new Broker(config, camel);
        template = camel.createProducerTemplate();
    }

    /** Has the engine's exports use workers, if the project has a cluster. The broker is contacted when one does. */
    public static Optional<Coordinator> enlist(Workspace workspace, Supplier<Engine> engine, Consumer<String> say) {
        if (!workspace.project().isClustered()) {
            return Optional.empty();
        }
        var coordinator = new Coordinator(workspace.project(), engine.get().camel(), say);
        engine.get().readRemotely(new WorkerPool(coordinator));
        return Optional.of(coordinator);
    }

    private void listen() {
        if (!listening) {
            broker.proveAccessTo(broker.reports());
            camel.getRegistry().bind("coordinator", this);
            camel.getPropertiesComponent()
                    .addOverrideProperty("cluster.node", UUID.randomUUID().toString());
            Engine.loadRoutes(camel, List.of("coordinator"));
            listening = true;
        }
    }

    @Override
    public synchronized Optional<String> absence() {
        if (System.nanoTime() - askAgainAt >= 0) {
            try {
                listen();
                absence = broker.ordersQueue().getConsumerCount() > 0
                        ? Optional.empty()
                        : Optional.of("No worker is listening at " + config + ". Start one with `tranche worker`.");
            } catch (OperationFailedException down) {
                absence = Optional.of(down.getMessage());
            }
            askAgainAt = System.nanoTime() + ABSENCE_KNOWN_FOR.toNanos();
        }
        return absence;
    }

    @Override
    public CompletableFuture<WindowReport> send(WindowOrder order) {
        String id = UUID.randomUUID().toString();
        var answer = new CompletableFuture<WindowReport>();
        awaited.put(id, answer);
        var unused = answer.whenComplete((report, failure) -> awaited.remove(id));
        try {
            template.sendBodyAndHeader("direct:send-order", Messages.write(order), "order", id);
            return answer;
        } catch (CamelExecutionException e) {
            answer.cancel(false);
            // The window's next try must wait for the broker, and not take it to be there.
            askAgainAt = System.nanoTime();
            throw broker.explain(e);
        }
    }

    /** A report that nobody awaits is a second worker's, or has come too late. The run clears its files. */
    public void receive(@Header("order") @Nullable String id, @Body @Nullable Object body) {
        CompletableFuture<WindowReport> answer = awaited.get(String.valueOf(id));
        if (answer != null) {
            try {
                answer.complete(Messages.read(body, WindowReport.class));
            } catch (ConfigException unreadable) {
                answer.completeExceptionally(unreadable);
            }
        }
    }

    @Override
    public void say(String notice) {
        say.accept(notice);
    }

    /** A broker that hangs is asked one question at a time. */
    public Roster roster() {
        CompletableFuture<Roster> answer;
        synchronized (asking) {
            if (asked.isDone()) {
                asked = CompletableFuture.supplyAsync(this::askForRoster, work -> {
                    var thread = new Thread(work, "tranche-roster");
                    thread.setDaemon(true);
                    thread.start();
                });
            }
            answer = asked.copy();
        }
        return answer.completeOnTimeout(
                        new Roster(config.toString(), List.of(), 0, "The broker " + config + " does not answer."),
                        LONGEST_ROSTER_WAIT.toMillis(),
                        TimeUnit.MILLISECONDS)
                .join();
    }

    private Roster askForRoster() {
        try {
            return broker.roster();
        } catch (TrancheException e) {
            return new Roster(config.toString(), List.of(), 0, secrets.hide(e.getMessage()));
        }
    }
}
