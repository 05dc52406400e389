package dev.tranche.trials;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.testing.TestProject;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * A random history of source changes, ranges, crashes and layout changes, held against a model of what the consumer
 * should read. A crash here is a store that takes nothing more from a random request on, which leaves it as a kill would.
 */
final class ModelTrial {
    private final Site site;
    private final Random random;
    private final Lanes totals;
    private final Map<Integer, Row> source = new TreeMap<>();
    private final List<String> history = new ArrayList<>();

    /** Windows that a rebuild has taken away, which the next run owes whatever its range. */
    private final Set<String> owed = new HashSet<>();

    /** Windows that a crashed run may have left pending, which the next run is free to do. */
    private final Set<String> inDoubt = new HashSet<>();

    private Map<String, Sheet> published = Map.of();
    private String header = Sheet.LAYOUTS.get(0);
    private boolean needsRebuild;

    ModelTrial(Site site, Lanes totals) {
        this.site = site;
        this.totals = totals;
        random = site.random;
        site.db.execute("CREATE TABLE t (" + Row.COLUMNS + "); CREATE INDEX ON t (d)");
        writeJob();
    }

    void run(int steps) {
        try {
            IntStream.range(0, 12).forEach(this::upsert);
            runJob(0, Row.DAYS, false);
            for (int step = 0; step < steps && totals.hasTime(); step++) {
                step();
                totals.count("steps of the model", 1);
            }
            runJob(0, Row.DAYS, false);
            assertThat(published).isEqualTo(Sheet.of(source.values(), header));
            site.project.tranche("verify", "job").succeeded();
        } catch (AssertionError e) {
            throw new AssertionError(
                    "After " + history.subList(Math.max(0, history.size() - 20), history.size()) + e.getMessage(), e);
        }
    }

    private void step() {
        int from = random.nextInt(Row.DAYS);
        int to = from + 1 + random.nextInt(Row.DAYS - from);
        switch (random.nextInt(12)) {
            case 0, 1, 2, 3 -> IntStream.range(0, 3).forEach(row -> upsert(random.nextInt(20)));
            case 4 -> purge(Row.FIRST_DAY.plusDays(from));
            case 5 -> changeLayout();
            case 6 -> runJob(0, Row.DAYS, false);
            case 7, 8 -> runJob(from, to, false);
            case 9 -> runJob(from, to, true);
            default -> runJob(0, Row.DAYS, true);
        }
    }

    private void upsert(int k) {
        var row =
                new Row(k, Row.FIRST_DAY.plusDays(random.nextInt(Row.DAYS)), "v" + history.size(), random.nextInt(100));
        history.add("write " + row);
        source.put(k, row);
        site.db.execute("DELETE FROM t WHERE k = " + k + "; " + Row.insert(List.of(row)));
    }

    private void purge(LocalDate day) {
        history.add("purge " + day);
        source.values().removeIf(row -> row.d().equals(day));
        site.db.execute("DELETE FROM t WHERE d = '" + day + "'");
    }

    private void changeLayout() {
        if (!needsRebuild && !published.isEmpty() && inDoubt.isEmpty()) {
            history.add("change the layout");
            header = Sheet.otherLayout(header);
            needsRebuild = true;
            writeJob();
            site.arm(Tripwire.none());
            site.project.run().failed(3, "--rebuild");
            assertThat(site.bucket.sheets("out")).isEqualTo(published);
        }
    }

    private void writeJob() {
        site.project.job(
                "source: {connection: db, table: t}",
                "window: {column: d, every: day}",
                "export: [{store: data, folder: out, format: csv, consumer: {columns: [" + header + "]}}]",
                "allow-empty: true");
    }

    private void runJob(int from, int to, boolean crashes) {
        int writes = 1 + random.nextInt(needsRebuild ? 18 : 5);
        history.add("run days " + from + " to " + to + (crashes ? ", crash at write " + writes : ""));
        Tripwire crash = site.arm(new Tripwire(
                        request ->
                                crashes && request.toStore() && !request.start().startsWith("GET "),
                        writes,
                        Link.Action.HTTP_403)
                .then(Link.Action.HTTP_403, Integer.MAX_VALUE));
        var options = new ArrayList<>(List.of(
                "--from",
                Row.FIRST_DAY.plusDays(from).toString(),
                "--to",
                Row.FIRST_DAY.plusDays(to).toString()));
        if (needsRebuild) {
            options.add("--rebuild");
            owed.addAll(published.keySet());
        }
        TestProject.Result result = site.project.run(options.toArray(String[]::new));
        boolean crashed = crash.tripped.isDone();
        assertThat(result.exit() != 0).as(result.err()).isEqualTo(crashed);
        totals.count("crashes in the model", crashed ? 1 : 0);

        Map<String, Sheet> now = site.bucket.sheets("out");
        Map<String, Sheet> wanted = Sheet.of(source.values(), header);
        for (int day = 0; day < Row.DAYS; day++) {
            String key = "out/" + Row.FIRST_DAY.plusDays(day) + ".csv";
            boolean due = (day >= from && day < to) || owed.contains(key);
            var allowed = new ArrayList<Sheet>();
            if (due || inDoubt.contains(key)) {
                allowed.add(wanted.get(key));
            }
            if (!due || crashed) {
                allowed.add(published.get(key));
            }
            if (crashed && needsRebuild) {
                allowed.add(null);
            }
            assertThat(now.get(key)).as(key).isIn(allowed);
            assertCopyKept(published.get(key), now.get(key));
            if (crashed && due) {
                inDoubt.add(key);
            }
        }
        assertThat(now.values().stream().map(Sheet::header).distinct().count())
                .as("layouts")
                .isLessThan(2);
        needsRebuild &= crashed && now.equals(published);
        published = now;
        site.bucket.keys("_tranche/out/retired").forEach(site.bucket::delete);
        if (!crashed) {
            owed.clear();
            inDoubt.clear();
        }
    }

    private void assertCopyKept(Sheet old, Sheet now) {
        if (old != null
                && (now == null
                        || now.rows().size() < old.rows().size()
                        || !now.header().equals(old.header()))) {
            assertThat(site.bucket.sheets("_tranche/out/retired").values()).contains(old);
        }
    }
}
