package dev.tranche.database;

import dev.tranche.config.ColumnConfig;
import dev.tranche.config.Job;
import dev.tranche.config.Moment;
import dev.tranche.config.Source;
import dev.tranche.config.TableName;
import dev.tranche.config.UserSql;
import dev.tranche.config.WindowConfig;
import dev.tranche.plan.WindowCalendar;
import dev.tranche.problem.ConfigException;
import dev.tranche.row.DateEncoding;
import dev.tranche.row.Period;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds the statements that read a job's source. Every filter is in them, so it runs on the source's side. */
public final class SourceQuery {
    private static final String LOOKED_UP_DATE = "tranche_date";

    private final Dialect dialect;
    private final @Nullable TableName table;
    private final String alias;
    private final List<TableName> tablesNamed;

    /** How each statement starts: with the WITH clause of the job's query, where a subquery cannot have it. */
    private final Sql selectWord;

    /** A table that is to be copied whole has its invisible columns too. */
    private final String ownColumns;

    private Sql from;
    private final List<Sql> filters;
    private final List<Sql> computed;
    private final @Nullable Lookup lookup;

    /** {@code dates} is a subquery with one date for each key. */
    private record Lookup(String table, String dates, DbColumn date) {}

    /**
     * How rows get their window.
     *
     * @param column the source's own, which with a lookup is not the date
     * @param join empty without a lookup
     * @param hint for the database's planner; usually empty
     */
    record Dating(DbColumn column, DbColumn date, DateColumn conditions, String join, String hint) {}

    SourceQuery(Session session, Job job, Source.Database source, Function<String, Optional<Moment>> parameters) {
        dialect = session.dialect();
        Optional<Sql> remote = source.relation() instanceof Source.Table named
                ? dialect.remoteTable(session, named.name())
                : Optional.empty();
        table = remote.isEmpty() && source.relation() instanceof Source.Table named
                ? new Catalog(session).require(named.name())
                : null;
        alias = table == null ? "source" : session.quote(table);
        ownColumns = table != null
                        && job.load() != null
                        && job.load().create()
                        && dialect.design().mayHideColumns()
                ? session.list(DbColumn.names(new Catalog(session).columns(table)), "%s", ", ")
                : alias + ".*";
        tablesNamed = Stream.of(
                        Stream.ofNullable(table),
                        job.sourceSql().stream().flatMap(sql -> sql.tablesNamed().stream()),
                        Stream.ofNullable(job.window())
                                .flatMap(window -> Stream.ofNullable(window.lookup()))
                                .map(WindowConfig.Lookup::table))
                .flatMap(names -> names)
                .distinct()
                .toList();
        var binds = new ParameterBinds(session, tablesNamed, parameters);
        Optional<UserSql> query =
                source.relation() instanceof Source.Query given ? Optional.of(given.sql()) : Optional.empty();
        Optional<List<UserSql>> halves =
                query.filter(any -> !dialect.allowsWithInSubquery()).flatMap(UserSql::withAndSelect);
        selectWord =
                halves.map(both -> binds.bind(both.get(0))).orElse(Sql.of("")).add("SELECT ");
        from = halves.map(both -> both.get(1))
                .or(() -> query)
                .map(binds::bind)
                .or(() -> remote)
                .map(subquery -> Sql.of(" FROM ").add(subquery.inParentheses()).add(" " + alias))
                .orElse(Sql.of(" FROM " + alias));
        filters = Stream.ofNullable(source.where())
                .map(where -> binds.bind(where).inParentheses())
                .toList();
        computed = job.columns().stream()
                .flatMap(column -> column.origin() instanceof ColumnConfig.Expression expression
                        ? Stream.of(binds.bind(expression.sql()).inParentheses())
                        : Stream.empty())
                .toList();
        lookup = job.window() == null || job.window().lookup() == null
                ? null
                : lookup(session, job.window().lookup());
    }

    private static Lookup lookup(Session session, WindowConfig.Lookup config) {
        var catalog = new Catalog(session);
        TableName table = catalog.require(config.table());
        List<DbColumn> columns = catalog.columns(table);
        String key = session.quote(Catalog.column(config.key(), columns, "window.lookup.key", table.toString())
                .name());
        DbColumn date = Catalog.column(config.date(), columns, "window.lookup.date", table.toString());
        // Should a key appear twice in the lookup table, its earliest date counts, so that its rows are not repeated.
        String dates = "(SELECT " + key + " AS tranche_key, MIN(" + session.quote(date.name()) + ") AS "
                + LOOKED_UP_DATE + " FROM " + session.quote(table) + " GROUP BY " + key + ") tranche_lookup";
        return new Lookup(session.quote(table), dates, date);
    }

    public static Sql where(Sql select, List<Sql> conditions) {
        return conditions.isEmpty() ? select : select.add(" WHERE ").add(Sql.join(" AND ", conditions));
    }

    Snapshots.Subject subject(Job job) {
        return new Snapshots.Subject(
                tablesNamed,
                List.of(probe()),
                table != null
                        && job.sourceSql().stream()
                                .allMatch(sql -> sql.tablesNamed().isEmpty())
                        && lookup == null,
                job.window() == null && !job.hasSpanningRule());
    }

    /** {@code clause} follows the table's name from now on. */
    void readAsOf(String clause) {
        from = from.add(clause);
    }

    /** Returns no rows, and has this one column. */
    Sql probe(Sql column) {
        return dialect.withoutRows(selectWord.add(column).add(from), filters);
    }

    /** Returns no rows, but has every column (the source's own, then the computed) and touches every table. */
    Sql probe() {
        List<Sql> columns =
                Stream.concat(Stream.of(Sql.of(ownColumns)), computed.stream()).toList();
        var conditions = new ArrayList<>(filters);
        if (lookup != null) {
            conditions.add(Sql.of("EXISTS (SELECT 1 FROM " + lookup.table() + ")"));
        }
        return dialect.withoutRows(selectWord.add(Sql.join(", ", columns)).add(from), conditions);
    }

    Dating dating(Session session, List<DbColumn> columns, WindowConfig config, ZoneId zone) {
        DbColumn column = Catalog.column(config.column(), columns, "window.column", "the source");
        DbColumn date = lookup == null ? column : lookup.date();
        DateEncoding encoding = config.encoding();
        if (encoding == null && !date.type().isTemporal()) {
            throw new ConfigException(
                    "Windows need a date or timestamp, but " + date.name() + " is " + date.typeName()
                            + ". If it holds dates as numbers or text, say how with `window.as`. If it is a key into a table of dates, add `window.lookup`. Else convert it in a `source.query`.");
        }
        if (encoding != null && !encoding.suits(date.type())) {
            throw new ConfigException("`window.as: " + encoding + "` does not suit " + date.name() + ", which is "
                    + date.typeName() + " (" + date.type() + "). "
                    + (date.type().isTemporal()
                            ? "Leave `as` out."
                            : "It needs numbers or text that are wide enough for such dates."));
        }
        String own = session.quote(column.name());
        return new Dating(
                column,
                date,
                new DateColumn(
                        lookup == null ? own : LOOKED_UP_DATE,
                        date,
                        dialect,
                        new WindowCalendar(config.unit(), zone, date.type(), encoding)),
                lookup == null ? "" : " LEFT JOIN " + lookup.dates() + " ON tranche_key = " + alias + "." + own,
                table == null || lookup != null
                        ? ""
                        : session.call(
                                "look at the source's indexes",
                                () -> dialect.indexHint(session, table, column.name())));
    }

    List<Sql> computed() {
        return computed;
    }

    /** Empty for a query. */
    Optional<TableName> table() {
        return Optional.ofNullable(table);
    }

    Sql select(Sql columns, @Nullable Dating dating, List<Sql> conditions) {
        return where(
                selectWord.add(columns).add(from).add(dating == null ? "" : dating.hint() + dating.join()),
                Stream.concat(filters.stream(), conditions.stream()).toList());
    }

    /** A query for the smallest date in a period. With a lookup, that table alone is asked. */
    Sql earliest(Dating dating, Period period) {
        List<Sql> within = List.of(dating.conditions().within(period));
        return dialect.earliest(
                dating.conditions().key(),
                least -> lookup == null
                        ? select(Sql.of(least), dating, within)
                        : where(Sql.of("SELECT " + least + " FROM " + lookup.dates()), within));
    }
}
