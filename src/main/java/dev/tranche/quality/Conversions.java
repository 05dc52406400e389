package dev.tranche.quality;

import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.Conversion;
import dev.tranche.row.Digits;
import dev.tranche.row.ValueText;
import dev.tranche.row.Values;
import java.math.BigDecimal;
import java.math.RoundingMode;

/** Picks, once for each column, the cheapest way from one type to another. */
final class Conversions {
    private Conversions() {}

    /** Adds a value that is not NULL. */
    @FunctionalInterface
    private interface Step {
        void add(ColumnVector values, int row, ColumnVector out) throws Misfit;
    }

    static Conversion between(ColumnType from, ColumnType to, Coercion coercion) {
        if (from.equals(to)) {
            return Conversion.NONE;
        }
        if (from.kind() == ColumnType.Kind.FLOAT && to.kind() == from.kind()) {
            return (values, misfits) -> values.as(to);
        }
        if (from.kind() == ColumnType.Kind.FLOAT && from.scale() > 0) {
            return asShown(from, to, coercion);
        }
        if (to.kind() == ColumnType.Kind.OTHER && from.kind() == ColumnType.Kind.BINARY) {
            return each(to, NaturalText::addUuid);
        }
        if (to.kind() == ColumnType.Kind.OTHER && to.size() > 0 && !from.isTextual()) {
            return each(to, NaturalText::addBits);
        }
        if (to.isTextual() || (to.kind() == ColumnType.Kind.BINARY && from.kind() == to.kind())) {
            Conversion spelled =
                    from.isTextual() || from.kind() == to.kind() ? Conversion.NONE : each(to, Conversions::spell);
            return spelled.then((values, misfits) -> checkLengths(values.as(to), misfits));
        }
        if (widens(from, to)) {
            return (values, misfits) -> values.as(to);
        }
        Step general = (values, row, out) -> {
            Object value = Values.get(values, row);
            coercion.add(value instanceof String text ? TextParser.parse(text, to) : value, out);
        };
        if (from.isExactNumber() && to.isExactNumber() && from.isHeldAsLong() && to.isHeldAsLong()) {
            return each(to, rescaling(from, to, general));
        }
        if (!from.isHeldAsLong() && (from.isTextual() || (from.isExactNumber() && to.isExactNumber()))) {
            return each(to, (values, row, out) -> {
                if (!PlainText.tryAdd(values.bytes(), values.start(row), values.end(row), out)) {
                    general.add(values, row, out);
                }
            });
        }
        return each(to, general);
    }

    /** A float that is declared with fraction digits stands for the number that its database shows, which has just those. */
    private static Conversion asShown(ColumnType from, ColumnType to, Coercion coercion) {
        Conversion shown = each(ColumnType.TEXT, (values, row, out) -> {
            float number = Float.intBitsToFloat((int) values.longAt(row));
            out.addText(
                    Float.isFinite(number)
                            ? new BigDecimal(number)
                                    .setScale(from.scale(), RoundingMode.HALF_EVEN)
                                    .toPlainString()
                            : Float.toString(number));
        });
        return shown.then(between(ColumnType.TEXT, to, coercion));
    }

    /** Whether every value fits, and is held just as it is. */
    private static boolean widens(ColumnType from, ColumnType to) {
        if (from.isHeldAsLong() != to.isHeldAsLong()) {
            return false;
        }
        if (!from.isHeldAsLong()) {
            return from.kind() == ColumnType.Kind.DECIMAL
                    && from.kind() == to.kind()
                    && from.scale() == to.scale()
                    && from.size() <= to.size();
        }
        if (from.isTimestamp()) {
            return from.kind() == to.kind() && from.scale() <= to.scale();
        }
        // An integer's least value is one further from zero than its largest.
        return from.isExactNumber() && to.isExactNumber() && from.scale() == to.scale() && largest(from) < largest(to);
    }

    /** The largest unscaled value of an exact number that is held as a long. */
    static long largest(ColumnType type) {
        return type.kind() == ColumnType.Kind.INTEGER
                ? Long.MAX_VALUE >> (64 - type.size())
                : Digits.powerOfTen(type.size()) - 1;
    }

    private static Step rescaling(ColumnType from, ColumnType to, Step general) {
        long multiplier = Digits.powerOfTen(Math.max(0, to.scale() - from.scale()));
        long divisor = Digits.powerOfTen(Math.max(0, from.scale() - to.scale()));
        long most = largest(to) / multiplier;
        return (values, row, out) -> {
            long value = values.longAt(row);
            long divided = divisor == 1 ? value : value / divisor;
            if (divided * divisor == value && divided <= most && divided >= -most) {
                out.addLong(divided * multiplier);
            } else {
                general.add(values, row, out);
            }
        };
    }

    private static void spell(ColumnVector values, int row, ColumnVector out) {
        ValueText.append(values, row, out.nextValue());
        out.endValue();
    }

    private static ColumnVector checkLengths(ColumnVector values, Conversion.Misfits misfits) {
        // The size of a bit string is for its database to hold it to, since B101 and x5 are shorter than they look.
        int most = values.type().kind() == ColumnType.Kind.OTHER
                ? 0
                : values.type().size();
        boolean binary = values.type().kind() == ColumnType.Kind.BINARY;
        for (int row = 0; most > 0 && row < values.size(); row++) {
            if (values.end(row) - values.start(row) > most && (binary || characters(values, row) > most)) {
                misfits.add(row, "is longer than " + most + (binary ? " bytes" : " characters"));
            }
        }
        return values;
    }

    private static int characters(ColumnVector text, int row) {
        int count = 0;
        for (int i = text.start(row); i < text.end(row); i++) {
            // All but UTF-8's continuation bytes start a character.
            count += (text.bytes()[i] & 0xC0) == 0x80 ? 0 : 1;
        }
        return count;
    }

    private static Conversion each(ColumnType to, Step step) {
        return (values, misfits) -> {
            var out = new ColumnVector(to, values.size());
            for (int row = 0; row < values.size(); row++) {
                if (values.isNull(row)) {
                    out.addNull();
                    continue;
                }
                try {
                    step.add(values, row, out);
                } catch (Misfit misfit) {
                    misfits.add(row, misfit.reason());
                    out.addNull();
                }
            }
            return out;
        };
    }
}
