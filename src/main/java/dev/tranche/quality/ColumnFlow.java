package dev.tranche.quality;

import dev.tranche.config.Mask;
import dev.tranche.plan.Input;
import dev.tranche.plan.Mapping;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.Conversion;
import dev.tranche.row.Reject;
import dev.tranche.row.Storage;
import dev.tranche.row.ValueText;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The way of one column's values, from the source's batch to an output's. */
final class ColumnFlow {
    /**
     * The values at the stages that a rejected row is described from.
     *
     * @param judged what a rule about single values sees: the target's values, or those under a mask
     */
    record Stages(String name, ColumnVector source, ColumnVector respelled, ColumnVector target, ColumnVector judged) {
        /** In Tranche's own spelling as far as the value could be read, so that a replay reads it the same way. */
        @Nullable
        String text(int row, Findings findings) {
            if (!findings.isMisfit(row, name)) {
                return ValueText.of(target, row);
            }
            return ValueText.of(respelled.isNull(row) ? source : respelled, row);
        }
    }

    /** What {@code invalid: empty} may turn to NULL. A number or date that is merely out of range is still a value. */
    private static final Pattern NO_VALUE = Pattern.compile("(?i)nan|-?infinity|\\d{4}-\\d\\d-\\d\\d( [\\d:.]+)?");

    private static final Pattern NO_NUMBER = Pattern.compile("(?i)nan|[+-]?inf(inity)?");
    private static final Pattern NO_DATE = Pattern.compile(
            "(?i)[+-]?infinity|[0./ :-]{8,}|(0000-\\d\\d-\\d\\d|\\d{4}-00-\\d\\d|\\d{4}-\\d\\d-00)([ T][\\d:.]+)?");

    private final Mapping mapping;
    private final int batchColumn;
    private final Conversion toTarget;
    private final Conversion toStored;
    private final @Nullable ColumnVector constant;

    ColumnFlow(Mapping mapping, List<Input.Read> reads, Storage storage, ZoneId zone) {
        this.mapping = mapping;
        batchColumn = mapping.input() instanceof Input.Read read ? reads.indexOf(read) : -1;
        var coercion = new Coercion(mapping.config().rounding(), zone);
        List<ColumnType> steps = mapping.steps();
        Conversion chain = Conversion.NONE;
        for (int i = 1; i < steps.size() && !mapping.isMasked(); i++) {
            chain = chain.then(Conversions.between(steps.get(i - 1), steps.get(i), coercion));
        }
        toTarget = chain;
        ColumnType stored = storage.storedAs(mapping.target().type());
        toStored =
                Conversions.between(mapping.target().type(), stored, coercion).then(storage.spelling(stored));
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
        toStored.apply(converted, refuse);
        return converted;
    }

    Mapping mapping() {
        return mapping;
    }

    String name() {
        return mapping.target().name();
    }

    Stages convert(SourceRows rows, Findings findings) {
        int size = rows.batch().size();
        if (constant != null) {
            var values = new ColumnVector(constant.type(), size);
            for (int row = 0; row < size; row++) {
                values.addFrom(constant, 0);
            }
            return new Stages(name(), values, values, values, values);
        }
        ColumnVector source = rows.batch().column(batchColumn);
        Mask mask = mapping.config().mask();
        if (mask != null) {
            ColumnVector masked = Masking.apply(
                    mask,
                    source,
                    mapping.target().type(),
                    row -> source.isNull(row)
                            && Optional.ofNullable(source.invalid().get(row))
                                    .map(this::becomesNull)
                                    .orElse(true));
            // No text is read as another type here, but a replay has its own reasons to hold a value back.
            rows.respelling()
                    .of(((Input.Read) mapping.input()).column().name(), ColumnType.TEXT)
                    .apply(masked, misfits(findings));
            rejectNulls(masked, findings);
            return new Stages(name(), masked, masked, masked, source);
        }
        Conversion.Misfits misfits = misfits(findings);
        source.invalid().forEach((row, text) -> {
            if (!becomesNull(text)) {
                misfits.add(
                        row,
                        source.type().isTextual() && text.matches("(?s)[#=].*")
                                ? "is a spreadsheet's error, or a formula with no result"
                                : "is not a value that " + source.type() + " can carry");
            }
        });
        ColumnVector respelled = rows.respelling()
                .of(((Input.Read) mapping.input()).column().name(), mapping.firstStep())
                .apply(source, unlessNoValue(source, misfits));
        ColumnVector values = toTarget.apply(respelled, unlessNoValue(respelled, misfits));
        rejectNulls(values, findings);
        return new Stages(name(), source, respelled, values, values);
    }

    /** Text and floats carry such a value, and it fails only at the conversion, which leaves NULL in its place. */
    private Conversion.Misfits unlessNoValue(ColumnVector values, Conversion.Misfits misfits) {
        if (!mapping.config().invalidAsNull() || mapping.firstStep().isTextual()) {
            return misfits;
        }
        Pattern noValue = mapping.firstStep().isTemporal() ? NO_DATE : NO_NUMBER;
        return (row, reason) -> {
            if (!noValue.matcher(String.valueOf(ValueText.of(values, row)).strip())
                    .matches()) {
                misfits.add(row, reason);
            }
        };
    }

    private boolean becomesNull(String invalid) {
        return mapping.config().invalidAsNull() && NO_VALUE.matcher(invalid).matches();
    }

    private void rejectNulls(ColumnVector values, Findings findings) {
        for (int row = 0; !mapping.target().nullable() && values.nullCount() > 0 && row < values.size(); row++) {
            if (values.isNull(row)) {
                findings.addMisfit(row, Reject.Kind.NOT_NULL, name(), "is NULL, but the column is NOT NULL");
            }
        }
    }

    ColumnVector stored(Stages values, Findings findings) {
        return toStored.apply(values.target(), misfits(findings));
    }

    private Conversion.Misfits misfits(Findings findings) {
        return (row, reason) -> findings.addMisfit(row, Reject.Kind.CONVERSION, name(), reason);
    }
}
