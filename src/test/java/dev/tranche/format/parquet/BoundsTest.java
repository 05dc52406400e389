package dev.tranche.format.parquet;

import static dev.tranche.format.parquet.DuckDb.query;
import static java.util.Arrays.asList;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.row.ColumnType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BoundsTest {
    private Path file;

    @BeforeEach
    void name(@TempDir Path folder) {
        file = folder.resolve("rows.parquet");
    }

    @Test
    void numbersAreSigned() throws IOException {
        assertThat(bounds(ColumnType.INT32, 3L, null, -7L)).containsExactly("-7", "3", "1");
        assertThat(bounds(ColumnType.BOOLEAN, 1L, null, 1L)).containsExactly("true", "true", "1");
        assertThat(bounds(ColumnType.INT64, null, null)).containsExactly(null, null, "2");
        assertThat(bounds(ColumnType.decimal(30, 1), "2.5", "-1.5", "-300.0", "12.8"))
                .containsExactly("-300.0", "12.8", "0");
        assertThat(matches("v < -2")).isEqualTo(1);
    }

    @Test
    void zeroHasBothSignsAndNanLeavesNoBounds() throws IOException {
        assertThat(bounds(ColumnType.DOUBLE, bits(0.0))).containsExactly("-0.0", "0.0", "0");
        assertThat(bounds(ColumnType.DOUBLE, bits(-0.0), bits(-2))).containsExactly("-2.0", "0.0", "0");
        assertThat(bounds(ColumnType.FLOAT, (long) Float.floatToIntBits(-2), (long) Float.floatToIntBits(-1)))
                .containsExactly("-2.0", "-1.0", "0");
        assertThat(bounds(ColumnType.DOUBLE, bits(1), bits(Double.NaN), bits(2)))
                .containsExactly(null, null, "0");
        assertThat(matches("v > 5")).isEqualTo(1);
    }

    @Test
    void textIsInUnsignedByteOrder() throws IOException {
        assertThat(bounds(ColumnType.TEXT, "z", "Ü", "a", "")).containsExactly("", "Ü", "0");
        assertThat(matches("v > 'zz'")).isEqualTo(1);
        assertThat(bounds(ColumnType.TEXT, "same start b", "same start é", "same start"))
                .containsExactly("same start", "same start é", "0");
    }

    @Test
    void longValuesGetShortBoundsThatAreValidText() throws IOException {
        assertThat(bounds(ColumnType.TEXT, "a".repeat(500))).containsExactly("a".repeat(64), "a".repeat(63) + "b", "0");
        assertThat(matches("v = repeat('a', 500)")).isEqualTo(1);
        assertThat(query(file, "select max(length(v)), max(v) from FILE")).containsExactly("500", "a".repeat(500));
        assertThat(bounds(ColumnType.TEXT, "€".repeat(50))).containsExactly("€".repeat(21), "€".repeat(20) + "₭", "0");
        assertThat(bounds(ColumnType.TEXT, "a" + "ÿ".repeat(50))).containsExactly("a" + "ÿ".repeat(31), "b", "0");
        byte[] highest = HexFormat.of().parseHex("ff".repeat(70));
        assertThat(bounds(ColumnType.BINARY, highest, null)).containsExactly(null, null, "1");
    }

    private static long bits(double value) {
        return Double.doubleToLongBits(value);
    }

    private List<String> bounds(ColumnType type, Object... values) throws IOException {
        Table.of(type, asList(values)).write(file);
        return query(file, "select stats_min_value, stats_max_value, stats_null_count from parquet_metadata(FILE)");
    }

    private int matches(String filter) {
        return query(file, "select 1 from FILE where " + filter).size();
    }
}
