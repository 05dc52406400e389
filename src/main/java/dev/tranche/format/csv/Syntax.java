package dev.tranche.format.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tranche.config.CsvInput;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The marks of a CSV file.
 *
 * @param separator empty where a line is one field
 * @param quote {@link #NONE} where quotes are plain text, as {@code escape} is where there is none
 * @param quoteIsAssumed whether nothing says that the file quotes at all
 */
record Syntax(
        String separator,
        int quote,
        int escape,
        boolean quoteIsAssumed,
        @Nullable String nullText,
        boolean emptyIsText) {
    /** No byte has this value. */
    static final int NONE = 0x100;

    static final Syntax LINES = new Syntax("", NONE, NONE, false, null, false);

    static Syntax usual(char separator) {
        return new Syntax(String.valueOf(separator), '"', NONE, false, null, false);
    }

    static Syntax of(String separator, CsvInput options, boolean isOwnFile) {
        CsvInput.Layout layout = options.layout();
        return new Syntax(
                separator,
                mark(Objects.requireNonNullElse(layout.quote(), '"')),
                mark(layout.escape()),
                layout.quote() == null && !isOwnFile,
                options.nullText(),
                layout.emptyIsText());
    }

    private static int mark(char given) {
        return given == CsvInput.Layout.NONE ? NONE : given;
    }

    byte[] separatorBytes() {
        return separator.getBytes(UTF_8);
    }

    String shownSeparator() {
        return separator.equals("\t") ? "a tab" : "`" + separator + "`";
    }

    /**
     * What an escape and the byte after it stand for, or {@link #NONE} if they stand for themselves. Writers that
     * quote leave the backslash of {@code C:\new} alone; those that do not, spell a line break so.
     */
    int unescaped(byte next) {
        if (next == escape
                || next == quote
                || next == '"'
                || next == '\n'
                || next == '\r'
                || (!separator.isEmpty() && next == separatorBytes()[0])) {
            return next;
        }
        int control = quote == NONE ? "nrt0bf".indexOf(next) : -1;
        return control < 0 ? NONE : "\n\r\t\0\b\f".charAt(control);
    }
}
