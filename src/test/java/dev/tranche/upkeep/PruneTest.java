package dev.tranche.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.testing.Lakehouse;
import dev.tranche.testing.PostgresProjectTest;
import dev.tranche.testing.TestProject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PruneTest extends PostgresProjectTest {
    private static final String TO_FOLDER_AND_TABLE =
            "export: [{store: lake, folder: out, format: csv}, {store: lake, folder: ice, format: iceberg}]";

    private TestProject.Result pruneInDays(int days, String... options) {
        return project.at(LocalDateTime.now(ZoneOffset.UTC).plusDays(days).toString())
                .tranche(Stream.concat(Stream.of("prune"), Stream.of(options)).toArray(String[]::new))
                .succeeded();
    }

    private Table table() {
        return Lakehouse.inFolder(project.path("lake/ice"));
    }

    @Test
    void retiredFilesAndOldSnapshotsGoEachAtItsOwnAgeAndOnlyIfAsked() {
        db.execute("CREATE TABLE t AS SELECT k, date '2025-01-01' + 40 * (k / 3) AS d FROM generate_series(0, 5) k");
        project.job(TABLE_T, DAILY, TO_FOLDER_AND_TABLE).run().succeeded();
        for (int k = 0; k < 2; k++) {
            db.execute("DELETE FROM t WHERE k = " + k);
            project.run().succeeded();
        }
        Lakehouse.forWriting(project.path("lake/ice"))
                .manageSnapshots()
                .createTag("audit", table().currentSnapshot().parentId())
                .commit();
        List<String> all = project.files("lake");
        assertThat(pruneInDays(1000).out()).contains("has no `keep`");

        project.configure(db, "defaults: {keep: {retired: 30d, snapshots: 7d}}\n");
        assertThat(pruneInDays(6).out()).contains("nothing that is old enough");
        assertThat(pruneInDays(31, "--dry-run").out()).contains("would lose", "retired", "snapshots");
        assertThat(project.files("lake")).isEqualTo(all);

        pruneInDays(8);
        assertThat(table().snapshots()).hasSize(2);
        assertThat(project.files("lake/ice/data")).hasSize(3);
        assertThat(project.files("lake/_tranche/out/retired")).hasSize(2);

        pruneInDays(31);
        assertThat(project.files("lake/_tranche")).containsExactly("ice/manifest.json", "out/manifest.json");
        project.tranche("verify", "job").succeeded();
        assertThat(project.run().succeeded().windows()).containsExactly(0L, 2L, 0L, 0L);
    }

    @Test
    void theFrozenWindowsOfAnUnfinishedRebuildAreNotOld() {
        db.execute("CREATE TABLE t AS SELECT k, date '2025-01-01' + k AS d FROM generate_series(0, 1) k");
        String freezing = "window: {column: d, every: day, freeze-before: 2025-01-02}";
        project.job(TABLE_T, freezing, TO_CSV).run().succeeded();
        project.job(TABLE_T, freezing, TO_CSV, "keep: {retired: 1d}", "rules: []", "columns: {k: {type: boolean}}");
        db.execute("DELETE FROM t WHERE k = 0");
        project.write("lake/out/2025-01-01.csv", "k,d\n7,2025-01-01\n");
        project.run("--rebuild").failed(3, "2025-01-01");

        pruneInDays(2);

        assertThat(project.files("lake/_tranche/out/retired")).containsExactly("2/2025-01-01.csv");
    }

    @ParameterizedTest
    @CsvSource({"merge, 'open replayed rolled-back'", "append, 'open rolled-back'"})
    void errorRowsThatWantAttentionOrHoldACorrectionStay(String mode, String kept) {
        db.execute("CREATE TABLE g (k int PRIMARY KEY)");
        project.job("source: {files: \"*.csv\"}", into(mode), UNLIMITED, "keep: {errors: 90d}");
        project.load("a.csv", "k\nopen\nreplayed\nrolled-back\nsuperseded\ndiscarded\nreported\n1\n")
                .succeeded();
        db.execute("UPDATE g_err SET err$$$_status = k");

        pruneInDays(89);
        assertThat(db.count("g_err")).isEqualTo(6);
        pruneInDays(91);
        assertThat(db.rows("SELECT k FROM g_err ORDER BY k")).containsExactly(kept.split(" "));
    }

    @Test
    void anExportsErrorRowsInTheLedgerExpireToo() {
        db.execute("CREATE TABLE t AS SELECT k FROM generate_series(1, 3) k");
        project.job(TABLE_T, TO_CSV, UNLIMITED, "rules: [{name: low, column: k, max: 1}]", "keep: {errors: 2d}")
                .run()
                .succeeded();
        db.execute("DELETE FROM t WHERE k = 3");
        project.run().succeeded();

        assertThat(pruneInDays(1, "--json").json().get("removed")).isEmpty();
        assertThat(pruneInDays(3, "--json").json().at("/removed/0/count").asInt())
                .isEqualTo(1);
        assertThat(project.ledgerRows("SELECT k FROM job_err")).containsExactly("2");
    }

    @Test
    void onlyDroppedFilesThatAreDoneExpire() throws IOException {
        project.job("source: {files: \"*.csv\"}", TO_CSV, "keep: {files: 30d}");
        for (String file : List.of("waiting.csv", "failed/a.csv", "done/old.csv")) {
            Files.setLastModifiedTime(
                    project.write("inbox/job/" + file, "k\n"),
                    FileTime.from(Instant.now().minus(Duration.ofDays(31))));
        }
        project.write("inbox/job/done/new.csv", "k\n");

        pruneInDays(0);

        assertThat(project.files("inbox/job")).containsExactly("done/new.csv", "failed/a.csv", "waiting.csv");
        project.job("source: {files: \"*.csv\"}", TO_CSV, "keep: {files: 30}")
                .tranche("prune")
                .failed(2, "give the unit");
    }
}
