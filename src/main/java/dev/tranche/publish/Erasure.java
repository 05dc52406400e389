package dev.tranche.publish;

import dev.tranche.problem.Suggestions;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What erasing finds in the places that one job keeps, as it goes through them. */
public final class Erasure {
    /** {@code files} is zero for a table. */
    public record Place(String output, String kind, long rows, int files) {}

    private final Map<List<String>, Place> places = new LinkedHashMap<>();
    private final List<String> consequences = new ArrayList<>();
    private final List<String> beyondReach = new ArrayList<>();
    private final List<String> failures = new ArrayList<>();
    private boolean knowsTheColumn;

    /** Something was searched that has the columns. */
    public void searched() {
        knowsTheColumn = true;
    }

    public boolean hasSearched() {
        return knowsTheColumn;
    }

    public void found(String output, String kind, long rows, int files) {
        if (rows > 0) {
            places.merge(
                    List.of(output, kind),
                    new Place(output, kind, rows, files),
                    (before, more) -> new Place(output, kind, before.rows() + rows, before.files() + files));
        }
    }

    /** What else goes with the rows. */
    public void alsoLoses(String what) {
        consequences.add(what);
    }

    /** A place that is not Tranche's to change, or that cannot be searched by these columns. */
    public void cannotReach(String what) {
        beyondReach.add(what);
    }

    /** Something of Tranche's own may still have the rows. */
    public void failed(String what) {
        failures.add(what);
    }

    public void lackTheColumn(String output, Collection<String> keys) {
        if (!keys.isEmpty()) {
            cannotReach(output + ": " + keys.size()
                    + " files lack a column of --where, so their rows cannot be told apart: " + Suggestions.some(keys)
                    + ". Erase by a column that they have, too.");
        }
    }

    public List<Place> places() {
        return List.copyOf(places.values());
    }

    public List<String> consequences() {
        return consequences;
    }

    public List<String> beyondReach() {
        return beyondReach;
    }

    public List<String> failures() {
        return failures;
    }
}
