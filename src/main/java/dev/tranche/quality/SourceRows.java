package dev.tranche.quality;

import dev.tranche.row.Batch;
import dev.tranche.row.ColumnType;
import dev.tranche.row.Conversion;
import dev.tranche.row.Reject;
import java.util.List;
import java.util.function.IntFunction;

/** A batch as its source gave it, with what is needed to read and to cite its values. */
public record SourceRows(Batch batch, IntFunction<String> origins, Respelling respelling, List<Reject> badLines) {
    /** How a source column's text becomes Tranche's own spelling of a type. */
    @FunctionalInterface
    public interface Respelling {
        Conversion of(String column, ColumnType type);
    }

    /** From a database, whose values are typed and whose rows have no address but their window. */
    public static SourceRows ofWindow(Batch batch, String window) {
        return new SourceRows(batch, row -> window, (column, type) -> Conversion.NONE, List.of());
    }
}
