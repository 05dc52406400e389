package dev.tranche.format;

import dev.tranche.format.Spelling.Cell;
import org.jspecify.annotations.Nullable;

/** The usual reading of a spelling. It holds unless the file, before or after, shows that it follows another custom. */
final class Assumption {
    private final String doubt;
    private final String remedy;
    private @Nullable Cell reliant;
    private @Nullable Cell contrary;
    private boolean proved;

    Assumption(String doubt, String remedy) {
        this.doubt = doubt;
        this.remedy = remedy;
    }

    /** The file has a value that can be read in no other way. */
    void prove() {
        proved = true;
    }

    /** For the end of a file of a kind in which the other custom is just as usual. */
    void refuseIfUnproved(String kind) {
        if (reliant != null && !proved) {
            throw reliant.refusal(doubt + ", and no other value of this " + kind + " tells which. " + remedy);
        }
    }

    void reliedOnBy(Cell cell) {
        if (reliant == null) {
            reliant = cell;
            check();
        }
    }

    void contradictedBy(Cell cell) {
        if (contrary == null) {
            contrary = cell;
            check();
        }
    }

    private void check() {
        if (reliant != null && contrary != null) {
            throw reliant.refusal(doubt + ", since the file also has " + contrary.describe() + ". " + remedy);
        }
    }
}
