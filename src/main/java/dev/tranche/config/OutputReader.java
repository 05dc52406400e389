package dev.tranche.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a job's {@code export}. */
final class OutputReader {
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
        setting.withKeys("store", "folder", "format", "compression", "layout", "max-file-size", "consumer", "csv");
        return new Output(
                project.store(setting.get("store")),
                setting.get("folder").parsed(OutputReader::folder),
                setting.get("format").choice("csv", "parquet").equals("csv") ? csv(setting) : parquet(setting),
                setting.find("layout")
                        .map(layout -> layout.choice("flat", "hive").equals("hive"))
                        .orElse(false),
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

    private static Output.Format parquet(Setting output) {
        if (output.find("csv").isPresent()) {
            throw output.get("csv").wrong("this output's format is parquet.");
        }
        return new Output.Parquet(output.find("compression")
                .map(compression -> compression.choice(Compression.class))
                .orElse(Compression.SNAPPY));
    }

    private static Output.Format csv(Setting output) {
        boolean gzip = output.find("compression")
                .map(compression -> compression.choice("none", "gzip").equals("gzip"))
                .orElse(false);
        Setting csv = output.findOrEmpty("csv")
                .withKeys("delimiter", "header", "null-text", "date-format", "timestamp-format", "newlines");
        char delimiter = csv.find("delimiter").map(OutputReader::delimiter).orElse(',');
        // `null-text: NULL` means those four letters.
        String nullText = csv.findEvenIfNull("null-text").map(Setting::text).orElse("");
        if (nullText.chars().anyMatch(c -> c == delimiter || c == '"' || c == '\n' || c == '\r')) {
            throw csv.get("null-text").wrong("this may not hold the delimiter, a quote or a line break.");
        }
        return new Output.Csv(
                gzip,
                delimiter,
                csv.flag("header", true),
                nullText,
                csv.find("date-format")
                        .map(format -> format.parsed(DatePattern::parse))
                        .orElse(null),
                csv.find("timestamp-format")
                        .map(format -> format.parsed(DatePattern::parse))
                        .orElse(null),
                csv.find("newlines")
                        .map(newlines -> newlines.choice(Output.Newlines.class))
                        .orElse(Output.Newlines.KEEP));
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
        setting.withKeys("connection", "table", "columns");
        if (setting.oneOf("table", "columns").equals("table")) {
            return new Output.ConsumerTable(
                    project.connection(setting.get("connection")),
                    setting.get("table").parsed(TableName::parse));
        }
        List<String> names = setting.texts("columns");
        if (names.isEmpty() || Set.copyOf(names).size() < names.size()) {
            throw setting.get("columns").wrong("list the consumer's columns, each once.");
        }
        return new Output.ConsumerColumns(names);
    }
}
