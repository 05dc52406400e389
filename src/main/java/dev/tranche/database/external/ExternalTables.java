package dev.tranche.database.external;

import dev.tranche.config.Output;
import dev.tranche.config.TableName;
import dev.tranche.database.Session;
import dev.tranche.row.Column;
import java.util.List;

/** Asks a consumer's catalog how it reads its files. Most databases, and all ordinary tables, have nothing to say. */
public final class ExternalTables {
    private ExternalTables() {}

    /**
     * The fields that a table expects in its files.
     *
     * @param byName whether it finds them by each file's header, in any order
     */
    public record Fields(List<String> names, boolean byName) {}

    /** What the table would certainly get wrong in files that have its columns in its order. */
    public static List<String> misreadings(
            Session session, TableName table, List<Column> columns, Output.Format format) {
        // A Parquet output may borrow its column list from the table that reads its CSV twin.
        if (!(format instanceof Output.Csv csv)) {
            return List.of();
        }
        if (session.config().url().startsWith("jdbc:postgresql:")) {
            return FileFdw.find(session, table)
                    .map(fdw -> fdw.misreadings(columns, csv))
                    .orElse(List.of());
        }
        return OracleLoader.find(session, table)
                .map(loader -> loader.misreadings(columns, csv))
                .orElse(List.of());
    }

    public static Fields fields(Session session, TableName table, List<String> columns) {
        return OracleLoader.find(session, table)
                .map(loader -> loader.fields(columns))
                .orElse(new Fields(columns, false));
    }

    /** Whether this consumer takes empty text for NULL. */
    public static boolean lacksEmptyText(Session session) {
        return OracleLoader.isOracle(session);
    }
}
