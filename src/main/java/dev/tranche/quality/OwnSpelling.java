package dev.tranche.quality;

import dev.tranche.row.ColumnType;
import dev.tranche.row.Conversion;
import java.math.RoundingMode;
import java.time.ZoneOffset;

/** Reads back the text that Tranche itself wrote for a value. */
public final class OwnSpelling {
    private OwnSpelling() {}

    public static Conversion parser(ColumnType type) {
        return Conversions.between(ColumnType.TEXT, type, new Coercion(RoundingMode.UNNECESSARY, ZoneOffset.UTC));
    }
}
