package dev.tranche.source;

import dev.tranche.config.LoadConfig;
import dev.tranche.config.Source;
import dev.tranche.format.InputFiles;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.row.Sha256;
import dev.tranche.row.Window;
import dev.tranche.run.Delivery;
import dev.tranche.run.JobContext;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.zip.ZipException;

/**
 * One file that a run reads.
 *
 * @param version its size and time of change, on disk or in its store
 * @param bytes the length of its content, after any gzip, as {@code sha256} is the hash of that
 * @param prefixHashes the hashes of its beginnings, at the lengths that were asked for
 */
public record InputFile(Delivery delivery, String version, long bytes, String sha256, Set<String> prefixHashes) {

    /** A merge that deletes the keys which its files lack takes them for the whole table, just as a replace does. */
    public static LoadConfig.Mode modeOf(LoadConfig load) {
        return load.deleteMissing() ? LoadConfig.Mode.REPLACE : load.mode();
    }

    /** The files that were fetched for this run, or named for it, or else those that the job's pattern matches. */
    public static List<Delivery> find(JobContext context, Source.FilePattern source) {
        if (Fetch.isNeeded(context)) {
            return context.spool().deliveries().orElseGet(() -> Fetch.forInspection(context));
        }
        return context.request().files().isEmpty()
                ? LocalFiles.matching(context, source)
                : LocalFiles.given(context, source.glob());
    }

    public static InputFile hash(Delivery delivery, Collection<Long> prefixLengths) {
        Path path = delivery.path();
        String version = version(delivery);
        var stops = new TreeSet<>(prefixLengths);
        var prefixes = new HashSet<String>();
        MessageDigest digest = Sha256.start();
        byte[] buffer = new byte[64 * 1024];
        long bytes = 0;
        try (InputStream in = InputFiles.content(path)) {
            while (true) {
                Long stop = stops.higher(bytes);
                int count =
                        in.read(buffer, 0, (int) Math.min(buffer.length, stop == null ? buffer.length : stop - bytes));
                if (count < 0) {
                    return new InputFile(delivery, version, bytes, Sha256.finish(digest), prefixes);
                }
                digest.update(buffer, 0, count);
                bytes += count;
                if (stops.contains(bytes)) {
                    prefixes.add(Sha256.finish((MessageDigest) digest.clone()));
                }
            }
        } catch (ZipException | EOFException damaged) {
            // Reading its rows will fail too, and can say at which line.
            return new InputFile(
                    delivery, version, bytes, Sha256.of(UUID.randomUUID().toString()), Set.of());
        } catch (IOException e) {
            throw OperationFailedException.cannot("read " + path, e);
        } catch (CloneNotSupportedException e) {
            throw new IllegalStateException(e);
        }
    }

    private static String version(Delivery delivery) {
        if (delivery.storeVersion() != null) {
            return delivery.storeVersion();
        }
        Path path = delivery.path();
        try {
            return Files.size(path) + " " + Files.getLastModifiedTime(path);
        } catch (IOException e) {
            throw OperationFailedException.cannot("read " + path, e);
        }
    }

    /** Otherwise the hash would not be that of the rows, and half a file might pass for the whole. */
    void refuseIfChanged() {
        if (!version(delivery).equals(version)) {
            throw new DataRefusedException(name() + " changed while it was read. Run again once it is complete.");
        }
    }

    public Path path() {
        return delivery.path();
    }

    public String name() {
        return delivery.name();
    }

    /** Readers name the file that they read, which for a fetched one is a copy that no one knows. */
    DataRefusedException byItsOwnName(DataRefusedException refusal) {
        return delivery.storeVersion() == null
                ? refusal
                : new DataRefusedException(refusal.getMessage().replace(path().toString(), delivery.place()), refusal);
    }

    public Window.File window() {
        return Window.File.of(name(), sha256);
    }
}
