package dev.tranche.inspect;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.tranche.ledger.RunRange;
import dev.tranche.row.Period;
import dev.tranche.run.JobContext;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What holding a job's files or target against its source has shown.
 *
 * @param status {@code ok} or {@code different}
 * @param at when the source was read
 * @param range of the windows that were held against the source; null for a job that has none
 */
public record VerifyReport(
        String job,
        String status,
        Instant at,
        @Nullable RunRange range,
        List<Output> outputs,
        List<Difference> differences,
        List<String> warnings) {
    /**
     * How much of a folder or table was checked.
     *
     * @param windows those that were read back
     * @param rows that they hold
     * @param windowsAgainstSource those that were also held against the source
     * @param total of the windows that were held against the source; null where there is none
     */
    public record Output(
            String output,
            int windows,
            int files,
            long rows,
            int windowsAgainstSource,
            boolean throughConsumer,
            @Nullable Balance total,
            List<Balance> balances) {}

    /**
     * Where a window's rows went. It is in balance if source = delivered + rejected.
     *
     * @param source null for a window that was not held against the source, such as a frozen one
     * @param sums by column
     * @param files as they were found
     */
    public record Balance(
            String window,
            @Nullable Long source,
            long delivered,
            long rejected,
            Map<String, Sum> sums,
            List<File> files) {
        /** Of those that were held against the source. */
        static Balance total(List<Balance> windows) {
            List<Balance> compared =
                    windows.stream().filter(window -> window.source() != null).toList();
            var sums = new LinkedHashMap<String, Sum>();
            compared.forEach(window -> window.sums().forEach((column, sum) -> sums.merge(column, sum, Sum::plus)));
            return new Balance(
                    "total",
                    compared.stream()
                            .mapToLong(window -> requireNonNull(window.source()))
                            .sum(),
                    compared.stream().mapToLong(Balance::delivered).sum(),
                    compared.stream().mapToLong(Balance::rejected).sum(),
                    sums,
                    List.of());
        }
    }

    /** A control total. */
    public record Sum(BigDecimal source, BigDecimal delivered, BigDecimal rejected) {
        Sum plus(Sum other) {
            return new Sum(source.add(other.source), delivered.add(other.delivered), rejected.add(other.rejected));
        }
    }

    public record File(String object, long rows, long bytes, String sha256) {}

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
        CONSUMER,
        TOTAL,
        SUM,
        UNCOMPARED;

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    static VerifyReport of(
            JobContext context, Optional<Period> range, List<Output> outputs, List<Difference> differences) {
        return new VerifyReport(
                context.job().name(),
                differences.isEmpty() ? "ok" : "different",
                context.parameters().started().toInstant(),
                range.map(RunRange::of).orElse(null),
                outputs,
                differences.stream()
                        .map(found -> new Difference(
                                found.output(), found.kind(), found.subject(), context.hideSecrets(found.message())))
                        .toList(),
                context.progress().warnings());
    }
}
