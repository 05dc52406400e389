package dev.tranche.iceberg;

import dev.tranche.problem.ConfigException;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.problem.TrancheException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchWarehouseException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.exceptions.ValidationException;

/** Turns Iceberg's exceptions into Tranche's, each with the exit code that says whether trying again may help. */
final class Failures {
    private Failures() {}

    /** {@code action} completes "Cannot ...". */
    static <T> T call(String action, Supplier<T> work) {
        try {
            return work.get();
        } catch (RuntimeException e) {
            throw translate(action, e);
        }
    }

    static TrancheException translate(String action, RuntimeException thrown) {
        List<Throwable> chain = Stream.<Throwable>iterate(thrown, Objects::nonNull, Throwable::getCause)
                .toList();
        Optional<TrancheException> own = chain.stream()
                .filter(TrancheException.class::isInstance)
                .map(TrancheException.class::cast)
                .findFirst();
        if (own.isPresent()) {
            return own.get();
        }
        String first = String.valueOf(thrown.getMessage());
        String last = String.valueOf(chain.get(chain.size() - 1).getMessage());
        String message = "Cannot " + action + ": " + first + (first.contains(last) ? "" : " (" + last + ")");
        if (thrown instanceof NotAuthorizedException
                || thrown instanceof ForbiddenException
                || thrown instanceof BadRequestException
                || thrown instanceof NoSuchWarehouseException) {
            return new ConfigException(message, thrown);
        }
        return thrown instanceof ValidationException || thrown instanceof IllegalArgumentException
                ? new DataRefusedException(message, thrown)
                : new OperationFailedException(message, thrown);
    }
}
