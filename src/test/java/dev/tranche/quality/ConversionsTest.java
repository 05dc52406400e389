package dev.tranche.quality;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.ValueText;
import dev.tranche.row.Values;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConversionsTest {
    private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");
    private static final Map<String, ColumnType> TYPES = Stream.of(
                    ColumnType.BOOLEAN,
                    ColumnType.INT16,
                    ColumnType.INT32,
                    ColumnType.INT64,
                    ColumnType.decimal(5, 2),
                    ColumnType.decimal(18, 0),
                    ColumnType.decimal(18, 18),
                    ColumnType.decimal(38, 10),
                    ColumnType.decimal(20, 0),
                    ColumnType.ANY_DECIMAL,
                    ColumnType.FLOAT,
                    ColumnType.DOUBLE,
                    ColumnType.DATE,
                    ColumnType.timestamp(0, false),
                    ColumnType.timestamp(6, false),
                    ColumnType.timestamp(7, false),
                    ColumnType.timestamp(6, true),
                    ColumnType.text(3),
                    ColumnType.BINARY,
                    ColumnType.binary(1),
                    ColumnType.TEXT)
            .collect(Collectors.toMap(ColumnType::toString, type -> type, (a, b) -> a, TreeMap::new));

    /** The result's text, or "!" and the reason. */
    private static String convert(String text, RoundingMode rounding, ColumnType... steps) {
        var values = new ColumnVector(ColumnType.TEXT, 1);
        values.addText(text);
        var reasons = new ArrayList<String>();
        for (ColumnType type : steps) {
            values = Conversions.between(values.type(), type, new Coercion(rounding, BERLIN))
                    .apply(values, (row, reason) -> reasons.add(reason));
        }
        return reasons.isEmpty() ? ValueText.of(values, 0) : "!" + reasons.get(0);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            decimal      | 1.50                    | decimal(5,2)   | 1.50
            decimal      | 1.505                   | decimal(5,2)   | !does not fit decimal(5,2) without rounding
            decimal      | 1000                    | decimal(5,2)   | !is out of range for decimal(5,2)
            decimal      | -0.5                    | decimal(38,10) | -0.5000000000
            decimal(5,2) | 417.00                  | smallint       | 417
            integer      | -32768                  | smallint       | -32768
            integer      | 32768                   | smallint       | !is out of range for smallint
            bigint       | -9223372036854775808    | decimal(20,0)  | -9223372036854775808
            bigint       | 9007199254740993        | double         | !does not fit double without rounding
            double       | 0.1                     | decimal(5,2)   | 0.10
            double       | NaN                     | decimal        | !is not a finite number
            double       | 0.123456789             | float          | !does not fit float without rounding
            text         | 0.10000000000000001     | double         | 0.1
            text         | 1e999                   | double         | !is out of range for double
            text         | 1e999999                | bigint         | !is out of range for bigint
            text         | -0.0                    | float          | -0.0
            boolean      | true                    | decimal(18,0)  | 1
            integer      | 6                       | boolean        | !is neither 1 nor 0
            timestamp(6) | 2025-01-31 00:00:00     | date           | 2025-01-31
            timestamp(6) | 2025-01-31 00:00:00.001 | date           | !has a time of day, which a date cannot hold
            timestamp(0) | 2025-01-31 13:05        | timestamp(6)   | 2025-01-31 13:05:00.000000
            timestamp(7) | 2024-01-31 23:59:59.9999999 | timestamp(6) | !does not fit timestamp(6) without rounding
            timestamp(7) | 0044-03-15 12:00:00 BC  | timestamp(0)   | 0044-03-15 12:00:00 BC
            text         | 2025-07-01 12:00        | timestamptz(6) | 2025-07-01 10:00:00.000000+00:00
            text         | 2025-10-26 02:30        | timestamptz(6) | !is a time that the clocks in Europe/Berlin skip or repeat
            text         | 2025-02-29              | date           | !is not on the calendar
            text         | äö😀                    | varchar(3)     | äö😀
            integer      | 1234                    | varchar(3)     | !is longer than 3 characters
            binary       | 00ff                    | binary(1)      | !is longer than 1 bytes
            """)
    void keepsTheValueOrSaysWhyNot(String from, String text, String to, String expected) {
        assertThat(convert(text, RoundingMode.UNNECESSARY, TYPES.get(from), TYPES.get(to)))
                .isEqualTo(expected);
    }

    @Test
    void roundsOnlyAsAsked() {
        assertThat(convert("-1.505", RoundingMode.HALF_UP, ColumnType.decimal(5, 2)))
                .isEqualTo("-1.51");
        assertThat(convert("-1.509", RoundingMode.DOWN, ColumnType.decimal(5, 2)))
                .isEqualTo("-1.50");
        assertThat(convert("999.995", RoundingMode.HALF_UP, ColumnType.decimal(5, 2)))
                .startsWith("!is out of range");
        assertThat(convert("2025-01-31 23:59:59.5", RoundingMode.HALF_UP, ColumnType.timestamp(0, false)))
                .isEqualTo("2025-02-01 00:00:00");
    }

    @Provide
    Arbitrary<String> nearlyValid() {
        Arbitrary<String> valid = Arbitraries.oneOf(
                Arbitraries.bigDecimals()
                        .between(new BigDecimal("-1e20"), new BigDecimal("1e20"))
                        .ofScale(3)
                        .map(BigDecimal::toPlainString),
                Arbitraries.longs().map(String::valueOf),
                Arbitraries.of(
                        "2024-02-29",
                        "2025-01-31 23:59:59.123456",
                        "2025-01-31T00:00:00+00:00",
                        "1969-12-31 10:00:00.5+00",
                        "t",
                        "-0.00"));
        return valid.flatMap(text -> Arbitraries.integers()
                .between(0, text.length() - 1)
                .flatMap(at -> Arbitraries.of("", "0", "9", "-", ".", ":", " ", text.substring(at, at + 1))
                        .map(change -> text.substring(0, at) + change + text.substring(at + 1))));
    }

    @Property(seed = "7", tries = 3000)
    void theFastPathAgreesWithTheGeneralOne(@ForAll("nearlyValid") String text) throws Misfit {
        byte[] bytes = text.getBytes(UTF_8);
        for (ColumnType type : TYPES.values()) {
            var fast = new ColumnVector(type, 1);
            if (PlainText.tryAdd(bytes, 0, bytes.length, fast)) {
                var general = new ColumnVector(type, 1);
                new Coercion(RoundingMode.UNNECESSARY, BERLIN).add(TextParser.parse(text, type), general);
                assertThat(ValueText.of(fast, 0)).as("%s as %s", text, type).isEqualTo(ValueText.of(general, 0));
            }
        }
    }

    @Property(seed = "8", tries = 500)
    void anExactNumberKeepsItsValueOrIsRejected(@ForAll long unscaled, @ForAll boolean small) {
        List<ColumnType> exact =
                TYPES.values().stream().filter(ColumnType::isExactNumber).toList();
        for (ColumnType from : exact) {
            String text = BigDecimal.valueOf(small ? unscaled % 100_000 : unscaled, from.scale())
                    .toPlainString();
            for (ColumnType to :
                    convert(text, RoundingMode.UNNECESSARY, from).startsWith("!") ? List.<ColumnType>of() : exact) {
                String result = convert(text, RoundingMode.UNNECESSARY, from, to);
                assertThat(result.startsWith("!"))
                        .isNotEqualTo(Values.tryAdd(new ColumnVector(to, 1), new BigDecimal(text)));
                assertThat(result.startsWith("!") ? new BigDecimal(text) : new BigDecimal(result))
                        .isEqualByComparingTo(text);
            }
        }
    }
}
