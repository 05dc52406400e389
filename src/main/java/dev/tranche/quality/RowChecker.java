package dev.tranche.quality;

import dev.tranche.format.FileFormat;
import dev.tranche.plan.Input;
import dev.tranche.plan.Mapping;
import dev.tranche.row.Batch;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.Reject;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns a source's batch into one batch for each output. A row that fails any output is rejected from all. */
public final class RowChecker {
    public record Destination(List<Mapping> mappings, FileFormat format) {}

    public record Checked(List<Batch> outputs, List<Reject> rejects) {}

    private final List<Input.Read> reads;
    private final List<List<ColumnFlow>> outputs;
    private final List<ColumnFlow> errorColumns;

    public RowChecker(List<Destination> destinations, ZoneId zone) {
        reads = destinations.stream()
                .flatMap(destination -> destination.mappings().stream())
                .flatMap(mapping -> mapping.input() instanceof Input.Read read ? Stream.of(read) : Stream.empty())
                .distinct()
                .sorted(Comparator.comparingInt(Input.Read::position))
                .toList();
        outputs = destinations.stream()
                .map(destination -> destination.mappings().stream()
                        .map(mapping -> new ColumnFlow(mapping, reads, destination.format(), zone))
                        .toList())
                .toList();
        var columns = new ArrayList<ColumnFlow>();
        for (List<ColumnFlow> output : outputs) {
            Set<String> earlier = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
            columns.forEach(column -> earlier.add(column.name()));
            output.stream().filter(column -> !earlier.contains(column.name())).forEach(columns::add);
        }
        errorColumns = columns;
    }

    /** The source columns that a batch must have, in this order. No others cross the network. */
    public List<Input.Read> reads() {
        return reads;
    }

    /** The names of a reject's values: every output's columns, each once. */
    public List<String> errorColumns() {
        return errorColumns.stream().map(ColumnFlow::name).toList();
    }

    public Checked check(Batch batch) {
        var findings = new Findings();
        var converted = new ArrayList<Batch>();
        for (List<ColumnFlow> output : outputs) {
            var columns = new ArrayList<ColumnVector>(output.size());
            for (ColumnFlow column : output) {
                columns.add(column.fileValues(column.targetValues(batch, findings), findings));
            }
            converted.add(new Batch(columns, batch.size()));
        }
        converted.replaceAll(output -> output.without(findings.rejected()));
        var rejects = new ArrayList<Reject>();
        findings.byRow().forEach((row, reasons) -> rejects.add(new Reject(sourceTexts(batch, row), reasons)));
        return new Checked(converted, rejects);
    }

    private List<@Nullable String> sourceTexts(Batch batch, int row) {
        var texts = new ArrayList<@Nullable String>(errorColumns.size());
        errorColumns.forEach(column -> texts.add(column.sourceText(batch, row)));
        return texts;
    }
}
