package dev.tranche.format;

import dev.tranche.row.ColumnVector;
import dev.tranche.row.Conversion;
import dev.tranche.row.ValueText;
import java.math.BigDecimal;
import java.util.BitSet;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The exact sum of a text column's numbers, read as the file spells them. */
final class ColumnSum {
    /** An exponent such as 1e999999 is short to write and ruinous to add. */
    private static final int MOST_DIGITS = 1000;

    private final Conversion respelling;
    private BigDecimal sum = BigDecimal.ZERO;
    private BigDecimal last = BigDecimal.ZERO;
    private long unreadable;

    ColumnSum(Conversion respelling) {
        this.respelling = respelling;
    }

    void add(ColumnVector texts) {
        var misfits = new BitSet();
        ColumnVector numbers = respelling.apply(texts, (row, reason) -> misfits.set(row));
        for (int row = 0; row < numbers.size(); row++) {
            Optional<BigDecimal> number = misfits.get(row) ? Optional.empty() : parse(ValueText.of(numbers, row));
            unreadable += number.isEmpty() ? 1 : 0;
            last = number.orElse(BigDecimal.ZERO);
            sum = sum.add(last);
        }
    }

    private static Optional<BigDecimal> parse(@Nullable String text) {
        if (text == null) {
            return Optional.of(BigDecimal.ZERO);
        }
        try {
            return Optional.of(text)
                    .filter(any -> text.length() <= MOST_DIGITS)
                    .map(BigDecimal::new)
                    .filter(number -> Math.abs((long) number.scale()) <= MOST_DIGITS);
        } catch (NumberFormatException noNumber) {
            return Optional.empty();
        }
    }

    BigDecimal sum() {
        return sum;
    }

    BigDecimal last() {
        return last;
    }

    /** How many values were no number, and count as nothing. */
    long unreadable() {
        return unreadable;
    }
}
