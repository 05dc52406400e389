package dev.tranche.run;

import dev.tranche.config.Job;
import dev.tranche.config.PrivateFiles;
import dev.tranche.config.Project;
import dev.tranche.problem.OperationFailedException;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A job's folder of files on their way to a store. It is emptied at both ends of a run, so a crash leaves nothing for long. */
public final class Spool {
    private final Path folder;
    private final NamelessFiles nameless = new NamelessFiles();
    private final AtomicLong files = new AtomicLong();

    private volatile @Nullable List<Delivery> deliveries;

    private Spool(Path folder) {
        this.folder = folder;
    }

    /** The caller holds the lock of this name. */
    public static Spool inProject(Project project, String name, CleanUps cleanUps) {
        var spool = new Spool(project.folder().resolve("var/spool").resolve(name));
        spool.clear();
        cleanUps.add(spool::clear);
        return spool;
    }

    public static Spool temporary(CleanUps cleanUps) {
        try {
            var spool = new Spool(Files.createTempDirectory("tranche"));
            cleanUps.add(() -> {
                spool.clear();
                delete(spool.folder);
            });
            return spool;
        } catch (IOException e) {
            throw OperationFailedException.cannot("use a temporary folder", e);
        }
    }

    public Path folder() {
        return folder;
    }

    /** The copies of a store's files that the run is to read. */
    public void hold(List<Delivery> fetched) {
        deliveries = fetched;
    }

    /** Empty until something has been fetched, or found not to need it. */
    public Optional<List<Delivery>> deliveries() {
        return Optional.ofNullable(deliveries);
    }

    public Path newFile() {
        try {
            return PrivateFiles.ensure(folder.resolve(files.incrementAndGet() + ".spool"));
        } catch (IOException e) {
            throw OperationFailedException.cannot("write to var/spool", e);
        }
    }

    /** For a copy of some of a job's input, which has in clear whatever the job masks. */
    public Path newInputCopy(Job job) {
        return job.hasMask() ? nameless.of(newFile()) : newFile();
    }

    private void clear() {
        nameless.close();
        try (DirectoryStream<Path> left = Files.newDirectoryStream(Files.createDirectories(
                folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------"))))) {
            left.forEach(Spool::delete);
        } catch (IOException e) {
            throw OperationFailedException.cannot("clear " + folder, e);
        }
    }

    public static void delete(Path file) {
        try {
            Files.deleteIfExists(file);
        } catch (IOException e) {
            throw OperationFailedException.cannot("delete " + file, e);
        }
    }
}
