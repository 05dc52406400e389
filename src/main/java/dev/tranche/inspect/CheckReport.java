package dev.tranche.inspect;

import dev.tranche.ledger.RunRange;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a run of a job would do.
 *
 * @param windows those that would be read
 * @param frozen those in the range that are final
 * @param query that of the first window
 * @param source the columns of the first window or file
 * @param errorTable statements that would be run before the first reject is stored
 * @param receipts statements that would create or extend {@code TRANCHE_LOADS}
 * @param target statements that {@code load.create} would run
 */
public record CheckReport(
        String job,
        String status,
        Map<String, @Nullable String> parameters,
        @Nullable RunRange range,
        List<String> windows,
        List<String> frozen,
        @Nullable Query query,
        List<SourceColumn> source,
        List<Destination> outputs,
        List<String> errorTable,
        List<String> receipts,
        List<String> target,
        List<String> warnings) {

    /** {@code ignored} if the job itself leaves it out. */
    public record SourceColumn(int position, String name, String type, boolean ignored) {}

    public record Query(String window, String sql, List<String> binds, List<String> plan) {}

    public record Destination(String name, String format, List<MappedColumn> columns, List<String> leftOut) {}

    /** Positions count from 1. A constant or computed column has no {@code sourcePosition}. */
    public record MappedColumn(
            int position,
            String name,
            String type,
            String source,
            @Nullable Integer sourcePosition,
            String sourceType) {}
}
