package dev.tranche.quality;

import dev.tranche.row.Reject;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** What is wrong with the rows of one batch. */
final class Findings {
    private final SortedMap<Integer, List<Reject.Reason>> byRow = new TreeMap<>();
    private final Map<String, BitSet> misfits = new HashMap<>();
    private final BitSet rejected = new BitSet();

    void add(int row, Reject.Reason reason) {
        byRow.computeIfAbsent(row, unused -> new ArrayList<>(2)).add(reason);
        if (reason.effect() != Reject.Effect.REPORT) {
            rejected.set(row);
        }
    }

    /** Only a column's first misfit counts: a value that failed to convert reads as NULL afterwards. */
    void addMisfit(int row, Reject.Kind kind, String column, String text) {
        if (!isMisfit(row, column)) {
            misfits.computeIfAbsent(column, unused -> new BitSet()).set(row);
            add(row, new Reject.Reason(kind, column, text));
        }
    }

    boolean isMisfit(int row, String column) {
        BitSet rows = misfits.get(column);
        return rows != null && rows.get(row);
    }

    SortedMap<Integer, List<Reject.Reason>> byRow() {
        return byRow;
    }

    BitSet rejected() {
        return rejected;
    }
}
