package dev.tranche.inspect;

import static java.util.Objects.requireNonNull;

import dev.tranche.plan.Input;
import dev.tranche.plan.Mapping;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.Suggestions;
import dev.tranche.quality.RowChecker;
import dev.tranche.quality.SourceRows;
import dev.tranche.row.Batch;
import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.Names;
import dev.tranche.row.ValueText;
import java.math.BigDecimal;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The source's side of one window's balance. */
final class SourceTally {
    /** A column that {@code --sum} names, and its place among the source's columns that are read. */
    record Summed(String name, int read) {
        /** By the target's name for it, or else the source's. */
        static Summed find(String name, RowChecker checker) {
            List<Mapping> mappings = checker.mappings();
            Mapping mapping = Stream.concat(
                            Names.matching(name, mappings, each -> each.target().name()).stream(),
                            Names.matching(name, mappings, Mapping::origin).stream())
                    .findFirst()
                    .orElseThrow(() -> new ConfigException("--sum: the job has no column `" + name + "`."
                            + Suggestions.didYouMean(name, checker.columnNames())));
            if (mapping.isMasked()) {
                throw new ConfigException("--sum: " + name + " is masked.");
            }
            if (!(mapping.input() instanceof Input.Read read)
                    || mapping.steps().stream().noneMatch(ColumnType::isNumber)) {
                throw new ConfigException("--sum needs a number from the source, but " + name + " is "
                        + (mapping.input() instanceof Input.Read
                                ? mapping.target().type()
                                : "a constant") + ".");
            }
            return new Summed(mapping.target().name(), checker.reads().indexOf(read));
        }
    }

    private final Map<String, VerifyReport.Sum> sums = new LinkedHashMap<>();
    private long rows;
    private long rejected;

    SourceTally(List<Summed> summed) {

        summed.forEach(column ->
                sums.put(column.name(), new VerifyReport.Sum(BigDecimal.ZERO, BigDecimal.ZERO, BigDecimal.ZERO)));
    }

    void add(SourceRows read, BitSet rejectedRows, List<Summed> summed) {
        Batch batch = read.batch();
        rows += batch.size() + read.badLines().size();
        rejected += rejectedRows.cardinality() + read.badLines().size();
        for (Summed column : summed) {
            ColumnVector values = batch.column(column.read());
            sums.merge(
                    column.name(),
                    new VerifyReport.Sum(
                            sum(values, IntStream.range(0, batch.size())),
                            BigDecimal.ZERO,
                            sum(values, rejectedRows.stream())),
                    VerifyReport.Sum::plus);
        }
    }

    /** Exact, also for floats, which count as their shortest text. What is no number adds nothing. */
    static BigDecimal sum(ColumnVector values, IntStream rows) {
        return rows.filter(row -> !values.isNull(row))
                .mapToObj(row -> number(requireNonNull(ValueText.of(values, row))))
                .reduce(BigDecimal.ZERO, BigDecimal::add);
    }

    private static BigDecimal number(String text) {
        try {
            var number = new BigDecimal(text.strip());
            // An exponent such as 1e999999999 is short to write and ruinous to add.
            return Math.abs((long) number.scale()) > 20_000 ? BigDecimal.ZERO : number;
        } catch (NumberFormatException notANumber) {
            return BigDecimal.ZERO;
        }
    }

    long rejected() {
        return rejected;
    }

    long rows() {
        return rows;
    }

    /** {@code deliveredSums} has the columns that the folder or table has. */
    VerifyReport.Balance against(
            String window, long delivered, Map<String, BigDecimal> deliveredSums, List<VerifyReport.File> files) {
        var both = new LinkedHashMap<String, VerifyReport.Sum>();
        sums.forEach((column, sum) -> Optional.ofNullable(deliveredSums.get(column))
                .ifPresent(found -> both.put(column, new VerifyReport.Sum(sum.source(), found, sum.rejected()))));
        return new VerifyReport.Balance(window, rows, delivered, rejected, both, files);
    }
}
