package dev.tranche.run;

import dev.tranche.problem.OperationFailedException;
import dev.tranche.row.Batch;
import dev.tranche.row.BatchWriter;
import dev.tranche.row.Sha256;
import dev.tranche.store.SpoolFile;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes one window of one output to the spool, hashing it on the way. With no rows there is no file. */
final class SpoolWriter {
    private record Open(Path path, DigestOutputStream out, BatchWriter writer) {}

    private final ExportOutput output;
    private final Spool spool;
    private final long memoryBytes;
    private final List<SpoolFile> finished = new ArrayList<>();
    private @Nullable Open open;
    private long rows;

    SpoolWriter(ExportOutput output, Spool spool, long memoryBytes) {
        this.output = output;
        this.spool = spool;
        this.memoryBytes = memoryBytes;
    }

    void write(Batch batch) {
        if (batch.size() == 0) {
            return;
        }
        try {
            if (open == null) {
                Path path = spool.newFile();
                var out = new DigestOutputStream(
                        new BufferedOutputStream(Files.newOutputStream(path), 64 * 1024), Sha256.start());
                open = new Open(path, out, output.format().open(output.columns(), out, memoryBytes));
            }
            open.writer().write(batch);
            rows += batch.size();
        } catch (IOException e) {
            throw cannotWrite(e);
        }
    }

    List<SpoolFile> finish() {
        if (open != null) {
            try {
                open.writer().finish();
                open.out().close();
                finished.add(new SpoolFile(
                        open.path(),
                        rows,
                        Files.size(open.path()),
                        Sha256.finish(open.out().getMessageDigest())));
                open = null;
            } catch (IOException e) {
                throw cannotWrite(e);
            }
        }
        return finished;
    }

    /** Deletes whatever has not been moved to the store. */
    void discard() {
        finished.forEach(file -> Spool.delete(file.path()));
        if (open != null) {
            try {
                open.out().close();
            } catch (IOException stillFull) {
                // The file is about to go.
            }
            Spool.delete(open.path());
            open = null;
        }
    }

    private static OperationFailedException cannotWrite(IOException cause) {
        return OperationFailedException.cannot("write to var/spool", cause);
    }
}
