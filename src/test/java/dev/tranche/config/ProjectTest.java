package dev.tranche.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tranche.problem.ConfigException;
import dev.tranche.problem.Secrets;
import dev.tranche.testing.TestProject;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ProjectTest {
    private static final String MAIN = """
            connections:
              db: {url: "jdbc:h2:mem:", password: "${PASSWORD:-none}"}
              other: {url: "${UNSET}"}
            stores:
              lake: {url: ./lake}
              same: {url: ./lake/a}
            parameters:
              cutoff: today - 45 days
            """;
    private static final String SOURCE = "source: {connection: db, table: t}\n";
    private static final String EXPORT = "export: [{store: lake, folder: out, format: csv}]\n";

    @TempDir
    Path folder;

    private Job job(String main, String job) {
        var files = new TestProject(folder);
        files.write("config/tranche.yaml", main);
        files.job(job);
        return new Project(folder, new Environment(Map.of("PASSWORD", "a: ${b} #c"), new Secrets())).job("job");
    }

    @Test
    void variablesAreReadAfterParsingAndOnlyByJobsThatUseThem() {
        assertThat(job(MAIN, SOURCE + EXPORT)
                        .database()
                        .orElseThrow()
                        .connection()
                        .properties())
                .containsEntry("password", "a: ${b} #c");
        assertThatThrownBy(() -> job(MAIN, "source: {connection: other, table: t}\n" + EXPORT))
                .hasMessage("config/tranche.yaml:3: connections.other.url: the environment variable UNSET is not set.");
    }

    @Test
    void filesSavedOnWindowsAreRead() {
        assertThat(job("\uFEFF" + MAIN.replace("\n", "\r\n"), "\uFEFF" + (SOURCE + EXPORT).replace("\n", "\r\n"))
                        .outputs())
                .hasSize(1);
    }

    static Stream<List<String>> wrongJobs() {
        return Stream.of(
                List.of(
                        SOURCE + "window:\n  column: d\n  evry: day\n" + EXPORT,
                        "job.yaml:4: window: unknown key `evry`. Did you mean `every`?"),
                List.of(
                        SOURCE + EXPORT + "time-zone: Europe/Berln",
                        "job.yaml:3: time-zone: `Europe/Berln` is not a time zone. Did you mean `Europe/Berlin`?"),
                List.of(SOURCE + EXPORT + "parallel: 0", "from 1 to 64"),
                List.of(SOURCE + SOURCE + EXPORT, "job.yaml:2: source: this key is given twice"),
                List.of("source: {connection: bd, table: t}\n" + EXPORT, "no connection `bd`"),
                List.of(
                        "source: {connection: db, table: t, query: q}\n" + EXPORT,
                        "exactly one of: table, tables, query"),
                List.of(
                        "source: {connection: db, table: t, where: 'd > :cutoff'}\nwindow: {column: d, every: day}\n"
                                + EXPORT,
                        "`window.from` and `window.to`"),
                List.of(
                        SOURCE + "export: [{store: lake, folder: ../out, format: csv}]",
                        "not a folder inside the store"),
                List.of(
                        SOURCE
                                + "export: [{store: lake, folder: a/b, format: csv}, {store: same, folder: b/c, format: csv}]",
                        "overlaps the output lake:a/b"),
                List.of(
                        SOURCE + "export: [{store: lake, folder: a, format: csv, csv: {date-format: DD.MM.YYYY}}]",
                        "does not spell a whole date"),
                List.of(SOURCE + "export: [{store: lake, folder: a, format: csv, compression: snappy}]", "none, gzip"),
                List.of(SOURCE + EXPORT + "columns: {a: {type: 'decimal(2,5)'}}", "no more fraction digits"),
                List.of(SOURCE + EXPORT + "errors: {limit: 120%}", "not a count"),
                List.of(SOURCE + "export: [\n", "not valid YAML"),
                List.of("[".repeat(50_000), "nested more than 20"),
                List.of("#".repeat(2_000_000), "larger than 1 MiB"));
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("wrongJobs")
    void namesThePlaceAndTheCause(List<String> wrong) {
        assertThatThrownBy(() -> job(MAIN, wrong.get(0)))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(wrong.get(1));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"{url: x, password:hunter2}", "{url: x, password: *hunter2}", "{url: x, password: \"hunter2}"})
    void aSlipNearAPasswordDoesNotShowIt(String connection) {
        assertThatThrownBy(() -> job("connections:\n  db: " + connection, SOURCE + EXPORT))
                .hasMessageContaining("config/tranche.yaml:")
                .hasMessageNotContaining("hunter2");
    }
}
