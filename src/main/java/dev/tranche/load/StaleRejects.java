package dev.tranche.load;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.Job;
import dev.tranche.config.LoadConfig;
import dev.tranche.database.Session;
import dev.tranche.plan.Input;
import dev.tranche.plan.Mapping;
import dev.tranche.quality.RowChecker;
import dev.tranche.rejects.ErrorLog;
import dev.tranche.rejects.ErrorRow;
import dev.tranche.rejects.Original;
import dev.tranche.rejects.Origins;
import dev.tranche.rejects.RowChange;
import dev.tranche.rejects.RowChanges;
import dev.tranche.rejects.StoredRows;
import dev.tranche.row.Reject;
import dev.tranche.run.RejectGroup;
import dev.tranche.source.Slice;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Holds a load's rejects against its error table: which are listed already, which have been corrected, and which
 * earlier rows the load makes obsolete, so that a replay cannot undo newer data.
 */
final class StaleRejects implements ErrorStatuses {
    private static final List<String> SEPARATORS = List.of(",", ";", "\t", "|");

    /**
     * An offender between its rejection and its storing.
     *
     * @param permitted its key; or for a line that could not be split, what stands where the key should be
     */
    private record Waiting(
            long place,
            String fingerprint,
            Optional<Corrections.Failed> correction,
            Optional<KeyHash> key,
            Optional<KeyHash> permitted) {}

    private final ErrorLog errors;
    private final LoadConfig.Mode mode;
    private final LoadPlan plan;
    private final boolean mirrorsWholeTable;
    private final Set<String> partsRead;
    private final KeyLog keys;
    private final KeyWatch watch;
    private final RowChanges changes;
    private final Corrections corrections;
    private final IdentityHashMap<Reject, Waiting> waiting = new IdentityHashMap<>();

    StaleRejects(LoadPlan.Destination destination, ErrorLog errors, LoadPlan plan) {
        this.errors = errors;
        this.plan = plan;
        Job job = destination.context().job();
        mode = requireNonNull(job.load()).mode();
        mirrorsWholeTable = job.load().deleteMissing() && plan.windows().isEmpty();
        partsRead = plan.slices().stream().map(Slice::name).collect(Collectors.toSet());
        boolean keysMatter = merges()
                || (!plan.key().isEmpty()
                        && mode != LoadConfig.Mode.REPLACE
                        && errors.table().hasListedRows(job.name()));
        keys = new KeyLog(
                keysMatter ? plan.key() : List.of(), destination.context().spool());
        watch = new KeyWatch(errors);
        changes = new RowChanges(errors);
        corrections = new Corrections(destination, plan, errors, keys, changes);
    }

    private boolean merges() {
        return mode == LoadConfig.Mode.MERGE;
    }

    /** In an append, a row that is like an earlier one is another row. */
    private boolean reloads() {
        return mode != LoadConfig.Mode.APPEND;
    }

    @Override
    public void sawJudged(LoadChunk chunk, List<String> columns, IntPredicate written) {
        keys.addWritten(chunk, columns, written);
    }

    @Override
    public boolean stands(Reject offender, long place, RowChecker checker) {
        boolean rejected = offender.effect() != Reject.Effect.REPORT;
        Optional<Corrections.Failed> failed = rejected ? corrections.failedAt(place) : Optional.empty();
        String fingerprint =
                failed.map(Corrections.Failed::fingerprint).orElseGet(() -> Original.fingerprint(offender));
        if (reloads() && failed.isEmpty() && offender.effect() == Reject.Effect.REJECT) {
            Corrections.Use use = corrections.claim(fingerprint, offender.origin(), place);
            if (use != Corrections.Use.NONE) {
                return use == Corrections.Use.OUT_OF_REACH;
            }
        }
        Optional<KeyHash> key = keys.hash(offender.columns(), offender.values()).filter(unused -> rejected);
        key.ifPresent(hash -> keys.addRejected(hash, place));
        Optional<KeyHash> permitted = merges()
                ? key.or(() -> Original.lineOf(offender).flatMap(line -> likelyKey(line, checker)))
                : Optional.empty();
        waiting.put(offender, new Waiting(place, fingerprint, failed, key, permitted));
        return true;
    }

    /** A wrong guess does no harm: the row will then be corrected to another key, which it may not overwrite. */
    private Optional<KeyHash> likelyKey(String line, RowChecker checker) {
        String[] fields = SEPARATORS.stream()
                .map(separator -> line.split(Pattern.quote(separator), -1))
                .max(Comparator.comparingInt(split -> split.length))
                .orElseThrow();
        var values = new ArrayList<@Nullable String>();
        for (Mapping mapping : checker.mappings()) {
            values.add(
                    mapping.input() instanceof Input.Read read
                            ? (read.position() < fields.length ? fields[read.position()] : null)
                            : ((Input.Constant) mapping.input()).text());
        }
        return keys.hash(checker.columnNames(), values);
    }

    @Override
    public long loadCorrections(Consumer<CorrectedSlice> loader) {
        return corrections.load(loader);
    }

    @Override
    public Optional<RejectGroup> sawOffenders(List<Reject> offenders, long detail) {
        var rows = new ArrayList<ErrorRow>();
        for (Reject offender : offenders) {
            Optional.ofNullable(waiting.remove(offender))
                    .flatMap(known -> rowToStore(offender, known, detail))
                    .ifPresent(rows::add);
        }
        return Optional.of(new RejectGroup(errors, detail, rows, false));
    }

    private Optional<ErrorRow> rowToStore(Reject offender, Waiting known, long detail) {
        Optional<String> listed = known.correction().isEmpty() && (reloads() || reloadsWindow(offender.origin()))
                ? errors.claim(offender, known.fingerprint(), detail)
                : Optional.empty();
        String id = listed.orElseGet(() -> errors.newId(offender));
        if (merges()) {
            watch.watch(id, known.place(), known.key(), known.permitted().map(KeyHash::loose));
        }
        return listed.isPresent()
                ? Optional.empty()
                : Optional.of(new ErrorRow(
                        id,
                        offender,
                        known.fingerprint(),
                        known.correction().map(Corrections.Failed::original).orElseGet(() -> Original.json(offender)),
                        known.permitted().map(KeyHash::stored).orElse(null),
                        known.correction().isPresent()));
    }

    private boolean reloadsWindow(String origin) {
        return !Origins.isLine(origin)
                && plan.windows().filter(windows -> windows.reloads(origin)).isPresent();
    }

    @Override
    public void settle(Session transaction) {
        // A file's rejects are cited by line, so their window has to be read from their date.
        Optional<LoadWindows> byDate = plan.windows()
                .filter(windows -> windows.range().isEmpty() && windows.date().isPresent());
        boolean addsOnly = !reloads() && keys.key().isEmpty() && plan.windows().isEmpty();
        var columns = new ArrayList<>(keys.key());
        byDate.map(windows -> windows.date().orElseThrow().name())
                .filter(date -> !columns.contains(date))
                .ifPresent(columns::add);
        errors.stored(columns, false).forEach(addsOnly ? "'rolled-back'" : StoredRows.LISTED, row -> {
            if (errors.isClaimed(row.id())) {
                return;
            }
            boolean dateReplaced = byDate.filter(windows -> Corrections.replaces(
                            windows,
                            row.values()
                                    .get(columns.indexOf(
                                            windows.date().orElseThrow().name()))))
                    .isPresent();
            if (reloadsWindow(row.origin())
                    || (row.isRolledBack() ? isTriedAgain(row.origin()) : isReplaced(row.origin()) || dateReplaced)) {
                changes.add(RowChange.SUPERSEDE, row.id());
            } else if (!row.isRolledBack()) {
                watch.watch(row, keys.hash(columns, row.values()), keys);
            }
        });
        keys.showTo(watch, 0, false);
        watch.report(id -> changes.add(RowChange.SUPERSEDE, id), id -> changes.add(RowChange.FORGET_KEY, id));
        corrections.settle();
        changes.makeIn(transaction);
        keys.end();
    }

    private boolean isReplaced(String origin) {
        return mode == LoadConfig.Mode.REPLACE
                || mirrorsWholeTable
                || (mode == LoadConfig.Mode.REPLACE_FILE && partsRead.contains(Origins.part(origin)));
    }

    /** The rows of a file that failed stay listed until that file loads, whatever other files do. */
    private boolean isTriedAgain(String origin) {
        return partsRead.contains(Origins.part(origin)) || (mode == LoadConfig.Mode.REPLACE && !Origins.isLine(origin));
    }
}
