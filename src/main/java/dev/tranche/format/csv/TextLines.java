package dev.tranche.format.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tranche.format.ReadRequest;
import java.io.IOException;
import java.io.InputStream;

/** A text file's lines as UTF-8, with the encodings, line ends, gzip and limits that CSV has. */
public final class TextLines implements AutoCloseable {
    private final CsvScanner scanner;
    private final int skipped;

    public TextLines(ReadRequest request) {
        scanner = new CsvScanner(
                CsvFile.of(request), Syntax.LINES, CsvScanner.MOST_RECORD_BYTES, CsvScanner.MOST_RECORD_BYTES);
        skipped = request.options().skipLines();
    }

    /** Enough of the text to tell its format. Empty if it cannot be read, which its reader will explain. */
    public static String beginning(ReadRequest request) {
        try (InputStream in = CsvFile.of(request).open()) {
            return String.join(
                    "\n",
                    new String(in.readNBytes(4096), UTF_8)
                            .lines()
                            .skip(request.options().skipLines())
                            .toList());
        } catch (IOException unreadable) {
            return "";
        }
    }

    /** UTF-16 with no byte-order mark passes for UTF-8, with a zero after each letter. */
    public static void refuseWideCharacters(ReadRequest request, String beginning) {
        if (beginning.lines().limit(1).anyMatch(line -> line.length() > 1 && line.indexOf('\0') >= 0)) {
            throw CsvFile.of(request).wrongEncoding(1);
        }
    }

    /** Passes over {@code source.skip-lines}. */
    public boolean next() {
        while (scanner.next()) {
            if (scanner.line() > skipped) {
                return true;
            }
        }
        return false;
    }

    public long line() {
        return scanner.line();
    }

    /** Holds the line until the next one is read. */
    public byte[] bytes() {
        return scanner.buffer();
    }

    public int start() {
        return scanner.recordStart();
    }

    public int length() {
        return scanner.length();
    }

    public boolean isAscii() {
        return scanner.isAscii();
    }

    public boolean isBlank() {
        return scanner.isBlank();
    }

    public String text() {
        return scanner.rawText();
    }

    @Override
    public void close() {
        scanner.close();
    }
}
