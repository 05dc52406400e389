package dev.tranche.engine;

import dev.tranche.config.Job;
import dev.tranche.run.Company;
import dev.tranche.run.Outcome;
import dev.tranche.run.RunEntry;
import java.util.Optional;
import java.util.function.Supplier;

/** The command line or the server, as those that run several jobs see it. Any thread may call it. */
public interface RunHost {
    /**
     * Enters a run in the ledger. Empty if it is no longer due.
     *
     * @param known the job, if its file can be read
     * @param definition for the run to ask, and to fail by
     */
    Optional<RunEntry> open(String job, Optional<Job> known, Supplier<Job> definition, Company company);

    /** Hears of each run that it opened, and of each that it could not. */
    void ended(Outcome outcome);

    /** From then on, no further run is opened. */
    boolean isStopping();
}
