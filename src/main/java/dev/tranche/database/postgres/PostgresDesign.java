package dev.tranche.database.postgres;

import dev.tranche.config.TableName;
import dev.tranche.database.Session;
import dev.tranche.database.TableDesign;
import dev.tranche.row.ColumnType;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;

final class PostgresDesign implements TableDesign {
    private static final int MOST_DIGITS = 1000;

    /** An enum or other type of the user's may be missing in the target, so it becomes text, and its array an array of text. */
    private static final String OWN_TYPES = """
            SELECT attname, CASE WHEN typnamespace = 'pg_catalog'::regnamespace AND typname !~ '^_?reg'
              THEN format_type(atttypid, atttypmod) ELSE 'text[]' END
            FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
            WHERE attrelid = ?::regclass AND attnum > 0 AND NOT attisdropped
              AND ((typnamespace = 'pg_catalog'::regnamespace AND typname !~ '^reg' AND typtype <> 'p') OR (typcategory = 'A' AND typtype = 'b'))""";

    @Override
    public Optional<Counterpart> counterpart(Session session, Wanted wanted) {
        ColumnType type = wanted.type();
        if (type.isTimestamp() && type.scale() > ColumnType.MICRO_DIGITS) {
            return Optional.empty();
        }
        if (type.kind() == ColumnType.Kind.DECIMAL && type.size() > MOST_DIGITS) {
            return Counterpart.exact("numeric", ColumnType.ANY_DECIMAL);
        }
        return switch (wanted.special()) {
            case UUID -> Counterpart.exact("uuid", ColumnType.OTHER);
            // jsonb would put the keys in its own order.
            case JSON -> Counterpart.exact("json", ColumnType.OTHER);
            case TIME -> Counterpart.limited("time", ColumnType.OTHER, "times of day, to the microsecond");
            case NONE -> TableDesign.super.counterpart(session, wanted);
        };
    }

    @Override
    public Map<String, String> ownTypes(Session session, TableName table) throws SQLException {
        return session
                .query(OWN_TYPES, row -> Map.entry(row.getString(1), row.getString(2)), session.quote(table))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    @Override
    public boolean hasSchema(Session session, String schema) throws SQLException {
        return !session.query("SELECT FROM pg_namespace WHERE nspname = ?", row -> true, schema)
                .isEmpty();
    }

    @Override
    public boolean mayHideColumns() {
        return false;
    }

    @Override
    public List<Map.Entry<TableName, TableName>> heirs(Session session) throws SQLException {
        return PostgresCatalog.parts(session, "r");
    }
}
