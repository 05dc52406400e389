package dev.tranche.inspect;

import static java.util.Objects.requireNonNull;

import dev.tranche.database.TableSource;
import dev.tranche.plan.Coverage;
import dev.tranche.row.Period;
import dev.tranche.row.Periods;
import dev.tranche.row.Window;
import dev.tranche.run.JobContext;
import dev.tranche.source.SourceWindows;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The windows of one folder or table that {@code verify} holds against the source.
 *
 * @param periods the range that was given, or else from the first time that the job has covered to the last
 * @param frozen those among them that are final
 */
record ProofScope(Periods periods, Set<Window> frozen) {
    static boolean isGiven(JobContext context) {
        return context.request().from() != null || context.request().to() != null;
    }

    static Periods periods(JobContext context, SourceWindows source, Coverage coverage, Collection<Window> delivered) {
        if (source.range().isEmpty() || isGiven(context)) {
            return Periods.of(source.range().orElse(Period.CALENDAR));
        }
        Period range = source.range().get();
        Periods known = source.scopeFor(coverage, List.of())
                .periods()
                .plus(coverage.covered())
                .within(new Period(Period.CALENDAR.start(), range.end()))
                .plus(Periods.ofWindows(delivered));
        return Periods.of(known.span().stream())
                .inWhole(requireNonNull(context.job().window()).unit());
    }

    static ProofScope of(JobContext context, Periods periods, Coverage coverage, Collection<Window> held) {
        return new ProofScope(
                periods,
                held.stream()
                        .filter(window -> context.freezes(window)
                                && window instanceof Window.Dated dated
                                && coverage.of(dated) != Coverage.Completeness.READ_BEFORE_ITS_END)
                        .collect(Collectors.toSet()));
    }

    boolean compares(Window window) {
        return !(window instanceof Window.Dated) || (periods.holds(window) && !frozen.contains(window));
    }

    /**
     * A count that owes nothing to the search for windows. Empty if it agrees.
     *
     * @param read how many rows the windows gave
     * @param passedOver the parts of the span that were not read
     */
    static Optional<String> checkTotal(TableSource source, Optional<Period> span, Periods passedOver, long read) {
        long counted = source.counts()
                        .rows(
                                source.calendar().isEmpty()
                                        ? List.of()
                                        : source.inOrUndated(span.orElse(
                                                new Period(Period.CALENDAR.start(), Period.CALENDAR.start()))))
                - source.counts().rowsIn(passedOver.list());
        return Optional.of("a plain count gives " + counted + " rows in the source, and its windows gave " + read)
                .filter(any -> counted != read);
    }

    /** For an output with no window that had rows on either side. An empty source is rightly an empty output. */
    static Optional<String> whyNothingWasCompared(TableSource source, boolean holdsRows) {
        return Optional.of(
                        "no rows were compared with the source: the range has no window that has any and is not frozen")
                .filter(any -> holdsRows || source.counts().rows(List.of()) > 0);
    }
}
