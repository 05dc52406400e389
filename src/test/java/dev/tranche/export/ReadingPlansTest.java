package dev.tranche.export;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.testing.Await;
import dev.tranche.testing.PostgresProjectTest;
import dev.tranche.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReadingPlansTest extends PostgresProjectTest {
    private void createShuffledTable() {
        try (var setUp = new TestDatabase(db.url(), "postgres", null)) {
            setUp.execute("""
                    CREATE TABLE t AS SELECT k, CASE WHEN k % 1000 > 0 THEN date '2025-01-01' + k * 7 % 45 END AS d, md5(k::text) AS s,
                      CASE k WHEN 5 THEN 'NaN' ELSE 1.5 END AS n FROM generate_series(1, 150000) k""", "ANALYZE t");
        }
    }

    @Test
    void withNoIndexFortyFiveWindowsCostTwoScans() {
        createShuffledTable();
        assertThat(project.job(TABLE_T, DAILY, TO_BOTH, UNLIMITED, "parallel: 3")
                        .run()
                        .succeeded()
                        .rows())
                .containsExactly(150_000L, 149_999L, 1L);

        db.awaitTrancheGone();
        // Rows read in stretches are not counted as a scan, so count the pages.
        String pages =
                "SELECT (heap_blks_hit + heap_blks_read) / (pg_relation_size('t') / 8192) FROM pg_statio_user_tables WHERE relname = 't'";
        Await.until(() -> Long.parseLong(db.rows(pages).get(0)) > 2);
        assertThat(Long.parseLong(db.rows(pages).get(0))).isLessThan(10);
        assertThat(project.files("lake/out")).hasSize(46);
        assertThat(parquet("SELECT d, count(*), sum(k) FROM pq GROUP BY 1 ORDER BY 1"))
                .isEqualTo(db.rows("SELECT d, count(*), sum(k) FROM t WHERE k <> 5 GROUP BY 1 ORDER BY 1"));
        assertThat(project.read("lake/out/2025-01-08.csv").lines().skip(1))
                .allMatch(row -> row.contains(",2025-01-08,"));
        assertThat(project.ledgerRows("SELECT n FROM JOB_ERR")).containsExactly("NaN");
    }

    @Test
    void oneLargeWindowReadInStretchesIsTheSameFile() {
        createShuffledTable();
        project.job(TABLE_T, TO_BOTH, UNLIMITED, "parallel: 1").run().succeeded();
        assertThat(project.job(TABLE_T, TO_BOTH, UNLIMITED, "parallel: 4")
                        .run()
                        .succeeded()
                        .windows())
                .containsExactly(0L, 1L, 0L, 0L);
        project.job(TABLE_T, TO_BOTH, "parallel: 4", "rules: [{column: k, min: 5000}]")
                .run()
                .failed(3, "errors.limit");
    }

    @Test
    void maxFileSizeCutsAWindowIntoParts() throws IOException {
        db.execute("CREATE TABLE t AS SELECT k, md5(k::text) AS s FROM generate_series(1, 20000) k");
        String job = TABLE_T + "\n" + TO_BOTH.replace("format:", "max-file-size: 100kB, format:");
        project.job(job).run().succeeded();

        assertThat(project.files("lake/out")).hasSize(8).startsWith("all.part-0001.csv");
        for (String file : project.files("lake")) {
            assertThat(Files.size(project.path("lake/" + file))).isLessThanOrEqualTo(100_000);
        }
        assertThat(project.csvRows("lake/out")).hasSize(20_000).doesNotHaveDuplicates();
        db.execute("VACUUM FULL t");
        assertThat(project.run().succeeded().windows()).containsExactly(0L, 1L, 0L, 0L);

        db.execute("DELETE FROM t WHERE k > 10");
        project.run().succeeded();
        assertThat(parquet("SELECT count(*) FROM pq")).containsExactly("10");
        assertThat(project.csvRows("lake/_tranche/out/retired")).hasSize(20_000);
        project.job(TABLE_T, TO_BOTH).run().succeeded();
        assertThat(project.files("lake/out")).containsExactly("all.csv");
    }

    @ParameterizedTest
    @CsvSource({"300, 3, true", "50, 5001, false"})
    void manySmallWindowsAreFoundAndReadTogether(int days, int rowsADay, boolean together) {
        db.execute(
                "CREATE TABLE t AS SELECT k, date '2024-01-01' + (k - 1) / " + rowsADay
                        + " AS d FROM generate_series(1, " + days * rowsADay + ") k",
                "CREATE INDEX ON t (d); ANALYZE t");
        project.job(TABLE_T, DAILY, TO_CSV).run().succeeded();
        db.execute("UPDATE t SET d = d + 400 WHERE k = 1");

        assertThat(project.run().succeeded().windows()).containsExactly(2L, days - 1L, 0L, 0L);

        project.tranche("verify", "job").succeeded();
        db.awaitTrancheGone();
        long searches =
                Long.parseLong(db.rows("SELECT idx_scan + seq_scan FROM pg_stat_user_tables WHERE relname = 't'")
                        .get(0));
        assertThat(searches < 3L * days)
                .as(searches + " searches in three commands")
                .isEqualTo(together);
    }
}
