package dev.tranche.export;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tranche.config.Json;
import dev.tranche.testing.PostgresProjectTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PublishingTest extends PostgresProjectTest {
    private static final String MANIFEST = "lake/_tranche/out/manifest.json";
    private static final String RETIRED = "lake/_tranche/out/retired";

    @BeforeEach
    void publishTwoDays() {
        db.execute("""
                CREATE TABLE t (k int, d date);
                INSERT INTO t VALUES (1, '2025-01-01'), (2, '2025-01-01'), (3, '2025-01-01'), (4, '2025-01-02')""");
        project.job(TABLE_T, DAILY, TO_CSV).run().succeeded();
    }

    @Test
    void theManifestDescribesEachFile() throws IOException {
        JsonNode manifest = Json.MAPPER.readTree(project.read(MANIFEST));
        JsonNode file = manifest.at("/windows/2025-01-01/files/0");
        Path published = project.path("lake/" + file.get("object").asText());

        assertThat(manifest.get("version").asInt()).isEqualTo(2);
        assertThat(manifest.get("pending")).isEmpty();
        assertThat(file.get("rows").asInt()).isEqualTo(3);
        assertThat(published)
                .hasSize(file.get("bytes").asLong())
                .hasDigest("SHA-256", file.get("sha256").asText());
    }

    @Test
    void onlyChangedWindowsAreWrittenAgain() throws IOException {
        assertThat(project.run().succeeded().windows()).containsExactly(0L, 2L, 0L, 0L);
        db.execute("UPDATE t SET k = 5 WHERE k = 4");
        assertThat(project.run().succeeded().windows()).containsExactly(1L, 1L, 0L, 0L);
        Files.delete(project.path("lake/out/2025-01-01.csv"));
        assertThat(project.run().succeeded().windows()).containsExactly(1L, 1L, 0L, 0L);
        assertThat(project.run("--force").succeeded().windows()).containsExactly(2L, 0L, 0L, 0L);
        assertThat(project.csvRows("lake/out")).hasSize(4);
        assertThat(project.files(RETIRED)).isEmpty();
    }

    @Test
    void aShrinkingWindowKeepsACopyAndAnEmptyOneHasNoFile() {
        db.execute("DELETE FROM t WHERE k < 3");
        assertThat(project.run().succeeded().err()).contains("had 3 rows and now has 1");
        assertThat(project.csvRows("lake/out")).hasSize(2);
        db.execute("DELETE FROM t WHERE k = 3");
        assertThat(project.run().succeeded().windows()).containsExactly(0L, 1L, 1L, 0L);

        assertThat(project.files("lake/out")).containsExactly("2025-01-02.csv");
        assertThat(project.csvRows(RETIRED + "/2")).hasSize(3);
        assertThat(project.csvRows(RETIRED + "/3")).hasSize(1);
    }

    @Test
    void aNewLedgerDoesNotOverwriteRetiredFiles() throws IOException {
        for (int k = 1; k <= 2; k++) {
            org.springframework.util.FileSystemUtils.deleteRecursively(project.path("var"));
            db.execute("DELETE FROM t WHERE k = " + k);
            project.run().succeeded();
        }
        assertThat(project.files(RETIRED)).containsExactly("1-2/2025-01-01.csv", "1/2025-01-01.csv");
    }

    @Test
    void aFileChangedByOthersIsKeptAndWrittenAgain() {
        project.write("lake/out/2025-01-02.csv", "k,d\n9,2025-01-02\n");
        project.run().succeeded();
        assertThat(project.csvRows("lake/out")).contains("4,2025-01-02");
        assertThat(project.csvRows(RETIRED)).containsExactly("9,2025-01-02");
    }

    @Test
    void anEmptySourceEmptiesNothingUnasked() {
        db.execute("TRUNCATE t");
        project.run().failed(3, "no rows at all", "--force");
        project.run("--rebuild").failed(3, "no rows at all");
        assertThat(project.csvRows("lake/out")).hasSize(4);

        project.job(TABLE_T, DAILY, TO_CSV, "allow-empty: true").run().succeeded();
        assertThat(project.files("lake/out")).isEmpty();
    }

    @Test
    void aChangedLayoutIsRefusedUntilEveryWindowIsRebuilt() {
        db.execute("ALTER TABLE t ADD x int");
        project.run().failed(3, "column 3 was absent, is `x integer`", "--rebuild");

        project.run("--rebuild", "--from", "2025-01-02").succeeded();

        assertThat(project.csvRows("lake/out")).hasSize(4).allMatch(row -> row.endsWith(","));
        assertThat(project.csvRows(RETIRED)).hasSize(4);
    }

    @Test
    void aRebuildFollowsRowsIntoAnotherUnit() {
        project.job(TABLE_T, TO_CSV, "window: {column: d, every: month, from: 2026-01-01}");
        project.run().failed(3, "every day", "every month");
        project.run("--rebuild").succeeded();
        assertThat(project.files("lake/out")).containsExactly("2025-01.csv");
    }

    @Test
    void theNextRunFinishesAnInterruptedRebuildWhateverItsRange() {
        db.execute("ALTER TABLE t ADD x numeric; UPDATE t SET x = 'NaN' WHERE k = 1");
        project.run("--rebuild").failed(3, "2025-01-01", "1 objects of the earlier layout");
        assertThat(project.files("lake/out")).containsExactly("2025-01-01.csv", "2025-01-02.csv");

        db.execute("UPDATE t SET x = 1");
        project.run("--from", "2025-01-02").succeeded();
        assertThat(project.csvRows("lake/out")).hasSize(4).allMatch(row -> row.endsWith(",1"));
    }

    @Test
    void parquetWithNoConsumerTakesNewColumns() {
        project.job(TABLE_T, DAILY, "export: [{store: lake, folder: pq, format: parquet}]")
                .run()
                .succeeded();
        assertThat(project.run().succeeded().windows()).containsExactly(0L, 2L, 0L, 0L);
        db.execute("ALTER TABLE t ADD x int DEFAULT 7");

        assertThat(project.run("--from", "2025-01-02").succeeded().err()).contains("gains the columns x");
        assertThat(parquet("SELECT count(*), sum(x) FROM pq")).containsExactly("4|7");
        db.execute("ALTER TABLE t DROP k");
        project.run().failed(3, "layout");
    }

    @Test
    void foreignObjectsAreRefusedUntilAdopted() {
        project.write("lake/out/old/export_1.csv", "k,d\n1,2025-01-01\n");
        project.run().failed(3, "out/old/export_1.csv", "--adopt");
        project.run("--adopt").succeeded();
        assertThat(project.files("lake/out")).hasSize(2);
        assertThat(project.files(RETIRED)).containsExactly("3/old/export_1.csv");
    }

    @Test
    void aFolderBelongsToOneJob() {
        project.write("config/jobs/second.yaml", TABLE_T + "\n" + TO_CSV);
        project.tranche("run", "second").failed(3, "belongs to job job");
        project.write("config/jobs/second.yaml", TABLE_T + "\n" + TO_CSV.replace("out", "out/inner"));
        project.tranche("run", "second", "--adopt").failed(3, "one inside the other");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"{\"version\": 4} | 2 | newer Tranche", "{\"version\": 1} | 3 | damaged", "{\"vers | 3 | damaged"})
    void aManifestThatCannotBeTrustedStopsTheRun(String content, int exit, String words) {
        project.write(MANIFEST, content);
        project.run().failed(exit, words);
    }
}
