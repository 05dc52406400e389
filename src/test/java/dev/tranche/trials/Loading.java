package dev.tranche.trials;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.testing.TestProject;
import java.util.List;
import java.util.stream.Stream;

/** A load into {@code g}, which has no key, so that a row loaded twice would show. */
abstract class Loading extends Workload {
    List<String> before = List.of();
    List<String> after = List.of();
    List<String> open = List.of();

    /** A rule rejects some of the bad rows, and the database the others. */
    Loading(Site site, String source, String mode) {
        super(site);
        site.db.execute("CREATE TABLE g (" + Row.COLUMNS + " CHECK (n >= 0))");
        site.project.job(
                source,
                "load: {connection: db, table: g, batch-size: 40, mode: " + mode + "}",
                "rules: [{name: not_far_below, column: n, min: -4}]",
                "errors: {limit: unlimited}");
    }

    @Override
    void assertWhole() {
        assertThat(site.lines("g")).isIn(before, after);
    }

    @Override
    void assertAsAfterOneCleanRun() {
        assertThat(site.lines("g")).isEqualTo(after);
        assertOpenErrors(open);
    }

    @Override
    void assertFailureIsTrue(TestProject.Result result) {
        if (!result.err().contains("not known whether") && !result.err().contains("The rows are in place")) {
            assertThat(site.lines("g")).as("the target after " + result.err()).isEqualTo(before);
        }
    }

    /** Keeps the tables small. */
    final void startAfresh() {
        site.db.execute("DELETE FROM g", after.isEmpty() ? "" : "DELETE FROM g_err");
        before = List.of();
    }

    final void expect(List<Row> loaded) {
        after = Row.lines(loaded, true);
        open = Row.lines(loaded, false);
    }

    static class FromFile extends Loading {
        FromFile(Site site) {
            super(site, "source: {files: in.csv}", "append");
        }

        @Override
        void change() {
            startAfresh();
            site.project.write("in.csv", Row.csv(nextVersion()));
            expect(rows);
        }
    }

    static final class FromTable extends Loading {
        FromTable(Site site) {
            super(
                    site,
                    "source: {connection: db, table: t}\nwindow: {column: d, every: day, from: 2025-01-01, to: 2025-01-07}",
                    "replace-window");
            site.db.execute("CREATE TABLE t (" + Row.COLUMNS + ")");
        }

        @Override
        void change() {
            site.db.execute("TRUNCATE t; " + Row.insert(nextVersion()));
            before = after;
            expect(rows);
        }
    }

    static final class Appending extends Loading {
        private int successes;

        Appending(Site site) {
            super(site, "source: {connection: db, table: t}", "append");
            site.db.execute("CREATE TABLE t (" + Row.COLUMNS + ")");
        }

        @Override
        void change() {
            successes = after.isEmpty() ? 0 : successes();
            startAfresh();
            site.db.execute("TRUNCATE t; " + Row.insert(nextVersion()));
            expect(rows);
        }

        /** After a run that succeeded, another would rightly append the rows again. */
        @Override
        void runCleanly() {
            if (successes == 0 || successes() == successes) {
                super.runCleanly();
            }
        }

        private int successes() {
            return site.ledgerRows("SELECT id FROM tranche_runs WHERE status = 'succeeded'")
                    .size();
        }
    }

    /** The error rows with an even key have been corrected, and the others fail again. */
    static final class Replaying extends FromFile {
        Replaying(Site site) {
            super(site);
        }

        @Override
        void change() {
            super.change();
            site.project.run().succeeded();
            site.db.execute("UPDATE g_err SET n = '0' WHERE k::int % 2 = 0");
            before = after;
            rows = rows.stream()
                    .filter(row -> !row.isGood())
                    .map(row -> row.k() % 2 == 0 ? new Row(row.k(), row.d(), row.v(), 0) : row)
                    .toList();
            expect(rows);
            after = Stream.concat(before.stream(), after.stream()).sorted().toList();
        }

        @Override
        String[] command() {
            return new String[] {"replay", "job", "--json"};
        }
    }
}
