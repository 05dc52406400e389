package dev.tranche.format;

import dev.tranche.row.BatchReader;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import dev.tranche.row.Conversion;
import java.util.List;

/** The rows of one input file. A file that cannot be read to its end is a {@code DataRefusedException}. */
public interface FileRows extends BatchReader {
    /** A line that is no row of this file. */
    record BadLine(long line, String text, String reason) {}

    /** In the file's order and spelling. All but a Parquet file's are text. */
    List<Column> columns();

    /** Where a row of the last batch begins, counted from 1: its line, or in a file without lines, its row number. */
    long lineOf(int row);

    /** The entry of a zip that the last batch came from. Empty for any other file. */
    default String entry() {
        return "";
    }

    /** The bad lines passed over while the last batch was read. A batch may have no rows because of them. */
    List<BadLine> badLines();

    /**
     * Rewrites a text column's values from the way this file spells them into Tranche's own spelling of {@code target}.
     * A spelling that could mean two things refuses the whole file, since it casts doubt on the other values.
     */
    Conversion respelling(String column, ColumnType target);

    /** The lines so far that were passed over for having only separators: empty rows, or rows of only NULLs. */
    default long emptyRows() {
        return 0;
    }
}
