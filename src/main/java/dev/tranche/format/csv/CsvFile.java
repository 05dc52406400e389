package dev.tranche.format.csv;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tranche.format.InputFiles;
import dev.tranche.format.ReadRequest;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.problem.TrancheException;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Objects;
import java.util.zip.ZipException;

/** A CSV file as a source of UTF-8, which can be read from its start many times. */
record CsvFile(Path path, boolean gzip, Charset encoding) {
    static CsvFile of(ReadRequest request) {
        return new CsvFile(
                request.file(),
                InputFiles.isGzip(request.file()),
                Objects.requireNonNullElse(request.csv().encoding(), UTF_8));
    }

    /** A byte-order mark overrules the encoding, and is left out. UTF-8 is not checked here, but by the scanner. */
    InputStream open() throws IOException {
        InputStream stored = Files.newInputStream(path);
        try {
            var in = new PushbackInputStream(gzip ? new WholeGzip(stored, path) : stored, 3);
            byte[] start = in.readNBytes(3);
            String mark = HexFormat.of().formatHex(start);
            if (mark.equals("efbbbf")) {
                return in;
            }
            in.unread(start);
            Charset charset = mark.startsWith("fffe") || mark.startsWith("feff") ? UTF_16 : encoding;
            return charset.equals(UTF_8) ? in : new Utf8Transcoder(in, charset);
        } catch (IOException e) {
            stored.close();
            throw e;
        }
    }

    DataRefusedException refusal(String cause) {
        return new DataRefusedException("Cannot read " + path + ": " + cause);
    }

    DataRefusedException wrongEncoding(long line) {
        return refusal("line " + line + " is not " + encoding.name() + " text. Save the file as UTF-8, or set"
                + " source.csv.encoding to its encoding, such as windows-1252 or UTF-16LE.");
    }

    TrancheException failure(IOException cause, long line) {
        if (cause instanceof CharacterCodingException) {
            return wrongEncoding(line);
        }
        if (cause instanceof EOFException || cause instanceof ZipException) {
            String damage = cause instanceof EOFException ? "cut off" : "corrupt (" + cause.getMessage() + ")";
            return refusal("its gzip data is " + damage + " at line " + line + ". Write or send it again.");
        }
        return OperationFailedException.cannot("read " + path, cause);
    }
}
