package dev.tranche.problem;

import java.io.IOException;

/** A database, store or disk did not do what was asked; trying again may help. */
public final class OperationFailedException extends TrancheException {
    private static final long serialVersionUID = 1L;

    public OperationFailedException(String message) {
        super(message, null);
    }

    public OperationFailedException(String message, Throwable cause) {
        super(message, cause);
    }

    /** A failed file operation. The JDK's messages often hold just a path, so the kind of failure is added. */
    public static OperationFailedException cannot(String action, IOException cause) {
        String kind = cause.getClass().getSimpleName().replace("Exception", "");
        return new OperationFailedException("Cannot " + action + ": " + cause.getMessage() + " (" + kind + ")", cause);
    }

    @Override
    public int exitCode() {
        return 1;
    }
}
