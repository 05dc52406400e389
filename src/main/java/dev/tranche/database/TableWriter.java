package dev.tranche.database;

import dev.tranche.config.TableName;
import dev.tranche.row.Batch;
import dev.tranche.row.Reject;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes rows into a table, inside its session's transaction, with the result of writing them one at a time. */
public interface TableWriter {
    /**
     * What is to be written, and what becomes of a row whose key the table already has.
     *
     * @param columns those of each batch
     * @param key the columns that identify a row; empty to insert plainly
     * @param movable null to update such a row; else the condition under which it is deleted, to be inserted anew
     */
    record Spec(
            TableName table,
            List<DbColumn> columns,
            List<String> key,
            @Nullable Sql movable) {
        public boolean merges() {
            return !key.isEmpty() && movable == null;
        }
    }

    /**
     * Returns the database's reason for each row that it refused, by position; every other row is written. An error
     * that is not about a row is thrown.
     */
    Map<Integer, Reject.Reason> write(Batch rows) throws SQLException;
}
