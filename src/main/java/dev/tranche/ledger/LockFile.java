package dev.tranche.ledger;

import dev.tranche.problem.JobRunningException;
import dev.tranche.problem.OperationFailedException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The operating system's lock on a file. */
final class LockFile implements JobLock {
    /** Closing any channel to a file drops the whole process's lock on it, so a second one must never be opened. */
    private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

    private final Path file;
    private final FileChannel channel;

    private LockFile(Path file, FileChannel channel) {
        this.file = file;
        this.channel = channel;
    }

    static JobLock acquire(Path folder, String job) {
        try {
            Path file = Files.createDirectories(folder).toRealPath().resolve(job + ".lock");
            if (!HELD.add(file)) {
                throw new JobRunningException(job);
            }
            return lock(file, job);
        } catch (IOException e) {
            throw OperationFailedException.cannot("lock job " + job, e);
        }
    }

    private static JobLock lock(Path file, String job) throws IOException {
        FileChannel channel = null;
        try {
            channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            if (channel.tryLock() == null) {
                throw new JobRunningException(job);
            }
            return new LockFile(file, channel);
        } catch (IOException | RuntimeException e) {
            if (channel != null) {
                channel.close();
            }
            HELD.remove(file);
            throw e;
        }
    }

    @Override
    public void close() {
        try {
            channel.close();
        } catch (IOException e) {
            throw OperationFailedException.cannot("unlock " + file, e);
        } finally {
            HELD.remove(file);
        }
    }
}
