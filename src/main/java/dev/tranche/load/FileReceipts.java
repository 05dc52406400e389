package dev.tranche.load;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.LoadConfig;
import dev.tranche.ledger.Receipts;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.run.Delivery;
import dev.tranche.run.Run;
import dev.tranche.run.RunRequest;
import dev.tranche.source.InputFile;
import dev.tranche.source.RowSample;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/** Writes the receipts of a run's files, and passes over the files that earlier receipts make needless. */
final class FileReceipts {
    private final Run run;
    private final Receipts receipts;
    private final String runToken;
    private final LoadConfig.Mode mode;
    private final List<Receipts.LoadedFile> history;
    private final Map<String, Receipts.LoadedFile> loadedByContent = new HashMap<>();
    private final Map<InputFile, String> identities = new HashMap<>();

    FileReceipts(Run run, Receipts receipts, String runToken) {
        this.run = run;
        this.receipts = receipts;
        this.runToken = runToken;
        mode = InputFile.modeOf(requireNonNull(run.job().load()));
        history = mode.deletes() || run.has(RunRequest.Flag.FORCE) ? List.of() : receipts.files();
        history.stream().filter(file -> file.rows() > 0).forEach(file -> loadedByContent.put(file.sha256(), file));
    }

    /**
     * Returns the files that are to be loaded.
     *
     * @param areVersions whether a later file replaces an earlier one, so that content which comes back counts
     */
    List<InputFile> claim(List<Delivery> deliveries, boolean areVersions, BooleanSupplier targetIsEmpty) {
        List<InputFile> files = withoutThoseCommitted(hash(deliveries));
        if (run.has(RunRequest.Flag.FORCE) || (areVersions && mode.deletes())) {
            return claimEach(files, this::inThisRun);
        }
        return switch (mode) {
            case APPEND -> claimEach(files, InputFile::sha256);
            case MERGE -> claimForMerge(files, targetIsEmpty);
            case REPLACE, REPLACE_WINDOW -> claimEach(files, file -> runToken + file.sha256());
            case REPLACE_FILE -> claimEach(files, file -> runToken + file.sha256() + file.name());
        };
    }

    /**
     * A run that dies between its commit and the ledger's note of it leaves its store's files looking new. An append
     * and a merge know them by their content; a mode that replaces would load them again, over what came since.
     */
    private List<InputFile> withoutThoseCommitted(List<InputFile> files) {
        if (!mode.deletes()
                || run.has(RunRequest.Flag.FORCE)
                || !run.context().request().files().isEmpty()
                || files.stream().allMatch(file -> file.delivery().storeVersion() == null)) {
            return files;
        }
        Set<InputFile> committed = new MergedFiles(receipts.files()).leftOver(files);
        return committed.size() == files.size()
                ? List.of()
                : files.stream()
                        .filter(file -> file.delivery().rejoins() || !committed.contains(file))
                        .toList();
    }

    /** For an append, also as far as each earlier file is long. */
    private List<InputFile> hash(List<Delivery> deliveries) {
        var lengths = new HashSet<Long>();
        loadedByContent.values().forEach(file -> lengths.add(file.bytes()));
        var files = new ArrayList<InputFile>();
        for (Delivery delivery : deliveries) {
            InputFile file = InputFile.hash(delivery, mode == LoadConfig.Mode.APPEND ? lengths : List.of());
            lengths.add(file.bytes());
            files.add(file);
        }
        return files;
    }

    private String inThisRun(InputFile file) {
        return runToken + file.sha256() + file.path();
    }

    private List<InputFile> claimEach(List<InputFile> files, Function<InputFile, String> identity) {
        var claimed = new ArrayList<InputFile>();
        for (InputFile file : files) {
            if (!loadedByContent.containsKey(file.sha256()) && write(file, identity.apply(file))) {
                claimed.add(file);
            } else {
                warnOfSkipping(file);
            }
        }
        return claimed;
    }

    private List<InputFile> claimForMerge(List<InputFile> files, BooleanSupplier targetIsEmpty) {
        // A target that was emptied or made anew has lost what its receipts tell of, unless the job itself moves rows
        // on.
        boolean isLost = files.stream().anyMatch(file -> loadedByContent.containsKey(file.sha256()))
                && run.job().after().isEmpty()
                && targetIsEmpty.getAsBoolean();
        var merged = new MergedFiles(isLost ? List.of() : history);
        // A file that the user names, or the server takes, is a delivery whatever its time says.
        List<InputFile> found = run.context().request().files().isEmpty() ? files : List.of();
        Set<InputFile> leftOver = merged.leftOver(found);
        var needless = new HashSet<>(leftOver);
        needless.addAll(merged.knownToOldReceipts(found));
        needless.addAll(merged.redundant(
                files.stream().filter(file -> !needless.contains(file)).toList()));
        for (InputFile file : files) {
            // One that is passed over gets a receipt too, or after the next delivery it would seem to have come back.
            if (!leftOver.contains(file)) {
                write(file, inThisRun(file));
            }
            if (needless.contains(file)) {
                warnOfSkipping(file);
            }
        }
        return files.stream().filter(file -> !needless.contains(file)).toList();
    }

    private boolean write(InputFile file, String identity) {
        boolean claimed = receipts.claim(identity, receiptOf(file, 0));
        if (claimed) {
            identities.put(file, identity);
        }
        return claimed;
    }

    private Receipts.LoadedFile receiptOf(InputFile file, long rows) {
        return new Receipts.LoadedFile(file.name(), file.bytes(), file.sha256(), file.version(), run.id(), rows);
    }

    private void warnOfSkipping(InputFile file) {
        Receipts.LoadedFile twin = loadedByContent.get(file.sha256());
        run.progress()
                .warn(file.name() + " was already loaded"
                        + (twin == null ? "" : ", as " + twin.name() + " in run " + twin.run())
                        + ", and is skipped. --force would load it again.");
    }

    boolean hasWrittenAny() {
        return !identities.isEmpty();
    }

    /** An exact proof, ahead of the reading, which needs no sample of the earlier file. */
    void refuseIfExtension(InputFile file) {
        for (String beginning : run.has(RunRequest.Flag.FORCE) ? Set.<String>of() : file.prefixHashes()) {
            Receipts.LoadedFile other = loadedByContent.get(beginning);
            if (other != null) {
                throw new DataRefusedException(file.name() + " begins with all of " + other.name() + ", which run "
                        + other.run() + " appended, so those rows would be loaded twice. " + AppendedRows.REMEDY);
            }
        }
    }

    void count(InputFile file, long rowsRead) {
        receipts.count(requireNonNull(identities.get(file)), rowsRead);
        if (rowsRead > 0) {
            loadedByContent.put(file.sha256(), receiptOf(file, rowsRead));
        }
    }

    void keepSample(InputFile file, RowSample sample) {
        receipts.keepSample(requireNonNull(identities.get(file)), sample.text());
    }
}
