package dev.tranche.quality;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.ValueText;
import java.math.RoundingMode;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;

public final class ConversionFuzz {
    private static final List<ColumnType> TYPES = List.of(
            ColumnType.BOOLEAN,
            ColumnType.INT16,
            ColumnType.INT64,
            ColumnType.decimal(7, 3),
            ColumnType.decimal(38, 10),
            ColumnType.ANY_DECIMAL,
            ColumnType.FLOAT,
            ColumnType.DOUBLE,
            ColumnType.DATE,
            ColumnType.timestamp(3, false),
            ColumnType.timestamp(7, true),
            ColumnType.BINARY);

    private ConversionFuzz() {}

    /** Whatever a type takes, it must spell in a way that it reads back the same. */
    public static void convert(byte[] input) {
        String text = new String(input, 0, Math.min(input.length, 200), UTF_8);
        for (ColumnType type : TYPES) {
            convert(text, type)
                    .filter(spelled -> spelled.length() < 10_000)
                    .ifPresent(spelled -> assertThat(convert(spelled, type))
                            .as("%s as %s", text, type)
                            .contains(spelled));
        }
    }

    private static Optional<String> convert(String text, ColumnType type) {
        var values = new ColumnVector(ColumnType.TEXT, 1);
        values.addText(text);
        ColumnVector converted = Conversions.between(
                        ColumnType.TEXT, type, new Coercion(RoundingMode.UNNECESSARY, ZoneId.of("Europe/Berlin")))
                .apply(values, (row, reason) -> {});
        return Optional.ofNullable(ValueText.of(converted, 0));
    }
}
