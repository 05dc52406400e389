package dev.tranche.quality;

import dev.tranche.row.Reject;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/** What is wrong with the rows of one batch. */
final class Findings {
    private final SortedMap<Integer, List<Reject.Reason>> byRow = new TreeMap<>();
    private final BitSet rejected = new BitSet();

    /** Only a column's first fault counts: a value that failed to convert reads as NULL afterwards. */
    void add(int row, Reject.Reason reason) {
        List<Reject.Reason> reasons = byRow.computeIfAbsent(row, unused -> new ArrayList<>());
        if (reasons.stream().noneMatch(earlier -> earlier.object().equals(reason.object()))) {
            reasons.add(reason);
        }
        rejected.set(row);
    }

    SortedMap<Integer, List<Reject.Reason>> byRow() {
        return byRow;
    }

    BitSet rejected() {
        return rejected;
    }
}
