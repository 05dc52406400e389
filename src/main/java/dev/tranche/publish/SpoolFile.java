package dev.tranche.publish;

import dev.tranche.problem.OperationFailedException;
import dev.tranche.store.Store;
import dev.tranche.store.StoredObject;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** A finished file on local disk, waiting to be published. */
public record SpoolFile(Path path, long rows, long bytes, String sha256) implements ReadyFile {
    @Override
    public StoredObject moveTo(Store store, String key) {
        return store.moveIn(path, key);
    }

    @Override
    public byte[] tail(int length) {
        try (InputStream content = Files.newInputStream(path)) {
            content.skipNBytes(bytes - length);
            return content.readNBytes(length);
        } catch (IOException e) {
            throw OperationFailedException.cannot("read from var/spool", e);
        }
    }

    @Override
    public void moveTo(Path file) throws IOException {
        Files.move(path, file, StandardCopyOption.REPLACE_EXISTING);
    }
}
