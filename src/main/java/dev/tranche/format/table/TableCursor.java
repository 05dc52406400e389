package dev.tranche.format.table;

import dev.tranche.config.CsvInput;
import dev.tranche.format.ReadRequest;
import dev.tranche.format.RecordReader;
import dev.tranche.row.ColumnVector;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows of a table, under its header or the names that the job gives. */
public final class TableCursor implements RecordReader.Cursor {
    private final Records records;
    private final Header header;
    private final int skippedLines;
    private final boolean keepsEmptyRows;
    private final boolean emptyLineIsNull;
    private long emptyRows;

    private TableCursor(ReadRequest request, Records records, Header header) {
        this.records = records;
        this.header = header;
        skippedLines = request.options().skipLines();
        keepsEmptyRows = request.csv().emptyRows() == CsvInput.EmptyRows.KEEP;
        // With one column, an empty line is the only way to write NULL.
        emptyLineIsNull = header.width() == 1;
        records.expectWidth(header.width());
        records.expectNames(header.cells());
    }

    /** Takes the one of the cuts that gives the table which the job expects. */
    public static TableCursor open(ReadRequest request, List<Cut> cuts) {
        if (!request.csv().layout().header()) {
            Headerless found = Headerless.find(request, cuts);
            Sample sample = found.sample();
            return new TableCursor(
                    request,
                    sample.cut().opener().get(),
                    new Header(request, found.names(), sample.lines(), sample.isRagged()));
        }
        HeaderSearch.Found found = new HeaderSearch(request).find(cuts);
        long line = found.header().number();
        Records records = found.sample().cut().opener().get();
        try {
            while (records.line() < line) {
                if (!records.next()) {
                    throw request.refusal("it changed while it was read. Try again once it is complete.");
                }
            }
            records.learnFromHeader();
            return new TableCursor(
                    request,
                    records,
                    new Header(
                            request,
                            Header.cellsOf(records, request),
                            found.sample().after(line),
                            records.isRagged()));
        } catch (RuntimeException e) {
            records.close();
            throw e;
        }
    }

    static TableCursor named(ReadRequest request, Records records, List<String> names) {
        return new TableCursor(request, records, new Header(request, names, List.of(), false));
    }

    @Override
    public List<String> names() {
        return header.names();
    }

    @Override
    public boolean next() {
        while (records.next()) {
            if (records.line() <= skippedLines) {
                continue;
            }
            if (emptyLineIsNull || !records.isBlank()) {
                return true;
            }
            if (records.fieldCount() == header.width()) {
                if (keepsEmptyRows) {
                    return true;
                }
                emptyRows++;
            }
        }
        return false;
    }

    @Override
    public long line() {
        return records.line();
    }

    @Override
    public int length() {
        return records.length();
    }

    @Override
    public String rawText() {
        return records.rawText();
    }

    @Override
    public @Nullable String addTo(ColumnVector[] vectors) {
        String objection = header.objection(records);
        if (objection == null) {
            for (int column = 0; column < vectors.length; column++) {
                records.addValue(header.fieldOf(column), vectors[column]);
            }
        }
        return objection;
    }

    @Override
    public long emptyRows() {
        return emptyRows;
    }

    @Override
    public boolean hasSemicolons() {
        return records.hasSemicolons();
    }

    @Override
    public void close() {
        records.close();
    }
}
