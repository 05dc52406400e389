package dev.tranche.quality;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.ConnectionConfig;
import dev.tranche.config.Job;
import dev.tranche.config.Mask;
import dev.tranche.config.Moment;
import dev.tranche.config.Rule;
import dev.tranche.database.Session;
import dev.tranche.plan.Mapping;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.Suggestions;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.Names;
import dev.tranche.row.Reject;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** A run's rules, with what they remember and the connections that they ask. */
public final class RuleBook implements AutoCloseable {
    /** What rules need from the run around them. */
    public interface Context {
        /** Callers synchronize on the session while they use it. */
        Session session(ConnectionConfig connection);

        /** Where {@code sql} rules are evaluated. */
        ConnectionConfig conditionsConnection();

        Optional<Moment> parameter(String name);

        Optional<Moment> evaluate(String rule, String dateExpression);

        Path newSpoolFile();
    }

    private final Job job;
    private final Context surroundings;
    private final Map<Integer, ConflictSet> conflicts = new HashMap<>();

    public RuleBook(Job job, Context surroundings) {
        this.job = job;
        this.surroundings = surroundings;
    }

    public List<RuleCheck> bind(List<Mapping> mappings) {
        return IntStream.range(0, job.rules().size())
                .mapToObj(index -> bind(index, mappings))
                .toList();
    }

    private RuleCheck bind(int index, List<Mapping> mappings) {
        Rule rule = job.rules().get(index);
        Rule.Check test = rule.check();
        List<Column> columns = test instanceof Rule.Condition condition
                ? SqlRule.mentioned(condition.sql(), mappings)
                : rule.columns().stream()
                        .map(name -> column(rule, name, mappings))
                        .toList();
        List<String> names = Column.names(columns);
        List<Mapping> masked = mappings.stream()
                .filter(mapping -> mapping.isMasked() && columns.contains(mapping.target()))
                .toList();
        if (test instanceof Rule.Unique
                || test instanceof Rule.Determines
                || test instanceof Rule.References
                || test instanceof Rule.Condition) {
            refuseRedacted(rule, masked);
        }
        if (test instanceof Rule.Unique || test instanceof Rule.Determines) {
            int keys = test instanceof Rule.Determines determines ? determines.determining() : names.size();
            String key = String.join(", ", names.subList(0, keys));
            Reject.Reason reason = keys == names.size()
                    ? reason(rule, Reject.Kind.UNIQUE, key + " is not unique")
                    : reason(
                            rule,
                            Reject.Kind.DETERMINES,
                            "rows with the same " + key + " differ in "
                                    + String.join(", ", names.subList(keys, names.size())));
            return new GroupRule(
                    names,
                    keys,
                    reason,
                    conflicts.computeIfAbsent(index, unused -> new ConflictSet(surroundings::newSpoolFile)));
        }
        if (test instanceof Rule.Condition condition) {
            var check = new SqlRule(
                    rule.name(),
                    condition.sql(),
                    columns,
                    surroundings.session(surroundings.conditionsConnection()),
                    surroundings::parameter);
            return new RuleCheck.Simple(
                    names, reason(rule, Reject.Kind.SQL, "fails " + condition.sql()), check::violations, false);
        }
        Column column = columns.get(0);
        if (test instanceof Rule.References references) {
            var check = new ReferenceRule(
                    rule.name(), references, column.type(), surroundings.session(references.connection()), job.zone());
            String text = column.name() + " is not in " + references.table() + "." + references.column();
            return new RuleCheck.Simple(names, reason(rule, Reject.Kind.REFERENCES, text), check::violations, false);
        }
        ValueRule check = ValueRule.of(
                rule,
                masked.isEmpty() ? column.type() : masked.get(0).input().type(),
                job.zone(),
                bound -> surroundings.evaluate("rule " + rule.name(), bound));
        return new RuleCheck.Simple(
                names,
                reason(rule, check.kind(), column.name() + " " + check.text()),
                masked.isEmpty()
                        ? check::violations
                        : batch -> ofClearValues(check.violations(batch), masked.get(0), batch.column(0)),
                true);
    }

    /** A replayed row has only the masked value, which says nothing about the rule. */
    private static BitSet ofClearValues(BitSet violations, Mapping mapping, ColumnVector values) {
        Mask mask = requireNonNull(mapping.config().mask());
        var left = new BitSet();
        violations.stream().filter(row -> !Masking.isSpared(mask, values, row)).forEach(left::set);
        return left;
    }

    private static void refuseRedacted(Rule rule, List<Mapping> masked) {
        for (Mapping mapping : masked) {
            if (mapping.config().mask() instanceof Mask.Redact) {
                throw new ConfigException(
                        "Rule " + rule.name() + ": " + mapping.target().name()
                                + " is redacted, so this rule would find the same value in every row. Use `mask: hmac`.");
            }
        }
    }

    /** By the target's name for it, or else the source's. */
    private static Column column(Rule rule, String name, List<Mapping> mappings) {
        List<Mapping> found =
                Names.matching(name, mappings, mapping -> mapping.target().name());
        found = found.isEmpty() ? Names.matching(name, mappings, Mapping::origin) : found;
        if (found.size() != 1) {
            throw new ConfigException("Rule " + rule.name() + ": `" + name + "` is not one column of the target."
                    + Suggestions.didYouMean(
                            name,
                            mappings.stream()
                                    .map(mapping -> mapping.target().name())
                                    .toList()));
        }
        return found.get(0).target();
    }

    private static Reject.Reason reason(Rule rule, Reject.Kind kind, String text) {
        return new Reject.Reason(
                kind, rule.name(), text, Reject.Effect.valueOf(rule.action().name()), rule.severity(), null, null);
    }

    @Override
    public void close() {
        conflicts.values().forEach(ConflictSet::close);
    }
}
