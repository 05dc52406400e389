package dev.tranche.run;

import dev.tranche.problem.OperationFailedException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * Files that are in no folder, and end with the process however it ends. Linux lets this process, and the libraries that
 * want a path, open one again through its descriptor. Elsewhere they keep their names.
 */
final class NamelessFiles implements AutoCloseable {
    private static final Path DESCRIPTORS = Path.of("/proc/self/fd");

    private final CleanUps held = new CleanUps();
    private int last;

    /** Takes the name from a new, empty file, and returns the way to it. */
    synchronized Path of(Path named) {
        if (!Files.isDirectory(DESCRIPTORS)) {
            return named;
        }
        try {
            FileChannel open = FileChannel.open(named);
            held.add(() -> close(open));
            Path real = named.toRealPath();
            // A new descriptor is the lowest that is free, so it is mostly the one after the last.
            if (!leadsTo(DESCRIPTORS.resolve(Integer.toString(++last)), real)) {
                try (Stream<Path> all = Files.list(DESCRIPTORS)) {
                    last = Integer.parseInt(all.filter(link -> leadsTo(link, real))
                            .findFirst()
                            .orElseThrow()
                            .getFileName()
                            .toString());
                }
            }
            Files.delete(named);
            return DESCRIPTORS.resolve(Integer.toString(last));
        } catch (IOException e) {
            throw OperationFailedException.cannot("write to var/spool", e);
        }
    }

    private static boolean leadsTo(Path link, Path file) {
        try {
            return Files.readSymbolicLink(link).equals(file);
        } catch (IOException notOpen) {
            return false;
        }
    }

    private static void close(FileChannel open) {
        try {
            open.close();
        } catch (IOException e) {
            throw OperationFailedException.cannot("clear var/spool", e);
        }
    }

    @Override
    public void close() {
        held.close();
    }
}
