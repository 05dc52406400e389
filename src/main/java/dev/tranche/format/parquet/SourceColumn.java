package dev.tranche.format.parquet;

import dev.tranche.row.Column;
import dev.tranche.row.ColumnVector;
import java.io.IOException;
import org.apache.parquet.format.RowGroup;
import shaded.parquet.org.apache.thrift.TException;

/** A column at the top of the schema of a file that is being read. */
sealed interface SourceColumn permits FileColumn, NestedColumn {
    /** Its values in one row group. */
    @FunctionalInterface
    interface Values {
        void addNext(ColumnVector target) throws IOException;
    }

    Column column();

    Values open(FileRange file, RowGroup group) throws IOException, TException;
}
