package dev.tranche.load;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.LoadConfig;
import dev.tranche.config.Source;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.problem.Suggestions;
import dev.tranche.rejects.ErrorLog;
import dev.tranche.row.Batch;
import dev.tranche.run.Delivery;
import dev.tranche.run.Run;
import dev.tranche.source.InputFile;
import dev.tranche.source.Slice;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;

/** The rows of files, each of which has a receipt of its own. */
final class FileInput implements LoadInput {
    private final Run run;
    private final Source.FilePattern pattern;
    private final LoadConfig.Mode mode;
    private final Set<FileWindows.Claim> withdrawn;
    private Optional<FileReceipts> fileReceipts = Optional.empty();
    private Optional<AppendedRows> appended = Optional.empty();
    private Optional<FileWindows> windows = Optional.empty();
    private Consumer<String> skipped = name -> {};
    private List<InputFile> files = List.of();
    private Optional<LoadCoverage> newMasks = Optional.empty();

    /** {@code withdrawn} is shared by the load's tries. */
    FileInput(Run run, Source.FilePattern pattern, Set<FileWindows.Claim> withdrawn) {
        this.run = run;
        this.pattern = pattern;
        this.withdrawn = withdrawn;
        mode = InputFile.modeOf(requireNonNull(run.job().load()));
    }

    private boolean areVersions() {
        return pattern.several() == Source.Several.VERSIONS;
    }

    @Override
    public boolean claim(Claiming claiming) {
        skipped = claiming.skipped();
        fileReceipts = Optional.of(new FileReceipts(run, claiming.receipts(), claiming.runToken()));
        List<Delivery> found =
                InputFile.find(run.context(), pattern).stream().distinct().toList();
        files = fileReceipts
                .get()
                .claim(withoutEarlierVersions(found, pattern, mode), areVersions(), claiming.targetIsEmpty());
        Set<Path> taken = files.stream().map(InputFile::path).collect(Collectors.toSet());
        found.stream()
                .filter(file -> !taken.contains(file.path()))
                .map(Delivery::name)
                .forEach(skipped);
        if ((mode == LoadConfig.Mode.APPEND || mode == LoadConfig.Mode.REPLACE_FILE) && !files.isEmpty()) {
            appended = Optional.of(new AppendedRows(run, claiming.receipts()));
        } else if (mode.deletes() && pattern.several() == null && pattern.pickup() != null && files.size() > 1) {
            // Deliveries pile up in a store, so files that come together may well be versions of one table.
            appended = Optional.of(new AppendedRows(run));
        }
        return !files.isEmpty();
    }

    /** Where a file replaces another whole. By windows, the rows decide. */
    static List<Delivery> withoutEarlierVersions(
            List<Delivery> found, Source.FilePattern pattern, LoadConfig.Mode mode) {
        if (pattern.several() != Source.Several.VERSIONS || !mode.deletes() || mode == LoadConfig.Mode.REPLACE_WINDOW) {
            return found;
        }
        var latest = new LinkedHashMap<String, Delivery>();
        found.forEach(file -> latest.put(mode == LoadConfig.Mode.REPLACE ? "" : file.name(), file));
        return List.copyOf(latest.values());
    }

    @Override
    public boolean hasWrittenReceipts() {
        return fileReceipts.orElseThrow().hasWrittenAny();
    }

    @Override
    public LoadPlan plan(LoadPlan.Destination destination, ErrorLog errors) {
        newMasks = Remasking.ofFiles(destination);
        List<Slice> slices = destination.slices(pattern, files);
        if (run.job().window() == null) {
            return destination.plan(slices, Optional.empty());
        }
        var byDate = new FileWindows(run.job(), destination.target(), slices, areVersions(), withdrawn);
        windows = Optional.of(byDate);
        byDate.superseded().stream().map(Slice::name).forEach(skipped);
        return destination.plan(byDate.slices(), Optional.of(byDate.all()));
    }

    @Override
    public Optional<LoadWindows> ownWindows(Slice slice) {
        return windows.flatMap(byDate -> byDate.ofVersion(slice));
    }

    @Override
    public void beforeSlice(Slice slice) {
        fileReceipts.orElseThrow().refuseIfExtension(slice.file().orElseThrow());
    }

    @Override
    public void sawJudged(Slice slice, Batch rows, List<String> columns, IntPredicate written) {
        appended.ifPresent(samples -> samples.sawJudged(rows, columns, written));
        windows.ifPresent(byDate -> byDate.sawJudged(slice, rows, columns, written));
    }

    @Override
    public void afterSlice(Slice slice, long rowsRead) {
        InputFile file = slice.file().orElseThrow();
        appended.map(samples -> samples.endOf(file))
                .filter(any -> mode == LoadConfig.Mode.APPEND || mode == LoadConfig.Mode.REPLACE_FILE)
                .ifPresent(sample -> fileReceipts.orElseThrow().keepSample(file, sample));
        fileReceipts.orElseThrow().count(file, rowsRead);
    }

    @Override
    public boolean standsBy(Set<String> unitsDeleted) {
        Set<FileWindows.Claim> empty =
                windows.map(byDate -> byDate.emptyClaims(unitsDeleted)).orElse(Set.of());
        if (!empty.isEmpty()) {
            List<String> names = empty.stream()
                    .map(claim -> claim.window().name())
                    .distinct()
                    .sorted()
                    .toList();
            run.context()
                    .warn("Every row for " + Suggestions.some(names)
                            + " was rejected, so the earlier rows there stay.");
        }
        return !withdrawn.addAll(empty);
    }

    @Override
    public void afterCommit() {
        try {
            newMasks.ifPresent(known -> known.write(run.context()));
        } catch (OperationFailedException e) {
            run.context().warn("The job's masks were not recorded, so the next run needs --force. " + e.getMessage());
        }
    }
}
