package dev.tranche.config;

import static dev.tranche.config.Key.optional;



/** Reads the keys of a {@code source} that is files. */
final class FileSourceReader {
    static final Shape.Section KEYS = Shape.section(
            optional("files", new Shape.Text("path"), "The files to read, with `*` and `?` allowed in the last part."),
            optional(
                            "several",
                            Shape.choice(Source.Several.values()),
                            "Whether files that come together and would replace each other's rows add up, or the last one stands.")
                    .otherwise("the server refuses them, and the command line takes them as parts"),
            optional("csv", CsvInput.KEYS, "How to read CSV, for `files` only."));

    private FileSourceReader() {}

    static Source.FilePattern read(Setting source) {
        return new Source.FilePattern(
                source.get("files").text(),
                CsvInput.read(source.findOrEmpty("csv")),
                source.find("several")
                        .map(several -> several.choice(Source.Several.class))
                        .orElse(null));
    }
}
