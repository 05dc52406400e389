package dev.tranche.config;

import static dev.tranche.config.Key.optional;

import java.nio.charset.Charset;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A job's {@code source.csv}. What is null is worked out from each file, or refused where that would be a guess.
 *
 * @param nullText a further spelling of NULL beside an unquoted empty field. If it is empty, {@code ""} is NULL too.
 */
public record CsvInput(
        @Nullable String delimiter,
        @Nullable Charset encoding,
        @Nullable DatePattern dateFormat,
        @Nullable DatePattern timestampFormat,
        @Nullable Character decimalSeparator,
        @Nullable String nullText,
        @Nullable EmptyRows emptyRows,
        Layout layout,
        Words words) {

    /** What a line of only separators is. A spreadsheet's empty row and a row of NULLs look just the same. */
    public enum EmptyRows {
        SKIP,
        KEEP
    }

    /**
     * How lines and fields are laid out.
     *
     * @param columns the names of a file with no header; empty for the target's
     * @param quote null where the job does not say, and {@link #NONE} where quotes are plain text
     * @param emptyIsText whether an unquoted empty field is empty text
     */
    public record Layout(
            boolean header, List<String> columns, @Nullable Character quote, char escape, boolean emptyIsText) {
        public static final char NONE = '\0';
        public static final Layout USUAL = new Layout(true, List.of(), null, NONE, false);
    }

    /**
     * What the job adds to the usual spellings of values. Its words are in lower case.
     *
     * @param centuryStart the first of the hundred years that two digits stand for
     */
    public record Words(
            List<String> forTrue,
            List<String> forFalse,
            @Nullable Integer centuryStart) {
        public static final Words NONE = new Words(List.of(), List.of(), null);
    }

    public static final CsvInput DEFAULT =
            new CsvInput(null, null, null, null, null, null, null, Layout.USUAL, Words.NONE);

    static final Shape.Section KEYS = Shape.section(
            optional(
                            "delimiter",
                            Shape.TEXT,
                            "What separates the fields: `tab`, or up to 8 characters such as `;` or `||`.")
                    .otherwise("worked out from each file"),
            optional("header", Shape.FLAG, "Whether a line names the columns.")
                    .otherwise("`true`, but `false` with `columns`"),
            optional("columns", Shape.COLUMNS, "The names of the fields, in order, for a file with no header.")
                    .otherwise("the target's columns"),
            optional("quote", Shape.TEXT, "The character round a field that holds separators, or `none`.")
                    .otherwise("a double quote"),
            optional("escape", Shape.TEXT, "The character, such as a backslash, that makes the next one plain text."),
            optional("encoding", Shape.TEXT, "A character set such as `utf-8`, `windows-1252` or `utf-16`.")
                    .otherwise("`utf-8`, or `utf-16` after its byte order mark"),
            optional("date-format", Shape.DATE_PATTERN, "How dates are written.")
                    .otherwise("worked out from each file"),
            optional("timestamp-format", Shape.DATE_PATTERN, "How timestamps are written.")
                    .otherwise("worked out from each file"),
            optional(
                    "century-start",
                    new Shape.Whole(1000, 9900),
                    "The first of the hundred years that a year of two digits stands for, such as 1950."),
            optional("decimal-separator", Shape.choice(".", ","), "What comes before a number's fraction.")
                    .otherwise("worked out from each file"),
            optional("true-text", new Shape.Many(Shape.TEXT), "Further spellings of true, such as `X` or `WAHR`."),
            optional(
                    "false-text",
                    new Shape.Many(Shape.TEXT),
                    "Further spellings of false. An empty one makes an empty field false."),
            optional(
                    "null-text",
                    Shape.TEXT,
                    "A further spelling of NULL, beside an unquoted empty field. An empty one makes a quoted empty field NULL."),
            optional(
                            "empty-fields",
                            Shape.choice("missing", "text"),
                            "Whether an unquoted empty field of a text column is NULL, or is empty text.")
                    .byDefault("missing"),
            optional(
                            "empty-rows",
                            Shape.choice(EmptyRows.values()),
                            "Whether a line of only separators is passed over, or is a row of NULLs.")
                    .otherwise("`keep` in a file that a manifest lists, else `skip`"));

    static CsvInput read(Setting csv) {
        csv.withKeys();
        Layout layout = layout(csv);
        String nullText = csv.findEvenIfNull("null-text").map(Setting::text).orElse(null);
        if (layout.emptyIsText() && "".equals(nullText)) {
            throw csv.get("empty-fields")
                    .wrong("an empty `null-text` says that empty fields are NULL. Leave one of the two out.");
        }
        return new CsvInput(
                csv.find("delimiter").map(given -> delimiter(given, layout)).orElse(null),
                csv.find("encoding").map(name -> name.parsed(CsvInput::charset)).orElse(null),
                DatePattern.read(csv, "date-format"),
                DatePattern.read(csv, "timestamp-format"),
                csv.find("decimal-separator")
                        .map(separator -> separator.choice().charAt(0))
                        .orElse(null),
                nullText == null && layout.escape() == '\\' ? "\\N" : nullText,
                csv.find("empty-rows")
                        .map(choice -> choice.choice(EmptyRows.class))
                        .orElse(null),
                layout,
                words(csv));
    }

    private static String delimiter(Setting setting, Layout layout) {
        String text =
                setting.text().equalsIgnoreCase("tab") ? "\t" : setting.text().replace("\\t", "\t");
        if (!text.matches("[^\\r\\n\\x00]{1,8}")
                || text.matches("\\p{Alnum}+")
                || text.indexOf(Objects.requireNonNullElse(layout.quote(), '"')) >= 0
                || text.indexOf(layout.escape()) >= 0) {
            throw setting.wrong(
                    "a delimiter is `tab`, or up to 8 characters that are not only letters and digits, with no quote, escape or line break.");
        }
        return text;
    }

    private static Layout layout(Setting csv) {
        List<String> columns = csv.texts("columns");
        boolean header = csv.find("header").map(Setting::flag).orElse(columns.isEmpty());
        if (header) {
            csv.refuse(
                    "columns",
                    "this names the fields of a file with no header. To pass over a header line, set `source.skip-lines: 1` and `header: false`.");
        }
        if (columns.stream().distinct().count() < columns.size() || columns.contains("")) {
            throw csv.get("columns")
                    .wrong("give each field a name of its own. One that is not wanted goes under `ignore`.");
        }
        Character quote = csv.find("quote").map(CsvInput::mark).orElse(null);
        char escape = csv.find("escape").map(CsvInput::mark).orElse(Layout.NONE);
        return new Layout(
                header,
                columns,
                quote,
                // A quote that escapes itself is the usual doubling.
                escape == Objects.requireNonNullElse(quote, '"') ? Layout.NONE : escape,
                csv.get("empty-fields").choice().equals("text"));
    }

    private static char mark(Setting setting) {
        if (setting.text().equalsIgnoreCase("none")) {
            return Layout.NONE;
        }
        if (!setting.text().matches("\\p{Punct}")) {
            throw setting.wrong(
                    "expected `none`, or one ASCII punctuation character. In YAML, a backslash is written '\\'.");
        }
        return setting.text().charAt(0);
    }

    private static Words words(Setting csv) {
        var words = new Words(
                lowerCase(csv.texts("true-text")),
                lowerCase(csv.texts("false-text")),
                csv.find("century-start").map(Setting::integer).orElse(null));
        if (words.forTrue().stream().anyMatch(words.forFalse()::contains)) {
            throw csv.get("false-text").wrong("a word is also under `true-text`.");
        }
        return words;
    }

    private static List<String> lowerCase(List<String> words) {
        return words.stream().map(word -> word.strip().toLowerCase(Locale.ROOT)).toList();
    }

    /** For a file that Tranche wrote, which has decimal points and no empty rows. */
    public CsvInput forOwnFile() {
        return new CsvInput(
                delimiter,
                encoding,
                dateFormat,
                timestampFormat,
                Objects.requireNonNullElse(decimalSeparator, '.'),
                nullText,
                Objects.requireNonNullElse(emptyRows, EmptyRows.KEEP),
                layout,
                words);
    }

    private static Charset charset(String name) {
        try {
            return Charset.forName(name.replaceFirst("(?i)^latin-1$", "latin1"));
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "`" + name + "` is not an encoding such as utf-8, windows-1252 or utf-16.", e);
        }
    }
}
