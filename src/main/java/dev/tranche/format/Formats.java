package dev.tranche.format;

import dev.tranche.config.Compression;
import dev.tranche.config.Output;
import dev.tranche.format.csv.CsvFormat;
import dev.tranche.format.parquet.IcebergFiles;
import dev.tranche.format.parquet.ParquetFormat;
import java.util.Map;

public final class Formats {
    private Formats() {}

    /**
     * The format that an output asks for.
     *
     * @param hexPrefix whether the consumer needs {@code \x} before binary values in CSV
     */
    public static FileFormat of(Output.Format format, boolean hexPrefix) {
        if (format instanceof Output.Iceberg iceberg) {
            return new IcebergFiles(iceberg.compression(), Map.of());
        }
        return format instanceof Output.Csv csv
                ? new CsvFormat(csv, hexPrefix)
                : new ParquetFormat(((Output.Parquet) format).compression());
    }

    /** The format that has this {@link FileFormat#extension} and these {@link FileFormat#options}. */
    public static FileFormat of(String extension, Map<String, String> options) {
        return switch (extension) {
            case "csv", "csv.gz" -> CsvFormat.of(options, extension.endsWith(".gz"));
            case "parquet" -> new ParquetFormat(Compression.SNAPPY);
            case "iceberg" -> new IcebergFiles(Compression.SNAPPY, Map.of());
            default -> throw new IllegalArgumentException("`" + extension + "` is not a file format");
        };
    }
}
