package dev.tranche.format.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tranche.format.Blanks;
import dev.tranche.format.table.Records;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.row.ByteSink;
import dev.tranche.row.ColumnVector;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a file into records and fields, in place. Lines end with LF, CRLF or CR, and a quote is special only in a field
 * that starts with one.
 *
 * <p>It is no library's parser because a loader needs a malformed record's own text, and to go on after it.
 */
final class CsvScanner implements Records {
    static final int MOST_FIELD_BYTES = 16 << 20;
    static final int MOST_RECORD_BYTES = 32 << 20;

    /** Doubling this comes to just over the longest record and its line end. */
    private static final int FIRST_BUFFER_BYTES = 128 * 1024 + 1;

    private static final int NEEDS_MORE = -1;
    private static final String IF_PLAIN =
            " If quotes are plain text in this file, set `quote: none` under source.csv.";

    private final CsvFile file;
    private final InputStream in;
    private final Syntax syntax;
    private final byte[] wholeSeparator;

    /** Its first byte. */
    private final int separator;

    private final int quote;
    private final int escape;
    private final byte[] nullText;

    /** Whether a field's end takes more to find than one byte. */
    private final boolean isIntricate;

    private final int mostFieldBytes;
    private final int mostRecordBytes;
    private final CharsetDecoder utf8 = UTF_8.newDecoder();
    private final CharBuffer discarded = CharBuffer.allocate(1024);

    private byte[] buffer = new byte[FIRST_BUFFER_BYTES];
    private int limit;
    private boolean ended;

    /** Held back until the bytes before it are used up, so that it is told with the right line. */
    private @Nullable IOException failure;

    /** Where each field starts and ends, with its quotes. */
    private final int[] starts = new int[MOST_FIELDS];

    private final int[] ends = new int[MOST_FIELDS];
    private boolean spaceFollowsSeparator;

    private int fieldCount;
    private int recordStart;
    private int recordEnd;
    private int nextStart;
    private long line;
    private long lastLine;
    private boolean textAfterQuote;
    private boolean ascii;
    private int width;

    CsvScanner(CsvFile file, Syntax syntax, int mostFieldBytes, int mostRecordBytes) {
        this.mostFieldBytes = mostFieldBytes;
        this.mostRecordBytes = mostRecordBytes;
        this.file = file;
        this.syntax = syntax;
        wholeSeparator = syntax.separatorBytes();
        separator = wholeSeparator.length == 0 ? Syntax.NONE : wholeSeparator[0];
        quote = syntax.quote();
        escape = syntax.escape();
        nullText = Objects.requireNonNullElse(syntax.nullText(), "").getBytes(UTF_8);
        isIntricate = wholeSeparator.length > 1 || escape != Syntax.NONE;
        try {
            in = file.open();
        } catch (IOException e) {
            throw file.failure(e, 1);
        }
    }

    /** Moves to the next record, if there is one. An empty line is a record of one empty field. */
    @Override
    public boolean next() {
        line = lastLine + 1;
        recordStart = nextStart;
        while (!(ended && recordStart == limit)) {
            if (scanRecord()) {
                if (!ascii) {
                    checkUtf8();
                }

                if (lastLine > line
                        && syntax.quoteIsAssumed()
                        && StrayQuotes.glueRows(rawText(), syntax.separator(), width)) {
                    throw file.refusal("lines " + line + " to " + lastLine
                            + " are whole rows, or else one row with a quoted line break." + IF_PLAIN
                            + " If they do quote, set `quote: '\"'`.");
                }
                return true;
            }
            readMore();
        }
        return false;
    }

    /** False if the record may go on beyond the buffer; it is then scanned again from its start. */
    private boolean scanRecord() {
        fieldCount = 0;
        lastLine = line;
        textAfterQuote = false;
        ascii = true;
        int at = recordStart;
        while (true) {
            int start = at;
            at = at < limit && buffer[at] == quote ? skipQuoted(at) : skipUnquoted(at);
            if (at == NEEDS_MORE) {
                return false;
            }
            if (fieldCount < MOST_FIELDS) {
                starts[fieldCount] = start;
                ends[fieldCount] = at;
            }
            fieldCount++;
            if (at == limit || buffer[at] != separator) {
                return endRecord(at);
            }
            at += wholeSeparator.length;
            at += spaceFollowsSeparator && at < limit && buffer[at] == ' ' ? 1 : 0;
        }
    }

    private boolean endRecord(int at) {
        if (at - recordStart > mostRecordBytes) {
            throw recordTooLong();
        }
        boolean carriageReturn = at < limit && buffer[at] == '\r';
        if (!ended && (carriageReturn ? at + 1 : at) == limit) {
            return false;
        }
        recordEnd = at;
        nextStart = Math.min(limit, carriageReturn && at + 1 < limit && buffer[at + 1] == '\n' ? at + 2 : at + 1);
        return true;
    }

    private int skipUnquoted(int start) {
        int at = isIntricate ? endOfIntricate(start) : endOfPlain(start);
        if (at - start > mostFieldBytes) {
            throw tooLong("a field", mostFieldBytes, "");
        }
        return at;
    }

    private int endOfPlain(int start) {
        byte[] bytes = buffer;
        int at = start;
        for (; at < limit; at++) {
            byte next = bytes[at];
            if (next == separator) {
                break;
            }
            if (next <= '\r') {
                if (next == '\n' || next == '\r') {
                    break;
                }
                ascii &= next >= 0;
            }
        }
        return at;
    }

    /** What the buffer's end cuts in two ends no field, so the record is scanned again with more. */
    private int endOfIntricate(int start) {
        int at = start;
        for (; at < limit && buffer[at] != '\n' && buffer[at] != '\r' && !isSeparatorAt(at); at++) {
            if (buffer[at] == escape && at + 1 < limit) {
                at += buffer[at + 1] == '\r' && at + 2 < limit && buffer[at + 2] == '\n' ? 2 : 1;
                lastLine += buffer[at] == '\n' || buffer[at] == '\r' ? 1 : 0;
            }
            ascii &= buffer[at] >= 0;
        }
        return at;
    }

    private boolean isSeparatorAt(int at) {
        int end = at + wholeSeparator.length;
        return buffer[at] == separator
                && end <= limit
                && Arrays.equals(buffer, at, end, wholeSeparator, 0, wholeSeparator.length);
    }

    private int skipQuoted(int start) {
        long openingLine = lastLine;
        int length = 0;
        for (int at = start + 1; at < limit; at++) {
            byte next = buffer[at];
            if (next == escape && at + 1 < limit) {
                next = buffer[++at];
            } else if (next == quote && (++at == limit || buffer[at] != quote)) {
                return afterClosingQuote(at, openingLine);
            }
            if (next == '\r' || (next == '\n' && buffer[at - 1] != '\r')) {
                lastLine++;
            }
            ascii &= next >= 0;
            if (++length > mostFieldBytes) {
                throw tooLong("a field", mostFieldBytes, " Is the quote on line " + openingLine + " never closed?");
            }
        }
        if (ended) {
            throw file.refusal("the quote that opens on line " + openingLine + " is never closed. Close it, or if the"
                    + " file was cut off, send it again." + IF_PLAIN);
        }
        return NEEDS_MORE;
    }

    private int afterClosingQuote(int at, long openingLine) {
        int end = skipUnquoted(at);
        if (end > at) {
            // The lines between are most likely good rows, which must not vanish into a single reject.
            if (lastLine > openingLine) {
                throw file.refusal("the quote that opens on line " + openingLine + " is never closed: the next one, on"
                        + " line " + lastLine
                        + ", has text after it. Close it, and double any quote inside it or set source.csv.escape."
                        + IF_PLAIN);
            }
            textAfterQuote = true;
        }
        return end;
    }

    private void readMore() {
        if (failure != null) {
            throw file.failure(failure, lineAt(limit));
        }
        int kept = limit - recordStart;
        if (kept > mostRecordBytes + 1) {
            throw recordTooLong();
        }
        byte[] old = buffer;
        buffer = kept == old.length ? new byte[2 * kept] : old;
        System.arraycopy(old, recordStart, buffer, 0, kept);
        recordStart = 0;
        limit = kept;
        try {
            while (!ended && limit < buffer.length) {
                int count = in.read(buffer, limit, Math.min(FIRST_BUFFER_BYTES, buffer.length - limit));
                ended = count < 0;
                limit += Math.max(0, count);
            }
        } catch (IOException e) {
            failure = e;
        }
    }

    private void checkUtf8() {
        ByteBuffer bytes = ByteBuffer.wrap(buffer, recordStart, length());
        CoderResult result;
        do {
            result = utf8.reset().decode(bytes, discarded.clear(), true);
        } while (result.isOverflow());
        if (result.isError()) {
            throw file.wrongEncoding(lineAt(bytes.position()));
        }
    }

    private long lineAt(int position) {
        long found = line;
        for (int at = recordStart; at < position; at++) {
            if (buffer[at] == '\r' || (buffer[at] == '\n' && (at == recordStart || buffer[at - 1] != '\r'))) {
                found++;
            }
        }
        return found;
    }

    private DataRefusedException recordTooLong() {
        return tooLong("a record", mostRecordBytes, "");
    }

    private DataRefusedException tooLong(String what, int mostBytes, String hint) {
        return file.refusal(
                "line " + line + " has " + what + " over the limit of " + (mostBytes >> 20) + " MiB." + hint);
    }

    /** If the header is written {@code a, b, c}, the space is part of the separator in the rows too. */
    @Override
    public void learnFromHeader() {
        spaceFollowsSeparator = fieldCount > 1
                && IntStream.range(1, Math.min(fieldCount, MOST_FIELDS))
                        .allMatch(field -> length(field) > 0 && buffer[starts[field]] == ' ');
    }

    @Override
    public void expectWidth(int fields) {
        width = fields;
    }

    @Override
    public boolean hasSemicolons() {
        return separator == ';';
    }

    byte[] buffer() {
        return buffer;
    }

    int recordStart() {
        return recordStart;
    }

    boolean isAscii() {
        return ascii;
    }

    @Override
    public @Nullable String fault() {
        if (!textAfterQuote) {
            return null;
        }
        return "has text after a closing quote"
                + (escape == Syntax.NONE && rawText().contains("\\\"") ? "; for \\\" set source.csv.escape" : "");
    }

    @Override
    public void addValue(int field, ColumnVector out) {
        int length = length(field);
        if (length == 0 ? !syntax.emptyIsText() : isNullText(field, length)) {
            out.addNull();
        } else {
            copy(field, out.nextValue());
            out.endValue();
        }
    }

    /** Empty text is written in quotes, and any other spelling of NULL without. */
    private boolean isNullText(int field, int length) {
        return nullText.length > 0
                ? length == nullText.length && is(field, nullText)
                : length == 2 && syntax.nullText() != null && buffer[starts[field]] == quote;
    }

    @Override
    public long line() {
        return line;
    }

    @Override
    public int fieldCount() {
        return fieldCount;
    }

    boolean hasTextAfterQuote() {
        return textAfterQuote;
    }

    @Override
    public int length() {
        return recordEnd - recordStart;
    }

    @Override
    public String rawText() {
        return new String(buffer, recordStart, length(), UTF_8);
    }

    /** In bytes, with any quotes. */
    @Override
    public int length(int field) {
        return ends[field] - starts[field];
    }

    /** Whether the field is just these bytes, with no quotes round them. */
    boolean is(int field, byte[] text) {
        return Arrays.equals(buffer, starts[field], ends[field], text, 0, text.length);
    }

    /** The first byte inside any quotes, or 0 if the field has none at all. */
    @Override
    public byte firstByte(int field) {
        return length(field) == 0 ? 0 : buffer[starts[field] + (buffer[starts[field]] == quote ? 1 : 0)];
    }

    /** Whether the record holds nothing but separators and unquoted blanks. */
    @Override
    public boolean isBlank() {
        for (int at = recordStart; at < recordEnd; at++) {
            if (isSeparatorAt(at)) {
                at += wholeSeparator.length - 1;
            } else if (buffer[at] != ' ' && buffer[at] != '\t') {
                return false;
            }
        }
        return true;
    }

    @Override
    public String stripped(int field) {
        var text = new ByteSink(length(field));
        copy(field, text);
        return Blanks.strip(text.toString());
    }

    /** Appends the field's value, without its quoting. */
    void copy(int field, ByteSink out) {
        int from = starts[field];
        int end = ends[field];
        if (escape != Syntax.NONE) {
            copyUnescaped(from, end, out);
            return;
        }
        if (from < end && buffer[from] == quote) {
            end--;
            for (int at = ++from; at < end; at++) {
                if (buffer[at] == quote) {
                    // The next stretch starts with the second quote of the pair.
                    out.put(buffer, from, at - from);
                    from = ++at;
                }
            }
        }
        out.put(buffer, from, end - from);
    }

    private void copyUnescaped(int from, int end, ByteSink out) {
        int quotes = from < end && buffer[from] == quote ? 1 : 0;
        for (int at = from + quotes; at < end - quotes; at++) {
            int plain = buffer[at] == escape && at + 1 < end - quotes ? syntax.unescaped(buffer[at + 1]) : Syntax.NONE;
            out.put(plain == Syntax.NONE ? buffer[at] : plain);
            at += plain != Syntax.NONE || (quotes > 0 && buffer[at] == quote) ? 1 : 0;
        }
    }

    @Override
    public void close() {
        try {
            in.close();
        } catch (IOException e) {
            throw file.failure(e, line);
        }
    }
}
