package dev.tranche.problem;

/** Going on would lose data or mislead whoever reads it. */
public final class DataRefusedException extends TrancheException {
    private static final long serialVersionUID = 1L;

    public DataRefusedException(String message) {
        super(message, null);
    }

    public DataRefusedException(String message, Throwable cause) {
        super(message, cause);
    }

    @Override
    public int exitCode() {
        return 3;
    }
}
