package dev.tranche.format;

import dev.tranche.config.CsvInput;
import dev.tranche.config.FileReading.Format;
import dev.tranche.format.csv.CsvReader;
import dev.tranche.format.csv.TextLines;
import dev.tranche.format.parquet.ParquetReader;
import dev.tranche.format.table.FixedWidth;
import dev.tranche.format.xlsx.XlsxReader;
import dev.tranche.problem.OperationFailedException;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;

/** Opens an input file by what it holds, whatever its name. */
public final class InputFiles {
    private static final String GZIP = "1f8b";
    private static final String OLD_EXCEL = "d0cf11e0";
    private static final Pattern ZIP = Pattern.compile("504b(0304|0506).*");
    private static final Pattern PARQUET = Pattern.compile("504152(31|45).*");
    private static final Pattern JSON = Pattern.compile("(?:\\s++|(?://|#).*+)*+\\[?\\s*+\\{\\s*+[\"}]");

    private InputFiles() {}

    /** For a file outside a job's source. Its header must have one of the expected columns, if any are given. */
    public static FileRows open(Path file, CsvInput options, Collection<String> expectedColumns) {
        return open(ReadRequest.of(file, options, expectedColumns));
    }

    public static FileRows open(ReadRequest request) {
        if (isZip(request.file()) && !Archive.isWorkbook(request)) {
            return new ZipReader(request);
        }
        Format format = formatOf(request);
        return switch (format) {
            case CSV -> CsvReader.open(request);
            case PARQUET -> ParquetReader.open(request);
            case JSONL -> JsonLinesReader.open(request);
            case XLSX -> XlsxReader.open(request);
            case FIXED -> FixedWidth.open(request);
        };
    }

    private static Format formatOf(ReadRequest request) {
        byte[] start = firstBytes(request.file());
        String magic = HexFormat.of().formatHex(start);
        if (magic.startsWith(OLD_EXCEL)) {
            throw request.refusal(
                    "it is an old .xls workbook, or one with a password. Save it as .xlsx without one, or as CSV (UTF-8).");
        }
        // Headers such as PAR1,PAR2 and PARENT begin with the same letters as Parquet, but go on as text.
        Format binary = ZIP.matcher(magic).matches()
                ? Format.XLSX
                : PARQUET.matcher(magic).matches() && !isText(start) ? Format.PARQUET : null;
        String text = binary == null ? TextLines.beginning(request) : "";
        Format given = request.options().format();
        if (given != Format.PARQUET && given != Format.XLSX) {
            TextLines.refuseWideCharacters(request, text);
        }
        if (given == null) {
            return binary != null ? binary : JSON.matcher(text).lookingAt() ? Format.JSONL : Format.CSV;
        }
        if (given != binary && (binary != null || given == Format.XLSX)) {
            throw request.refusal("source.format is " + name(given) + ", but the file is "
                    + (binary == null ? "no workbook" : name(binary)) + ".");
        }
        return given;
    }

    private static String name(Format format) {
        return format.name().toLowerCase(Locale.ROOT);
    }

    static boolean isZip(Path file) {
        return ZIP.matcher(HexFormat.of().formatHex(firstBytes(file))).matches();
    }

    public static boolean isGzip(Path file) {
        return HexFormat.of().formatHex(firstBytes(file)).startsWith(GZIP);
    }

    /** Whether it is text that stops within a line. The readers of the other kinds find a cut by themselves. */
    public static boolean lacksLineEnd(Path file) {
        try (var in = new RandomAccessFile(file.toFile(), "r")) {
            if (in.length() < 4) {
                return in.length() > 0;
            }
            byte[] end = new byte[4];
            in.seek(in.length() - end.length);
            in.readFully(end);
            // In UTF-16 a zero byte may follow the line end.
            return !isGzip(file)
                    && !isZip(file)
                    && !new String(end, StandardCharsets.ISO_8859_1).matches("(?s)PAR1|.*[\r\n]\\x00?");
        } catch (IOException | OperationFailedException unreadable) {
            // Its run will say so.
            return false;
        }
    }

    /** The file's bytes, after any gzip. */
    public static InputStream content(Path file) throws IOException {
        boolean gzip = isGzip(file);
        InputStream in = Files.newInputStream(file);
        try {
            return gzip ? new GZIPInputStream(in, 64 * 1024) : in;
        } catch (IOException e) {
            in.close();
            throw e;
        }
    }

    private static boolean isText(byte[] bytes) {
        for (byte value : bytes) {
            if (value >= 0 && value < ' ' && value != '\t' && value != '\n' && value != '\r') {
                return false;
            }
        }
        return true;
    }

    private static byte[] firstBytes(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            return in.readNBytes(64);
        } catch (IOException e) {
            throw OperationFailedException.cannot("read " + file, e);
        }
    }
}
