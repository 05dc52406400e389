package dev.tranche.inspect;

import static java.util.Objects.requireNonNull;

import dev.tranche.export.ExportTarget;
import dev.tranche.export.PublishedRows;
import dev.tranche.iceberg.IcebergTable;
import dev.tranche.inspect.VerifyReport.Kind;
import dev.tranche.plan.Coverage;
import dev.tranche.publish.Layout;
import dev.tranche.publish.Manifest;
import dev.tranche.publish.PublishedFolder;
import dev.tranche.row.Column;
import dev.tranche.row.Window;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Holds one output's rows against its manifest, and collects all that is found wrong with the output. */
abstract sealed class FolderProof permits FilesProof, TableProof {
    private final ExportTarget target;
    private final Optional<Manifest> manifest;
    private final Optional<PublishedRows> published;

    private final List<VerifyReport.Difference> differences = new ArrayList<>();

    private final Map<String, List<VerifyReport.File>> windowsRead = new HashMap<>();
    private final SortedMap<Window, VerifyReport.Balance> balances = new TreeMap<>(Window.order());
    private final RowTally total;
    private int againstSource;
    private boolean allReadable = true;

    static FolderProof of(ExportTarget target, Path scratch) {
        return target.folder() instanceof PublishedFolder folder
                ? new FilesProof(target, folder, scratch)
                : new TableProof(target, (IcebergTable) target.folder());
    }

    FolderProof(ExportTarget target) {
        this.target = target;

        manifest = target.folder().manifest();
        published = layout().map(PublishedRows::of);

        total = new RowTally(columns(), List.of());
    }

    /** All that shows without reading a file, and is particular to the kind of destination. */
    abstract void checkObjects();

    /** Empty if a fault, which it reports, keeps some of the rows from being read. It adds each file to {@code found}. */
    abstract Optional<RowTally> tally(
            String window, Manifest.Entry entry, List<String> summed, List<VerifyReport.File> found);

    /** Once every published window has been read. */
    void checkTheRest() {}

    ExportTarget target() {
        return target;
    }

    /** Empty where nothing is published, and so no layout is settled. */
    Optional<Layout> layout() {
        return manifest.filter(known -> !known.windows().isEmpty()).map(Manifest::layout);
    }

    List<String> columns() {
        return published.map(rows -> Column.names(rows.columns())).orElse(List.of());
    }

    Coverage coverage() {
        return manifest.map(Manifest::coverage).orElse(Coverage.NONE);
    }

    Set<String> windows() {
        return entries().keySet();
    }

    Map<String, Manifest.Entry> entries() {
        return manifest.<Map<String, Manifest.Entry>>map(Manifest::windows).orElse(Map.of());
    }

    boolean isPending(String window) {
        return manifest.filter(known -> known.pending().contains(window)).isPresent();
    }

    void differs(Kind kind, @Nullable String subject, String message) {
        differences.add(new VerifyReport.Difference(target.output().toString(), kind, subject, message));
    }

    /** All that shows without reading a file. */
    void checkListing(String job) {
        checkObjects();
        manifest.ifPresent(known -> {
            known.pending()
                    .forEach(window ->
                            differs(Kind.PENDING, window, "window " + window + " is unfinished; run the job again"));
            if (!known.job().equals(job) && !known.windows().isEmpty()) {
                differs(Kind.OWNER, null, "the folder belongs to job " + known.job());
            }
        });
        target.misreadings().forEach(misreading -> differs(Kind.CONSUMER, null, misreading));
    }

    /** Reads the published windows that have not been read yet. */
    void readOthers(Predicate<Window> wanted) {
        windows().stream()
                .filter(name -> !windowsRead.containsKey(name) && wanted.test(Window.named(name)))
                .forEach(name -> read(name, List.of())
                        .ifPresent(found ->
                                note(new VerifyReport.Balance(name, null, found.rows(), 0, Map.of(), filesOf(name)))));
        if (windows().stream().allMatch(windowsRead::containsKey)) {
            checkTheRest();
        }
    }

    /** The rows of a published window, unless a fault that has been reported keeps them from being read. */
    Optional<RowTally> read(String window, List<String> summed) {
        if (isPending(window)) {
            allReadable = false;
            return Optional.empty();
        }
        var found = new ArrayList<VerifyReport.File>();
        windowsRead.put(window, found);
        Optional<RowTally> tally = tally(window, requireNonNull(entries().get(window)), summed, found);
        allReadable &= tally.isPresent();
        tally.ifPresent(total::add);
        return tally;
    }

    List<VerifyReport.File> filesOf(String window) {
        return windowsRead.getOrDefault(window, List.of());
    }

    void note(VerifyReport.Balance balance) {
        balances.put(Window.named(balance.window()), balance);
        againstSource += balance.source() != null && windowsRead.containsKey(balance.window()) ? 1 : 0;
    }

    boolean hasMetTheSource() {
        return balances.values().stream().anyMatch(balance -> balance.source() != null);
    }

    /** Of the files that were read, if none of them failed. */
    Optional<RowTally> total() {
        return allReadable ? Optional.of(total) : Optional.empty();
    }

    List<VerifyReport.Difference> differences() {
        return differences;
    }

    VerifyReport.Output summary(boolean throughConsumer) {
        List<VerifyReport.Balance> windows = List.copyOf(balances.values());
        return new VerifyReport.Output(
                target.output().toString(),
                windowsRead.size(),
                (int) windowsRead.values().stream()
                        .flatMap(List::stream)
                        .distinct()
                        .count(),
                total.rows(),
                againstSource,
                throughConsumer,
                hasMetTheSource() ? VerifyReport.Balance.total(windows) : null,
                windows);
    }
}
