package dev.tranche.config;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One file of {@code config/jobs}. It has {@code outputs} or a {@code load}, unless it is a command.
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
        @Nullable LoadConfig load,
        List<Hook> before,
        List<Hook> after,
        List<Rule> rules,
        ErrorsConfig errors,
        int parallel,
        boolean allowEmpty,
        Timing timing,
        List<Notification> notifications,
        Retention keep) {

    public static final int USUAL_PARALLEL = 4;

    /** How many of a command's jobs run at once. Much of a small job is waiting, so this is not the core count. */
    public static final int SIDE_BY_SIDE = 4;

    public static int parallelForThisMachine() {
        return Math.min(USUAL_PARALLEL, Runtime.getRuntime().availableProcessors());
    }

    /**
     * When a job runs, and by when it should have.
     *
     * @param needs names and patterns, as written
     */
    public record Timing(
            @Nullable Schedule schedule,
            List<String> needs,
            @Nullable Schedule expected) {}

    public @Nullable Schedule schedule() {
        return timing.schedule();
    }

    public boolean hasMask() {
        return columns.stream().anyMatch(column -> column.mask() != null);
    }

    public boolean isCommand() {
        return source instanceof Source.Command;
    }

    /** A statement to run before or after the rows move. On a load's own connection, it is part of its transaction. */
    public record Hook(ConnectionConfig connection, UserSql sql) {}

    public Optional<Source.Database> database() {
        return source instanceof Source.Database database ? Optional.of(database) : Optional.empty();
    }

    /** This job's name and zone, reading other rows as they are. */
    public Job reading(Source other, @Nullable WindowConfig cut) {
        return new Job(
                name,
                zone,
                other,
                cut,
                List.of(),
                List.of(),
                outputs,
                load,
                List.of(),
                List.of(),
                List.of(),
                errors,
                1,
                allowEmpty,
                timing,
                List.of(),
                keep);
    }

    public Job loading(LoadConfig other) {
        return new Job(
                name,
                zone,
                source,
                window,
                columns,
                ignore,
                outputs,
                other,
                before,
                after,
                rules,
                errors,
                parallel,
                allowEmpty,
                timing,
                notifications,
                keep);
    }

    /** Whether a rule must see all of a run's rows before it can judge any. */
    public boolean hasSpanningRule() {
        return rules.stream()
                .map(Rule::check)
                .anyMatch(check -> check instanceof Rule.Unique || check instanceof Rule.Determines);
    }

    /** Whether an unchanged row is sure to be judged as before: no rule looks beyond it, or at the clock. */
    public boolean judgesRowsAlone() {
        return rules.stream().map(Rule::check).allMatch(Job::needsOnlyTheRow);
    }

    private static boolean needsOnlyTheRow(Rule.Check check) {
        if (check instanceof Rule.Range range) {
            return Stream.of(range.min(), range.max()).allMatch(bound -> bound == null || bound.matches("[-+.\\d]+"));
        }
        return check instanceof Rule.NotNull
                || check instanceof Rule.In
                || check instanceof Rule.Matches
                || check instanceof Rule.HasFormat;
    }

    /** The user's SQL that goes into the source's query. */
    public List<UserSql> sourceSql() {
        var statements = new ArrayList<UserSql>();
        database().ifPresent(database -> {
            if (database.relation() instanceof Source.Query query) {
                statements.add(query.sql());
            }
            Optional.ofNullable(database.where()).ifPresent(statements::add);
        });
        for (ColumnConfig column : columns) {
            if (column.origin() instanceof ColumnConfig.Expression expression) {
                statements.add(expression.sql());
            }
        }
        return statements;
    }

    /** The parameters that the job's SQL names. */
    public List<String> boundParameters() {
        var statements = new ArrayList<>(sourceSql());
        Stream.concat(before.stream(), after.stream()).map(Hook::sql).forEach(statements::add);
        for (Rule rule : rules) {
            if (rule.check() instanceof Rule.Condition condition) {
                statements.add(condition.sql());
            }
        }
        return statements.stream().flatMap(sql -> sql.parameters().stream()).toList();
    }

    /** Those of the project's parameters that a rule has as a bound. */
    public List<String> parametersOfRules(Set<String> known) {
        return rules.stream()
                .flatMap(rule ->
                        rule.check() instanceof Rule.Range range ? Stream.of(range.min(), range.max()) : Stream.empty())
                .filter(Objects::nonNull)
                .map(bound -> bound.strip().split("\\W", 2)[0])
                .filter(known::contains)
                .toList();
    }
}
