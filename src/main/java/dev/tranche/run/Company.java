package dev.tranche.run;

import dev.tranche.database.SharedMoment;
import dev.tranche.ledger.JobLock;
import java.util.Optional;
import java.util.function.Function;

/**
 * What a run shares with those that it is run with.
 *
 * @param moment as of which its family reads the source
 * @param locks takes a job's lock
 */
public record Company(Optional<SharedMoment> moment, Function<String, JobLock> locks) {
    public static Company none(Workspace workspace) {
        return new Company(Optional.empty(), workspace.ledger()::lock);
    }
}
