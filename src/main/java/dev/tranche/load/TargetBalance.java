package dev.tranche.load;

import static java.util.Objects.requireNonNull;

import dev.tranche.ledger.RowCounts;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.problem.Suggestions;
import dev.tranche.run.JobContext;
import dev.tranche.run.RunRequest;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/**
 * The target's side of a load's books. The figures are the database's own, and owe nothing to the plan.
 *
 * @param deleted by unit, what the load has deleted
 */
record TargetBalance(JobContext context, LoadPlan plan, ReplacedRows replaced, Map<String, Long> deleted) {
    private static final BigDecimal USUAL_MAX_SHRINK = BigDecimal.valueOf(50);

    /**
     * Refuses a target that does not hold just what was written in place of what was deleted, or that has shrunk too much.
     *
     * @param mayOvertake whether a row may have taken the place of one that the load wrote earlier
     */
    void check(RowCounts rows, boolean mayOvertake) {
        if (!deleted.isEmpty()) {
            refuseEmptySource(rows);
        }
        Map<String, Long> now = replaced.count();
        long found = total(now);
        if (found > rows.written() || (found < rows.written() && !mayOvertake)) {
            throw unbalanced(rows.written(), found);
        }
        if (replaced instanceof ReplacedRows.OfFiles) {
            // Each file is a source of its own, whatever else the run has.
            deleted.keySet().stream()
                    .filter(file -> !now.containsKey(file))
                    .findFirst()
                    .ifPresent(file -> refuseEmptySource(
                            file + " has no accepted row. ",
                            "what " + plan.target().name() + " holds of that file"));
        }
        checkShrinking(now);
    }

    /**
     * As {@link #check}, for a merge that deletes. {@code deleted} is then what the target had.
     *
     * @param keys how many different ones were written
     */
    void checkMirror(RowCounts rows, long keys, boolean hasDeleted) {
        if (hasDeleted) {
            refuseEmptySource(rows);
        }
        Map<String, Long> now = replaced.count();
        if (total(now) < keys) {
            throw new DataRefusedException(String.format(
                    Locale.ROOT,
                    "The load wrote %,d keys, but %s has only %,d rows for them, so nothing is changed. Its key may ignore letter case or blanks"
                            + " that the source's heeds: give it a binary collation. Or a view's condition, row security or a trigger hides rows.",
                    keys,
                    plan.target().name(),
                    total(now)));
        }
        if (hasDeleted) {
            checkShrinking(now);
        }
    }

    private void refuseEmptySource(RowCounts rows) {
        if (rows.written() == 0
                && plan.windows().map(windows -> windows.unchanged().isEmpty()).orElse(true)) {
            refuseEmptySource(
                    rows.read() == 0 ? "" : "Every row was rejected, and a rejected row does not count. ",
                    String.format(
                            Locale.ROOT,
                            "what it replaces in %s, %,d rows",
                            plan.target().name(),
                            total(deleted)));
        }
    }

    private static long total(Map<String, Long> byUnit) {
        return byUnit.values().stream().mapToLong(Long::longValue).sum();
    }

    private void refuseEmptySource(String why, String endangered) {
        try {
            context.refuseToEmpty(endangered);
        } catch (DataRefusedException empty) {
            throw empty.reworded(why + empty.getMessage());
        }
    }

    private DataRefusedException unbalanced(long written, long found) {
        String cause = found > written
                ? "Rows would be doubled: row security, a trigger or a rule keeps the DELETE from them, or something else adds rows. Let this user delete them"
                : "Rows would be lost: a view's condition, row security or a trigger hides or moves them. Load a table that shows what it is given";
        return new DataRefusedException(String.format(
                Locale.ROOT,
                "The load wrote %,d rows, but %s now has %,d in their place, so nothing is changed. %s, or use `mode: merge`.",
                written,
                plan.target().name(),
                found,
                cause));
    }

    private void checkShrinking(Map<String, Long> now) {
        BigDecimal given = requireNonNull(context.job().load()).maxShrink();
        BigDecimal most = Objects.requireNonNullElse(given, USUAL_MAX_SHRINK);
        var losses = new ArrayList<String>();
        deleted.forEach((unit, before) -> {
            long after = now.getOrDefault(unit, 0L);
            if (BigDecimal.valueOf(before - after)
                            .movePointRight(2)
                            .compareTo(most.multiply(BigDecimal.valueOf(before)))
                    > 0) {
                losses.add(
                        String.format(Locale.ROOT, "%s from %,d rows to %,d", replaced.describe(unit), before, after));
            }
        });
        if (losses.isEmpty()) {
            return;
        }
        String loss = " by more than " + most.toPlainString() + "% in "
                + plan.target().name() + ": " + Suggestions.some(losses) + ".";
        // One stray date in a file is enough to name a window, so there the user has not asked for the delete.
        boolean inferred =
                plan.windows().filter(windows -> windows.range().isEmpty()).isPresent();
        if ((given != null || inferred) && !context.has(RunRequest.Flag.FORCE)) {
            throw new DataRefusedException("The load would shrink what it replaces" + loss
                    + " If that is right, run with --force or raise `load.max-shrink`.");
        }
        context.warn("The load shrinks what it replaces" + loss);
    }
}
