package dev.tranche.publish;

import static java.util.Objects.requireNonNull;

import dev.tranche.row.Window;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * How a run is to begin with a destination.
 *
 * @param start the manifest that the run begins with, which is not yet stored
 * @param rebuilt the manifest whose windows are all retired and to be written again
 * @param redefined how the rows or values would now differ from those in the files, although the layout does not
 * @param hasOtherRows whether the query or filter is among those changes
 */
public record PublishPlan(
        Manifest start,
        Optional<Manifest> rebuilt,
        List<String> redefined,
        boolean hasOtherRows,
        List<String> warnings) {
    public record Permissions(boolean adopt, boolean rebuild, boolean addColumns, Predicate<Window> isFrozen) {}

    /**
     * What the run would publish.
     *
     * @param source empty for a job that exports files
     * @param formerNames by column, a name that the job says it may have had; empty text for one that is new
     */
    public record Offer(
            String job,
            Layout layout,
            Optional<Provenance> source,
            List<String> sourceColumns,
            Map<String, String> formerNames) {
        public boolean readsAnotherSourceThan(Manifest old) {
            return old.source() != null
                    && source.filter(now -> now.isOfAnotherSourceThan(requireNonNull(old.source())))
                            .isPresent();
        }

        /** Whether the query or filter has changed. */
        public boolean choosesOtherRowsThan(Manifest old) {
            return old.source() != null
                    && source.filter(now -> now.choosesOtherRowsThan(requireNonNull(old.source())))
                            .isPresent();
        }

        public List<String> redefinitionsOf(Manifest old) {
            Provenance before = old.source();
            return before == null
                    ? List.of()
                    : source.map(now -> now.changesFrom(before, sourceColumns)).orElse(List.of());
        }

        public boolean movesToAnotherSource(Manifest old) {
            return old.job().equals(job) && otherOwnerOf(old).isPresent();
        }

        /** Whose the folder is, if not this job's on this source. */
        public Optional<String> otherOwnerOf(Manifest old) {
            return old.job().equals(job)
                    ? Optional.ofNullable(old.source())
                            .filter(before -> readsAnotherSourceThan(old))
                            .map(before -> "holds the rows of " + before.source() + ", and this job reads "
                                    + source.orElseThrow().source())
                    : Optional.of("belongs to job " + old.job());
        }
    }
}
