package dev.tranche.server;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Something about a job that needs a person.
 *
 * @param title what is wrong, and {@code advice} what to do; neither ever quotes a row
 * @param problem what is wrong with the job's file
 * @param message the cause, in the words of whatever failed
 * @param run the one that it came from; for warnings, the latest
 */
record Concern(
        Kind kind,
        String title,
        String advice,
        @Nullable String problem,
        @Nullable String message,
        @Nullable Long run) {
    /** The most urgent first. */
    enum Kind {
        BROKEN,
        FAILED,
        LATE,
        FILES,
        WINDOWS,
        REJECTS,
        UNKNOWN,
        WARNINGS;

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    Concern(Kind kind, String title, String advice) {
        this(kind, title, advice, null, null, null);
    }

    Concern because(@Nullable String cause, @Nullable Long ofRun) {
        return new Concern(kind, title, advice, problem, cause, ofRun);
    }
}
