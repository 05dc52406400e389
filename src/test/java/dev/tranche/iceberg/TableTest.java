package dev.tranche.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.testing.Lakehouse;
import dev.tranche.testing.PostgresProjectTest;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.BeforeEach;

/** For tests of a job from the table {@code t} to the Iceberg table in {@code lake/ice}. */
abstract class TableTest extends PostgresProjectTest {
    static final String TO_ICEBERG = "export: [{store: lake, folder: ice, format: iceberg}]";

    /** Two rows on each of 30 and 31 January and 1 February, and an undated one. */
    @BeforeEach
    final void createSource() {
        db.execute("""
                CREATE TABLE t (k int, d date, v text);
                INSERT INTO t SELECT k, date '2025-01-30' + k / 2, 'v' || k FROM generate_series(0, 5) k;
                INSERT INTO t VALUES (6, NULL, 'v6')""");
        project.job(TABLE_T, DAILY, TO_ICEBERG);
    }

    Table table() {
        return Lakehouse.inFolder(project.path("lake/ice"));
    }

    final List<String> rows(String columns) {
        return Lakehouse.query(table(), "SELECT " + columns + " FROM t ORDER BY k");
    }

    final void assertIsTheSource(String columns) {
        assertThat(rows(columns)).isEqualTo(db.rows("SELECT " + columns + " FROM t ORDER BY k"));
        project.tranche("verify", "job").succeeded();
    }

    final List<Snapshot> snapshots() {
        var snapshots = new ArrayList<Snapshot>();
        table().snapshots().forEach(snapshots::add);
        return snapshots;
    }

    /** The run is refused, and leaves every file as it was. */
    final void assertRefused(String... words) {
        List<String> before = project.files("lake");
        project.run().failed(3, words);
        assertThat(project.files("lake")).isEqualTo(before);
    }
}
