package dev.tranche.database.mariadb;

import dev.tranche.config.TableName;
import dev.tranche.database.Session;
import dev.tranche.database.Snapshots;
import java.sql.SQLException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** No connection can join another's snapshot, and taking two at the same moment needs a lock that stops all writers. */
final class MariaDbSnapshots implements Snapshots {
    /** It needs PROCESS. InnoDB tells the time in the system's zone, and a replica knows nothing of its primary's writers. */
    private static final String OLDEST_TRANSACTION =
            "SELECT IF(@@read_only, -1, GREATEST(0, COALESCE(TIMESTAMPDIFF(SECOND, MIN(trx_started),"
                    + " CONVERT_TZ(NOW(), '+00:00', 'SYSTEM')), 0))) FROM information_schema.innodb_trx";

    /** The snapshot is that of the first row read, by when the probe has locked the tables against TRUNCATE and RENAME. */
    @Override
    public Taken take(Session session, ZoneId zone, Subject subject) throws SQLException {
        for (TableName table : viewQueries(session, subject).keySet()) {
            Optional<String> engine = MariaDbCatalog.engineWithoutTransactions(session, table);
            if (engine.isPresent()) {
                throw Snapshots.noSingleMoment(
                        session,
                        table + " is stored by " + engine.get() + ", which keeps no row versions",
                        "run ALTER TABLE " + session.quote(table) + " ENGINE=InnoDB");
            }
        }
        Optional<Duration> oldest = Snapshots.oldestTransaction(session, OLDEST_TRANSACTION);
        session.dialect().beginReading(session, zone);
        return Taken.alone(oldest);
    }

    @Override
    public boolean canHold(Session session, TableName table) throws SQLException {
        for (TableName reached : viewQueries(session, new Subject(List.of(table), List.of(), true, true))
                .keySet()) {
            if (MariaDbCatalog.engineWithoutTransactions(session, reached).isPresent()) {
                return false;
            }
        }
        return true;
    }

    /** Without SHOW VIEW, nothing tells whether a view's tables are MyISAM. */
    @Override
    public boolean mayDrift(Session session, Subject subject) throws SQLException {
        for (Map.Entry<TableName, List<String>> view :
                viewQueries(session, subject).entrySet()) {
            if (view.getValue().contains("") || MariaDbCatalog.namesHiddenTables(session, view.getValue())) {
                return true;
            }
        }
        return false;
    }

    /** Each table that the subject reaches through views, with its query if it is one. */
    private static Map<TableName, List<String>> viewQueries(Session session, Subject subject) throws SQLException {
        var queries = new LinkedHashMap<TableName, List<String>>();
        for (var waiting = new ArrayDeque<>(subject.tables()); !waiting.isEmpty(); ) {
            TableName table = waiting.remove();
            if (!queries.containsKey(table)) {
                List<String> query = MariaDbCatalog.viewQuery(session, table);
                queries.put(table, query);
                waiting.addAll(MariaDbCatalog.namesIn(query));
            }
        }
        return queries;
    }
}
