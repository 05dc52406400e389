package dev.tranche.database.h2;

import dev.tranche.config.TableName;
import dev.tranche.database.KeySequence;
import dev.tranche.database.Session;
import java.sql.SQLException;
import java.util.List;

/** A table's rising identity columns. */
final class H2Identities {
    private H2Identities() {}

    static List<KeySequence> of(Session session, TableName table) throws SQLException {
        return session.query(
                "SELECT COLUMN_NAME, IDENTITY_BASE, IDENTITY_INCREMENT FROM INFORMATION_SCHEMA.COLUMNS"
                        + " WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? AND IDENTITY_INCREMENT > 0",
                row -> {
                    String alter =
                            "ALTER TABLE " + session.quote(table) + " ALTER COLUMN " + session.quote(row.getString(1));
                    long next = row.getLong(2);
                    long step = row.getLong(3);
                    return new KeySequence(
                            table,
                            row.getString(1),
                            next,
                            value -> alter + " RESTART WITH " + (value - (value - next) % step + step));
                },
                table.schema(),
                table.name());
    }
}
