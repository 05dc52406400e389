package dev.tranche.format;

import dev.tranche.problem.DataRefusedException;
import java.nio.file.Path;
import java.util.function.Consumer;

/** The ways that files write one kind of value. */
interface Spelling {
    /** No one groups or localises a value this long, and regular expressions would run out of stack on it. */
    int LONGEST = 400;

    /** Only saves time: true if the value, which is not empty, surely needs neither change nor notice. */
    boolean isPlain(byte[] text, int start, int end);

    /** The value in Tranche's spelling, or as it was if it is not recognised or is reported as a misfit. */
    String respell(Cell cell, Consumer<String> misfit);

    /**
     * A value, without the blanks round it, and where it stands.
     *
     * @param unit what {@code position} counts: lines or rows
     */
    record Cell(Path file, String unit, long position, String column, String text) {
        DataRefusedException refusal(String cause) {
            return new DataRefusedException("Cannot read " + file + ": " + describe() + " " + cause);
        }

        String describe() {
            return "`" + text + "` (" + unit + " " + position + ", column " + column + ")";
        }
    }

    static int skipDigits(byte[] text, int from, int end) {
        int at = from;
        while (at < end && text[at] >= '0' && text[at] <= '9') {
            at++;
        }
        return at;
    }
}
