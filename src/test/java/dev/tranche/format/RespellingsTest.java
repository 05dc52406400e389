package dev.tranche.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tranche.config.CsvInput;
import dev.tranche.config.DatePattern;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.Conversion;
import dev.tranche.row.ValueText;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RespellingsTest {
    private static final ColumnType DECIMAL = ColumnType.decimal(18, 3);
    private static final ColumnType TIMESTAMP = ColumnType.timestamp(6, false);
    private static final String MISFIT = "misfit";

    private static Respellings file(CsvInput options) {
        return new Respellings(Path.of("in.csv"), options, "line", row -> row + 2);
    }

    private static ColumnVector vector(String... texts) {
        var values = new ColumnVector(ColumnType.TEXT, texts.length);
        List.of(texts).forEach(values::addText);
        return values;
    }

    private static List<String> respell(Respellings file, ColumnType target, String... texts) {
        var misfits = new ArrayList<Integer>();
        ColumnVector values = file.of("v", target).apply(vector(texts), (row, reason) -> misfits.add(row));
        var results = new ArrayList<String>();
        for (int row = 0; row < values.size(); row++) {
            results.add(misfits.contains(row) ? MISFIT : ValueText.of(values, row));
        }
        return results;
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
              | 1.234        | 1.234
              | 1,5          | 1.5
              | 0,123        | 0.123
              | 1234,567     | 1234.567
              | 1,234.50     | 1234.50
              | 1.234,50     | 1234.50
              | 1,234,567    | 1234567
              | 1.234.567    | 1234567
              | 1 234,567    | 1234.567
              | 1\u00A0234   | 1234
              | 1'234.5      | 1234.5
              | \u22125      | -5
              | (1,234.50)   | -1234.50
              | 12,50-       | -12.50
              | " +7\u00A0"  | 7
              | (-5)         | (-5)
              | 12,34,5      | 12,34,5
              | 1 234'567    | 1 234'567
              | 12 34        | 12 34
              | $5           | $5
              | 5%           | 5%
              | -            | -
              | 1.23457E+15  | misfit
              | 1,23457E+15  | misfit
              | 1.23E+08     | misfit
              | 1.23457e15   | misfit
              | 1.2345E+3    | 1.2345E+3
              | 1e6          | 1e6
            , | 1,234        | 1.234
            , | 1.234        | 1234
            , | 1.5          | misfit
            , | 1,234.5      | misfit
            . | 1,234        | 1234
            . | 1,5          | misfit
            """)
    void respellsNumbers(Character separator, String written, String expected) {
        var options =
                new CsvInput(null, null, null, null, separator, null, null, CsvInput.Layout.USUAL, CsvInput.Words.NONE);
        assertThat(respell(file(options), DECIMAL, "1", written, "2")).containsExactly("1", expected, "2");
    }

    @Test
    void leavesScientificNotationToFloats() {
        assertThat(respell(file(CsvInput.DEFAULT), ColumnType.DOUBLE, "1.23457E+15", "1,5E+20", "-Infinity"))
                .containsExactly("1.23457E+15", "1.5E+20", "-Infinity");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                       |                | 2025/1/31                    | 2025-01-31
                       |                | 2025.01.31 9:05              | 2025-01-31 09:05:00
                       |                | 20250131                     | 2025-01-31
                       |                | 03.04.2025                   | 2025-04-03
                       |                | 13/04/2025 12:05:06,5 am     | 2025-04-13 00:05:06.5
                       |                | 4-13-2025 1:05 PM +02:00     | 2025-04-13 13:05:00+02:00
                       |                | 04/04/2025                   | 2025-04-04
                       |                | 3-SEPT-2025                  | 2025-09-03
                       |                | Friday, January 31st, 2025   | 2025-01-31
                       |                | 2025-Jan-31 13:05 GMT        | 2025-01-31 13:05:00+00:00
                       |                | 2025-01-31 01:05:00 PM       | 2025-01-31 13:05:00
                       |                | 2025-01-31 13:05 PM          | 2025-01-31 13:05 PM
                       |                | 0044-03-15 12:00:00 BC       | 0044-03-15 12:00:00 BC
                       |                | 99/99/99                     | 99/99/99
                       |                | 45321                        | 45321
            d/M/yyyy   |                | 03/04/2025                   | 2025-04-03
            d/M/yyyy   |                | 3/4/2025 1:05 PM             | 2025-04-03 13:05:00
            d/M/yyyy   |                | 2025-04-03T01:05:00Z         | 2025-04-03 01:05:00+00:00
            d/M/yyyy   |                | 04/13/2025                   | misfit
            d/M/yyyy   |                | 03.04.2025                   | misfit
            M/d/yy     |                | 3/4/25                       | 2025-03-04
            yyyy-dd-MM |                | 2025-03-04                   | 2025-04-03
            d/M/yyyy G |                | 15/3/0044 BC                 | 0044-03-15 BC
                       | M/d/yyyy HH:mm | 3/4/2025 13:05               | 2025-03-04T13:05
                       | M/d/yyyy HH:mm | 13/4/2025 13:05              | misfit
            """)
    void respellsDates(String dateFormat, String timestampFormat, String written, String expected) {
        var options = new CsvInput(
                null,
                null,
                pattern(dateFormat),
                pattern(timestampFormat),
                null,
                null,
                null,
                CsvInput.Layout.USUAL,
                CsvInput.Words.NONE);
        assertThat(respell(file(options), TIMESTAMP, written)).containsExactly(expected);
    }

    private static DatePattern pattern(String text) {
        return text == null ? null : DatePattern.parse(text);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1          | 1,234           | decimal-separator
            1.234      | 2,5             | decimal-separator
            1.234.567  | -1.234          | decimal-separator
            2025-01-31 | 03/04/2025      | date-format
            2025-01-31 | 3-4-2025 1:05   | date-format
            2025-01-31 | 31.01.25        | date-format
            2025-01-31 | 31-Jan-25       | date-format
            03.04.2025 | 04.13.2025      | date-format
            """)
    void refusesWhatCouldMeanTwoThings(String first, String second, String key) {
        ColumnType target = key.equals("date-format") ? ColumnType.DATE : DECIMAL;
        assertThatThrownBy(() -> respell(file(CsvInput.DEFAULT), target, first, second))
                .isInstanceOf(DataRefusedException.class)
                .hasMessageContainingAll("in.csv", "`" + second + "` (line 3, column v)", "source.csv." + key);
    }

    @Test
    void weighsTheNumbersOfAllColumnsTogether() {
        Respellings file = file(CsvInput.DEFAULT);
        respell(file, ColumnType.DOUBLE, "2,5");
        assertThatThrownBy(() -> respell(file, ColumnType.INT32, "1.000")).hasMessageContainingAll("`1.000`", "`2,5`");
    }

    @Test
    void takesBlanksForNullExceptInTextAndEmptyBinary() {
        Respellings file = file(CsvInput.DEFAULT);
        for (ColumnType type : List.of(DECIMAL, TIMESTAMP, ColumnType.BOOLEAN)) {
            assertThat(respell(file, type, "", " \u00A0")).containsExactly(null, null);
        }
        assertThat(respell(file, ColumnType.BINARY, "", " ")).containsExactly("", null);
        assertThat(file.of("v", ColumnType.OTHER)).isSameAs(Conversion.NONE);
    }

    @Test
    void returnsTheSameVectorWhenNothingChanges() {
        Conversion.Misfits none = (row, reason) -> {
            throw new AssertionError(reason);
        };
        ColumnVector numbers = vector("-1", "1.234", "2.345", "many");
        assertThat(file(CsvInput.DEFAULT).of("v", DECIMAL).apply(numbers, none)).isSameAs(numbers);
        ColumnVector times = vector("2025-01-31", "2025-01-31 13:05:00.000001+00:00", "2025-01-31T13:05:00Z");
        assertThat(file(CsvInput.DEFAULT).of("v", TIMESTAMP).apply(times, none)).isSameAs(times);
    }
}
