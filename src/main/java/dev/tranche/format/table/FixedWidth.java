package dev.tranche.format.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tranche.config.FileReading.FixedField;
import dev.tranche.config.TrailerPattern;
import dev.tranche.format.Blanks;
import dev.tranche.format.FileRows;
import dev.tranche.format.ReadRequest;
import dev.tranche.format.RecordReader;
import dev.tranche.format.csv.TextLines;
import dev.tranche.row.ColumnVector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Lines whose fields lie at fixed places, padded with spaces. Nothing in a line shows that it is cut short or shifted,
 * so each is held to the length that the file's first lines agree on.
 */
public final class FixedWidth implements Records {
    private static final int LINES_SAMPLED = 200;

    /**
     * What the first lines show.
     *
     * @param length in characters; 0 where they differ, as when their last blanks are left off
     * @param least the shortest line that is taken as whole
     * @param countsBytes whether the writer may have padded to {@code length} bytes
     */
    private record Ruler(int length, int least, int most, boolean countsBytes) {}

    private final TextLines lines;
    private final FixedField[] fields;
    private final Ruler ruler;
    private final byte[] nullText;
    private final boolean emptyIsText;
    private final int[] starts;
    private final int[] ends;
    private int characters;
    private boolean metFirst;

    private FixedWidth(ReadRequest request) {
        fields = request.options().fixed().toArray(FixedField[]::new);
        starts = new int[fields.length];
        ends = new int[fields.length];
        nullText = Objects.requireNonNullElse(request.csv().nullText(), "").getBytes(UTF_8);
        emptyIsText = request.csv().layout().emptyIsText();
        ruler = measure(request);
        lines = new TextLines(request);
    }

    public static FileRows open(ReadRequest request) {
        List<String> names =
                request.options().fixed().stream().map(FixedField::name).toList();
        return new RecordReader(request, TableCursor.named(request, new FixedWidth(request), names), "line");
    }

    private static Ruler measure(ReadRequest request) {
        var sample = new ArrayList<int[]>();
        boolean padded = false;
        TrailerPattern trailer = request.options().trailer();
        try (var lines = new TextLines(request)) {
            while (sample.size() < LINES_SAMPLED && lines.next()) {
                String text = lines.text();
                if (!text.isBlank() && (trailer == null || trailer.read(text).isEmpty())) {
                    sample.add(new int[] {text.codePointCount(0, text.length()), lines.length()});
                    padded |= text.endsWith(" ");
                }
            }
        }
        FixedField last = Collections.max(request.options().fixed(), Comparator.comparingInt(FixedField::end));
        boolean isUtf8 =
                Objects.requireNonNullElse(request.csv().encoding(), UTF_8).equals(UTF_8);
        int length = sample.stream()
                .flatMapToInt(Arrays::stream)
                .filter(size -> 2
                                * sample.stream()
                                        .filter(line -> line[0] == size || (isUtf8 && line[1] == size))
                                        .count()
                        > sample.size())
                .findFirst()
                .orElse(0);
        if (length < last.end()) {
            return new Ruler(0, 0, last.end(), false);
        }
        // A file with no blank at any line's end may have had them stripped, which shortens a last field of text.
        boolean isStrict = padded
                || request.expected()
                        .typeOf(last.name())
                        .filter(type -> !type.isTextual())
                        .isPresent();
        return new Ruler(length, padded ? length : isStrict ? last.end() : last.start(), length, isStrict && isUtf8);
    }

    @Override
    public boolean next() {
        while (lines.next()) {
            cut();
            boolean isFirst = !metFirst && !isBlank();
            metFirst |= isFirst;
            if (!isFirst || !namesTheFields()) {
                return true;
            }
        }
        return false;
    }

    private boolean namesTheFields() {
        return IntStream.range(0, fields.length)
                .allMatch(field -> stripped(field).equalsIgnoreCase(fields[field].name()));
    }

    private void cut() {
        byte[] bytes = lines.bytes();
        int[] offsets = lines.isAscii() ? null : offsetsOfCharacters();
        characters = offsets == null ? lines.length() : offsets.length;
        if (offsets != null && ruler.countsBytes() && lines.length() == ruler.length() && cutsWholeCharacters()) {
            offsets = null;
            characters = lines.length();
        }
        for (int field = 0; field < fields.length; field++) {
            int start = offset(fields[field].start(), offsets);
            int end = offset(fields[field].end(), offsets);
            while (start < end && bytes[start] == ' ') {
                start++;
            }
            while (start < end && bytes[end - 1] == ' ') {
                end--;
            }
            starts[field] = start;
            ends[field] = end;
        }
    }

    private int[] offsetsOfCharacters() {
        return IntStream.range(0, lines.length()).filter(this::startsCharacter).toArray();
    }

    private boolean startsCharacter(int at) {
        return at >= lines.length() || (lines.bytes()[lines.start() + at] & 0xC0) != 0x80;
    }

    private boolean cutsWholeCharacters() {
        return Arrays.stream(fields).allMatch(field -> startsCharacter(field.start()) && startsCharacter(field.end()));
    }

    private int offset(int character, int @Nullable [] offsets) {
        return lines.start()
                + (character >= characters ? lines.length() : offsets == null ? character : offsets[character]);
    }

    @Override
    public @Nullable String fault() {
        if (characters > ruler.most() && rawText().stripTrailing().codePoints().count() > ruler.most()) {
            return "is longer than " + ruler.most() + " characters, "
                    + (ruler.length() == 0 ? "where source.fixed ends" : "which the other lines have");
        }
        return characters < ruler.least() && !isBlank()
                ? "is shorter than " + ruler.length() + " characters, which the other lines have"
                : null;
    }

    @Override
    public long line() {
        return lines.line();
    }

    /** A blank line has no fields, so it is never taken for a row of NULLs. */
    @Override
    public int fieldCount() {
        return fields.length > 1 && isBlank() ? 0 : fields.length;
    }

    @Override
    public int length() {
        return lines.length();
    }

    @Override
    public String rawText() {
        return lines.text();
    }

    @Override
    public boolean isBlank() {
        return lines.isBlank();
    }

    @Override
    public int length(int field) {
        return ends[field] - starts[field];
    }

    @Override
    public byte firstByte(int field) {
        return length(field) == 0 ? 0 : lines.bytes()[starts[field]];
    }

    @Override
    public String stripped(int field) {
        return Blanks.strip(new String(lines.bytes(), starts[field], length(field), UTF_8));
    }

    @Override
    public void addValue(int field, ColumnVector out) {
        if (length(field) == 0
                ? !emptyIsText
                : Arrays.equals(lines.bytes(), starts[field], ends[field], nullText, 0, nullText.length)) {
            out.addNull();
        } else {
            out.addBytes(lines.bytes(), starts[field], length(field));
        }
    }

    @Override
    public void close() {
        lines.close();
    }
}
