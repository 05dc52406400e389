package dev.tranche.cli;

import dev.tranche.cluster.Worker;
import dev.tranche.config.Job;
import dev.tranche.config.Project;
import dev.tranche.engine.Engine;
import dev.tranche.problem.ConfigException;
import dev.tranche.run.Workspace;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        description = "Read export windows for a cluster's runs, until stopped.",
        footer = "%nIt needs `cluster` in config/tranche.yaml. SIGTERM gives its windows to other workers.")
final class WorkerCommand extends TrancheCommand {
    private static final int MOST_WINDOWS = 64;

    @Option(
            names = "--windows",
            paramLabel = "N",
            description = "Read this many windows at a time (default: the core count, at most 4).")
    int windows = Job.parallelForThisMachine();

    @Override
    int execute() {
        CompletableFuture<Engine> starting = EarlyEngine.take();
        var stop = new CompletableFuture<Boolean>();
        try (var signal = new StopSignal(() -> stop.complete(true));
                Workspace workspace = Workspace.forWriting(project());
                Engine engine = starting.join()) {
            if (windows < 1 || windows > MOST_WINDOWS) {
                throw new ConfigException("--windows is a number from 1 to " + MOST_WINDOWS + ".");
            }
            Project project = workspace.project();
            String name = host() + "-" + ProcessHandle.current().pid();
            var worker = new Worker(workspace, engine, name, windows, console().log()::say);
            try (worker) {
                signal.arm();
                if (json) {
                    console().json(Map.of("worker", name));
                } else {
                    console().say("Worker " + name + " takes windows from " + project.cluster() + ".");
                }
                stop.join();
            }
        }
        return 0;
    }

    private static String host() {
        try {
            return InetAddress.getLocalHost().getHostName();
        } catch (UnknownHostException e) {
            return "worker";
        }
    }
}
