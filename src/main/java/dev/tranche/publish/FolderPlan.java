package dev.tranche.publish;

import dev.tranche.plan.Coverage;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.problem.Suggestions;
import dev.tranche.row.Window;
import dev.tranche.store.StoredObject;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Decides whether a run may write to a folder as it found it, and what must first leave. */
final class FolderPlan {
    private FolderPlan() {}

    static PublishPlan plan(PublishedFolder found, PublishPlan.Offer offer, PublishPlan.Permissions may) {
        String job = offer.job();
        Layout layout = offer.layout();
        found.refuseNesting();
        if (found.manifest().map(Manifest::table).isPresent()
                && !found.objects().isEmpty()) {
            throw new DataRefusedException(
                    found.label() + " is an Iceberg table. Keep `format: iceberg`, or choose another folder.");
        }
        Optional<Manifest> published =
                found.manifest().filter(manifest -> !manifest.isEmpty() && manifest.table() == null);
        Optional<Manifest> own =
                published.filter(manifest -> offer.otherOwnerOf(manifest).isEmpty());
        if (published.isPresent() && own.isEmpty() && !may.adopt()) {
            throw new DataRefusedException(
                    found.label() + " " + offer.otherOwnerOf(published.get()).orElseThrow()
                            + ". Choose another folder, or run with --adopt to retire its files and take it over.");
        }
        var warnings = new ArrayList<String>();
        NavigableSet<String> strays = keys(own.isPresent() ? found.strays() : found.objects());
        if (!strays.isEmpty() && !may.adopt()) {
            throw new DataRefusedException(found.label() + " holds objects that this job did not write, which"
                    + " consumers would read beside its own: " + Suggestions.some(strays)
                    + ". Move them, or run with --adopt to retire them.");
        }
        NavigableSet<String> again = windowsAmong(strays, new ObjectNames(found.folder(), layout));
        // With the same layout, another job's manifest is that of this job under its former name.
        Optional<Manifest> predecessor = own.or(
                () -> published.filter(old -> layout.changesFrom(old.layout()).isEmpty()));
        List<String> redefined = predecessor.map(offer::redefinitionsOf).orElse(List.of());
        // A folder may well have been read for and got no files. One that has lost them all starts again.
        Coverage coverage = found.manifest()
                .filter(old -> offer.otherOwnerOf(old).isEmpty()
                        && (old.windows().isEmpty() || !found.objects().isEmpty()))
                .map(old -> Objects.equals(old.layout().window(), layout.window())
                                && (offer.redefinitionsOf(old).isEmpty() || (own.isPresent() && !may.rebuild()))
                        ? old.coverage()
                        : Coverage.NONE.with(old.coverage().course()))
                .orElse(Coverage.NONE);
        if (own.isEmpty() || may.rebuild()) {
            return new PublishPlan(
                    new Manifest(
                            Manifest.FOLDER_VERSION,
                            job,
                            layout,
                            offer.source().orElse(null),
                            coverage,
                            new TreeMap<>(),
                            again,
                            keys(found.objects()),
                            predecessor.map(old -> frozenFiles(old, found, may)).orElseGet(ArrayList::new),
                            null),
                    own,
                    redefined,
                    false,
                    warnings);
        }
        Manifest old = own.get();
        List<String> changes = layout.changesFrom(old.layout());
        List<String> added = may.addColumns() ? layout.onlyAddsTo(old.layout()) : List.of();
        if (!added.isEmpty()) {
            warnings.add(found.label() + " gains the columns " + Suggestions.some(added)
                    + ". Older files lack them, so read the files by column name.");
        } else if (!changes.isEmpty()) {
            throw new DataRefusedException(
                    "The layout of " + found.label() + " has changed, so its consumer would misread"
                            + " the older files: " + Suggestions.some(changes)
                            + ". Undo the change, or run with --rebuild to retire them all and write them again.");
        }
        strays.addAll(old.retiring());
        again.addAll(old.pending());
        return new PublishPlan(
                new Manifest(
                        Manifest.FOLDER_VERSION,
                        job,
                        layout,
                        offer.source().orElse(null),
                        coverage,
                        new TreeMap<>(old.windows()),
                        again,
                        strays,
                        new ArrayList<>(old.converting()),
                        null),
                Optional.empty(),
                redefined,
                offer.choosesOtherRowsThan(old),
                warnings);
    }

    /** An adopted file that is named as one of the job's windows is written again, or its consumer would lose that history. */
    private static NavigableSet<String> windowsAmong(Set<String> keys, ObjectNames names) {
        Layout.Windows windows = names.layout().window();
        return keys.stream()
                .flatMap(key -> names.windowOf(key).stream())
                .filter(name -> windows != null
                        && Window.named(name) instanceof Window.Dated dated
                        && dated.unit().toString().equals(windows.every()))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private static List<Manifest.FrozenFiles> frozenFiles(
            Manifest old, PublishedFolder found, PublishPlan.Permissions may) {
        var names = new ObjectNames(found.folder(), old.layout());
        var frozen = new TreeMap<String, List<String>>();
        for (StoredObject object : found.objects()) {
            names.windowOf(object.key())
                    .filter(window ->
                            old.windows().containsKey(window) && may.isFrozen().test(Window.named(window)))
                    .ifPresent(window -> frozen.computeIfAbsent(window, unused -> new ArrayList<>())
                            .add(object.key()));
        }
        // Where a run died among a window's parts, only their stand-ins are one whole version.
        frozen.replaceAll((window, keys) -> Optional.ofNullable(old.windows().get(window))
                .filter(Manifest.Entry::listsStandIns)
                .map(entry -> entry.files().stream().map(Manifest.File::object).toList())
                .orElse(keys));
        var frozenFiles = new ArrayList<>(old.converting());
        if (!frozen.isEmpty()) {
            frozenFiles.add(new Manifest.FrozenFiles(old.layout(), frozen));
        }
        return frozenFiles;
    }

    private static NavigableSet<String> keys(List<StoredObject> objects) {
        return objects.stream().map(StoredObject::key).collect(Collectors.toCollection(TreeSet::new));
    }
}
