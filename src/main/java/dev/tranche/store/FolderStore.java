package dev.tranche.store;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import dev.tranche.config.StoreConfig;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.OperationFailedException;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.AtomicMoveNotSupportedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFileAttributeView;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;

/**
 * Objects as files. Each is completed in a staging tree and then renamed into place. The staging tree mirrors the
 * store's folders, so that a job can tell its own leftovers from what other jobs are writing.
 */
final class FolderStore implements Store {
    private final String name;
    private final Path root;
    private final Path ownFolder;
    private final Path staging;

    FolderStore(StoreConfig.Folder config) {
        name = config.name();
        root = config.root().toAbsolutePath().normalize();
        ownFolder = root.resolve(StoreKeys.OWN_FOLDER);
        staging = ownFolder.resolve(".staging");
    }

    @Override
    public List<StoredObject> list(String folder) {
        return listWrittenBefore(folder, Instant.MAX);
    }

    @Override
    public List<StoredObject> listWrittenBefore(String folder, Instant time) {
        try {
            return Directories.filesBelow(folder.isEmpty() ? root : pathOf(folder)).entrySet().stream()
                    .filter(file ->
                            file.getValue().lastModifiedTime().toInstant().isBefore(time))
                    .map(file -> describe(file.getKey(), file.getValue()))
                    .sorted(Comparator.comparing(StoredObject::key))
                    .toList();
        } catch (IOException e) {
            throw cannot("list", folder, e);
        }
    }

    @Override
    public Optional<InputStream> open(String key) {
        Path file = pathOf(key);
        try {
            return Files.isDirectory(file) ? Optional.empty() : Optional.of(Files.newInputStream(file));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException e) {
            throw cannot("read", key, e);
        }
    }

    @Override
    public StoredObject moveIn(Path file, String key) {
        return write(key, (staged, target) -> {
            if (renameOver(staged, file)) {
                try {
                    return publish(staged, target);
                } catch (IOException e) {
                    Files.move(staged, file);
                    throw e;
                }
            }
            StoredObject stored = publishCopy(file, staged, target);
            Files.delete(file);
            return stored;
        });
    }

    @Override
    public void put(String key, byte[] content) {
        write(key, (staged, target) -> publish(Files.write(staged, content), target));
    }

    @Override
    public boolean putIfAbsent(String key, byte[] content) {
        return write(key, (staged, target) -> {
            force(Files.write(staged, content));
            Files.createDirectories(target.getParent());
            try {
                linkOrRename(staged, target);
                return true;
            } catch (FileAlreadyExistsException taken) {
                return false;
            }
        });
    }

    /** A link takes a name only if that is free. Where the file system has none, a look comes before the rename. */
    private static void linkOrRename(Path staged, Path target) throws IOException {
        try {
            Files.createLink(target, staged);
        } catch (UnsupportedOperationException | FileSystemException takenOrNoLinks) {
            Files.move(staged, target);
        }
    }

    @Override
    public byte[] tail(StoredObject object, int bytes) {
        try (InputStream content = Files.newInputStream(pathOf(object.key()))) {
            content.skipNBytes(object.bytes() - bytes);
            return content.readNBytes(bytes);
        } catch (IOException e) {
            throw cannot("read", object.key(), e);
        }
    }

    @Override
    public StoredObject copy(StoredObject original, String key) {
        Path source = pathOf(original.key());
        return write(key, (staged, target) -> publishCopy(source, staged, target));
    }

    @Override
    public StoredObject promote(StoredObject original, String key) {
        return moveIn(pathOf(original.key()), key);
    }

    @Override
    public void delete(String key) {
        Path file = pathOf(key);
        try {
            if (!Files.isDirectory(file)) {
                remove(file);
            }
        } catch (IOException e) {
            throw cannot("delete", key, e);
        }
    }

    @Override
    public void clearUnfinished(String folder) {
        try {
            for (String written : StoreKeys.foldersOfJob(name, folder)) {
                for (Path leftover :
                        Directories.filesBelow(inStaging(pathOf(written))).keySet()) {
                    remove(leftover);
                }
            }
        } catch (IOException e) {
            throw cannot("clear the unfinished files of", folder, e);
        }
    }

    @Override
    public Optional<Lock> tryLock(String folder, Supplier<String> owner) {
        Path file = pathOf(StoreKeys.lockOf(folder));
        var locked = new AtomicReference<Optional<ExclusiveFile>>(Optional.empty());
        try {
            Directories.createWithParents(
                    file,
                    () -> locked.set(ExclusiveFile.tryLock(
                            requireNonNull(file.getParent()), String.valueOf(file.getFileName()))));
        } catch (IOException e) {
            throw cannot("lock", folder, e);
        }
        return requireNonNull(locked.get()).map(held -> () -> {
            held.close();
            Directories.removeEmptyParents(file, this::isDisposable);
        });
    }

    @Override
    public void close() {}

    private interface Publication<T> {
        T run(Path emptyStagedFile, Path target) throws IOException;
    }

    private <T> T write(String key, Publication<T> publication) {
        Path target = pathOf(key);
        Path staged = inStaging(target).resolveSibling(UUID.randomUUID() + ".tmp");
        try {
            Directories.createWithParents(staged, () -> Files.createFile(staged));
            try {
                return publication.run(staged, target);
            } finally {
                remove(staged);
            }
        } catch (AtomicMoveNotSupportedException e) {
            throw new ConfigException(
                    "Store " + name + ": " + target.getParent() + " is on another file system than " + ownFolder
                            + ", so files cannot appear there whole. Give that file system a store of its own.",
                    e);
        } catch (IOException e) {
            throw cannot("write", key, e);
        }
    }

    /** False, with nothing moved, if the two are on different file systems. */
    private static boolean renameOver(Path staged, Path file) throws IOException {
        // Temporary files are private to their owner; the staged file shows what the umask gives a new one.
        PosixFileAttributeView view = Files.getFileAttributeView(file, PosixFileAttributeView.class);
        if (view != null) {
            view.setPermissions(Files.getPosixFilePermissions(staged));
        }
        try {
            Files.move(file, staged, ATOMIC_MOVE);
            return true;
        } catch (AtomicMoveNotSupportedException e) {
            return false;
        }
    }

    private StoredObject publishCopy(Path source, Path staged, Path target) throws IOException {
        try (OutputStream out = Files.newOutputStream(staged)) {
            Files.copy(source, out);
        }
        return publish(staged, target);
    }

    private StoredObject publish(Path staged, Path target) throws IOException {
        // The kernel's own stamps advance every few milliseconds, so two quick writes could share an ETag.
        Files.setLastModifiedTime(staged, FileTime.from(Instant.now()));
        force(staged);
        StoredObject stored = describe(target, Files.readAttributes(staged, BasicFileAttributes.class));
        Directories.createWithParents(target, () -> Files.move(staged, target, ATOMIC_MOVE));
        return stored;
    }

    private static void force(Path file) throws IOException {
        try (FileChannel channel = FileChannel.open(file, WRITE)) {
            channel.force(true);
        }
    }

    private void remove(Path file) throws IOException {
        Files.deleteIfExists(file);
        Directories.removeEmptyParents(file, this::isDisposable);
    }

    /** A data folder stays even when empty: consumers point at it, and it may have been given an owner or an ACL. */
    private boolean isDisposable(Path directory) {
        return !directory.equals(root)
                && (directory.startsWith(ownFolder)
                        || requireNonNull(directory.getFileName()).toString().contains("="));
    }

    private StoredObject describe(Path file, BasicFileAttributes attributes) {
        String key = root.relativize(file).toString().replace(File.separatorChar, '/');
        long modified = attributes.lastModifiedTime().to(TimeUnit.NANOSECONDS);
        return new StoredObject(key, attributes.size(), attributes.size() + "-" + modified);
    }

    private Path inStaging(Path path) {
        return staging.resolve(root.relativize(path));
    }

    private Path pathOf(String key) {
        try {
            Path path = root.resolve(StoreKeys.checked(name, key)).normalize();
            // Windows has more ways out: backslashes and drive letters.
            if (!path.startsWith(root)) {
                throw StoreKeys.notBelowRoot(name, key);
            }
            return path;
        } catch (InvalidPathException e) {
            throw new ConfigException(
                    "Store " + name + ": `" + key + "` cannot be a file name here (" + e.getReason() + "). "
                            + "Names beyond ASCII need a UTF-8 locale, such as LC_ALL=C.UTF-8.",
                    e);
        }
    }

    private OperationFailedException cannot(String action, String key, IOException cause) {
        return OperationFailedException.cannot(action + " " + key + " in store " + name, cause);
    }
}
