package dev.tranche.export;

import dev.tranche.problem.ConfigException;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.problem.RunStoppedException;
import dev.tranche.problem.Suggestions;
import dev.tranche.problem.TrancheException;
import dev.tranche.row.Window;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** The windows of an export that are out of tries, and whether the others are still worth trying. */
final class WindowFailures {
    /** Past this many, the database or store is taken to be down. */
    private static final int MOST_FAILED_OPERATIONS = 3;

    private final SortedMap<Window, TrancheException> failures = new TreeMap<>(Window.order());
    private boolean stopped;

    synchronized void stopTheRun() {
        stopped = true;
    }

    synchronized boolean stopsTheRun() {
        return stopped;
    }

    synchronized void add(Window window, TrancheException problem) {
        failures.put(window, problem);
        stopped |= problem instanceof ConfigException
                || problem instanceof RunStoppedException
                || failures.values().stream()
                                .filter(OperationFailedException.class::isInstance)
                                .count()
                        >= MOST_FAILED_OPERATIONS;
    }

    /** Whether each is about its own rows, so that trying again would change nothing. */
    synchronized boolean areAllRefusals() {
        return !stopped && failures.values().stream().allMatch(DataRefusedException.class::isInstance);
    }

    synchronized boolean isEmpty() {
        return failures.isEmpty();
    }

    /** Of the same kind as the failure that a retry is least likely to cure. */
    synchronized TrancheException summary(int untried) {
        Map.Entry<Window, TrancheException> worst = failures.entrySet().stream()
                .min(Comparator.comparing(failure -> failure.getValue() instanceof OperationFailedException))
                .orElseThrow();
        List<String> others = failures.keySet().stream()
                .filter(window -> !window.equals(worst.getKey()))
                .map(Window::name)
                .toList();
        return worst.getValue()
                .reworded((worst.getKey() instanceof Window.File ? "File " : "Window ")
                        + worst.getKey().name() + " was not published: "
                        + worst.getValue().getMessage()
                        + (others.isEmpty() ? "" : "\nAlso failed: " + Suggestions.some(others) + ".")
                        + (untried == 0 ? "" : "\n" + untried + " more windows were not tried."));
    }
}
