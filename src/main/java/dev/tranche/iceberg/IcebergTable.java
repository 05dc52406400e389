package dev.tranche.iceberg;

import dev.tranche.config.Compression;
import dev.tranche.config.Output;
import dev.tranche.database.Databases;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.problem.Suggestions;
import dev.tranche.publish.Destination;
import dev.tranche.publish.DestinationState;
import dev.tranche.publish.Manifest;
import dev.tranche.publish.ObjectNames;
import dev.tranche.publish.PublishPlan;
import dev.tranche.publish.PublishedFolder;
import dev.tranche.store.Store;
import dev.tranche.store.StoredObject;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/** An output's Iceberg table as it was found, with the manifest that is true of it. */
public final class IcebergTable implements Destination {
    static final int FORMAT_VERSION = 2;

    private final Store store;
    private final Output output;
    private final Output.Iceberg format;
    private final Supplier<Path> scratch;
    private final StoreFileIo io;
    private final TableHome home;
    private final Optional<TableMetadata> metadata;
    private final Optional<Manifest> stored;
    private final Optional<Manifest> manifest;
    private final List<String> notes;
    private @Nullable Map<String, Long> sizes;

    private IcebergTable(Store store, Output output, Databases databases, Supplier<Path> scratch) {
        this.store = store;
        this.output = output;
        this.scratch = scratch;
        format = (Output.Iceberg) output.format();
        io = new StoreFileIo(store, output);
        Output.Listing listing = format.listing();
        home = listing == null ? new FolderHome(store, io, output.folder()) : new CatalogHome(listing, io, databases);
        metadata = Failures.call("read " + fullName(), this::load);
        notes = store.list(Commits.notesOf(output.folder())).stream()
                .map(StoredObject::key)
                .toList();
        stored = Manifest.read(store, output.folder());
        manifest = metadata.map(Commits::lastOf)
                .filter(commit -> !commit.isEmpty())
                .flatMap(this::manifestOf);
    }

    /** Reads, and writes nothing. {@code scratch} names local files that the caller clears away. */
    public static Destination find(Store store, Output output, Databases databases, Supplier<Path> scratch) {
        return new IcebergTable(store, output, databases, scratch);
    }

    private Optional<Manifest> manifestOf(String commit) {
        Predicate<Manifest> fits =
                known -> known.table() != null && known.table().commit().equals(commit);
        return stored.filter(fits)
                .or(() ->
                        Manifest.readAt(store, Commits.noteOf(folder(), commit)).filter(fits));
    }

    /** As it is now, which need not be as it was found. */
    Optional<TableMetadata> load() {
        Optional<TableMetadata> table = home.load();
        table.ifPresent(known -> {
            if (!io.isTableLocation(known.location())) {
                throw io.elsewhere(known.location());
            }
            if (known.formatVersion() != FORMAT_VERSION) {
                throw new DataRefusedException(fullName() + " has format version " + known.formatVersion()
                        + ", and Tranche writes version " + FORMAT_VERSION + ". Choose another table and folder.");
            }
        });
        return table;
    }

    @Override
    public Store store() {
        return store;
    }

    @Override
    public String folder() {
        return output.folder();
    }

    @Override
    public String label() {
        return output.toString();
    }

    String fullName() {
        return format.listing() == null ? label() : label() + " (" + format.listing() + ")";
    }

    @Override
    public Optional<Manifest> manifest() {
        return manifest;
    }

    Optional<TableMetadata> metadata() {
        return metadata;
    }

    /** The keys of those that earlier runs have left. */
    List<String> notes() {
        return notes;
    }

    StoreFileIo io() {
        return io;
    }

    TableHome home() {
        return home;
    }

    Compression compression() {
        return format.compression();
    }

    long mostFileBytes() {
        return output.mostFileBytes();
    }

    Path newScratchFile() {
        return scratch.get();
    }

    @Override
    public DestinationState plan(PublishPlan.Offer offer, PublishPlan.Permissions may) {
        return Failures.call("read " + fullName(), new TablePlanner(this, offer, may)::plan);
    }

    @Override
    public Store.Lock lock(Supplier<String> owner) {
        return Destination.lock(this, stored, owner);
    }

    /** Before a table is made: its folder is its own, but for what a run that died before that has left there. */
    void refuseOtherContent() {
        if (metadata.isPresent()) {
            return;
        }
        List<StoredObject> objects = store.list(folder());
        new PublishedFolder(store, folder(), label(), Optional.empty(), objects).refuseNesting();

        List<String> others = objects.stream()
                .map(StoredObject::key)
                .filter(key -> !(stored.isEmpty() && format.listing() != null && key.contains("/metadata/00000-"))
                        && notes.stream().map(ObjectNames::stemOf).noneMatch(key::contains))
                .toList();
        if (others.stream().anyMatch(key -> key.endsWith(".metadata.json"))) {
            throw new DataRefusedException(label() + " holds an Iceberg table"
                    + (format.listing() == null
                            ? " that a catalog keeps. Name it with `catalog` and `table`"
                            : ", but there is no " + format.listing() + ". Register it there")
                    + ", or choose another folder.");
        }
        if (!others.isEmpty()) {
            throw new DataRefusedException(label() + " is to be an Iceberg table, and holds other objects: "
                    + Suggestions.some(others) + ". Move them, or choose another folder.");
        }
    }

    /** In words: how the table as it was found is not what its manifest says. */
    Optional<String> foreignChange() {
        TableMetadata table = metadata.orElseThrow();
        return ForeignChanges.in(io, table, manifest.orElseThrow())
                .or(() -> new TableFiles(this, manifest.orElseThrow())
                        .live(table).stream()
                                .filter(file -> !has(file))
                                .findFirst()
                                .map(file -> "its file " + file.key() + " is missing, or has another size"));
    }

    /** By one listing of the folder, which is made when it is first needed. */
    synchronized boolean has(LiveFile file) {
        if (sizes == null) {
            sizes = store.list(folder()).stream().collect(Collectors.toMap(StoredObject::key, StoredObject::bytes));
        }
        return Objects.equals(sizes.get(file.key()), file.file().fileSizeInBytes());
    }

    void refuseForeignChanges(TableMetadata table, Manifest known) {
        ForeignChanges.in(io, table, known).ifPresent(change -> {
            throw changedByAnother(change);
        });
    }

    DataRefusedException changedByAnother(String how) {
        return new DataRefusedException(fullName() + " has been changed by something other than its job: " + how
                + ". Undo that, or run the job with --rebuild to write every window again.");
    }

    /** For whatever changes the table other than a run. Empty if there is no table. */
    Optional<Manifest> requireManifest() {
        if (metadata.filter(table -> manifest.isEmpty() && !table.snapshots().isEmpty())
                .isPresent()) {
            throw new DataRefusedException(
                    fullName() + " has no manifest that fits it. Run its job with --adopt first.");
        }
        if (metadata.isEmpty()) {
            refuseOtherContent();
        }
        manifest.ifPresent(known -> refuseForeignChanges(metadata.orElseThrow(), known));
        return manifest;
    }
}
