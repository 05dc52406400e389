package dev.tranche.format.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.config.Compression;
import dev.tranche.config.CsvInput;
import dev.tranche.config.FileReading;
import dev.tranche.format.Expectation;
import dev.tranche.format.ReadRequest;
import dev.tranche.row.Batch;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.ValueText;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ParquetReaderTest {
    private Path file;

    @BeforeEach
    void name(@TempDir Path folder) {
        file = folder.resolve("rows.parquet");
    }

    /** Row after row, as text. An invalid value has an exclamation mark in front. */
    static List<String> values(Path file) {
        return values(ParquetReader.open(file));
    }

    private static List<String> values(ParquetReader reader) {
        var values = new ArrayList<String>();
        try (reader) {
            for (Batch batch = reader.next(); batch != null; batch = reader.next()) {
                for (int row = 0; row < batch.size(); row++) {
                    for (ColumnVector column : batch.columns()) {
                        String text = ValueText.of(column, row);
                        values.add(column.isNull(row) && text != null ? "!" + text : text);
                    }
                }
            }
        }
        return values;
    }

    private List<String> typeAndValues() {
        ParquetReader reader = ParquetReader.open(file);
        List<String> read = values(reader);
        read.add(0, reader.columns().get(0).type().toString());
        return read;
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            true                                        | boolean        | true
            (-128)::tinyint                             | tinyint        | -128
            (-32768)::smallint                          | smallint       | -32768
            (-2147483648)::integer                      | integer        | -2147483648
            9223372036854775807                         | bigint         | 9223372036854775807
            255::utinyint                               | smallint       | 255
            65535::usmallint                            | integer        | 65535
            4294967295::uinteger                        | bigint         | 4294967295
            18446744073709551615::ubigint               | decimal(20,0)  | 18446744073709551615
            (-1.5)::float                               | float          | -1.5
            'nan'::double                               | double         | NaN
            (-1.5)::decimal(4,2)                        | decimal(4,2)   | -1.50
            (-1.5)::decimal(18,3)                       | decimal(18,3)  | -1.500
            (-1.5)::decimal(30,10)                      | decimal(30,10) | -1.5000000000
            0::decimal(30,10)                           | decimal(30,10) | 0.0000000000
            date '0001-01-01'                           | date           | 0001-01-01
            date '-infinity'                            | date           | !-infinity
            timestamp 'infinity'                        | timestamp(6)   | !infinity
            timestamp_ms '1969-12-31 23:59:59.999'      | timestamp(3)   | 1969-12-31 23:59:59.999
            timestamp '2024-07-01 08:00:00'             | timestamp(6)   | 2024-07-01 08:00:00.000000
            timestamptz '2024-07-01 08:00:00+02'        | timestamptz(6) | 2024-07-01 06:00:00.000000+00:00
            timestamp_ns '1969-12-31 23:59:59.999999001'| timestamp(9)   | 1969-12-31 23:59:59.999999001
            time '08:00:00.25'                          | other          | 08:00:00.25
            time '24:00:00'                             | other          | 24:00:00
            interval '14 months 2 days 3.5 seconds'     | other          | P14M2DT3.500S
            uuid 'f0000000-0000-4000-8000-00000000000a' | other          | f0000000-0000-4000-8000-00000000000a
            '[1]'::json                                 | other          | [1]
            'Zürich 🙂'                                 | text           | Zürich 🙂
            from_hex('00ff')                            | binary         | 00ff
            """)
    void readsEachType(String literal, String type, String text) throws SQLException {
        for (String version : List.of("v1", "v2")) {
            DuckDb.write(file, "select unnest([" + literal + ", null])", ", parquet_version " + version);
            assertThat(typeAndValues()).containsExactly(type, text, null);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"uncompressed", "snappy", "gzip", "zstd", "lz4_raw"})
    void readsEachCodecAndEncodingAcrossRowGroups(String codec) throws SQLException {
        for (String version : List.of("v1", "v2")) {
            DuckDb.write(
                    file,
                    "select i, nullif(i % 9, 0), 'code ' || i % 5, md5(i::text), (i / 2)::double, null::text, (i % 3 - 1.5)::decimal(30,2) from range(9000) t(i)",
                    ", row_group_size 4096, compression " + codec + ", parquet_version " + version);
            assertThat(values(file)).hasSize(63_000).isEqualTo(DuckDb.query(file, "select columns(*)::text from FILE"));
        }
    }

    @Test
    void readsVersion2PagesAndRequiredColumns() throws IOException {
        var out = new ByteArrayOutputStream();
        out.write(FooterWriter.MAGIC);
        // Two values of a required column, so there are no levels.
        var page = new DataPageHeaderV2(2, 0, 2, Encoding.PLAIN, 0, 0).setIs_compressed(false);
        Util.writePageHeader(new PageHeader(PageType.DATA_PAGE_V2, 24, 24).setData_page_header_v2(page), out);
        out.write(ByteBuffer.allocate(24)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(1_000_000_001)
                .putInt(2_440_588)
                .putLong(0)
                .putInt(1_721_425)
                .array());
        long size = out.size() - 4L;
        var chunk = new ColumnMetaData(
                Type.INT96, List.of(Encoding.PLAIN), List.of("t"), CompressionCodec.SNAPPY, 2, size, size, 4);
        var element = new SchemaElement("t").setType(Type.INT96).setRepetition_type(FieldRepetitionType.REQUIRED);
        var footer = new FooterWriter(List.of(new StoredColumn(ColumnType.BINARY, element, 12)));
        footer.add(new RowGroup(List.of(new ColumnChunk(0).setMeta_data(chunk)), size, 2));
        footer.writeTo(out);
        Files.write(file, out.toByteArray());
        assertThat(typeAndValues())
                .containsExactly("timestamp(9)", "1970-01-01 00:00:01.000000001", "0001-12-31 00:00:00.000000000 BC");
    }

    @Test
    void valuesThatTheirTypeCannotHoldAreInvalid() throws IOException {
        assertThat(annotated(ColumnType.BINARY, ConvertedType.UTF8, new byte[] {'Z', (byte) 0xFC, 'r'}, "ü"))
                .containsExactly("text", "!Z\\xfcr", "ü");
        assertThat(annotated(ColumnType.INT32, ConvertedType.INT_8, 128L, -128L))
                .containsExactly("tinyint", "!128", "-128");
        assertThat(annotated(ColumnType.INT32, ConvertedType.DECIMAL, 1000L, -999L))
                .containsExactly("decimal(3,1)", "!100.0", "-99.9");
        assertThat(annotated(ColumnType.BINARY, ConvertedType.DECIMAL, new byte[] {4, 0}, new byte[] {-1}))
                .containsExactly("decimal(3,1)", "!102.4", "-0.1");
        assertThat(annotated(ColumnType.INT64, ConvertedType.TIMESTAMP_MILLIS, 1L << 60, 1L))
                .containsExactly("timestamptz(3)", "!+36536598-01-28T21:54:06.976Z", "1970-01-01 00:00:00.001+00:00");
    }

    private List<String> annotated(ColumnType type, ConvertedType annotation, Object... values) throws IOException {
        Footers.edit(
                Table.of(type, List.of(values)).write(file),
                footer -> footer.schema
                        .get(1)
                        .setConverted_type(annotation)
                        .setPrecision(3)
                        .setScale(1));
        return typeAndValues();
    }

    @Test
    void leavesOutIgnoredNestedColumns() throws SQLException {
        DuckDb.write(file, "select 1 a, [1, 2] tags, {x: 1, y: {z: 2}} point, 'b' b", "");
        ParquetReader reader = ParquetReader.open(new ReadRequest(
                file,
                FileReading.of(CsvInput.DEFAULT),
                new Expectation(List.of(), List.of("tags", "point"), false),
                ReadRequest.Trust.FOREIGN,
                null));
        assertThat(Column.names(reader.columns())).containsExactly("a", "b");
        assertThat(values(reader)).containsExactly("1", "b");
    }

    @Test
    void aFileWithoutRowsStillHasColumns() throws SQLException {
        DuckDb.write(file, "select 1 a where false", "");
        assertThat(typeAndValues()).containsExactly("integer");
    }

    @Test
    void longValuesEndABatchEarly() throws SQLException {
        DuckDb.write(file, "select i, repeat('x', 200000) from range(10) t(i)", "");
        try (var reader = ParquetReader.open(file)) {
            assertThat(reader.next().size()).isEqualTo(3);
            assertThat(reader.next().column(0).longAt(0)).isEqualTo(3);
        }
    }

    @Test
    void readsARowGroupLargerThanTheHeap() throws Exception {
        Table.ofRows(80_000)
                .with("v", ColumnType.TEXT, row -> row + "x".repeat(1000))
                .write(file, Compression.NONE, 1L << 30, 500);
        assertThat(DuckDb.query(file, "select total_compressed_size > 64e6 from parquet_metadata(FILE)"))
                .containsExactly("true");
        assertThat(SmallJvm.run("count", file)).isEqualTo("80000");
    }
}
