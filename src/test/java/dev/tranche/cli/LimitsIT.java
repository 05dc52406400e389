package dev.tranche.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.testing.Distribution;
import dev.tranche.testing.PostgresProjectTest;
import dev.tranche.testing.TestProject;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;

/** Each limit, in a real process with a 256 MiB heap and a deadline. */
class LimitsIT extends PostgresProjectTest {
    private TestProject.Result run() throws Exception {
        return Distribution.run(project.path(""), "run", "job");
    }

    @Test
    void longRowsAreCarriedAndOverlongOnesRefused() throws Exception {
        db.execute(
                "CREATE TABLE t AS SELECT k, date '2025-01-01' + k % 2 AS d, repeat(md5(k::text) || '\"', 400000) AS s FROM generate_series(1, 12) k");
        project.job(TABLE_T, DAILY, TO_BOTH, "parallel: 2");
        run().succeeded();
        assertThat(parquet("SELECT count(*), min(length(s)) FROM pq")).containsExactly("12|13200000");
        db.execute("UPDATE t SET s = repeat(s, 4) WHERE k = 1");
        run().failed(3, "A row has 50 MiB");
    }

    @Test
    void aGzipBombIsRefusedAtItsFirstField() throws Exception {
        db.execute("CREATE TABLE g (s text)");
        var member = new ByteArrayOutputStream();
        try (var gzip = new GZIPOutputStream(member)) {
            gzip.write("x".repeat(1 << 24).getBytes(UTF_8));
        }
        try (OutputStream bomb = Files.newOutputStream(project.path("a.gz"))) {
            for (int i = 0; i < 64; i++) {
                member.writeTo(bomb);
            }
        }
        project.job("source: {files: a.gz}", "load: {connection: db, table: g, mode: append}");
        run().failed(3, "a.gz", "MiB");
    }

    @Test
    void tooManyWindowsAreRefused() throws Exception {
        db.execute("CREATE TABLE t AS SELECT date '1000-01-01' + k AS d FROM generate_series(1, 250000) k");
        project.job(TABLE_T, DAILY, TO_CSV);
        run().failed(2, "more than 200000 windows");
    }

    @Test
    void aliasesCannotMultiplyAConfiguration() throws Exception {
        project.job(IntStream.range(0, 30)
                .mapToObj(n -> "a%d: &a%d [*a%d, *a%d, *a%d]".formatted(n + 1, n + 1, n, n, n))
                .collect(joining("\n", "a0: &a0 [x]\n", "")));
        run().failed(2, "job.yaml", "aliases");
    }
}
