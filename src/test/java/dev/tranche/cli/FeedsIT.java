package dev.tranche.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.testing.Distribution;
import dev.tranche.testing.SftpServer;
import dev.tranche.testing.TestDatabase;
import dev.tranche.testing.TestProject;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FeedsIT {
    /** The tests' own class path has Hadoop, and the distribution has not. */
    @Test
    void theDistributionReadsNestedParquetOverSftp(@TempDir Path folder) throws Exception {
        var project = new TestProject(folder);
        try (var sftp = new SftpServer(project.path("remote"));
                TestDatabase duck = TestDatabase.duckDb()) {
            duck.execute("COPY (SELECT [{'x': 1}] AS points) TO '" + project.path("remote/a.parquet") + "'");
            project.write("remote/a.parquet.ok", "");
            project.write(
                    "config/tranche.yaml",
                    "stores:\n  lake: {url: ./lake}\n  vendor: {" + sftp.settings(project) + "}\n");
            project.job(
                    "source: {store: vendor, files: '*', ready: '{file}.ok'}",
                    "export: [{store: lake, folder: out, format: csv}]");
            assertThat(Distribution.run(folder, "run", "job").succeeded().err()).isEmpty();
        }
        assertThat(project.csvRows("lake/out")).containsExactly("\"[{\"\"x\"\":1}]\"");
    }
}
