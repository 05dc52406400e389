package dev.tranche.cli;

import dev.tranche.config.Project;
import dev.tranche.config.ServerConfig;
import dev.tranche.engine.Engine;
import dev.tranche.run.Workspace;
import dev.tranche.server.Server;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        description = "Run schedules and drop folders, and serve the API and the console, until stopped.",
        footer =
                "%nIt prints a link that signs in to the console once; `tranche link` prints another. SIGTERM stops it within 30 seconds.")
final class ServeCommand extends TrancheCommand {
    @Option(
            names = "--host",
            paramLabel = "ADDRESS",
            description = "Listen here, and not on server.host (default: 127.0.0.1).")
    @Nullable
    String host;

    @Option(
            names = "--port",
            paramLabel = "PORT",
            description = "Listen on this port, and not on server.port (default: 8080); 0 for any free one.")
    @Nullable
    Integer port;

    @Override
    int execute() {
        CompletableFuture<Engine> starting = EarlyEngine.take();
        Project project = project();
        project.zone();
        project.ledgerKeep();
        ServerConfig given = project.server();
        var config = new ServerConfig(
                host == null ? given.host() : host,
                port == null ? given.port() : port,
                given.token(),
                given.readToken(),
                given.mostRuns(),
                given.settle());
        var stop = new CompletableFuture<Boolean>();
        try (var signal = new StopSignal(() -> stop.complete(true));
                Workspace workspace = Workspace.forWriting(project);
                Engine engine = starting.join();
                var server = new Server(workspace, engine, config, console().log())) {
            signal.arm();
            if (json) {
                console().json(Map.of("console", server.link()));
            } else {
                console().say("Tranche is serving " + project.folder() + ". The console: " + server.link());
            }
            server.startTriggers();
            stop.join();
        }
        return 0;
    }
}
