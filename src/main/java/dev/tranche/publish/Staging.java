package dev.tranche.publish;

import dev.tranche.problem.OperationFailedException;
import dev.tranche.store.Store;
import dev.tranche.store.StoreKeys;
import dev.tranche.store.StoredObject;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;

/**
 * Where one run's workers leave their files for a data folder: {@code _tranche/FOLDER/staged/RUN/}.
 *
 * <p>It is open while the run's brief lies there. That also proves to a worker that it sees the same store.
 */
public record Staging(Store store, String folder, String run) {
    /** It names no place, so a message cannot have anything published or deleted that lies outside the staging. */
    public record File(String name, String etag, long rows, long bytes, String sha256) {}

    private record Ready(Staging staging, File file, StoredObject object, long rows, long bytes, String sha256)
            implements ReadyFile {
        @Override
        public byte[] tail(int length) {
            return staging.store().tail(object, length);
        }

        @Override
        public void moveTo(Path local) throws IOException {
            try (InputStream content = staging.read(file);
                    OutputStream out = Files.newOutputStream(local)) {
                content.transferTo(out);
            }
        }

        @Override
        public StoredObject moveTo(Store store, String key) {
            return store.promote(object, key);
        }
    }

    private static final String BRIEF = "brief.json";

    /** The caller holds the job's lock. */
    public void open(byte[] brief) {
        clear();
        store.put(key(BRIEF), brief);
    }

    /** The caller holds the job's lock. A worker that stages a file too late for this finds the brief gone. */
    public void close() {
        store.delete(key(BRIEF));
        clear();
    }

    private void clear() {
        store.clearUnfinished(folder);
        store.list(ofAllRuns()).forEach(left -> store.delete(left.key()));
    }

    /** Empty unless the staging is open. */
    public Optional<byte[]> brief() {
        return store.open(key(BRIEF)).map(content -> {
            try (content) {
                return content.readAllBytes();
            } catch (IOException e) {
                throw OperationFailedException.cannot("read " + key(BRIEF), e);
            }
        });
    }

    /** Under a name of its own, since two workers may hold the same window. */
    public File stage(SpoolFile file) {
        String name = UUID.randomUUID().toString();
        return new File(name, store.moveIn(file.path(), key(name)).etag(), file.rows(), file.bytes(), file.sha256());
    }

    public ReadyFile ready(File file) {
        return new Ready(
                this,
                file,
                new StoredObject(key(file.name()), file.bytes(), file.etag()),
                file.rows(),
                file.bytes(),
                file.sha256());
    }

    public InputStream read(File file) {
        return store.open(key(file.name()))
                .orElseThrow(() -> new OperationFailedException("The staged file " + key(file.name()) + " is gone."));
    }

    public void discard(File file) {
        store.delete(key(file.name()));
    }

    private String ofAllRuns() {
        return StoreKeys.OWN_FOLDER + "/" + folder + "/staged";
    }

    private String key(String name) {
        return ofAllRuns() + "/" + run + "/" + name;
    }
}
