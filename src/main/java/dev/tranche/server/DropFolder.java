package dev.tranche.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tranche.config.Source;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One job's {@code inbox/JOB}. A file is moved to {@code taken/} before it is read, and from there to {@code done/} or
 * {@code failed/}. So what lies in {@code taken/} after a crash is just what has to be done again.
 */
record DropFolder(Path folder) {
    private static final DateTimeFormatter STAMP =
            DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss-SSSSSS", Locale.ROOT).withZone(ZoneOffset.UTC);

    /** The oldest first. Links are left alone, since they could lead out of the folder. */
    List<Path> arrivals() throws IOException {
        return list(Files.createDirectories(folder).toRealPath()).stream()
                .filter(file -> Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)
                        && !Source.FilePattern.isUnfinished(name(file)))
                .map(file -> Map.entry(file.toFile().lastModified(), file))
                .sorted(Map.Entry.comparingByKey())
                .map(Map.Entry::getValue)
                .toList();
    }

    /** Each file gets a folder to itself, so that it keeps its name even if that is used twice. */
    void take(Path file) throws IOException {
        Path own = Files.createDirectories(folder.resolve("taken").resolve(STAMP.format(Instant.now())));
        Files.move(file, own.resolve(name(file)));
    }

    Optional<Path> nextTaken() throws IOException {
        for (Path own : list(folder.resolve("taken"))) {
            List<Path> files = list(own);
            if (!files.isEmpty()) {
                return Optional.of(files.get(0));
            }
            Files.deleteIfExists(own);
        }
        return Optional.empty();
    }

    void done(Path taken) throws IOException {
        Files.move(taken, freeName("done", taken));
        Files.delete(requireNonNull(taken.getParent()));
    }

    void failed(Path taken, String reason) throws IOException {
        Path destination = freeName("failed", taken);
        String name = name(destination);
        Files.writeString(destination.resolveSibling(shortened(name) + ".error.txt"), reason + "\n");
        Files.move(taken, destination);
        Files.delete(requireNonNull(taken.getParent()));
    }

    private Path freeName(String outcome, Path taken) throws IOException {
        Path plain = Files.createDirectories(folder.resolve(outcome)).resolve(name(taken));
        return Files.exists(plain)
                ? plain.resolveSibling(name(requireNonNull(taken.getParent())) + "-" + shortened(name(taken)))
                : plain;
    }

    /** So that it can grow and still be a name. */
    private static String shortened(String name) {
        String end = name;
        while (end.getBytes(UTF_8).length > 200) {
            end = end.substring(end.offsetByCodePoints(0, 1));
        }
        return end;
    }

    static String name(Path file) {
        return String.valueOf(file.getFileName());
    }

    private static List<Path> list(Path parent) throws IOException {
        if (!Files.isDirectory(parent)) {
            return List.of();
        }
        try (Stream<Path> entries = Files.list(parent)) {
            return entries.sorted().toList();
        }
    }
}
