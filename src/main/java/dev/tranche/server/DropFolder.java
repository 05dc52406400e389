package dev.tranche.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tranche.config.FileGlob;
import dev.tranche.run.Delivery;
import dev.tranche.source.LocalFiles;
import java.io.IOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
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
    static final DateTimeFormatter STAMP =
            DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss-SSSSSS", Locale.ROOT).withZone(ZoneOffset.UTC);

    /** The oldest first. Links are left alone, since they could lead out of the folder. */
    List<Delivery> arrivals(FileGlob glob) throws IOException {
        return LocalFiles.inInbox(Files.createDirectories(folder).toRealPath(), glob).stream()
                .filter(file -> Files.isRegularFile(file.path(), LinkOption.NOFOLLOW_LINKS))
                .map(file -> Map.entry(file.path().toFile().lastModified(), file))
                .sorted(Map.Entry.comparingByKey())
                .map(Map.Entry::getValue)
                .toList();
    }

    /** Each file gets a folder to itself, so that it keeps its name even if that is used twice. */
    void take(Delivery file) throws IOException {
        Files.move(
                file.path(),
                withItsFolders(folder.resolve("taken")
                        .resolve(STAMP.format(Instant.now()))
                        .resolve(file.name())));
    }

    private static Path withItsFolders(Path file) throws IOException {
        Files.createDirectories(file.getParent());
        return file;
    }

    /** With the folders that it had below the pattern's fixed ones. */
    String nameOf(Path taken) {
        return LocalFiles.given(folder, taken).name();
    }

    private Path ownFolder(Path taken) {
        Path all = folder.resolve("taken");
        return all.resolve(all.relativize(taken).getName(0));
    }

    private static void removeIfEmpty(Path own) throws IOException {
        if (fileIn(own).isPresent()) {
            throw new DirectoryNotEmptyException(own.toString());
        }
    }

    /** The first file at any depth. Folders that have none are removed on the way. */
    private static Optional<Path> fileIn(Path own) throws IOException {
        for (Path entry : list(own)) {
            Optional<Path> file =
                    Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS) ? fileIn(entry) : Optional.of(entry);
            if (file.isPresent()) {
                return file;
            }
        }
        Files.deleteIfExists(own);
        return Optional.empty();
    }

    /** The oldest first. */
    List<Path> taken(int most) throws IOException {
        var taken = new ArrayList<Path>();
        for (Path own : list(folder.resolve("taken"))) {
            if (taken.size() < most) {
                fileIn(own).ifPresent(taken::add);
            }
        }
        return taken;
    }

    static Instant takenAt(Path taken) throws IOException {
        return Files.getLastModifiedTime(requireNonNull(taken.getParent())).toInstant();
    }

    /** Returns where the file is now. */
    Path done(Path taken) throws IOException {
        Path plain = withItsFolders(folder.resolve("done").resolve(nameOf(taken)));
        Path destination = Files.move(taken, Files.exists(plain) ? stamped(plain, name(ownFolder(taken))) : plain);
        // `keep.files` counts from here, and not from a time that the sender gave it.
        Files.setLastModifiedTime(destination, FileTime.from(Instant.now()));
        removeIfEmpty(ownFolder(taken));
        return destination;
    }

    /** Returns where the file is now. */
    Path failed(Path taken, String reason) throws IOException {
        Path destination = moveToFailed(taken, nameOf(taken), reason);
        removeIfEmpty(ownFolder(taken));
        return destination;
    }

    /** It keeps its name, which a second try may load into a column, so an earlier failure of that name makes room. */
    Path moveToFailed(Path file, String name, String reason) throws IOException {
        Path destination = withItsFolders(folder.resolve("failed").resolve(name));
        if (Files.exists(destination)) {
            Path earlier = Files.move(destination, stamped(destination, STAMP.format(Instant.now())));
            if (Files.exists(reasonOf(destination))) {
                Files.move(reasonOf(destination), reasonOf(earlier), StandardCopyOption.REPLACE_EXISTING);
            }
        }
        Files.writeString(reasonOf(destination), reason + "\n");
        return Files.move(file, destination);
    }

    static Path reasonOf(Path failed) {
        return failed.resolveSibling(shortened(name(failed)) + ".error.txt");
    }

    static Path stamped(Path file, String stamp) {
        return file.resolveSibling(stamp + "-" + shortened(name(file)));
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
