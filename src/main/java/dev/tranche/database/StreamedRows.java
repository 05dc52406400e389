package dev.tranche.database;

import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;

/** A query's result, fetched a few rows at a time, which can be given up without fetching the rest. */
public final class StreamedRows implements AutoCloseable {
    private final PreparedStatement statement;
    private final ResultSet rows;
    private boolean ended;

    /** Takes over the statement, and executes it. */
    public StreamedRows(PreparedStatement statement, int fetchSize) throws SQLException {
        this.statement = statement;
        statement.setFetchSize(fetchSize);
        rows = statement.executeQuery();
    }

    public ResultSet rows() {
        return rows;
    }

    public boolean next() throws SQLException {
        ended = !rows.next();
        return !ended;
    }

    /** The result is closed first: closing MariaDB's statement would pull the remaining rows into memory. */
    @Override
    public void close() {
        try (statement;
                rows) {
            if (!ended) {
                statement.cancel();
            }
        } catch (SQLException cancelledOrBroken) {
            // The rows were read, or the reason for giving up is on its way to the user.
        }
    }
}
