package dev.tranche.source;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.LoadConfig;
import dev.tranche.config.Pickup;
import dev.tranche.config.Source;
import dev.tranche.ledger.StoreFiles;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.problem.Suggestions;
import dev.tranche.problem.TrancheException;
import dev.tranche.run.Delivery;
import dev.tranche.run.JobContext;
import dev.tranche.run.RunRequest;
import dev.tranche.store.Inbox;
import dev.tranche.store.Sighting;
import dev.tranche.store.StoredFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.camel.CamelContext;
import org.apache.camel.impl.DefaultCamelContext;

/** One run's taking of files from its store. {@code routes/fetch.yaml} calls its steps in order. */
public final class Fetch {
    private static final int MOST_INSPECTED = 100;

    private final JobContext context;
    private final Source.FilePattern source;
    private final Pickup pickup;
    private final Inbox inbox;
    private final Downloads downloads;
    private final StoreFiles ledger;
    private final Map<StoredFile, Delivery> fetched = new TreeMap<>(Arrivals.IN_ORDER);
    private final Map<StoredFile, Set<String>> units = new HashMap<>();
    private Map<String, StoreFiles.Known> known = Map.of();
    private List<StoredFile> loadedBefore = List.of();
    private boolean areRivals;

    public Fetch(JobContext context, CamelContext camel) {
        this.context = context;
        source = (Source.FilePattern) context.job().source();
        pickup = Arrivals.pickupOf(context.job());
        inbox = Inbox.open(pickup.store(), camel);
        context.cleanUps().add(inbox::close);
        context.cancellation().onCancel(inbox::close);
        downloads = new Downloads(context, inbox, pickup);
        ledger = Arrivals.ledgerOf(context.workspace(), context.job());
        if (pickup.moveTo() != null
                && source.several() == Source.Several.PARTS
                && replaces(LoadConfig.Mode.REPLACE, LoadConfig.Mode.REPLACE_WINDOW)
                && !hasSharedMarker()) {
            throw new ConfigException(
                    "source.move-to: a part that comes late would replace those that have been moved away."
                            + " Leave the files where they are, or wait for all the parts with a marker such as `ready: _SUCCESS`.");
        }
    }

    /** Not for a replay, nor where {@code --file} names files on this machine. */
    public static boolean isNeeded(JobContext context) {
        return context.job().source() instanceof Source.FilePattern files
                && files.pickup() != null
                && !context.has(RunRequest.Flag.REPLAY)
                && context.request().files().stream().noneMatch(Files::isRegularFile);
    }

    /** For {@code check} and {@code verify}: the files that the next run would take, or else those of the last one. */
    static List<Delivery> forInspection(JobContext context) {
        CamelContext camel = new DefaultCamelContext();
        camel.start();
        context.cleanUps().add(camel::stop);
        var fetch = new Fetch(context, camel);
        List<StoredFile> files = fetch.choose().stream().map(Sighting::file).toList();
        if (files.isEmpty()) {
            long last =
                    fetch.loadedBefore.stream().mapToLong(fetch::runOf).max().orElse(0);
            files = fetch.loadedBefore.stream()
                    .filter(file -> fetch.runOf(file) == last)
                    .toList();
        }
        files.stream()
                .limit(MOST_INSPECTED)
                .forEach(file -> fetch.downloads.copy(file).ifPresent(copy -> fetch.add(file, copy)));
        long others = Stream.concat(files.stream(), fetch.loadedBefore.stream())
                        .distinct()
                        .count()
                - fetch.fetched.size();
        if (others > 0) {
            context.warn(others + " other files of store "
                    + fetch.pickup.store().name() + " were not looked at. --file names one.");
        }
        return fetch.handOver();
    }

    private long runOf(StoredFile file) {
        return requireNonNull(known.get(file.key())).run();
    }

    private boolean hasSharedMarker() {
        return source.ready() != null && source.ready().isShared();
    }

    private boolean isPolled() {
        return !context.request().polled().isEmpty();
    }

    private boolean replaces(LoadConfig.Mode... modes) {
        LoadConfig load = context.job().load();
        return load != null && List.of(modes).contains(InputFile.modeOf(load));
    }

    /** The files that are new or have changed, the oldest first. */
    public List<Sighting> choose() {
        context.cancellation().check();
        fetched.clear();
        known = ledger.byKey();
        if (isPolled()) {
            // Another server, or the command line, may have got there first.
            return context.request().polled().stream()
                    .filter(seen -> !seen.file()
                            .version()
                            .equals(Optional.ofNullable(known.get(seen.file().key()))
                                    .map(StoreFiles.Known::version)
                                    .orElse("")))
                    .filter(seen -> inbox.stillHas(seen.file()))
                    .toList();
        }
        Arrivals arrivals = Arrivals.in(inbox, source, known);
        loadedBefore = arrivals.loaded().stream().map(Sighting::file).toList();
        List<Sighting> all = inOrder(Stream.of(arrivals.fresh(), arrivals.refused(), arrivals.loaded())
                .flatMap(List::stream));
        if (!context.request().files().isEmpty()) {
            return context.request().files().stream()
                    .map(given -> named(given, all))
                    .toList();
        }
        if (arrivals.files().findAny().isEmpty() && pickup.moveTo() == null) {
            context.warn("No file in store " + pickup.store().name() + " matches " + source.pattern() + ".");
        } else if (!arrivals.unready().isEmpty()) {
            context.warn(Arrivals.waitingFor(
                    source, arrivals.unready().stream().map(StoredFile::key).toList()));
        }
        return context.has(RunRequest.Flag.FORCE) || context.has(RunRequest.Flag.REBUILD)
                ? all
                : withoutOutdated(inOrder(Stream.concat(
                        arrivals.fresh().stream(), arrivals.refused().stream().filter(this::mayBeTriedAgain))));
    }

    /** One that is announced together with a newer one is a part of that delivery, whatever its time. */
    private List<Sighting> withoutOutdated(List<Sighting> files) {
        Set<String> current = files.stream()
                .map(Sighting::file)
                .filter(file -> whyOutdated(file).isEmpty())
                .map(this::deliveryOf)
                .collect(Collectors.toSet());
        Map<Boolean, List<Sighting>> taken =
                files.stream().collect(Collectors.partitioningBy(seen -> current.contains(deliveryOf(seen.file()))));
        requireNonNull(taken.get(false))
                .forEach(seen -> whyOutdated(seen.file()).ifPresent(context::warn));
        return requireNonNull(taken.get(true));
    }

    private String deliveryOf(StoredFile file) {
        return hasSharedMarker() ? requireNonNull(source.ready()).of(file.key()) : file.key();
    }

    /** A file that was never loaded, and would take the whole table back in time. */
    private Optional<String> whyOutdated(StoredFile file) {
        StoreFiles.Known before = known.get(file.key());
        if (!replaces(LoadConfig.Mode.REPLACE)
                || source.several() == Source.Several.PARTS
                || (before != null && !before.refused())) {
            return Optional.empty();
        }
        return known.values().stream()
                .filter(other -> {
                    Instant loaded = StoredFile.modifiedOf(other.version());
                    // A time in the future would hold back every later file.
                    return !other.refused() && loaded.isAfter(file.modified()) && loaded.isBefore(Instant.now());
                })
                .findFirst()
                .map(newer -> file.key() + " is older than " + newer.key() + ", which has been loaded. `--file "
                        + file.key() + "` loads it over that; source.except leaves it out.");
    }

    private static List<Sighting> inOrder(Stream<Sighting> files) {
        return files.sorted(Comparator.comparing(Sighting::file, Arrivals.IN_ORDER))
                .toList();
    }

    private Sighting named(Path given, List<Sighting> all) {
        return all.stream()
                .filter(seen -> given.endsWith(seen.file().key()))
                .max(Comparator.comparing(seen -> seen.file().key().length()))
                .orElseThrow(() ->
                        new ConfigException("--file: there is no file " + given + " here, nor among those of store "
                                + pickup.store().name() + " that match " + source.pattern() + "."));
    }

    /** Loaded now, it would undo the later files that were loaded while it was refused. */
    private boolean mayBeTriedAgain(Sighting refused) {
        StoredFile file = refused.file();
        boolean overtaken = replaces(LoadConfig.Mode.MERGE, LoadConfig.Mode.REPLACE, LoadConfig.Mode.REPLACE_WINDOW)
                && known.values().stream().anyMatch(other -> !other.refused() && other.run() > runOf(file));
        if (overtaken) {
            context.warn(file.key() + " was refused in run " + runOf(file)
                    + ", and later files have been loaded since. `--file " + file.key()
                    + "` loads it over them; source.except leaves it out.");
        }
        return !overtaken;
    }

    public void download(Sighting seen) {
        add(seen.file(), downloads.onceComplete(seen).orElseThrow(() -> changedMeanwhile(seen.file())));
    }

    private OperationFailedException changedMeanwhile(StoredFile file) {
        return new OperationFailedException(
                file.key() + " in store " + pickup.store().name()
                        + " keeps changing, so nothing is loaded yet. If its sender is slow, source.ready can wait for a marker.");
    }

    private void add(StoredFile file, Path copy) {
        fetched.put(
                file,
                new Delivery(
                        copy, file.key().substring(source.glob().base().length()), file.key(), file.version(), false));
    }

    /**
     * A file replaces whole windows, or the table. So the files that are loaded and have parts of those come too.
     *
     * @param reach finds the windows that a file would replace
     */
    public void addOtherParts(Function<Delivery, Set<String>> reach) {
        if (isPolled()) {
            fetched.keySet().stream()
                    .flatMap(file -> whyOutdated(file).stream())
                    .findFirst()
                    .ifPresent(why -> {
                        throw new DataRefusedException(why);
                    });
        }
        boolean areParts = source.several() == Source.Several.PARTS;
        if (!replaces(LoadConfig.Mode.REPLACE, LoadConfig.Mode.REPLACE_WINDOW)
                || source.several() == Source.Several.VERSIONS) {
            return;
        }
        // Unless the job says so, only files that were loaded together are parts, and one of them must have come again.
        Set<Long> runs = fetched.keySet().stream()
                .flatMap(file -> Stream.ofNullable(known.get(file.key())))
                .filter(before -> !before.refused())
                .map(StoreFiles.Known::run)
                .collect(Collectors.toSet());
        Map<String, StoreFiles.Known> others = new LinkedHashMap<>(known);
        others.values().removeIf(other -> !areParts && (other.refused() || !runs.contains(other.run())));
        fetched.keySet().forEach(file -> others.remove(file.key()));
        if (!areParts && others.isEmpty() && fetched.size() < 2) {
            return;
        }
        fetched.forEach((file, delivery) -> units.computeIfAbsent(file, unused -> reach.apply(delivery)));
        if (!areParts && (isPolled() || !areSentAsOne())) {
            refuseRivals();
        }
        var wanted = new HashSet<String>();
        fetched.keySet().forEach(file -> wanted.addAll(requireNonNull(units.get(file))));
        var inStore = new HashMap<String, StoredFile>();
        for (Optional<StoreFiles.Known> part = takeSharing(wanted, others);
                part.isPresent();
                part = takeSharing(wanted, others)) {
            if (inStore.isEmpty()) {
                Arrivals.in(inbox, source, known).files().forEach(file -> inStore.put(file.key(), file));
            }
            StoredFile file = inStore.get(part.get().key());
            if (file != null) {
                rejoin(part.get(), file, wanted);
            }
        }
        if (areParts) {
            fetched.replaceAll((file, delivery) -> delivery.rejoining());
        }
    }

    private static Optional<StoreFiles.Known> takeSharing(Set<String> wanted, Map<String, StoreFiles.Known> others) {
        Optional<StoreFiles.Known> part = others.values().stream()
                .filter(other -> !Collections.disjoint(wanted, other.units()))
                .findFirst();
        part.ifPresent(found -> others.remove(found.key()));
        return part;
    }

    private void rejoin(StoreFiles.Known part, StoredFile file, Set<String> wanted) {
        if (!file.version().equals(part.version())) {
            throw new OperationFailedException(
                    file.key() + " in store " + pickup.store().name()
                            + " is a part of what a new file replaces, and is being sent again. Nothing is loaded until it is complete.");
        }
        if (source.several() == null
                && known.values().stream()
                        .anyMatch(later -> !later.refused()
                                && later.run() > part.run()
                                && (later.units().isEmpty()
                                        ? replaces(LoadConfig.Mode.REPLACE)
                                        : !Collections.disjoint(later.units(), part.units())))) {
            // A later delivery has replaced it, and it must not come back.
            return;
        }
        add(file, downloads.copy(file).orElseThrow(() -> changedMeanwhile(file)));
        fetched.computeIfPresent(file, (unused, delivery) -> delivery.rejoining());
        units.put(file, part.units());
        wanted.addAll(part.units());
    }

    /** The user has named them, or one marker has announced them. */
    private boolean areSentAsOne() {
        return !context.request().files().isEmpty()
                || fetched.keySet().stream().map(this::deliveryOf).distinct().count() == 1;
    }

    /** Deliveries pile up in a store, so files that come together may as well be versions of one table as parts of it. */
    private void refuseRivals() {
        var owners = new HashMap<String, Integer>();
        fetched.keySet()
                .forEach(file -> requireNonNull(units.get(file)).forEach(unit -> owners.merge(unit, 1, Integer::sum)));
        List<StoredFile> rivals = fetched.keySet().stream()
                .filter(file ->
                        requireNonNull(units.get(file)).stream().anyMatch(unit -> owners.getOrDefault(unit, 0) > 1))
                .toList();
        if (!rivals.isEmpty()) {
            fetched.keySet().retainAll(Set.copyOf(rivals));
            areRivals = true;
            throw new DataRefusedException(
                    Suggestions.some(rivals.stream().map(StoredFile::key).toList())
                            + " came together, and would replace each other's rows. Nothing of them is loaded. Set `source.several` to `parts` if they"
                            + " add up, or to `versions` if the last one stands, and run the job.");
        }
    }

    public List<Delivery> handOver() {
        List<Delivery> deliveries = List.copyOf(fetched.values());
        context.spool().hold(deliveries);
        // The load may take longer than a server keeps an idle session.
        inbox.close();
        return deliveries;
    }

    /** Once the rows are in place. A failure here costs only a second download, so it does not fail the run. */
    public void noteLoaded(long run, CamelContext camel) {
        try (Inbox again = Inbox.open(pickup.store(), camel)) {
            note(run, false);
            Archiving.move(
                    Stream.concat(loadedBefore.stream(), fetched.keySet().stream())
                            .distinct()
                            .toList(),
                    again,
                    source,
                    ledger);
        } catch (TrancheException e) {
            context.warn("The rows are in place, but the next run has files to put away. " + e.getMessage());
        }
    }

    /** Keeps the server from trying the same bad file at every poll. Of several, it cannot tell which is at fault. */
    public void noteRefused(long run) {
        if (isPolled()
                && (areRivals || context.request().polled().size() == 1 || source.several() == Source.Several.PARTS)) {
            fetched.keySet()
                    .retainAll(context.request().polled().stream()
                            .map(Sighting::file)
                            .toList());
            note(run, true);
        }
    }

    private void note(long run, boolean refused) {
        fetched.keySet()
                .forEach(file -> ledger.put(new StoreFiles.Known(
                        file.key(), file.version(), run, refused, units.getOrDefault(file, Set.of()))));
    }
}
