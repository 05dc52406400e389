package dev.tranche.run;

import dev.tranche.config.Resources;
import dev.tranche.ledger.RunReport;
import dev.tranche.problem.TrancheException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.apache.camel.CamelContext;
import org.apache.camel.Processor;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.impl.DefaultCamelContext;
import org.apache.camel.support.PluginHelper;
import org.apache.camel.support.ResourceHelper;

/** The Camel context with Tranche's routes. The command line and the tests start runs through it. */
public final class Engine implements AutoCloseable {
    private static final List<String> ROUTES =
            List.of("run", "export", "export-window", "load", "load-transaction", "dead-letters");

    /** {@code problem} is what the report's error came from. */
    public record Outcome(RunReport report, Optional<TrancheException> problem) {}

    private final CamelContext camel;
    private final ProducerTemplate template;

    public Engine() {
        camel = new DefaultCamelContext();
        camel.disableJMX();
        install(camel);
        camel.start();
        template = camel.createProducerTemplate();
    }

    /** Binds the steps and loads the routes. */
    public static void install(CamelContext camel) {
        ExecutorService windowThreads = camel.getExecutorServiceManager().newCachedThreadPool(camel, "window");
        var rejects = new DeadLetterSteps(camel.createProducerTemplate());
        camel.getRegistry().bind("run", new RunSteps());
        camel.getRegistry().bind("export", new ExportSteps(camel, rejects));
        camel.getRegistry().bind("load", new LoadSteps(rejects));
        camel.getRegistry().bind("deadLetters", rejects);
        camel.getRegistry().bind("noDatabase", DataSource.class, (Supplier<Object>) DeadLetterSteps::noDatabase);
        camel.getRegistry().bind("windowThreads", windowThreads);
        camel.getRegistry().bind("waitForRoom", (Processor) ExportSteps::waitForRoom);
        camel.setStreamCaching(false);
        try {
            PluginHelper.getRoutesLoader(camel)
                    .loadRoutes(ROUTES.stream()
                            .map(name -> "routes/" + name + ".yaml")
                            .map(file -> ResourceHelper.fromString(file, Resources.text(file)))
                            .toList());
        } catch (Exception e) {
            throw new IllegalStateException("The packaged routes do not load", e);
        }
    }

    /** Never throws for a failed run: the outcome says so. */
    public Outcome run(Workspace workspace, RunRequest request, Progress progress) {
        var run = new Run(workspace, request, progress);
        return run.conclude(
                template.send("direct:run", exchange -> exchange.getMessage().setBody(run))
                        .getException());
    }

    @Override
    public void close() {
        camel.stop();
    }
}
