package dev.tranche.run;

import dev.tranche.config.LoadConfig;
import dev.tranche.database.Session;
import dev.tranche.quality.ErrorLog;
import dev.tranche.quality.RowChecker;
import dev.tranche.row.Batch;
import dev.tranche.row.Reject;
import dev.tranche.row.ValueText;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Finds the earlier runs' error rows that a load makes obsolete, so that a replay cannot undo newer data. */
final class StaleRejects {
    private final ErrorLog errors;
    private final LoadConfig.Mode mode;
    private final LoadPlan plan;
    private final Map<List<@Nullable String>, List<String>> idsByKey;
    private final List<String> stale = new ArrayList<>();

    StaleRejects(ErrorLog errors, LoadConfig.Mode mode, LoadPlan plan) {
        this.errors = errors;
        this.mode = mode;
        this.plan = plan;
        idsByKey = plan.key().isEmpty() ? new HashMap<>() : errors.currentRowsBy(plan.key(), key -> key);
        idsByKey.keySet().removeIf(key -> key.contains(null));
    }

    void sawWritten(Batch rows, List<String> columns, IntPredicate written) {
        int[] key = plan.key().stream().mapToInt(columns::indexOf).toArray();
        for (int row = 0; !idsByKey.isEmpty() && columns.containsAll(plan.key()) && row < rows.size(); row++) {
            if (written.test(row)) {
                var values = new ArrayList<@Nullable String>(key.length);
                for (int column : key) {
                    values.add(ValueText.of(rows.column(column), row));
                }
                saw(values);
            }
        }
    }

    /** A newer version of the row takes the older one's place in the error table. */
    void sawRejected(Reject reject) {
        if (!idsByKey.isEmpty() && reject.columns().containsAll(plan.key())) {
            var values = new ArrayList<@Nullable String>();
            plan.key()
                    .forEach(column ->
                            values.add(reject.values().get(reject.columns().indexOf(column))));
            saw(values);
        }
    }

    private void saw(List<@Nullable String> key) {
        stale.addAll(Objects.requireNonNullElse(idsByKey.remove(key), List.of()));
    }

    void supersede(Session transaction) {
        if (mode == LoadConfig.Mode.REPLACE) {
            errors.supersedeAll(transaction);
            return;
        }
        plan.windows().ifPresent(windows -> {

            // A file's rejects are cited by line, so their window has to be read from their date.
            windows.date()
                    .filter(date -> windows.range().isEmpty())
                    .ifPresent(date -> errors.currentRowsBy(
                                    List.of(date.name()),
                                    values -> RowChecker.windowOf(
                                            values.get(0), date.column().calendar()))
                            .forEach((window, ids) -> stale.addAll(
                                    window.filter(windows.covered()::contains).isPresent() ? ids : List.of())));
            errors.supersede(transaction, windows::reloads);
        });
        errors.table().setStatus(transaction, stale, "superseded");
    }
}
