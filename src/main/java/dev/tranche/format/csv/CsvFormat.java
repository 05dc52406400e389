package dev.tranche.format.csv;

import dev.tranche.config.Output;
import dev.tranche.format.FileFormat;
import dev.tranche.row.BatchWriter;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import dev.tranche.row.Conversion;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

public record CsvFormat(Output.Csv csv, boolean hexPrefix) implements FileFormat {
    @Override
    public String extension() {
        return csv.gzip() ? "csv.gz" : "csv";
    }

    @Override
    public Map<String, String> options() {
        var options = new TreeMap<String, String>();
        options.put("delimiter", String.valueOf(csv.delimiter()));
        options.put("header", String.valueOf(csv.header()));
        options.put("null-text", csv.nullText());
        options.put("newlines", csv.newlines().name().toLowerCase(Locale.ROOT));
        if (csv.dateFormat() != null) {
            options.put("date-format", csv.dateFormat().text());
        }
        if (csv.timestampFormat() != null) {
            options.put("timestamp-format", csv.timestampFormat().text());
        }
        if (hexPrefix) {
            options.put("binary-prefix", "\\x");
        }
        return options;
    }

    @Override
    public boolean isReadByName() {
        return false;
    }

    @Override
    public ColumnType storedAs(ColumnType type) {
        return type.isTextual() ? ColumnType.TEXT : type.kind() == ColumnType.Kind.BINARY ? ColumnType.BINARY : type;
    }

    @Override
    public Conversion spelling(ColumnType stored) {
        if (stored.kind() == ColumnType.Kind.DATE && csv.dateFormat() != null) {
            return CsvSpellings.dates(csv.dateFormat(), "date-format", stored);
        }
        if (stored.isTimestamp() && csv.timestampFormat() != null) {
            return CsvSpellings.dates(csv.timestampFormat(), "timestamp-format", stored);
        }
        if (stored.kind() == ColumnType.Kind.BINARY && hexPrefix) {
            return CsvSpellings::prefixedHex;
        }
        if (!stored.isTextual()) {
            return Conversion.NONE;
        }
        return switch (csv.newlines()) {
            case KEEP -> Conversion.NONE;
            case SPACE -> CsvSpellings::lineBreaksAsSpaces;
            case REJECT -> CsvSpellings::refuseLineBreaks;
        };
    }

    @Override
    public BatchWriter open(List<Column> columns, OutputStream out, long memoryBytes) throws IOException {
        return new CsvWriter(csv, Column.names(columns), out);
    }
}
