package dev.tranche.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.config.Environment;
import dev.tranche.config.Project;
import dev.tranche.problem.Secrets;
import dev.tranche.run.Workspace;
import dev.tranche.testing.Await;
import dev.tranche.testing.PostgresProjectTest;
import dev.tranche.testing.TestProject;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LedgerTest extends PostgresProjectTest {
    @BeforeEach
    void createJob() {
        db.execute("CREATE TABLE t (k numeric); INSERT INTO t VALUES (1), ('NaN')");
        project.job(TABLE_T, TO_CSV, UNLIMITED);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "ledger: {connection: db}"})
    void pruningKeepsTheLastSuccessAndTheLastDelivery(String setting) {
        project.configure(db, setting);
        project.tranche("runs").succeeded();
        Stream.of(1, 2, 3).forEach(run -> project.run().succeeded());
        project.job("nonsense").run().failed(2, "job.yaml");

        try (Workspace workspace =
                Workspace.forWriting(new Project(project.path(""), new Environment(Map.of(), new Secrets())))) {
            workspace.ledger().prune(Instant.now().plusSeconds(60));

            assertThat(workspace.ledger().runs(null, 10))
                    .extracting(RunReport::run)
                    .containsExactly(4L, 3L, 1L);
            assertThat(workspace.ledger().windows(2)).isEmpty();
            assertThat(workspace.ledger().windowStates("job"))
                    .containsExactly(new WindowState("all", "unchanged", 1, 1, 3));
        }
    }

    @Test
    void aLedgerOnPostgresLocksAcrossFoldersAndStopsAHolderThatLostItsLock(@TempDir Path elsewhere) {
        var other = new TestProject(elsewhere);
        for (TestProject each : List.of(project, other)) {
            each.configure(db, "ledger: {connection: db}");
            each.job("source: {connection: db, query: 'select 1 as k from pg_advisory_xact_lock_shared(1)'}", TO_CSV);
        }
        db.execute("SELECT pg_advisory_lock(1)");
        CompletableFuture<TestProject.Result> first = CompletableFuture.supplyAsync(project::run);
        Await.until(() -> db.count("pg_locks WHERE NOT granted") == 1);

        other.run().failed(4, "already running");
        db.execute(
                "SELECT pg_terminate_backend(pid, 5000) FROM pg_locks WHERE locktype = 'advisory' AND objid <> 1",
                "SELECT pg_advisory_unlock(1)");

        first.join().failed(1, "lock of job job was lost");
        assertThat(project.files("lake")).isEmpty();
        other.run().succeeded();
        assertThat(project.path("var/ledger.db")).doesNotExist();
    }

    @Test
    void aNewerFormatIsRefused() {
        project.run().succeeded();
        project.ledgerRows("UPDATE tranche_format SET version = 99 RETURNING version");
        project.run().failed(2, "format version 99");
    }
}
