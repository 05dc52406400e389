package dev.tranche.cli;

import dev.tranche.config.Resources;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.OperationFailedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.springframework.util.FileSystemUtils;

/** Lays out the demo's project, which is the repository's {@code config/}. */
final class DemoProject {
    private static final String MARKER = ".tranche-demo";
    private static final List<String> FILES = List.of(
            "config/tranche.yaml",
            "config/jobs/debt-daily.yaml",
            "config/jobs/transact.yaml",
            "config/jobs/prices.yaml");
    private static final List<String> MADE_BY_RUNNING = List.of("data", "inbox", "lake", "var");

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

    /** A thousand prices, saved as a spreadsheet would, of which three are bad, and a trailer that counts them. */
    static void dropVendorFile(Path inbox) {
        var file = new StringBuilder("Closing prices\r\n\r\nISIN;Price Date;Price;Currency\r\n");
        for (int n = 1; n <= 1000; n++) {
            String price = n == 250 ? "n/a" : String.format(Locale.GERMANY, "%.2f", 90 + n / 50.0);
            file.append(String.format(
                    Locale.ROOT, "XS%010d;31.01.2025;%s;%s\r\n", n == 750 ? 749 : n, price, n == 500 ? "EUT" : "EUR"));
        }
        file.append("TRL;1000\r\n");
        try {
            Files.writeString(Files.createDirectories(inbox).resolve("vendor.csv"), file);
        } catch (IOException e) {
            throw OperationFailedException.cannot("write to " + inbox, e);
        }
    }
}
