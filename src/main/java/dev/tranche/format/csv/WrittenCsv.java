package dev.tranche.format.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tranche.config.Output;
import dev.tranche.row.Batch;
import dev.tranche.row.BatchReader;
import dev.tranche.row.ByteSink;
import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.Conversion;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads just what {@link CsvWriter} writes: every line after the header is a row, however empty. */
final class WrittenCsv implements BatchReader {
    /** An export's rows are limited only by its memory. */
    private static final int MOST_BYTES = 512 << 20;

    private final CsvFile file;
    private final CsvScanner scanner;
    private final List<String> names;
    private final List<Conversion> parsers;
    private final byte[] nullText;
    private final long[] lines;
    private boolean beforeHeader;

    WrittenCsv(CsvFile file, Output.Csv options, List<String> names, List<Conversion> parsers) {
        this.file = file;
        this.names = names;
        this.parsers = parsers;
        nullText = options.nullText().getBytes(UTF_8);
        lines = new long[Batch.capacity(names.size())];
        beforeHeader = options.header();
        scanner = new CsvScanner(file, Syntax.usual(options.delimiter()), MOST_BYTES, MOST_BYTES);
    }

    @Override
    public @Nullable Batch next() {
        if (beforeHeader) {
            beforeHeader = false;
            readHeader();
        }
        List<ColumnVector> texts = names.stream()
                .map(name -> new ColumnVector(ColumnType.TEXT, lines.length))
                .toList();
        int rows = 0;
        for (int bytes = 0;
                rows < lines.length && bytes < Batch.FULL_BYTES && nextRecord();
                bytes += scanner.length()) {
            lines[rows++] = scanner.line();
            for (int field = 0; field < names.size(); field++) {
                ColumnVector text = texts.get(field);
                if (scanner.is(field, nullText)) {
                    text.addNull();
                } else {
                    scanner.copy(field, text.nextValue());
                    text.endValue();
                }
            }
        }
        return rows == 0
                ? null
                : new Batch(
                        IntStream.range(0, names.size())
                                .mapToObj(column -> parse(column, texts.get(column)))
                                .toList(),
                        rows);
    }

    private ColumnVector parse(int column, ColumnVector texts) {
        return parsers.get(column).apply(texts, (row, reason) -> {
            throw file.refusal("on line " + lines[row] + ", " + names.get(column) + " " + reason + ".");
        });
    }

    private void readHeader() {
        if (!nextRecord()) {
            throw file.refusal("it has no header.");
        }
        for (int field = 0; field < names.size(); field++) {
            var name = new ByteSink(32);
            scanner.copy(field, name);
            if (!name.toString().equals(names.get(field))) {
                throw file.refusal("column " + (field + 1) + " of its header is not " + names.get(field) + ".");
            }
        }
    }

    private boolean nextRecord() {
        if (!scanner.next()) {
            return false;
        }
        if (scanner.fieldCount() != names.size()) {
            throw file.refusal(
                    "line " + scanner.line() + " has " + scanner.fieldCount() + " fields, not " + names.size() + ".");
        }
        if (scanner.hasTextAfterQuote()) {
            throw file.refusal("line " + scanner.line() + " has text after a closing quote.");
        }
        return true;
    }

    @Override
    public void close() {
        scanner.close();
    }
}
