package dev.tranche.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.config.Resources;
import dev.tranche.testing.TestDatabase;
import dev.tranche.testing.TestProject;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Version 2 of the manifest and the ledger must open whole in every later release. The samples never change. */
class StoredCoverageTest {
    private static final String FROZEN =
            "source: {connection: db, table: t}\nwindow: {column: d, every: day, freeze-before: 2025-02-01}\n";

    /** Had the time of the reading been lost, the window would be read again for its new row. */
    @Test
    void aWindowThatWasReadAfterItsEndStaysFinal(@TempDir Path folder) {
        try (var db = new TestDatabase("jdbc:h2:" + folder.resolve("shop"), "sa", null)) {
            db.execute(
                    "CREATE TABLE t (k int, d date)",
                    "INSERT INTO t VALUES (1, '2025-01-01')",
                    "CREATE TABLE g AS TABLE t",
                    "INSERT INTO t VALUES (2, '2025-01-01')");
            var project = new TestProject(folder, db).job(FROZEN + "export: [{store: lake, folder: out, format: csv}]");
            project.write("config/jobs/load.yaml", FROZEN + "load: {connection: db, table: g, mode: replace-window}");
            project.write("lake/_tranche/out/manifest.json", Resources.text("formats/2/manifest.json"));
            project.write("lake/out/2025-01-01.csv", Resources.text("formats/2/2025-01-01.csv"));
            project.write("var/ledger.db", "");
            try (var ledger = new TestDatabase("jdbc:sqlite:" + project.path("var/ledger.db"), null, null)) {
                ledger.execute(Resources.text("formats/2/ledger.sql").strip().split(";\n", 0));
            }

            assertThat(project.tranche("runs", "--run", "2").succeeded().out()).contains("1 deleted");
            project.tranche("run", "job", "load").succeeded();
            assertThat(project.csvRows("lake/out")).containsExactly("1,2025-01-01");
            assertThat(db.rows("SELECT k FROM g")).containsExactly("1");
        }
    }

    @Test
    void aLedgerOfVersion3KeepsItsCommandsAndFamilies(@TempDir Path folder) {
        try (var db = TestDatabase.h2()) {
            db.execute("CREATE TABLE s_a (k int)", "CREATE TABLE s_b (k int)");
            var project = new TestProject(folder, db)
                    .job(
                            "source: {connection: db, tables: 's_*'}",
                            "export: [{store: lake, folder: '{name}', format: csv}]");
            project.write("var/ledger.db", "");
            try (var ledger = new TestDatabase("jdbc:sqlite:" + project.path("var/ledger.db"), null, null)) {
                ledger.execute(Resources.text("formats/3/ledger.sql").strip().split(";\n", 0));
            }

            assertThat(project.tranche("runs", "--run", "1").succeeded().out()).contains("built");
            assertThat(project.run().succeeded().err()).contains("S_C has left family job");
        }
    }
}
