package dev.tranche.quality;

import dev.tranche.plan.Convertibility;
import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.Values;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.UUID;

/** Spells a value for a type of a database's own, where {@link Convertibility} has found a natural way. */
final class NaturalText {
    private NaturalText() {}

    static void addUuid(ColumnVector values, int row, ColumnVector out) throws Misfit {
        if (values.end(row) - values.start(row) != Convertibility.UUID_BYTES) {
            throw new Misfit("is not the 16 bytes of a UUID");
        }
        ByteBuffer bytes = ByteBuffer.wrap(values.bytes(), values.start(row), Convertibility.UUID_BYTES);
        out.addText(new UUID(bytes.getLong(), bytes.getLong()).toString());
    }

    /** The type's size is its number of bits. */
    static void addBits(ColumnVector values, int row, ColumnVector out) throws Misfit {
        BigInteger number = values.type().kind() == ColumnType.Kind.BOOLEAN
                ? BigInteger.valueOf(values.longAt(row))
                : ((BigDecimal) Values.get(values, row)).toBigInteger();
        String bits = number.toString(2);
        if (number.signum() < 0 || bits.length() > out.type().size()) {
            throw new Misfit("does not fit bit(" + out.type().size() + ")");
        }
        out.addText("0".repeat(out.type().size() - bits.length()) + bits);
    }
}
