package dev.tranche.database;

import dev.tranche.config.TableName;
import dev.tranche.config.WindowConfig;
import dev.tranche.plan.WindowCalendar;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.Suggestions;
import dev.tranche.row.Column;
import dev.tranche.row.Names;
import dev.tranche.row.Period;
import java.time.ZoneId;
import java.util.List;

/** The conditions that put each source row in exactly one window. */
sealed interface WindowKey {
    WindowCalendar calendar();

    Sql within(Period period);

    /** The opposite of {@code within(Period.CALENDAR)}. */
    Sql undated();

    /** A query for the smallest key in a period. */
    Sql earliest(Period period);

    static WindowKey of(Session session, SourceQuery source, List<DbColumn> columns, WindowConfig config, ZoneId zone) {
        DbColumn column = column(config.column(), columns, "window.column", "the source");
        WindowConfig.Lookup lookup = config.lookup();
        if (lookup == null) {
            return new Own(source, session.quote(column.name()), calendar(column, config, zone));
        }
        TableName table = source.lookupTable().orElseThrow();
        List<DbColumn> lookupColumns = new Catalog(session).columns(table);
        DbColumn key = column(lookup.key(), lookupColumns, "window.lookup.key", table.toString());
        DbColumn date = column(lookup.date(), lookupColumns, "window.lookup.date", table.toString());
        // Should a key appear twice in the lookup table, its earliest date counts, so that its rows are not repeated.
        String dates = "(SELECT " + session.quote(key.name()) + " AS lookup_key, MIN(" + session.quote(date.name())
                + ") AS lookup_date FROM " + session.quote(table) + " GROUP BY " + session.quote(key.name())
                + ") tranche_lookup";
        return new LookedUp(source.qualified(session.quote(column.name())), dates, calendar(date, config, zone));
    }

    private static DbColumn column(String name, List<DbColumn> columns, String key, String owner) {
        List<DbColumn> found = Names.matching(name, columns, DbColumn::name);
        if (found.size() != 1) {
            throw new ConfigException(
                    key + ": " + owner + (found.isEmpty() ? " has no column `" : " has several columns like `") + name
                            + "`." + Suggestions.didYouMean(name, Column.names(DbColumn.plain(columns))));
        }
        return found.get(0);
    }

    private static WindowCalendar calendar(DbColumn date, WindowConfig config, ZoneId zone) {
        if (!date.type().isTemporal()) {
            throw new ConfigException(
                    "Windows need a date or timestamp, but " + date.name() + " is " + date.typeName()
                            + ". If it is a key into a table of dates, add `window.lookup`; else convert it in a `source.query`.");
        }
        return new WindowCalendar(config.unit(), zone, date.type());
    }

    private static Sql between(String date, Period period, WindowCalendar calendar) {
        return Sql.of(date + " >= ")
                .bind(calendar.bound(period.start()))
                .add(" AND " + date + " < ")
                .bind(calendar.bound(period.end()));
    }

    /** The source's own date column. */
    record Own(SourceQuery source, String column, WindowCalendar calendar) implements WindowKey {
        @Override
        public Sql within(Period period) {
            return between(column, period, calendar);
        }

        @Override
        public Sql undated() {
            return Sql.of(column + " IS NULL OR " + column + " < ")
                    .bind(calendar.bound(Period.CALENDAR.start()))
                    .add(" OR " + column + " >= ")
                    .bind(calendar.bound(Period.CALENDAR.end()))
                    .inParentheses();
        }

        @Override
        public Sql earliest(Period period) {
            return source.select(Sql.of("MIN(" + column + ")"), List.of(within(period)));
        }
    }

    /** A key into another table, which has the dates. */
    record LookedUp(String column, String dates, WindowCalendar calendar) implements WindowKey {
        private Sql lookup(String selected, Period period) {
            return Sql.of("SELECT " + selected + " FROM " + dates + " WHERE ")
                    .add(between("lookup_date", period, calendar));
        }

        @Override
        public Sql within(Period period) {
            return Sql.of(column + " IN ").add(lookup("lookup_key", period).inParentheses());
        }

        @Override
        public Sql undated() {
            return Sql.of("NOT EXISTS ")
                    .add(lookup("1", Period.CALENDAR)
                            .add(" AND lookup_key = " + column)
                            .inParentheses());
        }

        @Override
        public Sql earliest(Period period) {
            return lookup("MIN(lookup_date)", period);
        }
    }
}
