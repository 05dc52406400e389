package dev.tranche.database;

import dev.tranche.config.ColumnConfig;
import dev.tranche.config.Job;
import dev.tranche.config.Source;
import dev.tranche.config.TableName;
import dev.tranche.config.WindowConfig;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds the statements that read a job's source. Every filter is in them, so it runs on the source's side. */
public final class SourceQuery {
    private final Session names;
    private final Dialect dialect;
    private final String alias;
    private final Sql from;
    private final List<Sql> filters;
    private final List<Sql> computed;
    private final @Nullable TableName lookupTable;

    /** Looks up the tables. The session is kept only to spell names. */
    SourceQuery(Session session, Job job, Source.Database source, Function<String, Temporal> parameters) {
        names = session;
        dialect = session.dialect();
        var catalog = new Catalog(session);
        if (source.relation() instanceof Source.Table table) {
            alias = session.quote(catalog.require(table.name()));
            from = Sql.of(" FROM " + alias);
        } else {
            alias = "source";
            from = Sql.of(" FROM ")
                    .add(Sql.of(((Source.Query) source.relation()).sql(), parameters)
                            .inParentheses())
                    .add(" " + alias);
        }
        filters = Stream.ofNullable(source.where())
                .map(where -> Sql.of(where, parameters).inParentheses())
                .toList();
        computed = job.columns().stream()
                .flatMap(column -> column.origin() instanceof ColumnConfig.Expression expression
                        ? Stream.of(Sql.of(expression.sql(), parameters).inParentheses())
                        : Stream.empty())
                .toList();
        WindowConfig.Lookup lookup = job.window() == null ? null : job.window().lookup();
        lookupTable = lookup == null ? null : catalog.require(lookup.table());
    }

    public static Sql where(Sql select, List<Sql> conditions) {
        return conditions.isEmpty() ? select : select.add(" WHERE ").add(Sql.join(" AND ", conditions));
    }

    /** Returns no rows, but has every column (the source's own, then the computed) and touches every table. */
    Sql probe() {
        List<Sql> columns = Stream.concat(Stream.of(Sql.of(alias + ".*")), computed.stream())
                .toList();
        var conditions = new ArrayList<>(filters);
        if (lookupTable != null) {
            conditions.add(Sql.of("EXISTS (SELECT 1 FROM " + names.quote(lookupTable) + ")"));
        }
        return dialect.withoutRows(
                Sql.of("SELECT ").add(Sql.join(", ", columns)).add(from), conditions);
    }

    List<Sql> computed() {
        return computed;
    }

    Optional<TableName> lookupTable() {
        return Optional.ofNullable(lookupTable);
    }

    /** A source column's name, safe to use inside a subquery. */
    String qualified(String quotedColumn) {
        return alias + "." + quotedColumn;
    }

    Sql select(Sql columns, List<Sql> conditions) {
        return where(
                Sql.of("SELECT ").add(columns).add(from),
                Stream.concat(filters.stream(), conditions.stream()).toList());
    }
}
