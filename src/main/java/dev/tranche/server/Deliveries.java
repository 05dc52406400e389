package dev.tranche.server;

import dev.tranche.config.Job;
import dev.tranche.config.Pickup;
import dev.tranche.config.Source;
import dev.tranche.ledger.RunReport;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.run.Workspace;
import dev.tranche.source.Arrivals;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The files that have come for one job, as its inbox and the ledger show them. */
record Deliveries(Workspace workspace, Job job) {
    private static final String SET_ASIDE = "_set-aside";
    private static final Pattern REASON =
            Pattern.compile("(?s)(?:\\S+: run (\\d{1,18}) [^\\n]*\\n)?(.*?)(?:\\nTo try again, .*)?\\s*");

    /**
     * A file that has not been loaded.
     *
     * @param inStore whether it lies in the job's store, and not in its inbox
     */
    record Unloaded(
            String name,
            @Nullable Long bytes,
            @Nullable Instant at,
            @Nullable Long run,
            @Nullable String error,
            boolean inStore) {}

    private Path inbox() {
        return workspace.project().inbox(job.name());
    }

    private Path failedFolder() {
        return inbox().resolve("failed");
    }

    /** The oldest first. */
    List<Unloaded> waiting(int most) {
        Set<Path> putAway = Set.of(inbox().resolve("done"), failedFolder());
        return filesBelow(inbox(), folder -> !putAway.contains(folder)).stream()
                .limit(most)
                .map(file -> describe(
                        inbox().relativize(file).toString().replaceFirst("^taken/[^/]+/", ""), file, null, null))
                .toList();
    }

    /** By name, the oldest first. Only a name that is listed here ever becomes a path. */
    Map<String, Path> failedInInbox() {
        var files = new LinkedHashMap<String, Path>();
        filesBelow(failedFolder(), folder -> !folder.equals(failedFolder().resolve(SET_ASIDE))).stream()
                .filter(file -> !file.toString().endsWith(".error.txt") || Files.exists(DropFolder.reasonOf(file)))
                .forEach(file -> files.put(failedFolder().relativize(file).toString(), file));
        return files;
    }

    /** By their keys, the runs that refused them. */
    Map<String, Long> refusedInStore() {
        var runs = new TreeMap<String, Long>();
        Pickup pickup = job.source() instanceof Source.FilePattern files ? files.pickup() : null;
        if (pickup != null) {
            Set<Long> dismissed = workspace.ledger().history(job.name()).dismissedFailures();
            Arrivals.ledgerOf(workspace, job).refused().forEach((key, run) -> {
                if (!pickup.leavesOut(key) && !dismissed.contains(run)) {
                    runs.put(key, run);
                }
            });
        }
        return runs;
    }

    List<Unloaded> failed(int most) {
        return Stream.concat(
                        failedInInbox().entrySet().stream()
                                .limit(most)
                                .map(file -> withReason(file.getKey(), file.getValue())),
                        refusedInStore().entrySet().stream().limit(most).map(file -> {
                            Optional<RunReport> run = workspace.ledger().run(file.getValue());
                            return new Unloaded(
                                    file.getKey(),
                                    null,
                                    run.map(RunReport::started)
                                            .map(Instant::parse)
                                            .orElse(null),
                                    file.getValue(),
                                    run.map(RunReport::error).orElse(null),
                                    true);
                        }))
                .limit(most)
                .toList();
    }

    Unloaded withReason(String name, Path file) {
        try {
            Matcher reason = REASON.matcher(Files.readString(DropFolder.reasonOf(file)));
            if (reason.matches()) {
                return describe(
                        name,
                        file,
                        reason.group(1) == null ? null : Long.valueOf(reason.group(1)),
                        workspace.project().secrets().hide(reason.group(2)));
            }
        } catch (IOException removed) {
            // The file is still not loaded.
        }
        return describe(name, file, null, null);
    }

    private static Unloaded describe(String name, Path file, @Nullable Long run, @Nullable String error) {
        return new Unloaded(
                name, file.toFile().length(), Instant.ofEpochMilli(file.toFile().lastModified()), run, error, false);
    }

    Optional<Path> lastDone() {
        return filesBelow(inbox().resolve("done"), folder -> true).stream().reduce((older, newer) -> newer);
    }

    /** The oldest first. Files come and go meanwhile. */
    private static List<Path> filesBelow(Path top, Predicate<Path> enters) {
        var times = new HashMap<Path, FileTime>();
        try {
            Files.walkFileTree(top.resolve("."), new SimpleFileVisitor<>() {
                @Override
                public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
                    return enters.test(folder.normalize()) ? FileVisitResult.CONTINUE : FileVisitResult.SKIP_SUBTREE;
                }

                @Override
                public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                    if (attributes.isRegularFile()) {
                        times.put(file.normalize(), attributes.lastModifiedTime());
                    }
                    return FileVisitResult.CONTINUE;
                }

                @Override
                public FileVisitResult visitFileFailed(Path file, IOException problem) throws IOException {
                    return problem instanceof NoSuchFileException
                            ? FileVisitResult.CONTINUE
                            : super.visitFileFailed(file, problem);
                }
            });
        } catch (IOException e) {
            throw OperationFailedException.cannot("list " + top, e);
        }
        return times.entrySet().stream()
                .sorted(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey)
                .toList();
    }

    /** It is complete, so it need not settle. Its folder appears in {@code taken/} whole, also from another disk. */
    void admit(Path file, String name) throws IOException {
        String stamp = DropFolder.STAMP.format(Instant.now());
        Path own = Files.createDirectories(inbox().resolve(".upload-" + stamp));
        try {
            Files.move(file, own.resolve(name));
            Files.move(
                    own,
                    Files.createDirectories(inbox().resolve("taken")).resolve(stamp),
                    StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Transfers.remove(own.toFile());
        }
    }

    void setAside(Path failed) throws IOException {
        Path aside = moveBelow(failedFolder().resolve(SET_ASIDE), failed);
        if (Files.exists(DropFolder.reasonOf(failed))) {
            Files.move(DropFolder.reasonOf(failed), DropFolder.reasonOf(aside), StandardCopyOption.REPLACE_EXISTING);
        }
    }

    /** After another try at a failed file. */
    void putAway(Path failed, RunReport report) throws IOException {
        if (report.status().equals(RunReport.SUCCEEDED)) {
            Files.setLastModifiedTime(moveBelow(inbox().resolve("done"), failed), FileTime.from(Instant.now()));
            Files.deleteIfExists(DropFolder.reasonOf(failed));
        } else {
            Files.writeString(DropFolder.reasonOf(failed), report.summary() + "\n" + report.error() + "\n");
        }
    }

    private Path moveBelow(Path folder, Path failed) throws IOException {
        Path plain = folder.resolve(failedFolder().relativize(failed));
        Files.createDirectories(plain.getParent());
        return Files.move(
                failed,
                Files.exists(plain) ? DropFolder.stamped(plain, DropFolder.STAMP.format(Instant.now())) : plain);
    }
}
