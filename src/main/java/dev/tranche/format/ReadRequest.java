package dev.tranche.format;

import dev.tranche.config.CsvInput;
import dev.tranche.config.FileReading;
import dev.tranche.problem.DataRefusedException;
import java.nio.file.Path;
import java.util.Collection;

/** One file to read, with all that a reader may need to know of the job. */
public record ReadRequest(Path file, FileReading options, Expectation expected, Trust trust, Scratch scratch) {
    /** How far the reader takes the file as it is. */
    public enum Trust {
        /** Anyone may have written it, so what looks like a slip is checked. */
        FOREIGN,
        /** Tranche wrote it. */
        OWN,
        /** Another reader of it is looking ahead, and does the checking itself. */
        LOOK_AHEAD
    }

    /** For a file that is read outside a job's source. */
    public static ReadRequest of(Path file, CsvInput options, Collection<String> expectedColumns) {
        return new ReadRequest(
                file, FileReading.of(options), Expectation.of(expectedColumns), Trust.FOREIGN, Scratch.none());
    }

    public CsvInput csv() {
        return options.csv();
    }

    public ReadRequest forEntry(Path unpacked) {
        return new ReadRequest(unpacked, options, expected, trust, scratch);
    }

    /** The same rows again, from the start. */
    FileRows lookAhead() {
        return InputFiles.open(new ReadRequest(file, options, expected, Trust.LOOK_AHEAD, scratch));
    }

    public DataRefusedException refusal(String cause) {
        return new DataRefusedException("Cannot read " + file + ": " + cause);
    }
}
