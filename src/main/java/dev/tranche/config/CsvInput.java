package dev.tranche.config;

import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/**
 * A job's {@code source.csv}. What is null is worked out from each file, or refused where that would be a guess.
 *
 * @param nullText a further spelling of NULL beside an unquoted empty field
 */
public record CsvInput(
        @Nullable Character delimiter,
        @Nullable Charset encoding,
        @Nullable DatePattern dateFormat,
        @Nullable DatePattern timestampFormat,
        @Nullable Character decimalSeparator,
        @Nullable String nullText) {
    public static final CsvInput DEFAULT = new CsvInput(null, null, null, null, null, null);

    static CsvInput read(Setting csv) {
        csv.withKeys("delimiter", "encoding", "date-format", "timestamp-format", "decimal-separator", "null-text");
        return new CsvInput(
                csv.find("delimiter").map(OutputReader::delimiter).orElse(null),
                csv.find("encoding").map(name -> name.parsed(CsvInput::charset)).orElse(null),
                csv.find("date-format")
                        .map(format -> format.parsed(DatePattern::parse))
                        .orElse(null),
                csv.find("timestamp-format")
                        .map(format -> format.parsed(DatePattern::parse))
                        .orElse(null),
                csv.find("decimal-separator")
                        .map(separator -> separator.choice(".", ",").charAt(0))
                        .orElse(null),
                csv.findEvenIfNull("null-text")
                        .map(Setting::text)
                        .filter(text -> !text.isEmpty())
                        .orElse(null));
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
