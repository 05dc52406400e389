package dev.tranche.server;

import dev.tranche.config.Job;
import dev.tranche.config.JobFiles;
import dev.tranche.config.Schedule;
import dev.tranche.config.TableFamily;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.TrancheException;
import dev.tranche.run.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** The jobs that the server runs, kept in step with their files. A file that breaks leaves its last good version in force. */
final class JobBoard {
    /** A family's tables may come and go, and its database may have been down. */
    private static final Duration FAMILY_REFRESH = Duration.ofMinutes(1);

    /** {@code job} is null if no version of it has been good. It keeps its schedule then, so that each firing is an alert. */
    record Entry(
            String name,
            String file,
            @Nullable Job job,
            @Nullable String problem,
            Job.Timing timing) {
        Optional<Schedule> schedule() {
            return Optional.ofNullable(timing.schedule());
        }

        boolean isOfFamily() {
            return !file.equals(name);
        }

        Job lastGood() {
            return Optional.ofNullable(job).orElseThrow(() -> new ConfigException(String.valueOf(problem)));
        }
    }

    private record Loaded(String version, Instant at, boolean isFamily, List<Entry> entries) {}

    private final Workspace workspace;
    private final Log log;
    private final Map<String, Loaded> byFile = new ConcurrentHashMap<>();
    private final Set<String> loading = ConcurrentHashMap.newKeySet();
    private final Executor background;

    JobBoard(Workspace workspace, Log log, Executor background) {
        this.workspace = workspace;
        this.log = log;
        this.background = background;
    }

    List<Entry> entries() {
        return byFile.values().stream()
                .flatMap(loaded -> loaded.entries().stream())
                .sorted(Comparator.comparing(Entry::name))
                .toList();
    }

    List<Job> jobs() {
        return entries().stream().map(Entry::job).filter(Objects::nonNull).toList();
    }

    Optional<Entry> find(String name) {
        return byFile.values().stream()
                .flatMap(loaded -> loaded.entries().stream())
                .filter(entry -> entry.name().equals(name))
                .findFirst();
    }

    synchronized void reload() {
        Map<String, Path> files = workspace.project().jobFiles().all();
        for (String gone : byFile.keySet().stream()
                .filter(file -> !files.containsKey(file))
                .toList()) {
            byFile.remove(gone);
            log.say("job " + gone + " was removed");
        }
        files.forEach((name, path) -> {
            String version = version(path);
            Loaded before = byFile.get(name);
            boolean due = before == null
                    || !before.version().equals(version)
                    || (before.isFamily() && before.at().plus(FAMILY_REFRESH).isBefore(Instant.now()));
            if (due && loading.add(name)) {
                boolean isFamily = workspace.isFamily(name);
                // Listing a family's tables waits for its database, and the other jobs must not.
                (isFamily ? background : (Executor) Runnable::run).execute(() -> load(name, version, isFamily));
            }
        });
    }

    private static String version(Path file) {
        try {
            return Files.size(file) + " " + Files.getLastModifiedTime(file);
        } catch (IOException goneOrUnreadable) {
            return "";
        }
    }

    private void load(String file, String version, boolean isFamily) {
        Loaded before = byFile.get(file);
        List<Entry> old = before == null ? List.of() : before.entries();
        List<Entry> entries;
        try {
            entries = workspace.jobsOf(file).stream()
                    .map(name -> read(name, file, old))
                    .toList();
        } catch (TrancheException e) {
            List<Entry> known = old.isEmpty() && isFamily ? remembered(file) : old;
            entries = known.isEmpty()
                    ? List.of(broken(file, file, null, e))
                    : known.stream()
                            .map(entry -> broken(entry.name(), file, entry.job(), e))
                            .toList();
        } finally {
            loading.remove(file);
        }
        byFile.put(file, new Loaded(version, Instant.now(), isFamily, entries));
        boolean edited = before != null && !before.version().equals(version);
        Optional<Entry> broken =
                entries.stream().filter(entry -> entry.problem() != null).findFirst();
        if (broken.isPresent() && (edited || old.stream().allMatch(entry -> entry.problem() == null))) {
            log.say("error: " + broken.get().problem()
                    + (broken.get().job() == null ? "" : " The job's last good version stays in force."));
        } else if (edited) {
            log.say("job " + file + " was reloaded");
        }
    }

    /** A family whose source is down at the start has the tables of its last run. */
    private List<Entry> remembered(String file) {
        try {
            JobFiles files = workspace.project().jobFiles();
            TableFamily family = files.family(file).orElseThrow(() -> new ConfigException(file + " is no family."));
            return workspace.families().remembered(family, false).stream()
                    .map(member -> files.job(family, member))
                    .map(job -> new Entry(job.name(), file, job, null, job.timing()))
                    .toList();
        } catch (TrancheException unreadable) {
            return List.of();
        }
    }

    /** As the source has them now, or else as they were. */
    List<Entry> refreshed(String family) {
        Loaded known = byFile.get(family);
        if (known != null && loading.add(family)) {
            load(family, known.version(), true);
        }
        return entries().stream().filter(entry -> entry.file().equals(family)).toList();
    }

    private Entry read(String name, String file, List<Entry> old) {
        try {
            Job job = workspace.job(name);

            return new Entry(name, file, job, null, job.timing());
        } catch (TrancheException e) {
            Job lastGood = old.stream()
                    .filter(entry -> entry.name().equals(name))
                    .map(Entry::job)
                    .filter(Objects::nonNull)
                    .findFirst()
                    .orElse(null);
            return broken(name, file, lastGood, e);
        }
    }

    private Entry broken(String name, String file, @Nullable Job lastGood, TrancheException problem) {
        return new Entry(
                name,
                file,
                lastGood,
                problem.getMessage(),
                lastGood == null ? workspace.project().jobFiles().outline(name).timing() : lastGood.timing());
    }
}
