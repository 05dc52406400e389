package dev.tranche.format;

import dev.tranche.config.TrailerPattern;
import dev.tranche.row.Batch;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.Conversion;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads a file of lines, whatever their format, as rows of text. It sets bad lines aside, and holds the file to its
 * trailer. Each batch has vectors of its own, so another thread may keep it.
 */
public final class RecordReader implements FileRows {
    /** One format's lines. */
    public interface Cursor {
        List<String> names();

        /** Moves to the next record that is not blank, if there is one. */
        boolean next();

        long line();

        /** About how many bytes the record has. */
        int length();

        String rawText();

        /** Adds one value to each vector, or else adds nothing and says why the record is no row. */
        @Nullable
        String addTo(ColumnVector[] vectors);

        default long emptyRows() {
            return 0;
        }

        /** Whether semicolons separate its fields, which is how spreadsheets save where {@code 1.000} is a thousand. */
        default boolean hasSemicolons() {
            return false;
        }

        void close();
    }

    private final ReadRequest request;
    private final Cursor cursor;
    private final List<Column> columns;
    private final Respellings respellings;
    private final @Nullable Trailer trailer;
    private final long[] lines;
    private List<BadLine> badLines = List.of();

    /** {@code unit} is what people call a record: "line" or "row". */
    public RecordReader(ReadRequest request, Cursor cursor, String unit) {
        this.request = request;
        this.cursor = cursor;
        columns = cursor.names().stream()
                .map(name -> new Column(name, ColumnType.TEXT))
                .toList();
        long[] places = new long[Batch.capacity(columns.size())];
        lines = places;
        respellings = new Respellings(request, unit, row -> places[row], cursor.hasSemicolons());
        TrailerPattern pattern = request.options().trailer();
        trailer = pattern == null ? null : new Trailer(request, pattern, cursor.names(), respellings);
    }

    @Override
    public List<Column> columns() {
        return columns;
    }

    @Override
    public @Nullable Batch next() {
        var vectors = new ColumnVector[columns.size()];
        Arrays.setAll(vectors, column -> new ColumnVector(ColumnType.TEXT, lines.length));
        badLines = new ArrayList<>();
        String totals = null;
        int rows = 0;
        int bytes = 0;
        while (rows + badLines.size() < lines.length && bytes < Batch.FULL_BYTES && cursor.next()) {
            if (trailer != null && trailer.takes(cursor.rawText(), cursor.line())) {
                continue;
            }
            bytes += cursor.length();
            String objection = cursor.addTo(vectors);
            if (objection == null) {
                totals = TotalsRow.hasLabel(vectors, rows) ? cursor.rawText() : null;
                lines[rows++] = cursor.line();
            } else {
                badLines.add(new BadLine(cursor.line(), cursor.rawText(), objection));
            }
        }
        if (rows == 0 && badLines.isEmpty()) {
            end();
            return null;
        }
        var batch = new Batch(List.of(vectors), rows);
        if (trailer != null) {
            trailer.count(batch, badLines.size());
        } else if (totals != null && TotalsRow.isAt(lines[rows - 1], request)) {
            badLines.add(new BadLine(
                    lines[rows - 1], totals, "is the total of the rows above it, which source.trailer can describe"));
            var last = new BitSet();
            last.set(rows - 1);
            return batch.without(last);
        }
        return batch;
    }

    private void end() {
        if (request.trust() != ReadRequest.Trust.LOOK_AHEAD) {
            respellings.refuseUnprovedPoints();
            if (trailer != null) {
                trailer.refuseUnlessMet();
            }
        }
    }

    @Override
    public long emptyRows() {
        return cursor.emptyRows();
    }

    @Override
    public long lineOf(int row) {
        return lines[row];
    }

    @Override
    public List<BadLine> badLines() {
        return badLines;
    }

    @Override
    public Conversion respelling(String column, ColumnType target) {
        return respellings.of(column, target);
    }

    @Override
    public void close() {
        cursor.close();
    }
}
