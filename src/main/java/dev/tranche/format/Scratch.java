package dev.tranche.format;

import dev.tranche.problem.DataRefusedException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** What a run's readers share. A file is opened several times, and is unpacked or surveyed only the first time. */
public final class Scratch {
    private final Supplier<Path> files;
    private final Consumer<String> warnings;
    private final Map<Map.Entry<Path, Class<?>>, Object> findings = new ConcurrentHashMap<>();

    /** Whoever supplies the files removes them. */
    public Scratch(Supplier<Path> files, Consumer<String> warnings) {
        this.files = files;
        this.warnings = warnings;
    }

    static Scratch none() {
        return new Scratch(
                () -> {
                    throw new DataRefusedException(
                            "A workbook or a zip archive cannot be read here. Unpack it, or save it as CSV (UTF-8).");
                },
                warning -> {});
    }

    public Path newFile() {
        return files.get();
    }

    public void warn(String warning) {
        warnings.accept(warning);
    }

    public <T> T once(Path file, Class<T> kind, Supplier<T> work) {
        Object known = findings.get(Map.entry(file, kind));
        if (known == null) {
            known = work.get();
            findings.put(Map.entry(file, kind), known);
        }
        return kind.cast(known);
    }
}
