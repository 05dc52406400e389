package dev.tranche.database;

import static java.util.stream.Collectors.joining;

import dev.tranche.config.TableName;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.Suggestions;
import dev.tranche.row.Names;
import java.sql.ResultSet;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Finds the tables that the configuration names. */
public record Catalog(Session session) {
    /** The catalog's spelling of a table: the one that matches exactly, else ignoring case. */
    public Optional<TableName> find(TableName wanted) {
        List<TableName> found = session.call(
                "look for table " + wanted, () -> session.dialect().tables(session, wanted.schema(), wanted.name()));
        found = Names.matching(wanted.name(), found, TableName::name);
        if (wanted.schema() != null) {
            found = Names.matching(wanted.schema(), found, table -> String.valueOf(table.schema()));
        }
        if (found.size() > 1) {
            throw new ConfigException("The table name " + wanted + " is ambiguous on " + session.config()
                    + ": it matches " + found.stream().map(TableName::toString).collect(joining(" and ")) + ".");
        }
        return found.stream().findFirst();
    }

    public TableName require(TableName wanted) {
        return find(wanted).orElseThrow(() -> {
            List<String> others =
                    session.call("list tables", () -> session.dialect().tables(session, wanted.schema(), null)).stream()
                            .map(TableName::name)
                            .toList();
            return new ConfigException("There is no table " + wanted + " on " + session.config() + "."
                    + Suggestions.didYouMean(wanted.name(), others));
        });
    }

    /** The spelling to create a table with, so that it can be queried without quotes. */
    public TableName toCreate(TableName wanted) {
        String schema = wanted.schema();
        if (schema != null) {
            List<String> schemas = session.call("list schemas", () -> {
                var names = new ArrayList<String>();
                try (ResultSet rows = session.connection().getMetaData().getSchemas()) {
                    while (rows.next()) {
                        names.add(rows.getString("TABLE_SCHEM"));
                    }
                }
                return names;
            });
            schema = Names.matching(schema, schemas, name -> name).stream()
                    .findFirst()
                    .orElse(schema);
        }
        return new TableName(schema, session.fold(wanted.name()));
    }

    /** The columns of a table that {@link #find} gave, in their order. */
    public List<DbColumn> columns(TableName table) {
        List<DbColumn> columns = session.call(
                "read the columns of " + table, () -> session.dialect().columns(session, table));
        if (columns.isEmpty()) {
            throw new ConfigException("Table " + table + " on " + session.config() + " shows no columns to this user.");
        }
        return columns;
    }
}
