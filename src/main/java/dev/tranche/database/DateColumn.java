package dev.tranche.database;

import dev.tranche.plan.WindowCalendar;
import dev.tranche.row.Period;
import dev.tranche.row.Window;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;

/** A date or timestamp column, quoted, and the conditions that put each row in exactly one window by it. */
public record DateColumn(String column, WindowCalendar calendar) {
    public Sql within(Period period) {
        return Sql.of(column + " >= ")
                .bind(calendar.bound(period.start()))
                .add(" AND " + column + " < ")
                .bind(calendar.bound(period.end()));
    }

    /** The opposite of {@code within(Period.CALENDAR)}. */
    public Sql undated() {
        return Sql.of(column + " IS NULL OR " + column + " < ")
                .bind(calendar.bound(Period.CALENDAR.start()))
                .add(" OR " + column + " >= ")
                .bind(calendar.bound(Period.CALENDAR.end()))
                .inParentheses();
    }

    /** Neighbouring windows become one range. */
    public Sql inAny(Collection<Window> windows) {
        var periods = new ArrayDeque<Period>();
        var conditions = new ArrayList<Sql>();
        for (Window window : windows.stream().sorted(Window.order()).toList()) {
            if (!(window instanceof Window.Dated dated)) {
                conditions.add(undated());
            } else if (!periods.isEmpty() && periods.getLast().end().equals(dated.start())) {
                periods.add(
                        new Period(periods.removeLast().start(), dated.period().end()));
            } else {
                periods.add(dated.period());
            }
        }
        periods.forEach(period -> conditions.add(within(period)));
        return conditions.size() == 1
                ? conditions.get(0)
                : conditions.isEmpty()
                        ? Sql.of("1 = 0")
                        : Sql.join(" OR ", conditions).inParentheses();
    }
}
