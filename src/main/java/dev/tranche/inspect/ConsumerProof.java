package dev.tranche.inspect;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.TableName;
import dev.tranche.database.Catalog;
import dev.tranche.database.DbColumn;
import dev.tranche.database.Session;
import dev.tranche.database.external.ExternalTables;
import dev.tranche.inspect.VerifyReport.Kind;
import dev.tranche.problem.TrancheException;
import dev.tranche.row.Names;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Counts through the consumer's own table, which shows the rows that it skips and the values that it takes for NULL. */
final class ConsumerProof {
    /** SQLSTATE classes of connections, privileges and timeouts, which say nothing about the files. */
    private static final Pattern NOT_ABOUT_FILES = Pattern.compile("(08|28|42|57).*");

    private ConsumerProof() {}

    static void compare(Session session, TableName wanted, FolderProof folder, RowTally files) {
        var catalog = new Catalog(session);
        TableName table = catalog.require(wanted);
        List<String> columns = DbColumn.names(catalog.columns(table));
        // Not every type can be given to COUNT itself: Oracle's LOBs cannot.
        String select = "SELECT COUNT(*)" + session.list(columns, ", COUNT(CASE WHEN %s IS NOT NULL THEN 1 END)", "")
                + " FROM " + session.quote(table);
        var counts = new ArrayList<Long>();
        try {
            session.stream(
                    select, List.of(), row -> row.forEach(count -> counts.add(Long.valueOf(requireNonNull(count)))));
        } catch (SQLException e) {
            TrancheException failure = session.failure("read " + table, e);
            if (NOT_ABOUT_FILES.matcher(String.valueOf(e.getSQLState())).matches()) {
                throw failure;
            }
            folder.differs(Kind.CONSUMER, null, failure.getMessage());
            return;
        }
        if (counts.get(0) != files.rows()) {
            folder.differs(
                    Kind.CONSUMER,
                    null,
                    "rows through " + table + ": " + counts.get(0) + ", in the files " + files.rows());
            return;
        }
        List<String> published = folder.columns();
        for (int column = 0; column < columns.size(); column++) {
            String name = columns.get(column);
            for (String match : Names.matching(name, published, same -> same)) {
                long expected = files.nonNull(published.indexOf(match), ExternalTables.lacksEmptyText(session));
                if (counts.get(column + 1) != expected) {
                    folder.differs(
                            Kind.CONSUMER,
                            name,
                            "non-NULL values of " + name + " through " + table + ": " + counts.get(column + 1)
                                    + ", in the files " + expected);
                }
            }
        }
    }
}
