package dev.tranche.format;

import dev.tranche.config.CsvInput;
import dev.tranche.format.csv.CsvReader;
import dev.tranche.format.parquet.ParquetReader;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.problem.OperationFailedException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HexFormat;
import java.util.function.Predicate;
import java.util.zip.GZIPInputStream;

/** Opens an input file by what it holds, whatever its name. */
public final class InputFiles {
    private static final String GZIP = "1f8b";
    private static final String ZIP = "504b0304";
    private static final String OLD_EXCEL = "d0cf11e0";
    private static final String PARQUET = "50415231";
    private static final String ENCRYPTED_PARQUET = "50415245";

    private InputFiles() {}

    /**
     * Reads CSV, gzipped CSV or Parquet.
     *
     * @param expectedColumns names that help to find a CSV file's header, which must have one of them; may be empty
     * @param ignored the nested Parquet columns that may be left out
     */
    public static FileRows open(
            Path file, CsvInput options, Collection<String> expectedColumns, Predicate<String> ignored) {
        byte[] start = firstBytes(file);
        String magic = HexFormat.of().formatHex(start);
        if (magic.startsWith(ZIP) || magic.startsWith(OLD_EXCEL)) {
            throw new DataRefusedException("Cannot read " + file
                    + ": it is a spreadsheet workbook or a zip archive. Unpack it, or save it as CSV (UTF-8).");
        }
        // Headers such as PAR1,PAR2 and PARENT begin with the same letters, but go on as text.
        if ((magic.startsWith(PARQUET) || magic.startsWith(ENCRYPTED_PARQUET)) && !isText(start)) {
            return ParquetReader.open(file, options, ignored);
        }
        return CsvReader.open(file, magic.startsWith(GZIP), options, expectedColumns);
    }

    /** The file's bytes, after any gzip. */
    public static InputStream content(Path file) throws IOException {
        boolean gzip = HexFormat.of().formatHex(firstBytes(file)).startsWith(GZIP);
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
