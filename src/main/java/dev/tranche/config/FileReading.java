package dev.tranche.config;

import static dev.tranche.config.Key.optional;
import static dev.tranche.config.Key.required;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How a job's files are read.
 *
 * @param format null to go by each file's content
 * @param entries which of a zip's entries are read
 */
public record FileReading(
        @Nullable Format format,
        CsvInput csv,
        @Nullable String sheet,
        List<FixedField> fixed,
        @Nullable String entries,
        int skipLines,
        @Nullable TrailerPattern trailer) {

    public enum Format {
        CSV,
        PARQUET,
        JSONL,
        XLSX,
        FIXED
    }

    /** Its place counts from 0, and {@code end} is just past it. */
    public record FixedField(String name, int start, int end) {}

    private static final Pattern RANGE = Pattern.compile("([1-9]\\d{0,6})(?: *- *([1-9]\\d{0,6}))?");

    static final Shape.Section KEYS = Shape.section(
            optional("format", Shape.choice(Format.values()), "What the files hold, after any gzip or zip.")
                    .otherwise("`fixed` with that key, else told from each file's content"),
            optional("csv", CsvInput.KEYS, "How to read CSV, and how any format's text spells values."),
            optional("sheet", Shape.TEXT, "The name of the workbook's sheet to read, or its number from 1.")
                    .otherwise("the one visible sheet that has the columns"),
            optional(
                    "fixed",
                    new Shape.Named(new Shape.Text("range")),
                    "Each field's first and last character in a line, counted from 1, such as `11-20`."),
            optional("entries", Shape.TEXT, "Which entries of a zip to read, such as `*.csv`.")
                    .otherwise("all that are no readme or checksum"),
            optional("skip-lines", new Shape.Whole(0, 99), "How many lines at the start of each file are no data.")
                    .byDefault("0"),
            optional(
                    "trailer",
                    Shape.section(
                            required(
                                    "pattern",
                                    new Shape.Text("regular expression"),
                                    "What the line matches. Its group `rows` is the file's count, and a group named after a column is that column's sum.")),
                    "The closing line that each file must have."));

    public static FileReading of(CsvInput csv) {
        return new FileReading(null, csv, null, List.of(), null, 0, null);
    }

    static FileReading read(Setting source) {
        List<FixedField> fixed = fixed(source.findOrEmpty("fixed"));
        Format format = source.find("format")
                .map(given -> given.choice(Format.class))
                .orElse(fixed.isEmpty() ? null : Format.FIXED);
        if (format == Format.FIXED && fixed.isEmpty()) {
            throw source.get("format").wrong("say where the fields are, as in `fixed: {id: 1-10, name: 11-40}`.");
        }
        if (format != Format.FIXED) {
            source.refuse("fixed", "this goes with `format: fixed`.");
        }
        if (format != null && format != Format.XLSX) {
            source.refuse("sheet", "this goes with `format: xlsx`.");
        }
        return new FileReading(
                format,
                CsvInput.read(source.findOrEmpty("csv")),
                source.find("sheet").map(Setting::text).orElse(null),
                fixed,
                source.find("entries").map(Setting::text).orElse(null),
                source.get("skip-lines").integer(),
                source.find("trailer")
                        .map(trailer -> trailer.withKeys().get("pattern").parsed(TrailerPattern::parse))
                        .orElse(null));
    }

    private static List<FixedField> fixed(Setting ranges) {
        var fields = new ArrayList<FixedField>();
        ranges.entries().forEach((name, range) -> {
            Matcher parts = RANGE.matcher(range.text().strip());
            if (!parts.matches() || Integer.parseInt(parts.group(1)) > last(parts)) {
                throw range.wrong("expected the first and last character, counted from 1, such as 11-20.");
            }
            var field = new FixedField(name, Integer.parseInt(parts.group(1)) - 1, last(parts));
            for (FixedField other : fields) {
                if (field.start() < other.end() && other.start() < field.end()) {
                    throw range.wrong("this overlaps " + other.name() + ". A range includes both its ends.");
                }
            }
            fields.add(field);
        });
        return List.copyOf(fields);
    }

    private static int last(Matcher range) {
        return Integer.parseInt(range.group(range.group(2) == null ? 1 : 2));
    }

    public FileReading with(CsvInput other) {
        return new FileReading(format, other, sheet, fixed, entries, skipLines, trailer);
    }
}
