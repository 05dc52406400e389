package dev.tranche.problem;

/** A job was not run, since one that it needs had failed. */
public final class RunSkippedException extends TrancheException {
    private static final long serialVersionUID = 1L;

    public RunSkippedException(String needed) {
        super("Skipped, since it needs " + needed + ", which did not succeed.", null);
    }

    @Override
    public int exitCode() {
        return 1;
    }
}
