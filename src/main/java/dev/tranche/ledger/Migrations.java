package dev.tranche.ledger;

import dev.tranche.config.Resources;
import dev.tranche.database.Session;
import dev.tranche.problem.ConfigException;
import java.sql.SQLException;

/** Brings a ledger to the current format. Step N is the resource {@code ledger/N.sql}, and never changes once released. */
final class Migrations {
    static final int VERSION = 1;

    private Migrations() {}

    static void apply(Session session) throws SQLException {
        session.update("CREATE TABLE IF NOT EXISTS tranche_format (version INTEGER NOT NULL)");
        if (version(session) == VERSION) {
            return;
        }
        // The transaction takes the write lock, so of two new processes the second sees what the first did.
        session.connection().setAutoCommit(false);
        for (int step = version(session) + 1; step <= VERSION; step++) {
            for (String statement :
                    Resources.text("ledger/" + step + ".sql").strip().split(";\\s*", 0)) {
                session.update(statement);
            }
            session.update("INSERT INTO tranche_format VALUES (?)", step);
        }
        session.connection().setAutoCommit(true);
    }

    private static int version(Session session) throws SQLException {
        int version = session.query("SELECT MAX(version) FROM tranche_format", row -> row.getInt(1))
                .get(0);
        if (version > VERSION) {
            throw new ConfigException(
                    "The ledger has format version " + version + ", which a newer Tranche wrote. Upgrade this one.");
        }
        return version;
    }
}
