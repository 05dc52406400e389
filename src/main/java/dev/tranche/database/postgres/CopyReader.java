package dev.tranche.database.postgres;

import dev.tranche.database.BatchFiller;
import dev.tranche.database.Session;
import dev.tranche.row.Column;
import java.sql.SQLException;
import java.util.List;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;

/** Fills batches from binary COPY, which sends one row a message. */
final class CopyReader extends BatchFiller {
    private final PGConnection connection;
    private final CopyOut copy;
    private final CopyDecoder decoder;

    CopyReader(Session session, String statement, List<Column> columns, long mostRowBytes) throws SQLException {
        super(session, columns, mostRowBytes);
        connection = session.connection().unwrap(PGConnection.class);
        copy = connection.getCopyAPI().copyOut(statement);
        decoder = new CopyDecoder(vectors);
    }

    @Override
    protected long readRow() throws SQLException {
        // Reading on past the trailer collects the server's verdict on the whole statement.
        for (byte[] message = copy.readFromCopy(); message != null; message = copy.readFromCopy()) {
            refuseIfTooLong(message.length);
            if (decoder.decode(message)) {
                return message.length;
            }
        }
        return -1;
    }

    /** The driver's cancelCopy leaves unread rows on the wire, which would ruin the connection and its snapshot. */
    @Override
    public void close() {
        try {
            if (copy.isActive()) {
                connection.cancelQuery();
                while (copy.readFromCopy() != null) {
                    // Dropped: they were sent before the cancellation arrived.
                }
            }
        } catch (SQLException cancelled) {
            // The expected end. A connection that is broken instead fails its recovery.
        }
    }
}
