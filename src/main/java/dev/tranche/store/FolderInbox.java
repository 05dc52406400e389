package dev.tranche.store;

import dev.tranche.problem.ConfigException;
import dev.tranche.problem.OperationFailedException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** A folder on this machine. A link to a file counts as the file, and a link to a folder is not followed by a wildcard. */
public final class FolderInbox extends TreeInbox {
    private final String name;
    private final Path root;

    /** Those whose names are not UTF-8, so that their keys do not lead back to them. */
    private final Map<String, Path> misnamed = new HashMap<>();

    public FolderInbox(String name, Path root) {
        this.name = name;
        this.root = root;
    }

    @Override
    Content contentOf(String folder) {
        var content = new Content(new ArrayList<>(), new ArrayList<>());
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(root.resolve(folder))) {
            for (Path entry : entries) {
                String key = folder + entry.getFileName();
                if (key.indexOf('\uFFFD') >= 0) {
                    misnamed.put(key, entry);
                }
                if (Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS)) {
                    content.folders().add(key);
                } else {
                    describe(key, entry).ifPresent(content.files()::add);
                }
            }
        } catch (NoSuchFileException | NotDirectoryException missing) {
            if (!Files.isDirectory(root)) {
                throw new ConfigException(
                        "Store " + name + ": there is no folder " + root + ". Create or mount it, or correct `url`.");
            }
        } catch (IOException e) {
            throw OperationFailedException.cannot("list " + root.resolve(folder), e);
        }
        return content;
    }

    @Override
    public Optional<StoredFile> find(String key) {
        return describe(key, pathOf(key));
    }

    public Path pathOf(String key) {
        return misnamed.containsKey(key) ? misnamed.get(key) : root.resolve(key);
    }

    private static Optional<StoredFile> describe(String key, Path file) {
        try {
            BasicFileAttributes found = Files.readAttributes(file, BasicFileAttributes.class);
            return Optional.of(new StoredFile(
                            key, found.size(), found.lastModifiedTime().toInstant(), ""))
                    .filter(any -> found.isRegularFile());
        } catch (NoSuchFileException gone) {
            return Optional.empty();
        } catch (IOException e) {
            throw OperationFailedException.cannot("read " + file, e);
        }
    }

    @Override
    public InputStream read(StoredFile file) throws IOException {
        return Files.newInputStream(pathOf(file.key()));
    }

    @Override
    void rename(String from, String to) {
        try {
            Files.createDirectories(root.resolve(to).getParent());
            Files.move(pathOf(from), root.resolve(to));
        } catch (IOException e) {
            throw OperationFailedException.cannot("move " + root.resolve(from), e);
        }
    }

    @Override
    public void close() {}
}
