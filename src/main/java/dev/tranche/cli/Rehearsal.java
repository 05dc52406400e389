package dev.tranche.cli;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.util.FileSystemUtils;

/**
 * Loads the classes that commands use, so that the launcher can have the JVM archive them for a faster start. It runs
 * the demo in a temporary folder, and contacts nothing.
 */
public final class Rehearsal {
    /** What the demo does not reach: PostgreSQL, S3 and the server. */
    private static final Pattern JARS = Pattern.compile(
            "(tranche|postgresql|quartz|camel-(quartz|timer|platform-http)|vertx-(core|web-\\d)"
                    + "|netty-(common|buffer|transport-\\d|codec-\\d|codec-http-)|sdk-core|aws-core|http-auth|apache5-client|httpcore5-\\d|httpclient5).*\\.jar");

    private Rehearsal() {}

    /** The argument is the folder of jars. */
    public static void main(String[] arguments) throws IOException {
        Path folder = Files.createTempDirectory("tranche-rehearsal");
        try {
            for (String command : List.of("demo", "check", "run debt-daily --json", "runs")) {
                String[] words = Stream.concat(
                                Stream.of(command.split(" ", -1)), Stream.of("--project", folder.toString()))
                        .toArray(String[]::new);
                Main.execute(Map.of(), Writer.nullWriter(), Writer.nullWriter(), words);
            }
        } finally {
            FileSystemUtils.deleteRecursively(folder);
        }
        try (DirectoryStream<Path> jars = Files.newDirectoryStream(
                Path.of(arguments[0]),
                jar -> JARS.matcher(String.valueOf(jar.getFileName())).matches())) {
            for (Path path : jars) {
                try (var jar = new JarFile(path.toFile())) {
                    jar.stream()
                            .map(JarEntry::getName)
                            .filter(name -> name.endsWith(".class"))
                            .forEach(Rehearsal::load);
                }
            }
        }
    }

    private static void load(String entry) {
        try {
            Class.forName(entry.replace(".class", "").replace('/', '.'), false, Rehearsal.class.getClassLoader());
        } catch (ClassNotFoundException | LinkageError optional) {
            // It needs a library that Tranche does not use.
        }
    }
}
