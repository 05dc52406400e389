package dev.tranche.trials;

import dev.tranche.testing.TestProject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Starts the packaged program as cheaply as Java allows, since a trial does so hundreds of times. */
final class Processes {
    private static final Path JAR = Path.of("target/launcher/lib/tranche.jar").toAbsolutePath();
    private static final Path CLASSES = Path.of("target/trials.jsa").toAbsolutePath();

    private Processes() {}

    /** Does an export, and keeps the classes that it loads for the processes to come. */
    static void archiveClasses(Workload export) {
        export.change();
        await(
                        start(export.site.project, List.of(), "-XX:ArchiveClassesAtExit=" + CLASSES, export.command()),
                        export.site.project)
                .succeeded();
    }

    /** @param wrapper a command that ends by executing its arguments */
    static Process start(TestProject project, List<String> wrapper, String... arguments) {
        return start(project, wrapper, "-XX:SharedArchiveFile=" + CLASSES, arguments);
    }

    private static Process start(TestProject project, List<String> wrapper, String archive, String[] arguments) {
        try {
            var command = new ArrayList<>(wrapper);
            command.addAll(List.of(
                    Path.of(System.getProperty("java.home"), "bin/java").toString(),
                    archive,
                    "-Xmx256m",
                    "-XX:TieredStopAtLevel=1",
                    "-XX:CompileThresholdScaling=5",
                    "-XX:+UseSerialGC",
                    "-XX:-UsePerfData",
                    "-Daws.disableEc2Metadata=true",
                    "-Djava.io.tmpdir=" + Files.createDirectories(project.path("tmp")),
                    "-jar",
                    JAR.toString()));
            command.addAll(List.of(arguments));
            var builder = new ProcessBuilder(command)
                    .directory(project.path("").toFile())
                    .redirectOutput(project.path("out.log").toFile())
                    .redirectError(project.path("err.log").toFile());
            builder.environment()
                    .put(
                            "XDG_CACHE_HOME",
                            Path.of("target/cache").toAbsolutePath().toString());
            return builder.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static TestProject.Result await(Process process, TestProject project) {
        try {
            process.onExit().orTimeout(3, TimeUnit.MINUTES).join();
        } finally {
            kill(process);
        }
        return new TestProject.Result(process.exitValue(), project.read("out.log"), project.read("err.log"));
    }

    /** Whether it was {@code kill -9} that ended the process. */
    static boolean kill(Process process) {
        return process.destroyForcibly().onExit().join().exitValue() == 128 + 9;
    }
}
