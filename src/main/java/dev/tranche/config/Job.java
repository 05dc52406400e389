package dev.tranche.config;

import java.time.ZoneId;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One file of {@code config/jobs}.
 *
 * @param ignore source columns to leave out
 */
public record Job(
        String name,
        ZoneId zone,
        Source source,
        @Nullable WindowConfig window,
        List<ColumnConfig> columns,
        List<String> ignore,
        List<Output> outputs,
        ErrorsConfig errors,
        int parallel,
        boolean allowEmpty) {

    /** The parameters that the job's SQL names. */
    public List<String> boundParameters() {
        Stream<UserSql> query =
                source.relation() instanceof Source.Query given ? Stream.of(given.sql()) : Stream.empty();
        Stream<UserSql> computed = columns.stream()
                .flatMap(column -> column.origin() instanceof ColumnConfig.Expression expression
                        ? Stream.of(expression.sql())
                        : Stream.empty());
        return Stream.of(query, Stream.ofNullable(source.where()), computed)
                .flatMap(sql -> sql)
                .flatMap(sql -> sql.parameters().stream())
                .toList();
    }
}
