package dev.tranche.quality;

import dev.tranche.row.Batch;
import dev.tranche.row.Reject;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;

/** A rule, bound to the columns of one source. It may be called from several threads. */
public interface RuleCheck {
    /** The target's names for the columns that it is given. */
    List<String> columns();

    Reject.Reason reason();

    BitSet violations(Batch values);

    /** Whether it keeps no value and sends none anywhere, and so may see what a mask hides. */
    default boolean seesClearValues() {
        return false;
    }

    /** A rule about groups of rows. It is shown all of the run's rows first. */
    interface SpanningRows extends RuleCheck {
        void survey(Batch values);
    }

    record Simple(List<String> columns, Reject.Reason reason, Function<Batch, BitSet> test, boolean seesClearValues)
            implements RuleCheck {
        @Override
        public BitSet violations(Batch values) {
            return test.apply(values);
        }
    }
}
