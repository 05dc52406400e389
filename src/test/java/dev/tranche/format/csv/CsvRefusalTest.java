package dev.tranche.format.csv;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.tranche.config.CsvInput;
import dev.tranche.problem.DataRefusedException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class CsvRefusalTest {
    private static final String[] EXPECTED = {"k", "s"};
    private static final String[] NONE = {};

    private static void assertRefused(ThrowingCallable reading, String... words) {
        assertThatThrownBy(reading)
                .isInstanceOf(DataRefusedException.class)
                .hasMessageContaining(".csv: ")
                .hasMessageContainingAll(words);
    }

    static List<Arguments> refusals() {
        return List.of(
                arguments("", EXPECTED, "it is empty"),
                arguments("\uFEFF\r\n\r\n", NONE, "it is empty"),
                arguments("1,x\n2,y\n", EXPECTED, "no header was found in its first 100 lines"),
                arguments("1,s\n2,y\n", NONE, "line 1 has numbers or dates where the column names should be"),
                arguments("title\n".repeat(100) + "k,s\n1,x\n", EXPECTED, "no header was found in its first 100"),
                arguments("1,x\nk,s\n2,y\n", EXPECTED, "line 1 looks like data, but stands above the header on line 2"),
                arguments("1,\nk,s\n2,y\n", EXPECTED, "line 1 looks like data"),
                arguments("Ann Lee\ns\nBo\n", EXPECTED, "line 1 looks like data"),
                arguments("k,s,k\n1,x,2\n", EXPECTED, "has the column `k` twice"),
                arguments("k,s, K\n1,x,2\n", EXPECTED, "has the column `K` twice"),
                arguments("a,b;c\nd,e;f\n", NONE, "may be `,` or `;`. Set source.csv.delimiter"),
                arguments("name\nLee; Ann\nKim; Bo\n", NONE, "source.csv.delimiter"),
                arguments("k,s\n1,x\n2,\"y\n3,z\n", EXPECTED, "the quote that opens on line 3 is never closed"),
                arguments("k,s\n1,\"x\"\"", EXPECTED, "the quote that opens on line 2 is never closed"),
                arguments("k,s\n1,\"x\n2,y\n3,\"z\"\n", EXPECTED, "the quote that opens on line 2 is never closed"),
                arguments("PK\3\4sheet", EXPECTED, "cut off or corrupt"));
    }

    @ParameterizedTest
    @MethodSource("refusals")
    void namesTheCause(String text, String[] expected, String cause) {
        assertRefused(() -> Contents.of(text, expected), cause);
    }

    @Test
    void refusesBytesOutsideTheEncodingWithTheirLine() {
        byte[] bytes = ("k,s\n" + "1,x\n".repeat(50_000) + "2,\"a\n\u0081\"\n").getBytes(ISO_8859_1);
        assertRefused(() -> Contents.of(bytes, CsvInput.DEFAULT), "line 50003 is not UTF-8", "source.csv.encoding");
        var western = new CsvInput(
                null,
                Charset.forName("windows-1252"),
                null,
                null,
                null,
                null,
                null,
                CsvInput.Layout.USUAL,
                CsvInput.Words.NONE);
        assertRefused(() -> Contents.of(bytes, western), "line 50003 is not windows-1252");
        assertRefused(() -> Contents.of("k,s\n1,x\n".getBytes(UTF_16LE), CsvInput.DEFAULT), "source.csv.encoding");
    }

    private static byte[] gzip(String... members) throws IOException {
        var bytes = new ByteArrayOutputStream();
        for (String member : members) {
            try (var out = new GZIPOutputStream(bytes)) {
                out.write(member.getBytes(UTF_8));
            }
        }
        return bytes.toByteArray();
    }

    @Test
    void refusesAGzipThatIsCutOffInsideAnyMember() throws IOException {
        byte[] whole = gzip("k,s\n1,x\n", "2,y\n");
        int firstMember = gzip("k,s\n1,x\n").length;
        assertThat(Contents.of(whole, CsvInput.DEFAULT, EXPECTED).rows()).hasSize(2);
        for (int length = 2; length < whole.length; length++) {
            byte[] cut = Arrays.copyOf(whole, length);
            if (length != firstMember) {
                assertRefused(() -> Contents.of(cut, CsvInput.DEFAULT, EXPECTED), "its gzip data is", "at line");
            }
        }
    }

    @Test
    void refusesAGzipWithAWrongChecksum() throws IOException {
        byte[] bytes = gzip("k,s\n1,x\n");
        bytes[bytes.length - 6] ^= 1;
        assertRefused(() -> Contents.of(bytes, CsvInput.DEFAULT, EXPECTED), "corrupt", "at line 3");
    }

    @Test
    void limitsFieldsAndRecords() throws IOException {
        String longest = "x".repeat(CsvScanner.MOST_FIELD_BYTES);
        String fullRecord = longest + "," + longest.substring(1);
        assertThat(Contents.of("k,s\n" + fullRecord + "\r\n1,x", EXPECTED).lines())
                .containsExactly(2L, 3L);
        assertRefused(() -> Contents.of("k,s\n" + fullRecord + "x\n", EXPECTED), "line 2 has a record", "32 MiB");
        assertRefused(() -> Contents.of("k,s\n1,x" + longest, EXPECTED), "line 2 has a field", "16 MiB");
        assertRefused(() -> Contents.of("k,s\n1,\"\n" + longest, EXPECTED), "16 MiB", "quote on line 2");
    }

    @Test
    void limitsColumns() throws IOException {
        String header = IntStream.range(0, 4096).mapToObj(i -> "c" + i).collect(joining(","));
        Contents read = Contents.of(header + "\n" + "1,".repeat(4095) + "2\n" + "1,".repeat(5000), "c0");
        assertThat(read.rows())
                .singleElement()
                .satisfies(row -> assertThat(row).hasSize(4096).endsWith("2"));
        assertThat(read.badLines().get(0).reason()).startsWith("has 5001 fields");
        assertRefused(() -> Contents.of(header + ",more\n", "c0"), "4097 columns, over the limit of 4096");
    }
}
