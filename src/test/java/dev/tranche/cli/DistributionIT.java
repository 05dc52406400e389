package dev.tranche.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.testing.Await;
import dev.tranche.testing.Distribution;
import dev.tranche.testing.Lakehouse;
import dev.tranche.testing.PostgresProjectTest;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DistributionIT extends PostgresProjectTest {
    @Test
    void runsTheDemoInAnEmptyFolder(@TempDir Path empty) throws Exception {
        assertThat(Distribution.run(empty, "demo").succeeded().out()).contains("right in 3100 of 3100 rows");
        assertThat(Lakehouse.query(
                        Lakehouse.inFolder(empty.resolve("tranche-demo/lake/ICEBERG/DEBT_DAILY")),
                        "SELECT count(DISTINCT month(load_date)) FROM t"))
                .containsExactly("3");
        assertThat(empty.resolve("tranche-demo/lake/ARCHIVE/DEBT_DAILY/2025-03.parquet"))
                .isNotEmptyFile();
    }

    @Test
    void withoutAClusterNoneOfItsLibrariesIsLoaded() throws Exception {
        db.execute("CREATE TABLE t AS SELECT 1 AS k");
        project.job(TABLE_T, TO_CSV);

        assertThat(Distribution.start("-Xlog:class+load:file=classes.log", project.path(""), "run", "job")
                        .waitFor())
                .isZero();

        assertThat(project.read("classes.log").lines())
                .anyMatch(line -> line.contains("dev.tranche.export.WindowExport "))
                .noneMatch(line -> line.contains(".jms.") || line.contains(".artemis."));
    }

    @Test
    void aWindowFourTimesTheHeapIsExported() throws Exception {
        db.execute(
                "CREATE VIEW t AS SELECT n, rpad(n::text, 192, 'x') AS s FROM (SELECT generate_series(1, 5000000) AS n) numbers");
        project.job(TABLE_T, TO_BOTH.replace("out", "größe"));
        assertThat(Distribution.run(project.path(""), "run", "job", "--json")
                        .succeeded()
                        .rows())
                .containsExactly(5_000_000L, 5_000_000L, 0L);
        assertThat(parquet("SELECT count(*), max(n) FROM pq")).containsExactly("5000000|5000000");
    }

    @Test
    void theLockDiesWithItsProcessAndTheNextRunFinishesTheWork() throws Exception {
        db.execute("""
                CREATE TABLE t AS SELECT k, date '2025-01-01' + k AS d FROM generate_series(1, 20) k;
                SELECT pg_advisory_lock(10)""");
        project.job(
                "source: {connection: db, table: t, where: 'pg_advisory_xact_lock_shared(k)::text = $$$$'}",
                TO_CSV,
                "window: {column: k, every: day, lookup: {table: t, key: k, date: d}}");
        Process first = Distribution.start(project.path(""), "run", "job");
        try {
            Await.until(() -> db.count("pg_locks WHERE NOT granted") > 0);
            project.run().failed(4, "already running");
        } finally {
            first.destroyForcibly().waitFor();
        }
        db.execute("SELECT pg_advisory_unlock(10)");

        project.run().succeeded();

        assertThat(project.csvRows("lake/out")).hasSize(20).doesNotHaveDuplicates();
        assertThat(project.files("var/spool")).isEmpty();
        assertThat(project.tranche("runs").out()).contains("interrupted");
    }
}
