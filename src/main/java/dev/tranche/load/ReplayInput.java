package dev.tranche.load;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.ColumnConfig;
import dev.tranche.config.LoadConfig;
import dev.tranche.database.DbColumn;
import dev.tranche.plan.Input;
import dev.tranche.quality.PresentKeys;
import dev.tranche.quality.RowChecker;
import dev.tranche.quality.SourceRows;
import dev.tranche.rejects.ErrorColumn;
import dev.tranche.rejects.ErrorLog;
import dev.tranche.rejects.Original;
import dev.tranche.rejects.StoredRow;
import dev.tranche.rejects.StoredRows;
import dev.tranche.row.Batch;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.Names;
import dev.tranche.row.Reject;
import dev.tranche.row.ValueText;
import dev.tranche.run.JobContext;
import dev.tranche.run.RunRequest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Sends a load's open error rows through its checks and into its target, each at most once. Their values are those in
 * the error table, or in the user's corrected download.
 */
final class ReplayInput implements LoadInput {
    private static final Reject.Reason BLANK = new Reject.Reason(
            Reject.Kind.LINE,
            "line",
            "has no values. Fill them in from the raw line in " + ErrorColumn.MESSAGE.columnName() + ", or discard it");

    private static final Reject.Reason MAY_BE_NEWER = new Reject.Reason(
            Reject.Kind.UNIQUE,
            "load.key",
            "the target has a row with this key, which may be newer. `tranche replay --force` overwrites it");

    private static final Pattern SHEET_ERROR = Pattern.compile("#N/A|#[A-Z/0]+[!?]|=\\S.*");

    private final JobContext context;
    private final ReplaySpelling spelling;
    private final boolean merges;

    ReplayInput(JobContext context) {
        this.context = context;
        spelling = new ReplaySpelling(context.job().source());
        merges = requireNonNull(context.job().load()).mode() == LoadConfig.Mode.MERGE;
    }

    @Override
    public boolean isNewDelivery() {
        return false;
    }

    @Override
    public ErrorStatuses statuses(LoadPlan.Destination destination, ErrorLog errors, LoadPlan plan) {
        return new ReplayStatuses(context, errors, merges ? plan.key() : List.of());
    }

    @Override
    public LoadPlan plan(LoadPlan.Destination destination, ErrorLog errors) {
        // So that a column which the target has gained can be filled in, and is not simply missing.
        errors.keepUpWith(DbColumn.names(destination.target().columns().stream()
                .filter(column -> column.filling() == DbColumn.Filling.NONE)
                .toList()));
        var rows = new CorrectedRows(
                destination,
                errors.table(),
                context.job().columns(),
                UnaryOperator.identity(),
                (checker, batch, notes) -> refusals(destination, checker, batch, notes));
        StoredRows stored = errors.stored(rows.columns(), true);
        Map<String, String> constants = constants(rows.columns());
        if (context.request().files().isEmpty()) {
            stored.forEachInOrder("'open'", row -> add(rows, row, row.values(), constants, false));
        } else {
            var download = new CorrectedDownload(
                    context.request().files().get(0), context.job().name(), errors);
            boolean mayGroup = download.hasSemicolons() && !spelling.hasDecimalPoints();
            download.read(stored, (row, values) -> add(rows, row, values, constants, mayGroup));
            if (download.skipped() > 0) {
                context.warn(download.skipped()
                        + " rows of the file are not open error rows of this job, and were skipped.");
            }
        }
        return new LoadPlan(
                destination.target(), destination.key(), List.copyOf(rows.slices()), Optional.empty(), List.of());
    }

    /** What the job's {@code value:} entries put into these columns. */
    private Map<String, String> constants(List<String> columns) {
        var constants = new HashMap<String, String>();
        for (ColumnConfig entry : context.job().columns()) {
            if (entry.origin() instanceof ColumnConfig.Constant constant && constant.text() != null) {
                String text = constant.text();
                Names.matching(entry.name(), columns, name -> name).forEach(column -> constants.put(column, text));
            }
        }
        return constants;
    }

    /** {@code mayGroup} if a changed 1.000 may be a thousand. */
    private void add(
            CorrectedRows rows,
            StoredRow stored,
            List<@Nullable String> given,
            Map<String, String> constants,
            boolean mayGroup) {
        Optional<Original> original = stored.original();
        var values = new ArrayList<@Nullable String>(given.size());
        var misfits = new HashMap<String, String>();
        boolean blank = true;
        for (String column : rows.columns()) {
            int i = values.size();
            String text = given.get(i);
            boolean asStored = Objects.equals(text, stored.values().get(i));
            boolean untouched = original.map(row -> row.had(column, text)).orElse(asStored);
            blank &= text == null
                    || (untouched && original.filter(Original::isLine).isPresent());
            if (text == null) {
                values.add(constants.get(column));
                continue;
            }
            if (untouched && isMasked(column) && stored.reason().contains(": " + column + " ")) {
                misfits.put(
                        column,
                        "is masked, so the rule that it broke cannot judge it again; write the right value in clear");
            }
            if (untouched
                    && SHEET_ERROR.matcher(text).matches()
                    && stored.reason().contains(column + ": ")) {
                misfits.put(column, "is a spreadsheet's error; write the right value");
            }
            if (mayGroup
                    && !asStored
                    && rows.typeOf(i).isNumber()
                    && ReplaySpelling.MAY_BE_GROUPED.matcher(text).matches()) {
                misfits.put(column, ReplaySpelling.AMBIGUOUS);
            }
            values.add(spelling.read(
                    column, rows.typeOf(i), text, untouched, stored.reason(), reason -> misfits.put(column, reason)));
        }
        // Version 1 of the error table kept no track of keys.
        boolean watched = merges && stored.fingerprint() != null && !context.has(RunRequest.Flag.FORCE);
        CorrectedSlice.Standing standing = blank
                ? CorrectedSlice.Standing.BLANK
                : watched ? CorrectedSlice.Standing.WATCHED : CorrectedSlice.Standing.TRUSTED;
        rows.add(original, values, new CorrectedSlice.Note(stored.id(), 0, misfits, standing, stored.key()));
    }

    private boolean isMasked(String column) {
        return Names.matching(column, context.job().columns(), ColumnConfig::name).stream()
                .anyMatch(entry -> entry.mask() != null);
    }

    /** Loads have kept track only of the key that a row was rejected with. The target's row of any other may be newer. */
    private static Map<Integer, Reject.Reason> refusals(
            LoadPlan.Destination destination,
            RowChecker checker,
            Function<List<Input.Read>, SourceRows> rows,
            List<CorrectedSlice.Note> notes) {
        var refusals = new TreeMap<Integer, Reject.Reason>();
        withStanding(CorrectedSlice.Standing.BLANK, notes).forEach(row -> refusals.put(row, BLANK));
        if (!destination.key().isEmpty()
                && withStanding(CorrectedSlice.Standing.WATCHED, notes)
                        .findAny()
                        .isPresent()) {
            RowChecker narrow = checker.narrowedTo(destination.key());
            List<ColumnVector> keys = destination.key().stream()
                    .map(narrow.convert(rows.apply(narrow.reads()))::get)
                    .toList();
            int[] untracked = withStanding(CorrectedSlice.Standing.WATCHED, notes)
                    .filter(row -> keys.stream().noneMatch(column -> column.isNull(row)))
                    .filter(row -> !KeyHash.of(ValueText.ofRow(keys, row))
                            .orElseThrow()
                            .stored()
                            .equals(notes.get(row).permitted()))
                    .toArray();
            new PresentKeys(destination.target(), destination.key())
                    .among(new Batch(keys, notes.size()), untracked).stream()
                            .forEach(row -> refusals.put(row, MAY_BE_NEWER));
        }
        return refusals;
    }

    private static IntStream withStanding(CorrectedSlice.Standing standing, List<CorrectedSlice.Note> notes) {
        return IntStream.range(0, notes.size()).filter(row -> notes.get(row).standing() == standing);
    }
}
