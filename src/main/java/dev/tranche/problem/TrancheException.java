package dev.tranche.problem;

import static java.util.Objects.requireNonNull;

import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A problem whose message tells the user what failed, where, and what to do. Each kind has its own exit code. */
public abstract sealed class TrancheException extends RuntimeException
        permits OperationFailedException,
                ConfigException,
                DataRefusedException,
                JobRunningException,
                RunSkippedException,
                RunStoppedException {
    private static final long serialVersionUID = 1L;

    TrancheException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }

    public abstract int exitCode();

    @Override
    public String getMessage() {
        return requireNonNull(super.getMessage());
    }

    /** Whether a database, store or disk failed, so that the same work is likely to succeed later. */
    public boolean isOutage() {
        return this instanceof OperationFailedException
                && Stream.<Throwable>iterate(this, Objects::nonNull, Throwable::getCause)
                        .noneMatch(RunStoppedException.class::isInstance);
    }

    /** A problem of the same kind, told with more context. */
    public TrancheException reworded(String message) {
        if (this instanceof ConfigException) {
            return new ConfigException(message, this);
        }
        return this instanceof DataRefusedException
                ? new DataRefusedException(message, this)
                : new OperationFailedException(message, this);
    }

    /** The problem that {@code thrown} wraps, or a description of an unforeseen one. */
    public static TrancheException from(Throwable thrown) {
        Throwable root = thrown;
        for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
            if (cause instanceof TrancheException problem) {
                return problem;
            }
            root = cause;
        }
        if (root instanceof OutOfMemoryError) {
            return new RunStoppedException(
                    "Out of memory. Lower `parallel`, or give Tranche a larger heap with JAVA_OPTS=-Xmx2g.", thrown);
        }
        return new RunStoppedException("Unexpected failure: " + root + ". --verbose shows where.", thrown);
    }
}
