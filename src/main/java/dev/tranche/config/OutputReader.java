package dev.tranche.config;

import static dev.tranche.config.Key.optional;
import static dev.tranche.config.Key.required;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads a job's {@code export}. */
final class OutputReader {
    private static final Shape.Section CONSUMER = Shape.section(
            optional("connection", Shape.CONNECTION, "The consumer's database, required with `table`."),
            optional("table", Shape.TABLE, "The table that reads the files, whose catalog gives their columns."),
            optional("columns", Shape.COLUMNS, "The files' columns in order, each once, in place of `table`."));

    private static final Shape.Section CSV = Shape.section(
            optional("delimiter", Shape.DELIMITER, "What separates the fields.").byDefault(","),
            optional("header", Shape.FLAG, "Whether the first line names the columns.")
                    .byDefault("true"),
            optional("null-text", Shape.TEXT, "What NULL is written as, with no delimiter, quote or line break in it.")
                    .otherwise("an empty field"),
            optional("date-format", Shape.DATE_PATTERN, "How dates are written.")
                    .otherwise("as in `2025-01-31`"),
            optional("timestamp-format", Shape.DATE_PATTERN, "How timestamps are written.")
                    .otherwise("as in `2025-01-31 13:05:00`, then the column's fraction digits and zone"),
            optional(
                            "newlines",
                            Shape.choice(Output.Newlines.values()),
                            "Whether a line break in a value is kept, becomes a space or rejects its row.")
                    .byDefault("keep"));

    static final Shape.Section KEYS = Shape.section(
            required("store", new Shape.Text("store name"), "Where the files go."),
            required("folder", new Shape.Text("path"), "The folder inside the store, such as `ODS/DEBT`."),
            required(
                    "format",
                    Shape.choice("csv", "parquet", "iceberg"),
                    "The format of the files, or an Iceberg table in the folder."),
            optional("catalog", new Shape.Text("catalog name"), "The catalog that lists an Iceberg table.")
                    .otherwise("none; the table is found by its folder"),
            optional(
                    "table",
                    new Shape.Text("namespace and name"),
                    "The table's name in that catalog, such as `shop.orders`."),
            optional("compression", Shape.choice(Compression.values()), "The codec, which for CSV is `none` or `gzip`.")
                    .otherwise("`snappy` for Parquet and Iceberg, `none` for CSV"),
            optional(
                            "layout",
                            Shape.choice("flat", "hive"),
                            "With `hive`, files lie in folders such as `year=2025/month=01`.")
                    .byDefault("flat"),
            optional("max-file-size", new Shape.Text("size"), "The size at which a window is cut into parts.")
                    .otherwise("one file a window"),
            optional("consumer", CONSUMER, "Who reads the files, and so decides their columns."),
            optional("csv", CSV, "How CSV is written, for `format: csv` only."));

    private OutputReader() {}

    static List<Output> read(Setting export, Project project) {
        var outputs = new ArrayList<Output>();
        for (Setting setting : export.items()) {
            Output output = output(setting, project);
            for (Output earlier : outputs) {
                if (earlier.address().startsWith(output.address())
                        || output.address().startsWith(earlier.address())) {
                    throw setting.get("folder")
                            .wrong("this overlaps the output " + earlier + ", whose readers would get both. Give each"
                                    + " output a folder of its own.");
                }
            }
            outputs.add(output);
        }
        if (outputs.isEmpty()) {
            throw export.wrong("list at least one output.");
        }
        return outputs;
    }

    private static Output output(Setting setting, Project project) {
        setting.withKeys();
        return new Output(
                project.store(setting.get("store")),
                setting.get("folder").parsed(OutputReader::folder),
                format(setting, project),
                setting.get("layout").choice().equals("hive"),
                setting.find("max-file-size")
                        .map(size -> size.parsed(OutputReader::bytes))
                        .orElse(0L),
                setting.find("consumer")
                        .map(consumer -> consumer(consumer, project))
                        .orElse(null));
    }

    private static long bytes(String size) {
        Matcher parts = Pattern.compile("(?i)([1-9]\\d{0,5}) ?([KMG])(i?)B").matcher(size.strip());
        if (!parts.matches()) {
            throw new IllegalArgumentException("`" + size + "` is not a size such as 250MB or 1GiB.");
        }
        int power = "KMG".indexOf(parts.group(2).toUpperCase(Locale.ROOT)) + 1;
        return Long.parseLong(parts.group(1)) * (long) Math.pow(parts.group(3).isEmpty() ? 1000 : 1024, power);
    }

    private static String folder(String written) {
        String folder = written.replaceAll("/+$", "");
        for (String part : folder.split("/", -1)) {
            if (part.matches("\\s*|\\.\\.?|\\.staging|(?i)_tranche") || part.matches("(?s).*[\\\\\\p{Cntrl}].*")) {
                throw new IllegalArgumentException("`" + written + "` is not a folder inside the store. Write a"
                        + " relative path such as ODS/DEBT, without `.`, `..`, `\\` or `_tranche`.");
            }
        }
        return folder;
    }

    private static Output.Format format(Setting output, Project project) {
        String format = output.get("format").choice();
        if (!format.equals("iceberg")) {
            Stream.of("catalog", "table").forEach(key -> output.refuse(key, "this goes with `format: iceberg`."));
        }
        if (format.equals("csv")) {
            return csv(output);
        }
        output.refuse("csv", "this output's format is " + format + ".");
        Compression compression = output.find("compression")
                .map(given -> given.choice(Compression.class))
                .orElse(Compression.SNAPPY);
        if (format.equals("parquet")) {
            return new Output.Parquet(compression);
        }
        if (output.get("layout").choice().equals("hive")) {
            throw output.get("layout")
                    .wrong("an Iceberg table keeps its partitions in its own metadata. Leave this out.");
        }
        return new Output.Iceberg(
                compression,
                output.find("catalog")
                        .or(() -> output.find("table"))
                        .map(any -> new Output.Listing(
                                project.catalog(output.get("catalog")),
                                output.get("table").parsed(OutputReader::listedName)))
                        .orElse(null));
    }

    private static List<String> listedName(String written) {
        List<String> levels = List.of(written.strip().split("\\.", -1));
        if (levels.size() < 2
                || levels.stream().anyMatch(level -> level.isBlank() || level.matches("(?s).*\\p{Cntrl}.*"))) {
            throw new IllegalArgumentException("`" + written + "` is not a namespace and a name, such as shop.orders.");
        }
        return levels;
    }

    private static Output.Format csv(Setting output) {
        boolean gzip = output.find("compression")
                .map(compression ->
                        compression.choiceAmong(List.of("none", "gzip")).equals("gzip"))
                .orElse(false);
        Setting csv = output.findOrEmpty("csv").withKeys();
        char delimiter = delimiter(csv.get("delimiter"));
        // `null-text: NULL` means those four letters.
        String nullText = csv.findEvenIfNull("null-text").map(Setting::text).orElse("");
        if (nullText.chars().anyMatch(c -> c == delimiter || c == '"' || c == '\n' || c == '\r')) {
            throw csv.get("null-text").wrong("this may not hold the delimiter, a quote or a line break.");
        }
        return new Output.Csv(
                gzip,
                delimiter,
                csv.get("header").flag(),
                nullText,
                DatePattern.read(csv, "date-format"),
                DatePattern.read(csv, "timestamp-format"),
                csv.get("newlines").choice(Output.Newlines.class));
    }

    static char delimiter(Setting setting) {
        String text = setting.text().matches("(?i)tab|\\\\t") ? "\t" : setting.text();
        if (!text.matches("[\\p{ASCII}&&[^\\p{Alnum}\"\\r\\n\\x00]]")) {
            throw setting.wrong(
                    "a delimiter is `tab` or one ASCII character other than a letter, digit, quote or line break.");
        }
        return text.charAt(0);
    }

    private static Output.Consumer consumer(Setting setting, Project project) {
        setting.withKeys();
        if (setting.oneOf("table", "columns").equals("table")) {
            return new Output.ConsumerTable(
                    project.connection(setting.get("connection")),
                    setting.get("table").parsed(TableName::parse));
        }
        setting.refuse("connection", "this goes with `table`, not with `columns`.");
        List<String> names = setting.texts("columns");
        if (names.isEmpty() || Set.copyOf(names).size() < names.size()) {
            throw setting.get("columns").wrong("list the consumer's columns, each once.");
        }
        return new Output.ConsumerColumns(names);
    }
}
