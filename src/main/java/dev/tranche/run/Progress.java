package dev.tranche.run;

import dev.tranche.ledger.CommandResult;
import dev.tranche.ledger.RowCounts;
import dev.tranche.ledger.WindowCounts;
import dev.tranche.ledger.WindowResult;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A run's counts as they grow. Its steps add to them; a progress bar reads them. */
public final class Progress {
    private static final int MOST_WARNINGS = 100;

    private final LongAdder rowsSeen = new LongAdder();
    private final Set<String> warnings = new LinkedHashSet<>();
    private RowCounts rows = RowCounts.NONE;
    private WindowCounts windows = WindowCounts.NONE;
    private @Nullable CommandResult command;
    private int planned;
    private int done;
    private int warningsLeftOut;
    private boolean stopping;

    /** {@code rows} includes those of windows still being read. */
    public record Snapshot(int windowsDone, int windowsPlanned, long rows, boolean stopping) {}

    public synchronized Snapshot snapshot() {
        return new Snapshot(done, planned, rowsSeen.sum(), stopping);
    }

    public synchronized void plan(int windowCount) {
        planned = windowCount;
        done = 0;
    }

    /** The windows that fail from now on have only been cut short. */
    public synchronized void stop() {
        stopping = true;
    }

    public void saw(long rowCount) {
        rowsSeen.add(rowCount);
    }

    public synchronized void windowDone() {
        done++;
    }

    public synchronized void count(WindowResult.State state, long windowCount, RowCounts windowRows) {
        if (stopping && state == WindowResult.State.FAILED) {
            windows = windows.plusLeft(windowCount);
            return;
        }
        windows = windows.plus(state, windowCount);
        rows = rows.plus(windowRows);
    }

    public synchronized void warn(String warning) {
        if (warnings.contains(warning)) {
            return;
        }
        if (warnings.size() < MOST_WARNINGS) {
            warnings.add(warning);
        } else {
            warningsLeftOut++;
        }
    }

    public synchronized void commandEnded(CommandResult result) {
        command = result;
    }

    synchronized @Nullable CommandResult command() {
        return command;
    }

    public synchronized RowCounts rows() {
        return rows;
    }

    synchronized WindowCounts windows() {
        return windows;
    }

    public synchronized List<String> warnings() {
        Stream<String> rest =
                warningsLeftOut == 0 ? Stream.empty() : Stream.of("... and " + warningsLeftOut + " more warnings.");
        return Stream.concat(warnings.stream(), rest).toList();
    }
}
