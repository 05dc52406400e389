package dev.tranche.ledger;

import dev.tranche.config.TableFamily;
import dev.tranche.config.TableName;
import java.util.Map;
import java.util.stream.Collectors;

/** The tables that each family's runs have met, so that one that comes or goes is told of once. */
public final class FamilyTables {
    private final LedgerDatabase database;

    FamilyTables(LedgerDatabase database) {
        this.database = database;
    }

    /** For each, whether it was still there at the last run. */
    public Map<TableFamily.Member, Boolean> known(String family) {
        return database
                .query(
                        "SELECT job, name, table_schema, table_name, present FROM tranche_family_tables WHERE family = ?",
                        row -> Map.entry(
                                new TableFamily.Member(
                                        row.getString(1),
                                        row.getString(2),
                                        new TableName(row.getString(3), row.getString(4))),
                                row.getInt(5) == 1),
                        family)
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    /** All or none, since after half of a first listing the rest would count as new. */
    public void record(String family, Map<TableFamily.Member, Boolean> presence) {
        database.call("write the ledger", session -> {
            session.connection().setAutoCommit(false);
            try {
                for (Map.Entry<TableFamily.Member, Boolean> entry : presence.entrySet()) {
                    TableFamily.Member member = entry.getKey();
                    session.update(
                            "INSERT INTO tranche_family_tables (job, family, name, table_schema, table_name, present) VALUES (?, ?, ?, ?, ?, ?)"
                                    + " ON CONFLICT (job) DO UPDATE SET (family, name, table_schema, table_name, present)"
                                    + " = (excluded.family, excluded.name, excluded.table_schema, excluded.table_name, excluded.present)",
                            member.job(),
                            family,
                            member.name(),
                            member.table().schema(),
                            member.table().name(),
                            entry.getValue() ? 1 : 0);
                }
                session.connection().commit();
                return true;
            } finally {
                session.connection().rollback();
                session.connection().setAutoCommit(true);
            }
        });
    }
}
