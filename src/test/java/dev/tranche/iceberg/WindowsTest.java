package dev.tranche.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.cli.Main;
import dev.tranche.config.Environment;
import dev.tranche.config.Json;
import dev.tranche.config.StoreConfig;
import dev.tranche.problem.Secrets;
import dev.tranche.publish.Manifest;
import dev.tranche.store.Store;
import dev.tranche.store.Stores;
import dev.tranche.testing.Lakehouse;
import dev.tranche.testing.TestProject;
import java.io.File;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.camel.impl.DefaultCamelContext;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.hadoop.HadoopTables;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class WindowsTest extends TableTest {
    @Test
    void aRunIsOneSnapshotThatNamesItAndAnIdleRunIsNone() {
        assertThat(project.run().succeeded().windows()).containsExactly(4L, 0L, 0L, 0L);
        assertIsTheSource("*");

        db.execute("UPDATE t SET d = '2025-02-02' WHERE k = 0; DELETE FROM t WHERE d = '2025-01-31'");
        TestProject.Result second = project.run().succeeded();

        assertThat(second.windows()).containsExactly(2L, 2L, 1L, 0L);
        assertThat(second.err()).contains("window 2025-01-31 had 2 rows and now has 0");
        assertIsTheSource("*");
        assertThat(snapshots())
                .map(snapshot -> snapshot.summary().get("tranche.run"))
                .containsExactly("1", "2");

        List<String> files = project.files("lake");
        db.execute("VACUUM FULL t");
        assertThat(project.run().succeeded().windows()).containsExactly(0L, 4L, 0L, 0L);
        assertThat(project.files("lake")).isEqualTo(files).noneMatch(file -> file.contains("commits"));
        assertThat(project.files("var/spool")).isEmpty();
    }

    @Test
    void smallWindowsShareAFileAndReadersStillPrune() {
        db.execute(
                "DROP TABLE t; CREATE TABLE t AS SELECT k, timestamp '2025-01-25' + k * interval '1 hour' AS d FROM generate_series(0, 299) k");
        project.job(TABLE_T, "window: {column: d, every: hour}", TO_ICEBERG)
                .run()
                .succeeded();
        db.execute("INSERT INTO t VALUES (300, '2025-02-20'); DELETE FROM t WHERE k = 3");
        project.run().succeeded();

        assertThat(Lakehouse.files(table())).hasSize(2);
        assertThat(Lakehouse.files(table(), Expressions.greaterThanOrEqual("d", "2025-02-01T00:00:00")))
                .map(DataFile::recordCount)
                .containsExactly(133L);
        assertThat(Lakehouse.files(table(), Expressions.equal("k", 5))).hasSize(1);
        assertIsTheSource("k, d::text");
    }

    @Test
    void aLargeWindowKeepsItsOwnFileWhenItsNeighbourChanges() {
        db.execute(
                "INSERT INTO t SELECT k, '2025-01-30', md5(k::text) || md5((-k)::text) FROM generate_series(10, 25000) k");
        project.run().succeeded();
        DataFile large =
                Lakehouse.files(table(), Expressions.equal("d", "2025-01-30")).get(0);
        db.execute("UPDATE t SET v = 'new' WHERE k = 2");
        project.run().succeeded();

        assertThat(Lakehouse.files(table(), Expressions.equal("d", "2025-01-30")))
                .map(DataFile::location)
                .containsExactly(large.location());
        assertIsTheSource("*");
    }

    static Stream<Arguments> keys() {
        String byDay = "column: d, every: day";
        return Stream.of(
                Arguments.of("x::date", byDay, "", false),
                Arguments.of("x::date", "column: d, every: week", "", false),
                Arguments.of("x::timestamp", "column: d, every: month", "columns: {booked: d}", false),
                Arguments.of("x::timestamptz", byDay, "time-zone: Pacific/Auckland", false),
                Arguments.of("x::timestamptz", "column: d, every: year", "time-zone: America/New_York", false),
                Arguments.of("CASE WHEN k % 9 = 1 THEN date '0044-03-15 BC' ELSE x::date END", byDay, "", false),
                Arguments.of(
                        "CASE WHEN k % 9 = 1 THEN 20241250 ELSE to_char(x, 'yyyymmdd')::int END",
                        byDay + ", as: yyyymmdd", "", false),
                Arguments.of("extract(epoch FROM x)::bigint", byDay + ", as: epoch-seconds", "", false),
                Arguments.of("x::date", byDay, "ignore: [d]", true),
                Arguments.of("x::timestamp", byDay, "columns: {d: {type: date, round: half-up}}", true),
                Arguments.of("x::date", "column: d, every: month", "columns: {d: {mask: hmac, key: secret}}", true));
    }

    /** Seeded changes around a year's end, with another engine's compaction between some of the runs. */
    @ParameterizedTest
    @MethodSource("keys")
    void anyKindOfWindowSurvivesChangesAndCompaction(String key, String window, String more, boolean isLabelled) {
        var random = new Random((key + window + more).hashCode());
        db.execute("DROP TABLE t; CREATE TABLE facts (k int, x timestamp, v int); CREATE VIEW t AS SELECT k, " + key
                + " AS d, v FROM facts");
        project.job(TABLE_T, "window: {" + window + "}", more, TO_ICEBERG);
        for (int run = 0; run < 5; run++) {
            for (int change = 0; change < (run == 0 ? 30 : 4); change++) {
                int k = random.nextInt(40);
                String time = random.nextInt(8) == 0
                        ? "NULL"
                        : "timestamp '2024-12-28' + interval '" + random.nextInt(200) + " hours'";
                db.execute(
                        "DELETE FROM facts WHERE k = " + k,
                        random.nextInt(5) == 0
                                ? ""
                                : "INSERT INTO facts VALUES (" + k + ", " + time + ", " + run + ")");
            }
            project.run().succeeded();
            assertThat(rows("k, v")).isEqualTo(db.rows("SELECT k, v FROM t ORDER BY k"));
            if (run % 2 == 1) {
                Lakehouse.compact(project.path("lake/ice"));
            }
        }
        assertIsTheSource("k, v");
        assertThat(table().schema().findField("tranche_window") != null).isEqualTo(isLabelled);
    }

    @Test
    void aJobWithNoWindowAndAJobOfFiles() {
        project.job(TABLE_T, TO_ICEBERG).run().succeeded();
        db.execute("DELETE FROM t WHERE k = 1");
        project.run().succeeded();
        assertIsTheSource("*");

        project.job("source: {files: \"*.csv\"}", "export: [{store: lake, folder: dropped, format: iceberg}]");
        project.load("a.csv", "k,v\n1,a\n").succeeded();
        project.load("b.csv", "k,v\n2,b\n").succeeded();
        project.load("a.csv", "k,v\n1,a\n", "--force").succeeded();
        assertThat(Lakehouse.query(Lakehouse.inFolder(project.path("lake/dropped")), "SELECT k, v FROM t ORDER BY k"))
                .containsExactly("1|a", "2|b");
        project.tranche("verify", "job").succeeded();
    }

    @Test
    void anEmptySourceGivesAnEmptyTableButDoesNotEmptyAFullOne() {
        db.execute("CREATE TABLE kept AS TABLE t; TRUNCATE t");
        project.tranche("check", "job").succeeded();
        project.tranche("ddl", "job", "--for", "trino").failed(2, "needs no statement");
        assertThat(project.files("lake")).isEmpty();
        project.run().succeeded();
        assertThat(table().schema().columns()).hasSize(3);
        assertIsTheSource("*");

        db.execute("INSERT INTO t TABLE kept");
        project.run().succeeded();
        db.execute("TRUNCATE t");
        project.run().failed(3, "no rows at all");
        assertThat(rows("k")).hasSize(7);
        project.run("--force").succeeded();
        assertIsTheSource("*");
    }

    @Test
    void aFailedWindowLeavesTheOthersCommittedAndItsOwnRowsAsTheyWere() {
        project.job(TABLE_T, DAILY, TO_ICEBERG, "rules: [{name: known, column: v, pattern: \"v.*\"}]")
                .run()
                .succeeded();
        db.execute("UPDATE t SET v = 'bad' WHERE k = 0; UPDATE t SET v = 'v-new' WHERE k = 2");

        assertThat(project.run().failed(3, "2025-01-30").windows()).containsExactly(1L, 2L, 0L, 1L);
        assertThat(rows("v")).startsWith("v0", "v1", "v-new");
    }

    @Test
    void aLongBackfillCommitsNewWindowsAsItGoesAndReplacedOnesAtItsEnd() {
        db.execute("CREATE TABLE later AS SELECT * FROM t WHERE k > 1; DELETE FROM t WHERE k > 1");
        project.job(TABLE_T, DAILY, TO_ICEBERG, "parallel: 1").run().succeeded();
        db.execute(
                "UPDATE t SET v = 'new'; INSERT INTO t TABLE later; INSERT INTO t SELECT k, date '2025-03-01' + k, 'x' FROM generate_series(10, 20) k");
        var minutes = new AtomicLong();
        Clock hurried = ((InstantSource) () -> Instant.now().plus(Duration.ofMinutes(minutes.addAndGet(2))))
                .withZone(ZoneOffset.UTC);

        assertThat(Main.execute(
                        new Environment(Map.of(), new Secrets(), hurried),
                        Writer.nullWriter(),
                        Writer.nullWriter(),
                        "run",
                        "job",
                        "--project",
                        project.path("").toString()))
                .isZero();

        List<Snapshot> ofTheRun = snapshots().subList(1, snapshots().size());
        assertThat(ofTheRun).hasSizeGreaterThan(3);
        assertThat(ofTheRun)
                .filteredOn(
                        snapshot -> snapshot.summary().get("tranche.windows").contains("2025-01-30"))
                .containsExactly(table().currentSnapshot());
        assertIsTheSource("*");
    }

    @Test
    void frozenWindowsOutliveAPurgeACompactionAndARebuild() {
        String freezing = "window: {column: d, every: day, freeze-before: 2025-02-01}";
        project.job(TABLE_T, freezing, TO_ICEBERG).run().succeeded();
        Lakehouse.compact(project.path("lake/ice"));
        db.execute("DELETE FROM t WHERE d < '2025-02-01'; ALTER TABLE t ALTER k TYPE text");
        assertRefused("k was integer and is text");

        project.run("--rebuild").succeeded();

        assertThat(rows("k || v")).containsExactly("0v0", "1v1", "2v2", "3v3", "4v4", "5v5", "6v6");
        assertThat(snapshots()).hasSize(3);
        project.tranche("verify", "job").succeeded();
    }

    @Test
    void aRebuildThatFailsChangesNothingAndAnotherCutsNewWindows() {
        project.run().succeeded();
        List<String> files = project.files("lake");
        project.job(
                TABLE_T, "window: {column: d, every: month}", TO_ICEBERG, "rules: [{name: low, column: k, max: 5}]");
        assertRefused("its windows were every day");

        assertThat(project.run("--rebuild").failed(3, "undated").windows()).containsExactly(0L, 0L, 0L, 3L);
        assertThat(project.files("lake")).isEqualTo(files);

        db.execute("DELETE FROM t WHERE k = 6");
        project.run("--rebuild").succeeded();
        db.execute("DELETE FROM t WHERE k = 0");
        project.run().succeeded();
        assertIsTheSource("*");
    }

    @Test
    void anotherToolsChangesAreRefusedAndShownAndARebuildUndoesThem() {
        project.run().succeeded();
        Table other = Lakehouse.forWriting(project.path("lake/ice"));
        List<Runnable> changes = List.of(
                () -> other.newDelete()
                        .deleteFromRowFilter(Expressions.isNull("d"))
                        .commit(),
                () -> other.updateSchema().renameColumn("v", "w").commit(),
                () -> other.manageSnapshots()
                        .rollbackTo(snapshots().get(0).snapshotId())
                        .commit(),
                () -> assertThat(new File(
                                        Lakehouse.files(other).get(0).location().substring("file://".length()))
                                .delete())
                        .isTrue());
        for (Runnable change : changes) {
            other.refresh();
            change.run();
            assertRefused("changed by something other than its job");
            assertThat(project.tranche("verify", "job")
                            .failed(3, "verify found")
                            .out())
                    .contains("changed: ");
            project.run("--rebuild").succeeded();
            assertIsTheSource("*");
        }
    }

    @Test
    void anotherToolMayCommentCompactAndForget() {
        project.run().succeeded();
        Lakehouse.compact(project.path("lake/ice"));
        Table other = Lakehouse.forWriting(project.path("lake/ice"));
        other.updateSchema().updateColumnDoc("v", "a comment").commit();
        other.updateSpec().addField(Expressions.bucket("k", 4)).commit();
        other.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
        db.execute("ALTER TABLE t ADD w int");
        project.run().succeeded();

        assertIsTheSource("*");
        assertThat(table().schema().findField("v").doc()).isEqualTo("a comment");
    }

    @Test
    void aTableOfAnotherJobOrToolOrAFolderOfFilesIsRefused() throws IOException {
        project.run().succeeded();
        project.write("config/jobs/second.yaml", project.read("config/jobs/job.yaml"));
        project.tranche("run", "second").failed(3, "belongs to job job");
        project.tranche("run", "second", "--adopt").succeeded();
        assertRefused("belongs to job second");

        project.job(TABLE_T, DAILY, "export: [{store: lake, folder: ice, format: parquet}]");
        project.run("--adopt").failed(3, "is an Iceberg table");

        new HadoopTables().create(table().schema(), project.path("lake/theirs").toString());
        project.job(TABLE_T, DAILY, TO_ICEBERG.replace("ice,", "theirs,"));
        assertRefused("was made by another tool");

        project.job(TABLE_T, DAILY, TO_CSV).run().succeeded();
        project.job(TABLE_T, DAILY, TO_ICEBERG.replace("ice,", "out,"));
        assertRefused("holds other objects");

        Files.move(project.path("lake/ice"), project.path("lake/moved"));
        project.job(TABLE_T, DAILY, TO_ICEBERG.replace("ice,", "moved,"));
        assertRefused("it has been moved");
    }

    @Test
    void aLostManifestCostsNoFrozenWindow() throws IOException {
        project.job(TABLE_T, "window: {column: d, every: day, freeze-before: 2025-02-01}", TO_ICEBERG)
                .run()
                .succeeded();
        db.execute("DELETE FROM t WHERE d < '2025-02-01'");
        Files.delete(project.path("lake/_tranche/ice/manifest.json"));
        assertRefused("has no manifest that fits it");

        project.run("--adopt").succeeded();

        assertThat(rows("k")).hasSize(7);
    }

    @Test
    void aPurgeThatWasPublishedIsUndoneByARollbackAndFreezing() {
        project.run().succeeded();
        long whole = table().currentSnapshot().snapshotId();
        db.execute("DELETE FROM t WHERE d < '2025-02-01'");
        assertThat(project.run().succeeded().err()).contains("may have been purged");

        Lakehouse.forWriting(project.path("lake/ice"))
                .manageSnapshots()
                .rollbackTo(whole)
                .commit();
        project.job(TABLE_T, "window: {column: d, every: day, freeze-before: 2025-02-01}", TO_ICEBERG)
                .run("--rebuild")
                .succeeded();

        assertThat(rows("k")).hasSize(7);
    }

    @Test
    void theStoredSampleOfATablesManifestOpens() throws IOException {
        project.write(
                "lake/_tranche/sample/manifest.json",
                Files.readString(Path.of("src/test/resources/formats/3/manifest.json")));
        try (Store store =
                Stores.open(new StoreConfig.Folder("lake", project.path("lake")), new DefaultCamelContext(false))) {
            Manifest sample = Manifest.read(store, "sample").orElseThrow();
            assertThat(Json.readStrictly(Json.write(sample))).isEqualTo(project.manifest("sample"));
            assertThat(TableColumns.of(sample).ids()).containsEntry("email", 3);
        }
    }

    @Test
    void aJobWithNoTableLoadsNoClassOfIceberg() throws Exception {
        project.job(TABLE_T, DAILY, TO_BOTH);
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin/java").toString(),
                        "-verbose:class",
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        TestProject.class.getName(),
                        project.path("").toString(),
                        "2025-03-01T00:00")
                .redirectErrorStream(true)
                .start();
        List<String> loaded = process.inputReader().lines().toList();

        assertThat(process.waitFor()).isZero();
        assertThat(loaded)
                .anyMatch(line -> line.contains("ParquetWriter"))
                .noneMatch(line -> line.contains("org.apache.iceberg") || line.contains("org.apache.avro"));
    }

    @Test
    void aHintThatACrashLeftBehindIsFoundAndMended() {
        project.run().succeeded();
        project.write("lake/ice/metadata/version-hint.text", "1");
        assertThat(project.tranche("verify", "job").failed(3, "verify found").out())
                .contains("version-hint.text");
        project.run().succeeded();
        assertIsTheSource("*");
    }

    @Test
    void verifyComparesValuesAndTakesARange() {
        project.run().succeeded();
        db.execute("UPDATE t SET v = 'other' WHERE k = 0");

        assertThat(project.tranche("verify", "job").failed(3, "verify found").out())
                .contains("window 2025-01-30 differs from the source: other values in v");
        assertThat(project.tranche("verify", "job", "--from", "2025-01-31", "--sum", "k")
                        .succeeded()
                        .out())
                .contains("20 = 20 + 0");
    }
}
