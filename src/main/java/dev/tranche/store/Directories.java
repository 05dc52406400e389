package dev.tranche.store;

import static java.nio.file.FileVisitOption.FOLLOW_LINKS;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Work on a directory tree whose directories other threads and processes create and remove at the same time. */
final class Directories {
    private static final int CREATE_ATTEMPTS = 100;

    private Directories() {}

    interface Creation {
        void run() throws IOException;
    }

    /** Follows symbolic links, as a reader of the directory would. */
    static Map<Path, BasicFileAttributes> filesBelow(Path directory) throws IOException {
        Map<Path, BasicFileAttributes> files = new HashMap<>();
        Files.walkFileTree(directory, Set.of(FOLLOW_LINKS), Integer.MAX_VALUE, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                if (attributes.isRegularFile() && !file.equals(directory)) {
                    files.put(file, attributes);
                }
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException failure) throws IOException {
                if (failure instanceof NoSuchFileException || failure instanceof FileSystemLoopException) {
                    return FileVisitResult.CONTINUE;
                }
                throw failure;
            }
        });
        return files;
    }

    /** Starts again if a parent is removed before the file is in it. A lock would not hold off other processes. */
    static void createWithParents(Path file, Creation creation) throws IOException {
        for (int attempt = 1; ; attempt++) {
            try {
                Files.createDirectories(file.getParent());
                creation.run();
                return;
            } catch (NoSuchFileException | FileAlreadyExistsException e) {
                if (attempt == CREATE_ATTEMPTS) {
                    throw e;
                }
            }
        }
    }

    static void removeEmptyParents(Path file, Predicate<Path> disposable) {
        Path directory = file.getParent();
        // Any refusal ends the climb: the directory is in use, already gone, or not ours to remove.
        while (directory != null
                && disposable.test(directory)
                && Files.isDirectory(directory, NOFOLLOW_LINKS)
                && directory.toFile().delete()) {
            directory = directory.getParent();
        }
    }
}
