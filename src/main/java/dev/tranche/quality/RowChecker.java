package dev.tranche.quality;

import dev.tranche.config.Mask;
import dev.tranche.plan.Input;
import dev.tranche.plan.Mapping;
import dev.tranche.plan.WindowCalendar;
import dev.tranche.row.Batch;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.Reject;
import dev.tranche.row.Storage;
import dev.tranche.row.Window;
import java.math.RoundingMode;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns a source's batch into one batch for each output. A row that fails any output is rejected from all. */
public final class RowChecker {
    public record Destination(List<Mapping> mappings, Storage storage) {}

    /**
     * What became of a batch.
     *
     * @param rejected the positions in the source's batch of the rows that the outputs lack
     * @param reported the rows that broke a rule and are kept, by their position in the outputs
     */
    public record Checked(List<Batch> outputs, BitSet rejected, List<Reject> rejects, Map<Integer, Reject> reported) {}

    private final List<Destination> destinations;
    private final List<Input.Read> reads;
    private final List<List<ColumnFlow>> outputs;
    private final List<ColumnFlow> named = new ArrayList<>();
    private final List<String> columnNames;
    private final List<RuleCheck> rules;
    private final ZoneId zone;

    public RowChecker(List<Destination> destinations, ZoneId zone, Function<List<Mapping>, List<RuleCheck>> rulesFor) {
        this.destinations = destinations;
        this.zone = zone;
        reads = destinations.stream()
                .flatMap(destination -> destination.mappings().stream())
                .flatMap(mapping -> mapping.input() instanceof Input.Read read ? Stream.of(read) : Stream.empty())
                .distinct()
                .sorted(Comparator.comparingInt(Input.Read::position))
                .toList();
        outputs = destinations.stream()
                .map(destination -> destination.mappings().stream()
                        .map(mapping -> new ColumnFlow(mapping, reads, destination.storage(), zone))
                        .toList())
                .toList();
        for (List<ColumnFlow> output : outputs) {
            Set<String> earlier = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
            named.forEach(column -> earlier.add(column.name()));
            output.stream().filter(column -> !earlier.contains(column.name())).forEach(named::add);
        }
        columnNames = named.stream().map(ColumnFlow::name).toList();
        rules = rulesFor.apply(mappings());
    }

    /** The source columns that a batch must have, in this order. No others cross the network. */
    public List<Input.Read> reads() {
        return reads;
    }

    /** Every output's columns, each once: those that rules and error tables know. */
    public List<Mapping> mappings() {
        return named.stream().map(ColumnFlow::mapping).toList();
    }

    public List<String> columnNames() {
        return columnNames;
    }

    /** The rules that must see all of the run's rows before they can judge any. */
    public List<RuleCheck.SpanningRows> spanningRules() {
        return rules.stream()
                .flatMap(rule -> rule instanceof RuleCheck.SpanningRows spanning ? Stream.of(spanning) : Stream.empty())
                .toList();
    }

    public RowChecker withoutSpanningRules() {
        return new RowChecker(
                destinations,
                zone,
                unused -> rules.stream()
                        .filter(rule -> !(rule instanceof RuleCheck.SpanningRows))
                        .toList());
    }

    /** A checker of just these columns, with no rules, for a first look at the rows. */
    public RowChecker narrowedTo(Collection<String> columns) {
        List<Mapping> some = mappings().stream()
                .filter(mapping -> columns.contains(mapping.target().name()))
                .toList();
        return new RowChecker(List.of(new Destination(some, new Storage() {})), zone, unused -> List.of());
    }

    /** Each column in its target's type. A value that does not fit is marked as invalid. */
    public Map<String, ColumnVector> convert(SourceRows rows) {
        var findings = new Findings();
        var columns = new HashMap<String, ColumnVector>();
        for (ColumnFlow column : named) {
            ColumnVector values = column.convert(rows, findings).target();
            var marked = new ColumnVector(values.type(), values.size());
            for (int row = 0; row < values.size(); row++) {
                if (findings.isMisfit(row, column.name())) {
                    marked.addInvalid("");
                } else {
                    marked.addFrom(values, row);
                }
            }
            columns.put(column.name(), marked);
        }
        return columns;
    }

    /** The window of an error row's date, unless that text is no date. */
    public static Optional<Window> windowOf(@Nullable String date, WindowCalendar calendar) {
        var key = new ColumnVector(calendar.keyType(), 1);
        try {
            if (date == null) {
                key.addNull();
            } else {
                new Coercion(RoundingMode.DOWN, calendar.zone()).add(TextParser.parse(date, calendar.keyType()), key);
            }
            return Optional.of(calendar.windowOf(key, 0));
        } catch (Misfit notADate) {
            return Optional.empty();
        }
    }

    public Checked check(SourceRows rows) {
        int size = rows.batch().size();
        var findings = new Findings();
        var converted = new ArrayList<Batch>();
        var stages = new ArrayList<ColumnFlow.Stages>(named.size());
        for (List<ColumnFlow> output : outputs) {
            var columns = new ArrayList<ColumnVector>(output.size());
            for (ColumnFlow column : output) {
                ColumnFlow.Stages values = column.convert(rows, findings);
                columns.add(column.stored(values, findings));
                if (stages.size() < named.size() && named.get(stages.size()).equals(column)) {
                    stages.add(values);
                }
            }
            converted.add(new Batch(columns, size));
        }
        for (RuleCheck rule : rules) {
            apply(rule, stages, size, findings);
        }
        converted.replaceAll(output -> output.without(findings.rejected()));
        return sortOut(converted, rows, stages, findings);
    }

    private void apply(RuleCheck rule, List<ColumnFlow.Stages> stages, int size, Findings findings) {
        var values = new Batch(
                rule.columns().stream()
                        .map(name -> stages.get(columnNames.indexOf(name)))
                        .map(column -> rule.seesClearValues() ? column.judged() : column.target())
                        .toList(),
                size);
        // A value that did not convert has its reason already, and nothing that a rule could judge.
        rule.violations(values).stream()
                .filter(row -> rule.columns().stream().noneMatch(column -> findings.isMisfit(row, column)))
                .forEach(row -> findings.add(row, rule.reason()));
    }

    private Checked sortOut(List<Batch> converted, SourceRows rows, List<ColumnFlow.Stages> stages, Findings findings) {
        var rejects = new ArrayList<Reject>();
        var reported = new HashMap<Integer, Reject>();
        findings.byRow().forEach((row, reasons) -> {
            var texts = new ArrayList<@Nullable String>(stages.size());
            stages.forEach(column -> texts.add(column.text(row, findings)));
            var reject = new Reject(rows.origins().apply(row), columnNames, texts, reasons);
            if (findings.rejected().get(row)) {
                rejects.add(reject);
            } else {
                reported.put(row - rejects.size(), reject);
            }
        });
        rows.badLines().forEach(line -> rejects.add(withConstants(line)));
        return new Checked(converted, findings.rejected(), rejects, reported);
    }

    /** A line that could not be split still has what the job puts into every row, such as its file's name. */
    private Reject withConstants(Reject line) {
        var values = new ArrayList<@Nullable String>(line.values());
        for (int i = 0; i < values.size(); i++) {
            if (named.get(i).mapping().input() instanceof Input.Constant constant) {
                values.set(i, constant.text());
            }
        }
        return new Reject(
                line.origin(),
                line.columns(),
                values,
                line.reasons().stream().map(this::withoutClearText).toList());
    }

    /** Which part of a bad line is the masked column's cannot be told. */
    private Reject.Reason withoutClearText(Reject.Reason reason) {
        List<Mask> masks = named.stream()
                .flatMap(column -> Stream.ofNullable(column.mapping().config().mask()))
                .toList();
        return masks.isEmpty() || reason.detail() == null
                ? reason
                : reason.withDetail(reason.code(), Masking.withheld(reason.detail(), masks));
    }
}
