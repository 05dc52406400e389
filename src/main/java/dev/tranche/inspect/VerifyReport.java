package dev.tranche.inspect;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What reading a job's files back has shown.
 *
 * @param status {@code ok} or {@code different}
 */
public record VerifyReport(
        String job, String status, List<Folder> outputs, List<Difference> differences, List<String> warnings) {

    /**
     * How much of an output was checked.
     *
     * @param windows those held against the manifest
     * @param windowsAgainstSource those that were also held against the source
     */
    public record Folder(
            String output, int windows, int files, long rows, int windowsAgainstSource, boolean throughConsumer) {}

    /** {@code subject} is the object, window or column, where the difference is about one. */
    public record Difference(
            String output, Kind kind, @Nullable String subject, String message) {}

    public enum Kind {
        MISSING,
        STRAY,
        CHANGED,
        UNREADABLE,
        PENDING,
        OWNER,
        LAYOUT,
        SOURCE,
        UNPUBLISHED,
        CONSUMER;

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }
}
