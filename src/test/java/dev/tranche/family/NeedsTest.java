package dev.tranche.family;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tranche.config.Json;
import dev.tranche.testing.AnyDatabaseTest;
import dev.tranche.testing.Await;
import dev.tranche.testing.TestProject;
import dev.tranche.testing.Vendor;
import java.nio.file.Files;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class NeedsTest extends AnyDatabaseTest {
    @BeforeEach
    void createProject() {
        start(Vendor.H2, "CREATE TABLE s_a (k int PRIMARY KEY)", "CREATE TABLE s_b (k int PRIMARY KEY)");
    }

    private void shell(String job, String script, String... more) {
        project.write(
                "config/jobs/" + job + ".yaml",
                "command: [sh, -c, " + Json.write(script) + "]\n" + String.join("\n", more));
    }

    @Test
    void jobsRunInOrderAndSideBySideWhereTheyMay() {
        // Each of these ends only once the other has begun.
        shell("left", "touch l; until [ -e r ]; do sleep 0.02; done; echo left >> log", "timeout: 20s");
        shell("right", "touch r; until [ -e l ]; do sleep 0.02; done; echo right >> log", "timeout: 20s");
        shell("between", "echo between >> log", "needs: [left, 'r*']");
        shell("last", "echo last >> log", "needs: between");

        project.tranche("run", "last", "left", "right").succeeded();

        assertThat(project.read("log").lines()).hasSize(3).endsWith("last").doesNotContain("between");
    }

    @Test
    void aFailureSkipsOnlyWhatNeedsIt() {
        project.write(
                "config/jobs/erp.yaml",
                "source: {connection: db, tables: 's_*'}\n"
                        + "load: {connection: db, table: 'g_{name}', mode: merge}\noverrides: {a: {load: {create: true}}}");
        shell("all", "touch all", "needs: [erp]");
        shell("some", "touch some", "needs: [erp.a]");
        shell("then", "touch then", "needs: [all]");

        TestProject.Result run = project.tranche("run", "*", "--json");

        assertThat(run.exit()).isEqualTo(2);
        assertThat(run.json().findValuesAsText("job")).containsExactly("erp.a", "erp.b", "all", "some", "then");
        assertThat(run.json().findValuesAsText("status"))
                .containsExactly("succeeded", "failed", "skipped", "succeeded", "skipped");
        assertThat(project.files("")).contains("some").doesNotContain("all", "then");
    }

    @Test
    void aCycleOrAMisspeltNameRunsNothing() {
        shell("a", "touch ran", "needs: [b]");
        shell("b", "touch ran", "needs: [a]");
        shell("c", "touch ran", "needs: [aa]");
        project.tranche("run", "a").failed(2, "cycle", "a, b");
        project.tranche("check", "b").failed(2, "cycle");
        project.tranche("run", "c").failed(2, "needs: There is no job `aa`");
        assertThat(project.path("ran")).doesNotExist();
    }

    @Test
    void aCommandKeepsItsExitCodeAndTheEndOfItsOutputWithoutSecrets() {
        project.write("token", "very-secret-token\n");
        project.job(
                "command: [sh, -c, 'seq 100000; echo \"$0 $1\" >&2; exit 7', '$(touch injected); {{x}}', '${file:token}']");

        JsonNode run = project.run().failed(1, "sh exited with 7", "| 100000").json();

        assertThat(run.at("/command/exit").asInt()).isEqualTo(7);
        assertThat(run.at("/command/output").asText())
                .hasSizeLessThanOrEqualTo(8000)
                .endsWith("100000\n$(touch injected); {{x}} ***\n");
        assertThat(project.tranche("runs", "--run", "1").succeeded().out()).endsWith("***\n");
        assertThat(project.path("injected")).doesNotExist();
        project.tranche("check").succeeded();
    }

    @Test
    void aCommandIsStoppedWithItsChildren() {
        project.job("command: [sh, -c, 'sleep 600 & echo $!; wait']", "timeout: 1s");
        long child = Long.parseLong(project.run()
                .failed(1, "`timeout` of 1 s")
                .json()
                .at("/command/output")
                .asText()
                .strip());
        Await.until(() -> ProcessHandle.of(child)
                .flatMap(process -> process.info().command())
                .isEmpty());
        project.job("command: dbt build").run().failed(2, "[dbt, build]");
        project.job("command: [no-such-program]").run().failed(2, "no-such-program");
    }

    @Test
    void runsAreFoundByDateAndLogsCanBeJson() {
        project.job("command: ['false']");
        Stream.of("2025-01-01T23:59:59", "2025-01-02T00:00", "2025-01-03T00:00")
                .forEach(time -> project.at(time).run());
        assertThat(project.tranche("runs", "--from", "2025-01-02", "--to", "today", "--json")
                        .succeeded()
                        .json()
                        .findValuesAsText("run"))
                .containsExactly("2");
        project.tranche("runs", "--from", "2025-01-02", "--to", "2025-01-02").failed(2, "left out");

        JsonNode line =
                new TestProject.Result(0, project.run("--log-format", "json").err(), "").json();
        assertThat(line.get("level").asText()).isEqualTo("error");
        assertThat(line.get("job").asText()).isEqualTo("job");
    }

    @Test
    void aCommandThatOutlivedItsRunIsNotStartedAgain() {
        project.job("command: [sh, -c, 'echo start >> log; until [ -e go ]; do sleep 0.05; done']");
        project.runAndKill(() -> Files.exists(project.path("log"))
                && project.path("var/commands/job").toFile().length() > 0);
        try {
            project.run().failed(1, "is still running");
        } finally {
            project.write("go", "");
        }
        Await.until(() -> project.run().exit() == 0);
        assertThat(project.read("log").lines()).hasSize(2);
    }
}
