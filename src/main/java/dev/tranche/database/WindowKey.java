package dev.tranche.database;

import dev.tranche.config.TableName;
import dev.tranche.config.WindowConfig;
import dev.tranche.plan.WindowCalendar;
import dev.tranche.problem.ConfigException;
import dev.tranche.row.Period;
import java.time.ZoneId;
import java.util.List;

/** The conditions that put each source row in exactly one window. */
sealed interface WindowKey {
    DateColumn date();

    Sql within(Period period);

    Sql undated();

    /** A query for the smallest key in a period. */
    Sql earliest(Period period);

    static WindowKey of(Session session, SourceQuery source, List<DbColumn> columns, WindowConfig config, ZoneId zone) {
        DbColumn column = Catalog.column(config.column(), columns, "window.column", "the source");
        WindowConfig.Lookup lookup = config.lookup();
        if (lookup == null) {
            return new Own(source, new DateColumn(session.quote(column.name()), calendar(column, config, zone)));
        }
        TableName table = source.lookupTable().orElseThrow();
        List<DbColumn> lookupColumns = new Catalog(session).columns(table);
        String key = session.quote(Catalog.column(lookup.key(), lookupColumns, "window.lookup.key", table.toString())
                .name());
        DbColumn date = Catalog.column(lookup.date(), lookupColumns, "window.lookup.date", table.toString());
        // Should a key appear twice in the lookup table, its earliest date counts, so that its rows are not repeated.
        String dates = "(SELECT " + key + " AS lookup_key, MIN(" + session.quote(date.name()) + ") AS lookup_date FROM "
                + session.quote(table) + " GROUP BY " + key + ") tranche_lookup";
        return new LookedUp(
                source.qualified(session.quote(column.name())),
                dates,
                new DateColumn("lookup_date", calendar(date, config, zone)));
    }

    private static WindowCalendar calendar(DbColumn date, WindowConfig config, ZoneId zone) {
        if (!date.type().isTemporal()) {
            throw new ConfigException(
                    "Windows need a date or timestamp, but " + date.name() + " is " + date.typeName()
                            + ". If it is a key into a table of dates, add `window.lookup`; else convert it in a `source.query`.");
        }
        return new WindowCalendar(config.unit(), zone, date.type());
    }

    /** The source's own date column. */
    record Own(SourceQuery source, DateColumn date) implements WindowKey {
        @Override
        public Sql within(Period period) {
            return date.within(period);
        }

        @Override
        public Sql undated() {
            return date.undated();
        }

        @Override
        public Sql earliest(Period period) {
            return source.select(Sql.of("MIN(" + date.column() + ")"), List.of(within(period)));
        }
    }

    /** A key into another table, which has the dates. */
    record LookedUp(String column, String dates, DateColumn date) implements WindowKey {
        private Sql lookup(String selected, Period period) {
            return Sql.of("SELECT " + selected + " FROM " + dates + " WHERE ").add(date.within(period));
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
