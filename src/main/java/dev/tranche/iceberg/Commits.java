package dev.tranche.iceberg;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.Json;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.problem.RunStoppedException;
import dev.tranche.problem.TrancheException;
import dev.tranche.publish.Manifest;
import dev.tranche.publish.ObjectNames;
import dev.tranche.store.Store;
import dev.tranche.store.StoreKeys;
import dev.tranche.store.StoredObject;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/**
 * One holder's commits to a table, each of which moves the table and its manifest as one.
 *
 * <p>The manifest that will be true is first written to {@code _tranche/FOLDER/commits/MARK.json}, and the commit sets
 * a property of the table to its name. So after a crash the table itself says which manifest holds. The note also says
 * that files with this mark may lie about. Those are deleted only after a later commit, since until then one whose
 * outcome was unknown could still land.
 */
final class Commits {
    static final String JOB = "tranche.job";
    static final String COMMIT = "tranche.commit";
    static final String LAYOUT = "tranche.layout";

    private static final List<Duration> PAUSES =
            List.of(Duration.ofMillis(200), Duration.ofSeconds(1), Duration.ofSeconds(2));

    private final IcebergTable table;
    private final Store.Lock lock;
    private final String mark = UUID.randomUUID().toString().replace("-", "");
    private final AtomicLong files = new AtomicLong();
    private String last;
    private int made;
    private boolean hasNote;
    private boolean hasSnapshot;
    private boolean isInDoubt;
    private volatile boolean hasLeftovers;

    Commits(IcebergTable table, Store.Lock lock) {
        this.table = table;
        this.lock = lock;
        last = table.metadata().map(Commits::lastOf).orElse("");
    }

    static String lastOf(TableMetadata metadata) {
        return metadata.property(COMMIT, "");
    }

    static String notesOf(String folder) {
        return StoreKeys.OWN_FOLDER + "/" + folder + "/commits";
    }

    static String noteOf(String folder, String commit) {
        return notesOf(folder) + "/" + commit.replaceFirst("\\W.*", "") + ".json";
    }

    /** Before the first file. */
    void begin() {
        synchronized (files) {
            if (!hasNote) {
                hasLeftovers = true;
                table.store().put(noteOf(table.folder(), mark), new byte[] {'{', '}'});
                hasLeftovers = false;
                hasNote = true;
            }
        }
    }

    String newDataKey() {
        begin();
        return table.folder() + "/data/" + mark + "-" + files.incrementAndGet() + ".parquet";
    }

    void noteLeftovers() {
        hasLeftovers = true;
    }

    /**
     * Has a change staged, and commits it. If another engine gets in between, it is staged again on what that has left.
     *
     * @param change is given the commit's name, and returns the manifest that is true afterwards
     * @param create makes the table if there is none
     */
    Manifest commit(BiFunction<StagedTable, String, Manifest> change, Runnable create) {
        String name = mark + "-" + ++made;
        Manifest next = null;
        boolean addsSnapshot = false;
        for (int attempt = 0; ; attempt++) {
            try {
                begin();
                TableMetadata base = table.load()
                        .or(() -> {
                            create.run();
                            return table.load();
                        })
                        .orElseThrow(() ->
                                new OperationFailedException(table.label() + " is not there after it was created."));
                if (next == null || !lastOf(base).equals(name)) {
                    var staged = new StagedTable(table.io(), base, mark);
                    next = stage(staged, name, change);
                    next.writeAt(table.store(), noteOf(table.folder(), mark));
                    lock.confirm();
                    addsSnapshot = staged.current().lastSequenceNumber() > base.lastSequenceNumber();
                    isInDoubt = true;
                    table.home().commit(base, staged.current());
                }
                isInDoubt = false;
                hasSnapshot |= addsSnapshot;
                last = name;
                table.home().announce();
                next.write(table.store(), table.folder());
                return next;
            } catch (RuntimeException e) {
                hasLeftovers = true;
                TrancheException problem = Failures.translate("commit to " + table.fullName(), e);
                if (!(problem instanceof OperationFailedException) || attempt == PAUSES.size()) {
                    throw !isInDoubt && !last.equals(name)
                            ? problem
                            : problem.reworded(
                                    problem.getMessage()
                                            + "\nThe table is whole, and may have this commit. Nothing was deleted, and the next run goes on from what it finds.");
                }
                LockSupport.parkNanos(PAUSES.get(attempt).toNanos());
            }
        }
    }

    /** To a table that is there. */
    Manifest commit(BiFunction<StagedTable, String, Manifest> change) {
        return commit(change, () -> {
            throw new RunStoppedException(table.fullName() + " has been dropped.");
        });
    }

    private Manifest stage(StagedTable staged, String name, BiFunction<StagedTable, String, Manifest> change) {
        if (!lastOf(staged.current()).equals(last)) {
            throw new RunStoppedException(
                    table.label() + " has been given a commit by another run meanwhile. Run the job again.");
        }
        Manifest next = change.apply(staged, name);
        staged.change(metadata -> TableMetadata.buildFrom(metadata)
                .setProperties(Map.of(JOB, next.job(), COMMIT, name, LAYOUT, Json.write(next.layout())))
                .build());
        Snapshot snapshot = staged.current().currentSnapshot();
        Manifest settled = next.with(new Manifest.Table(
                name,
                snapshot == null ? 0 : snapshot.sequenceNumber(),
                requireNonNull(next.table()).fieldIds()));
        ForeignChanges.in(table.io(), staged.current(), settled).ifPresent(difference -> {
            throw new DataRefusedException(
                    table.label() + " would not balance, so nothing was committed: " + difference + ".");
        });
        return settled;
    }

    /** However the holder's work ends. {@code isWhole} if all that it uploaded has been committed. */
    void tidy(boolean isWhole) {
        if (isInDoubt || (!hasNote && !hasLeftovers)) {
            return;
        }
        String own = noteOf(table.folder(), mark);
        List<String> earlier = hasSnapshot ? table.notes() : List.of();
        if (hasLeftovers || !isWhole || !earlier.isEmpty()) {
            sweep(Stream.concat(earlier.stream(), Stream.of(own))
                    .map(ObjectNames::stemOf)
                    .toList());
        }
        // The note of the last commit is the only manifest that holds, until that has been stored in its place.
        boolean isStored = made == 0
                || !last.startsWith(mark)
                || !hasLeftovers
                || Manifest.read(table.store(), table.folder())
                        .map(Manifest::table)
                        .filter(stored -> stored.commit().equals(last))
                        .isPresent();
        if (isStored) {
            Stream.concat(earlier.stream(), Stream.of(own)).forEach(table.store()::delete);
        }
    }

    private void sweep(List<String> marks) {
        lock.confirm();
        Set<String> needed = Failures.call(
                "read " + table.fullName(),
                () -> table.load()
                        .map(metadata -> History.reachable(table.io(), metadata))
                        .orElse(Set.of()));
        table.store().list(table.folder()).stream()
                .map(StoredObject::key)
                .filter(key -> !needed.contains(key) && marks.stream().anyMatch(key::contains))
                .forEach(table.store()::delete);
    }
}
