package dev.tranche.source;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.FileGlob;
import dev.tranche.config.Job;
import dev.tranche.config.LoadConfig;
import dev.tranche.config.Output;
import dev.tranche.config.Pickup;
import dev.tranche.config.ReadyMarker;
import dev.tranche.config.Source;
import dev.tranche.ledger.StoreFiles;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.Suggestions;
import dev.tranche.row.Sha256;
import dev.tranche.run.Workspace;
import dev.tranche.store.Inbox;
import dev.tranche.store.Sighting;
import dev.tranche.store.StoredFile;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * One listing of a job's store, held against what the job has taken from it. Each list has the oldest first.
 *
 * @param fresh new or changed
 * @param refused those that a run refused, and that have not changed since
 * @param unready those that wait for their marker
 */
public record Arrivals(List<Sighting> fresh, List<Sighting> refused, List<Sighting> loaded, List<StoredFile> unready) {
    static final int MOST_FILES = 100_000;
    static final Comparator<StoredFile> IN_ORDER =
            Comparator.comparing(StoredFile::modified).thenComparing(StoredFile::key);

    /** A job that is pointed at another store or destination starts afresh. */
    public static StoreFiles ledgerOf(Workspace workspace, Job job) {
        LoadConfig load = job.load();
        String destination = load == null
                ? job.outputs().stream().map(Output::toString).sorted().toList().toString()
                : load.connection().name() + " " + load.table().toString().toLowerCase(Locale.ROOT);
        return workspace
                .ledger()
                .storeFiles(job.name(), Sha256.of(pickupOf(job).store().place() + " " + destination));
    }

    public static Pickup pickupOf(Job job) {
        return requireNonNull(((Source.FilePattern) job.source()).pickup());
    }

    public static Arrivals in(Inbox inbox, Source.FilePattern source, Map<String, StoreFiles.Known> known) {
        FileGlob glob = source.glob();
        Pickup pickup = requireNonNull(source.pickup());
        ReadyMarker ready = source.ready();
        var files = new ArrayList<StoredFile>();
        var markers = new HashMap<String, Instant>();
        inbox.list(
                glob.base(), folder -> glob.enters(folder) && !pickup.leavesOut(glob.base() + folder + "/"), file -> {
                    if (ready != null && ready.isMarker(file.key())) {
                        markers.put(file.key().toLowerCase(Locale.ROOT), file.modified());
                    } else if (glob.matches(file.key().substring(glob.base().length()))
                            && !pickup.leavesOut(file.key())) {
                        files.add(file);
                    }
                    if (Math.max(files.size(), markers.size()) > MOST_FILES) {
                        throw new ConfigException(
                                "Over " + MOST_FILES + " files of store "
                                        + pickup.store().name() + " match " + glob.text()
                                        + ", which is the limit. Narrow the pattern, or take loaded files away with source.move-to.");
                    }
                });
        Instant now = Instant.now();
        files.sort(IN_ORDER);
        var arrivals = new Arrivals(new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        for (StoredFile file : files) {
            StoreFiles.Known before = known.get(file.key());
            Instant marked =
                    ready == null ? null : markers.get(ready.of(file.key()).toLowerCase(Locale.ROOT));
            var seen = new Sighting(file, now, marked != null && !marked.isBefore(file.modified()));
            if (before != null && before.version().equals(file.version())) {
                (before.refused() ? arrivals.refused : arrivals.loaded).add(seen);
            } else if (ready == null || seen.isAnnounced() || (marked != null && before == null)) {
                arrivals.fresh.add(seen);
            } else {
                // Also a file that has changed since its marker was written: that one was for its earlier content.
                arrivals.unready.add(file);
            }
        }
        return arrivals;
    }

    Stream<StoredFile> files() {
        return Stream.concat(
                Stream.of(fresh, refused, loaded).flatMap(List::stream).map(Sighting::file), unready.stream());
    }

    public static String waitingFor(Source.FilePattern source, List<String> names) {
        return Suggestions.some(names) + (names.size() == 1 ? " waits" : " wait") + " for a marker, such as "
                + requireNonNull(source.ready()).of(names.get(0)) + ", that is written after the file.";
    }
}
