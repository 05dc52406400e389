package dev.tranche.database;

import static java.util.stream.Collectors.joining;

import dev.tranche.config.TableName;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.Suggestions;
import dev.tranche.row.Column;
import dev.tranche.row.Names;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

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
                    list(wanted.schema()).stream().map(TableName::name).toList();
            return new ConfigException("There is no table " + wanted + " on " + session.config() + "."
                    + Suggestions.didYouMean(wanted.name(), others) + " If it exists, grant this user SELECT on it.");
        });
    }

    /** The tables and views of a schema, or with none, those that need none to be named. */
    public List<TableName> list(@Nullable String schema) {
        return session.call("list tables", () -> session.dialect().tables(session, schema, null)).stream()
                .sorted(Comparator.comparing(TableName::toString))
                .toList();
    }

    /** Those in the schemas of these tables, the materialized ones too. */
    public Set<TableName> viewsBeside(Set<TableName> tables) {
        return tables.stream()
                .map(table -> table.sibling("any"))
                .distinct()
                .flatMap(any ->
                        session.call("list views", () -> JdbcCatalog.views(session.connection(), any, "%")).stream())
                .collect(Collectors.toSet());
    }

    public boolean isView(TableName table) {
        return session.call("look at " + table, () -> JdbcCatalog.views(session.connection(), table, table.name()))
                .contains(table);
    }

    /** The tables whose rows are also those of one of these. */
    public Set<TableName> partitionsOf(Set<TableName> tables) {
        return session.call("list partitions", () -> session.dialect().partitions(session)).stream()
                .filter(partition -> tables.contains(partition.getValue()))
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
    }

    /** The spelling to create a table with, so that it can be queried without quotes. */
    public TableName toCreate(TableName wanted) {
        String schema = wanted.schema();
        if (schema != null) {
            List<String> schemas = session.call(
                    "list schemas",
                    () -> Session.collect(
                            session.connection().getMetaData().getSchemas(), row -> row.getString("TABLE_SCHEM")));
            schema = Names.matching(schema, schemas, name -> name).stream()
                    .findFirst()
                    .orElse(schemas.isEmpty() ? schema : session.fold(schema));
        }
        return new TableName(schema, session.fold(wanted.name()));
    }

    /** A table of Tranche's own, whose first column is its primary key. The names need no quotes. */
    public TableName findOrCreate(TableName wanted, List<Column> columns) {
        return find(wanted).orElseGet(() -> {
            TableName table = toCreate(wanted);
            String creation = creation(table, columns);
            try {
                session.update(creation);
            } catch (SQLException e) {
                // Another job may have got there first.
                if (find(wanted).isEmpty()) {
                    throw session.failure("create " + table + " (" + creation + ")", e);
                }
            }
            return require(wanted);
        });
    }

    /** For a table of Tranche's own, which works without the index too, only more slowly as it grows. */
    public void tryToIndex(TableName table, String column) {
        try {
            if (!session.dialect().leadsAnIndex(session, table, session.fold(column))) {
                session.update("CREATE INDEX " + table.name() + "_" + column + " ON " + session.quote(table) + " ("
                        + column + ")");
            }
        } catch (SQLException notAllowedOrJustMade) {
            // Another job may have got there first.
        }
    }

    /** The statement that {@link #findOrCreate} runs, for a name that {@link #toCreate} gave. */
    public String creation(TableName table, List<Column> columns) {
        return columns.stream()
                .map(column -> column.name() + " " + session.dialect().typeName(column.type()))
                .collect(joining(
                        ", ",
                        "CREATE TABLE " + session.quote(table) + " (",
                        ", PRIMARY KEY (" + columns.get(0).name() + "))"
                                + session.dialect().tableOptions()));
    }

    /** The column that the configuration's {@code key} names. */
    public static DbColumn column(String name, List<DbColumn> columns, String key, String owner) {
        List<DbColumn> found = Names.matching(name, columns, DbColumn::name);
        if (found.size() != 1) {
            throw new ConfigException(
                    key + ": " + owner + (found.isEmpty() ? " has no column `" : " has several columns like `") + name
                            + "`." + Suggestions.didYouMean(name, DbColumn.names(columns)));
        }
        return found.get(0);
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
