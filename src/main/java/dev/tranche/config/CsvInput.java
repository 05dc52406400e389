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
}
