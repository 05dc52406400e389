package dev.tranche.format.parquet;

import static dev.tranche.format.parquet.ParquetReaderTest.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tranche.config.Compression;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.row.ColumnType;
import dev.tranche.row.Words;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.parquet.format.AesGcmV1;
import org.apache.parquet.format.EncryptionAlgorithm;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Util;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ParquetRefusalTest {
    private Path file;

    @BeforeEach
    void name(@TempDir Path folder) {
        file = folder.resolve("rows.parquet");
    }

    private void assertRefused(String cause) {
        assertThatThrownBy(() -> values(file))
                .isInstanceOf(DataRefusedException.class)
                .hasMessageContainingAll(file.toString(), cause);
    }

    @ParameterizedTest
    @CsvSource({
        "'',is empty",
        "id;name,not a Parquet file",
        "PAR1,cut off",
        "PARE0000PARE,encrypted",
        "PAR1zzzzPAR1,corrupt"
    })
    void refusesWhatIsNoWholeParquetFile(String content, String cause) throws IOException {
        Files.writeString(file, content);
        assertRefused(cause);
    }

    @Test
    void refusesEncryptedColumnsUnderAPlainFooter() throws IOException {
        Footers.edit(
                Table.mixed(5).write(file),
                footer -> footer.setEncryption_algorithm(EncryptionAlgorithm.AES_GCM_V1(new AesGcmV1())));
        assertRefused("encrypted");
    }

    @Test
    void refusesAnUnsupportedCodec() throws SQLException {
        DuckDb.write(file, "select 1", ", compression brotli");
        assertRefused("BROTLI");
    }

    @Test
    void refusesTooManyColumns() throws IOException {
        Table table = Table.ofRows(1);
        IntStream.range(0, 4096).forEach(i -> table.with("c" + i, ColumnType.INT32, row -> 1L));
        assertThat(values(table.write(file))).hasSize(4096);
        table.with("last", ColumnType.INT32, row -> 1L).write(file);
        assertRefused("more than 4096 columns");
    }

    @Test
    void refusesCountsThatDisagree() throws IOException {
        Footers.edit(Table.mixed(5).write(file), footer -> footer.row_groups.clear());
        assertRefused("do not add up");
        Footers.edit(
                Table.mixed(5).write(file), footer -> footer.row_groups.get(0).setNum_rows(4));
        assertRefused("does not match column id");
    }

    @Test
    void refusesAHugePageWithoutAllocatingIt() throws IOException {
        Footers.edit(
                Table.mixed(50).write(file),
                footer -> footer.row_groups.get(0).columns.get(0).meta_data.setTotal_uncompressed_size(1L << 40));
        var header = new ByteArrayOutputStream();
        Util.writePageHeader(new PageHeader(PageType.DATA_PAGE, Integer.MAX_VALUE, 10), header);
        Files.write(
                file,
                ByteBuffer.wrap(Files.readAllBytes(file))
                        .put(4, header.toByteArray())
                        .array());
        assertRefused("a page of over 256 MiB");
    }

    @Test
    void verifiesChecksums() throws IOException {
        byte[] bytes = Files.readAllBytes(Table.mixed(50).write(file, Compression.NONE, Table.MEMORY, 50));
        bytes[100]++;
        Files.write(file, bytes);
        assertRefused("column id fails its checksum");
    }

    @Test
    void damageAnywhereIsRefusedOrHarmless() throws IOException {
        List<String> whole = values(Table.mixed(40).write(file));
        byte[] bytes = Files.readAllBytes(file);
        int footerAt = bytes.length - 8 - Words.intAt(bytes, bytes.length - 8);
        for (int at = 0; at < bytes.length; at++) {
            byte[] damaged = bytes.clone();
            damaged[at] ^= (byte) 0xFF;
            Files.write(file, damaged);
            try {
                List<String> read = values(file);
                // A footer has no checksum, so damage there can turn text into binary, say.
                if (at < footerAt) {
                    assertThat(read).as("byte %d", at).isEqualTo(whole);
                }
            } catch (DataRefusedException e) {
                assertThat(e).hasMessageContaining(file.toString());
            }
        }
    }

    @Test
    void aMissingFileIsAFailureRatherThanBadData() {
        assertThatThrownBy(() -> ParquetReader.open(file))
                .isInstanceOf(OperationFailedException.class)
                .hasMessageContaining("NoSuchFile");
    }
}
