package dev.tranche.problem;

/** Another run holds the job's lock. */
public final class JobRunningException extends TrancheException {
    private static final long serialVersionUID = 1L;

    public JobRunningException(String job) {
        super("Job " + job + " is already running. Wait for that run to end; `tranche runs` shows it.", null);
    }

    @Override
    public int exitCode() {
        return 4;
    }
}
