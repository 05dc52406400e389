package dev.tranche.format;

import dev.tranche.config.Output;
import dev.tranche.format.csv.CsvFormat;
import dev.tranche.format.parquet.ParquetFormat;

public final class Formats {
    private Formats() {}

    /**
     * The format that an output asks for.
     *
     * @param hexPrefix whether the consumer needs {@code \x} before binary values in CSV
     */
    public static FileFormat of(Output.Format format, boolean hexPrefix) {
        return format instanceof Output.Csv csv
                ? new CsvFormat(csv, hexPrefix)
                : new ParquetFormat(((Output.Parquet) format).compression());
    }
}
