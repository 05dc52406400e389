package dev.tranche.testing;

import dev.tranche.config.Project;
import dev.tranche.config.ServerConfig;
import dev.tranche.engine.Engine;
import dev.tranche.run.Workspace;
import dev.tranche.server.Log;
import dev.tranche.server.Server;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;

/** A whole server in the test's JVM, which takes a dropped file once it has been still for a second. */
public final class LocalServer extends ApiClient implements AutoCloseable {
    public static final String READ_TOKEN = "read-token";

    private final StringWriter log = new StringWriter();
    private final Workspace workspace;
    private final Engine engine = new Engine();
    private final Server server;

    public LocalServer(TestProject project) {
        var served = new Project(project.path(""), project.environment());
        token = "token";
        workspace = Workspace.forWriting(served);
        server = new Server(
                workspace,
                engine,
                new ServerConfig("127.0.0.1", 0, token, READ_TOKEN, 4, Duration.ofSeconds(1)),
                new Log(new PrintWriter(log, true), served.secrets()));
        link = server.link();
        server.startTriggers();
    }

    public String log() {
        return log.toString();
    }

    @Override
    public void close() {
        try (workspace;
                engine) {
            server.close();
        }
    }
}
