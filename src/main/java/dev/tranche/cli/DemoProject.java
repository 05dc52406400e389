package dev.tranche.cli;

import dev.tranche.config.Resources;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.OperationFailedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.util.FileSystemUtils;

/** Lays out the demo's project, which is the repository's {@code config/}. */
final class DemoProject {
    private static final String MARKER = ".tranche-demo";
    private static final List<String> FILES = List.of("config/tranche.yaml", "config/jobs/debt-daily.yaml");
    private static final List<String> MADE_BY_RUNNING = List.of("data", "lake", "var");

    private DemoProject() {}

    static void create(Path folder) {
        try {
            Files.createDirectories(folder);
            try (Stream<Path> entries = Files.list(folder)) {
                if (!Files.exists(folder.resolve(MARKER)) && entries.findAny().isPresent()) {
                    throw new ConfigException(
                            folder + " holds files that the demo did not make. Name an empty folder with --project.");
                }
            }
            Files.writeString(folder.resolve(MARKER), "`tranche demo` resets this folder.\n");
            for (String made : MADE_BY_RUNNING) {
                FileSystemUtils.deleteRecursively(folder.resolve(made));
            }
            for (String file : FILES) {
                Files.createDirectories(folder.resolve(file).getParent());
                Files.writeString(folder.resolve(file), Resources.text("demo/" + file));
            }
        } catch (IOException e) {
            throw OperationFailedException.cannot("create the demo in " + folder, e);
        }
    }
}
