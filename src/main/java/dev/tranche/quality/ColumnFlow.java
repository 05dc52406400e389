package dev.tranche.quality;

import dev.tranche.format.FileFormat;
import dev.tranche.plan.Input;
import dev.tranche.plan.Mapping;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.row.Batch;
import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.Conversion;
import dev.tranche.row.Reject;
import dev.tranche.row.ValueText;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The way of one column's values, from the source's batch to an output's. */
final class ColumnFlow {
    private final Mapping mapping;
    private final int batchColumn;
    private final Conversion toTarget;
    private final Conversion toFile;
    private final @Nullable ColumnVector constant;

    ColumnFlow(Mapping mapping, List<Input.Read> reads, FileFormat format, ZoneId zone) {
        this.mapping = mapping;
        batchColumn = mapping.input() instanceof Input.Read read ? reads.indexOf(read) : -1;
        var coercion = new Coercion(mapping.config().rounding(), zone);
        List<ColumnType> steps = mapping.steps();
        Conversion chain = Conversion.NONE;
        for (int i = 1; i < steps.size(); i++) {
            chain = chain.then(Conversions.between(steps.get(i - 1), steps.get(i), coercion));
        }
        toTarget = chain;
        ColumnType stored = format.storedAs(mapping.target().type());
        toFile = Conversions.between(mapping.target().type(), stored, coercion).then(format.spelling(stored));
        constant = mapping.input() instanceof Input.Constant given ? convert(given, coercion) : null;
    }

    /** A constant that does not fit would reject every row, so it is refused before the first. */
    private ColumnVector convert(Input.Constant given, Coercion coercion) {
        var value = new ColumnVector(given.text() == null ? mapping.target().type() : ColumnType.TEXT, 1);
        if (given.text() == null) {
            value.addNull();
            return value;
        }
        value.addText(given.text());
        Conversion.Misfits refuse = (row, reason) -> {
            throw new DataRefusedException("columns." + name() + ": the value " + given.text() + " " + reason + ".");
        };
        ColumnVector converted = Conversions.between(ColumnType.TEXT, given.type(), coercion)
                .then(toTarget)
                .apply(value, refuse);
        toFile.apply(converted, refuse);
        return converted;
    }

    String name() {
        return mapping.target().name();
    }

    @Nullable
    String sourceText(Batch batch, int row) {
        return constant == null ? ValueText.of(batch.column(batchColumn), row) : ValueText.of(constant, 0);
    }

    /** The values in the target's type. */
    ColumnVector targetValues(Batch batch, Findings findings) {
        if (constant != null) {
            var values = new ColumnVector(constant.type(), batch.size());
            for (int row = 0; row < batch.size(); row++) {
                values.addFrom(constant, 0);
            }
            return values;
        }
        ColumnVector source = batch.column(batchColumn);
        Conversion.Misfits misfits = misfits(findings);
        if (!mapping.config().invalidAsNull() && !source.invalid().isEmpty()) {
            source.invalid()
                    .keySet()
                    .forEach(row -> misfits.add(row, "is not a value that " + source.type() + " can carry"));
        }
        ColumnVector values = toTarget.apply(source, misfits);
        for (int row = 0; !mapping.target().nullable() && values.nullCount() > 0 && row < batch.size(); row++) {
            if (values.isNull(row)) {
                findings.add(
                        row, new Reject.Reason(Reject.Kind.NOT_NULL, name(), "is NULL, but the column is NOT NULL"));
            }
        }
        return values;
    }

    ColumnVector fileValues(ColumnVector targetValues, Findings findings) {
        return toFile.apply(targetValues, misfits(findings));
    }

    private Conversion.Misfits misfits(Findings findings) {
        return (row, reason) -> findings.add(row, new Reject.Reason(Reject.Kind.CONVERSION, name(), reason));
    }
}
