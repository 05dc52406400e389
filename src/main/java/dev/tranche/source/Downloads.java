package dev.tranche.source;

import dev.tranche.config.Pickup;
import dev.tranche.format.InputFiles;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.run.JobContext;
import dev.tranche.run.Spool;
import dev.tranche.store.Inbox;
import dev.tranche.store.Sighting;
import dev.tranche.store.StoredFile;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/** Copies a store's files into a run's spool. A copy counts only if the file was the same before and after it was made. */
final class Downloads {
    /** As in a drop folder: text that stops within a line, or has not begun, is more likely a sender's pause. */
    private static final int OPEN_LINE_PATIENCE = 5;

    /** Older than any error of a server's clock or zone, so no one is writing it now. */
    private static final Duration LONG_AGO = Duration.ofDays(2);

    private final JobContext context;
    private final Inbox inbox;
    private final Pickup pickup;

    /** They outlast a try, so that the next one fetches only the rest. */
    private final Map<StoredFile, Path> copies = new HashMap<>();

    Downloads(JobContext context, Inbox inbox, Pickup pickup) {
        this.context = context;
        this.inbox = inbox;
        this.pickup = pickup;
    }

    /** Empty if the file has changed since it was seen. */
    Optional<Path> onceComplete(Sighting seen) {
        boolean mayGrow = !inbox.showsOnlyWholeFiles()
                && !seen.isAnnounced()
                && seen.file().modified().isAfter(seen.since().minus(LONG_AGO));
        if (mayGrow && !staysUnchanged(seen, 1)) {
            return Optional.empty();
        }
        return copy(seen.file())
                .filter(copy -> !mayGrow
                        || (seen.file().bytes() > 0 && !InputFiles.lacksLineEnd(copy))
                        || staysUnchanged(seen, OPEN_LINE_PATIENCE));
    }

    private boolean staysUnchanged(Sighting seen, int settleTimes) {
        Instant until = seen.since().plus(pickup.settle().multipliedBy(settleTimes));
        while (Instant.now().isBefore(until)) {
            context.cancellation().check();
            LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
        }
        return inbox.stillHas(seen.file());
    }

    /** Empty if the file has changed since it was listed. */
    Optional<Path> copy(StoredFile file) {
        if (copies.containsKey(file)) {
            return Optional.of(copies.get(file));
        }
        Path copy = context.spool().newInputCopy(context.job());
        try {
            long bytes = transfer(file, copy);
            if (!inbox.stillHas(file)) {
                return Optional.empty();
            }
            if (bytes != file.bytes()) {
                throw new IOException("it came with " + bytes + " of its " + file.bytes() + " bytes");
            }
            copies.put(file, copy);
            return Optional.of(copy);
        } catch (IOException e) {
            throw OperationFailedException.cannot(
                    "fetch " + file.key() + " from store " + pickup.store().name(), e);
        } finally {
            if (!copies.containsKey(file) && copy.startsWith(context.spool().folder())) {
                Spool.delete(copy);
            }
        }
    }

    /** Stops soon after the listed size, since a file that grows might have no end. */
    private long transfer(StoredFile file, Path copy) throws IOException {
        byte[] buffer = new byte[64 * 1024];
        long bytes = 0;
        try (InputStream in = inbox.read(file);
                OutputStream out = Files.newOutputStream(copy)) {
            for (int count = in.read(buffer); count >= 0 && bytes <= file.bytes(); count = in.read(buffer)) {
                context.cancellation().check();
                out.write(buffer, 0, count);
                bytes += count;
            }
        }
        return bytes;
    }
}
