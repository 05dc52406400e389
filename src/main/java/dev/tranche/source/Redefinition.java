package dev.tranche.source;

import dev.tranche.database.TableSource;
import dev.tranche.plan.Coverage;
import dev.tranche.plan.WindowChoice;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.problem.Suggestions;
import dev.tranche.row.Window;
import dev.tranche.run.JobContext;
import dev.tranche.run.RunRequest;
import java.util.List;

/**
 * How a job now differs from what made its earlier windows. A column that is now masked would stay in clear in those,
 * and a wider filter would miss its rows there.
 *
 * @param changes in words; empty if there are none
 * @param hasOtherRows whether the rows are now chosen in another way
 */
public record Redefinition(String output, List<String> changes, boolean hasOtherRows) {
    /** {@code kept} are the delivered windows that the run would leave as they are. */
    public void refuseMixedHistory(
            JobContext context, TableSource source, Coverage coverage, WindowChoice.Scope scope, List<Window> kept) {
        if (changes.isEmpty()
                || context.has(RunRequest.Flag.FORCE)
                || source.calendar().isEmpty()) {
            return;
        }
        long missed = kept.isEmpty() && hasOtherRows
                ? source.counts()
                        .rowsIn(coverage.covered().minus(scope.periods()).list())
                : 0;
        if (!kept.isEmpty() || missed > 0) {
            throw new DataRefusedException(
                    "The definition of " + output + " has changed (" + Suggestions.some(changes) + "), and "
                            + (kept.isEmpty()
                                    ? "windows that had no rows by the old one would lack " + missed
                                    : kept.size() + " older windows would stay as they were made: "
                                            + Suggestions.some(kept.stream()
                                                    .sorted(Window.order())
                                                    .map(Window::name)
                                                    .toList()))
                            + ". Undo the change, run with --rebuild to write them again, or with --force to keep them as they are."
                            + (kept.stream().anyMatch(context::freezes)
                                    ? " Frozen ones are written again only without `freeze-before`, and if the source still has their rows."
                                    : ""));
        }
    }
}
