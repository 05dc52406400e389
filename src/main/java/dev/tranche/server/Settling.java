package dev.tranche.server;

import dev.tranche.format.InputFiles;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Tells when a dropped file is complete. It goes by what it has seen itself, never by the file's own time, which a copy
 * may keep from long ago.
 */
final class Settling {
    /** An empty data file is more likely a copy that has yet to start. */
    private static final int EMPTY_DATA_PATIENCE = 3;

    /** Text that stops within a line is more likely a sender's pause, and its last value would pass for a whole one. */
    private static final int OPEN_LINE_PATIENCE = 5;

    enum State {
        CHANGING,
        /** It is as still as a settled file, but has no final line end. */
        DOUBTFUL,
        SETTLED
    }

    private static final Path PROCESSES = Path.of("/proc");

    private record Sighting(String state, long sinceNanos) {}

    private final Duration quiet;
    private Map<Path, Sighting> last = new HashMap<>();
    private Map<Path, Sighting> current = new HashMap<>();

    Settling(Duration quiet) {
        this.quiet = quiet;
    }

    /** Forgets the files that the last round did not see. */
    void nextRound() {
        last = current;
        current = new HashMap<>();
    }

    State stateOf(Path file, boolean isData) throws IOException {
        BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
        String state = attributes.size() + " " + attributes.lastModifiedTime() + " " + attributes.fileKey();
        Sighting before = last.get(file);
        Sighting now = before != null && before.state().equals(state) ? before : new Sighting(state, System.nanoTime());
        current.put(file, now);
        Duration still = Duration.ofNanos(System.nanoTime() - now.sinceNanos());
        if (still.compareTo(quiet.multipliedBy(attributes.size() == 0 && isData ? EMPTY_DATA_PATIENCE : 1)) < 0) {
            return State.CHANGING;
        }
        return isData && still.compareTo(quiet.multipliedBy(OPEN_LINE_PATIENCE)) < 0 && InputFiles.lacksLineEnd(file)
                ? State.DOUBTFUL
                : State.SETTLED;
    }

    /** Those of the files that a process has open for writing. A stalled upload can be seen only so, and only on Linux. */
    static Set<Path> beingWritten(Collection<Path> files) {
        var written = new HashSet<Path>();
        for (Path process : files.isEmpty() ? List.<Path>of() : list(PROCESSES, "[0-9]*")) {
            for (Path descriptor : list(process.resolve("fd"), "*")) {
                try {
                    Path target = Files.readSymbolicLink(descriptor);
                    // The link's own permissions show how the file was opened.
                    if (files.contains(target)
                            && Files.getPosixFilePermissions(descriptor, LinkOption.NOFOLLOW_LINKS)
                                    .contains(PosixFilePermission.OWNER_WRITE)) {
                        written.add(target);
                    }
                } catch (IOException closedMeanwhile) {
                    // Then it is not being written through this one.
                }
            }
        }
        return written;
    }

    private static List<Path> list(Path folder, String glob) {
        var entries = new ArrayList<Path>();
        try (DirectoryStream<Path> stream = Files.newDirectoryStream(folder, glob)) {
            stream.forEach(entries::add);
        } catch (IOException | DirectoryIteratorException notOursToSee) {
            // Another user's process, or one that has ended.
        }
        return entries;
    }
}
