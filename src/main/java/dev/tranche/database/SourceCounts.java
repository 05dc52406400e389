package dev.tranche.database;

import dev.tranche.plan.Input;
import dev.tranche.row.Period;
import dev.tranche.row.Window;
import java.math.BigDecimal;
import java.util.List;

/** Questions that a source answers with a figure, so that no row crosses the network. */
public final class SourceCounts {
    /** Few enough for any database's limit on binds. */
    private static final int MOST_PERIODS_PER_QUERY = 200;

    private final TableSource source;
    private final ReaderPool pool;

    SourceCounts(TableSource source, ReaderPool pool) {
        this.source = source;
        this.pool = pool;
    }

    /** By a plain COUNT(*). */
    public long rows(List<Sql> conditions) {
        return source.ask("count rows", session -> session.totals(source.select(Sql.of("COUNT(*)"), conditions)))
                .get(0)
                .longValueExact();
    }

    public long rowsIn(List<Period> periods) {
        long rows = 0;
        for (int from = 0; from < periods.size(); from += MOST_PERIODS_PER_QUERY) {
            List<Sql> some = periods.subList(from, Math.min(periods.size(), from + MOST_PERIODS_PER_QUERY)).stream()
                    .map(source::within)
                    .toList();
            rows += rows(List.of(Sql.join(" OR ", some).inParentheses()));
        }
        return rows;
    }

    /** Whether two rows have the same values in these columns. */
    public boolean repeats(List<Input.Read> columns, List<Sql> conditions) {
        Sql groups = source.select(Sql.of("COUNT(*) AS tranche_rows"), conditions)
                .add(" GROUP BY ")
                .add(Sql.join(", ", columns.stream().map(source::expression).toList()))
                .add(" HAVING COUNT(*) > 1");
        return !source.ask("look for repeated keys", session -> session.firstValues(groups, 1))
                .isEmpty();
    }

    public Fingerprint fingerprint(TableSource.Versions versions, Window window) {
        Sql both = Sql.of("COUNT(*), SUM(")
                .add(source.expression(versions.column()))
                .add(")");
        Sql select = source.select(both, source.in(List.of(window)));
        List<BigDecimal> totals = pool.read(session -> session.call("compare rows", () -> session.totals(select)));
        return new Fingerprint(totals.get(0).longValueExact(), totals.get(1).longValue());
    }
}
