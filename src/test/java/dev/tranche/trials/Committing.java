package dev.tranche.trials;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.testing.Lakehouse;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.Table;

/** An export to Iceberg tables in a folder and on S3. Every row changes each time, so any mix of two versions shows. */
final class Committing extends Workload {
    private final List<String> locations;
    private List<String> before = List.of();
    private List<String> after = List.of();

    Committing(Site site) {
        super(site);
        locations = List.of("file://" + site.project.path("lake/ice"), "s3://" + site.bucket.name + "/ice");
        site.db.execute("CREATE TABLE t (" + Row.COLUMNS + ")", "CREATE INDEX ON t (d)");
        site.project.job(
                "source: {connection: db, table: t}",
                "window: {column: d, every: day}",
                "export: [{store: lake, folder: ice, format: iceberg}, {store: data, folder: ice, format: iceberg}]",
                "rules: [{name: positive, column: n, min: 0}]",
                "errors: {limit: unlimited, connection: db, table: g_err}",
                "parallel: 2");
    }

    @Override
    void change() {

        site.db.execute("TRUNCATE t; " + Row.insert(nextVersion()));
        before = after;
        after = Row.lines(rows, true);
        if (!before.isEmpty() && site.random.nextInt(4) == 0) {
            Lakehouse.compact(site.project.path("lake/ice"));
        }
    }

    private Optional<Table> table(String location) {
        return Lakehouse.byHint(
                location,
                path -> path.startsWith("s3:") ? site.bucket.bytes(path.split("/", 4)[3]) : Lakehouse.localFile(path));
    }

    private List<String> linesOf(Table table) {
        return Lakehouse.query(table, "SELECT concat_ws(',', k, d, v, n) FROM t").stream()
                .sorted()
                .toList();
    }

    @Override
    void assertWhole() {
        locations.forEach(
                location -> assertThat(table(location).map(this::linesOf).orElse(List.of()))
                        .as(location)
                        .isIn(before, after));
    }

    @Override
    void assertAsAfterOneCleanRun() {
        assertOpenErrors(Row.lines(rows, false));
        locations.forEach(
                location -> assertThat(linesOf(table(location).orElseThrow())).isEqualTo(after));

        assertThat(site.bucket.unfinished()).isEmpty();
        assertThat(site.project.files("lake/_tranche/.staging")).isEmpty();
    }

    /** What runs that died have uploaded is gone once another has committed. */
    @Override
    void assertNoOrphans() {
        change();
        finish();
        Table table = table(locations.get(1)).orElseThrow();
        var listed = new HashSet<String>();
        for (Snapshot snapshot : table.snapshots()) {
            SnapshotChanges.builderFor(table)
                    .snapshot(snapshot)
                    .build()
                    .addedDataFiles()
                    .forEach(file -> listed.add(file.location().split("/", 4)[3]));
        }
        assertThat(site.bucket.keys("ice/data")).containsExactlyInAnyOrderElementsOf(listed);
        assertThat(site.bucket.keys("_tranche/ice/commits")).isEmpty();
    }
}
