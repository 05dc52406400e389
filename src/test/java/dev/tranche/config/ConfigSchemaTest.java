package dev.tranche.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.networknt.schema.InputFormat;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SpecVersion;
import com.networknt.schema.ValidationMessage;
import dev.tranche.problem.Secrets;
import dev.tranche.row.WindowUnit;
import dev.tranche.testing.TestDatabase;
import dev.tranche.testing.TestProject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigSchemaTest {
    private static final JsonSchemaFactory VALIDATOR = JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V7);
    private static final String MAIN = "{connections: {db: {url: 'jdbc:h2:mem:'}}, stores: {lake: {url: lake}}}";
    private static final String SOURCE = "source: {connection: db, table: t}\n";
    private static final String OUTPUT = "export: {store: lake, folder: out, format: csv";
    private static final String EXPORT = SOURCE + OUTPUT + "}\n";
    private static final String LOAD = "load: {connection: db, table: t, mode: merge, key: id}\n";

    @TempDir
    Path folder;

    private static List<String> faults(String schema, String yaml) {
        return VALIDATOR.getSchema(schema).validate(yaml, InputFormat.YAML).stream()
                .map(ValidationMessage::getMessage)
                .toList();
    }

    private Project project(String main, String job) {
        new TestProject(folder).job(job).write("config/tranche.yaml", main);
        return new Project(folder, new Environment(Map.of("N", "2", "YES", "true"), new Secrets()));
    }

    @ParameterizedTest
    @EnumSource
    void isValidDraft7(ConfigSchema schema) {
        // The validator carries this document in its jar.
        var draft = VALIDATOR.getSchema(SchemaLocation.of("classpath:draft-07/schema"));
        assertThat(draft.validate(schema.json())).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"config", "src/test/resources/config"})
    void acceptsTheDemoAndTheExamples(String examples) throws IOException {
        try (Stream<Path> all = Files.walk(Path.of(examples))) {
            assertThat(all.filter(file -> file.toString().endsWith(".yaml")))
                    .hasSizeGreaterThan(2)
                    .allSatisfy(file -> {
                        ConfigSchema schema = file.endsWith("tranche.yaml") ? ConfigSchema.TRANCHE : ConfigSchema.JOB;
                        assertThat(faults(schema.text(), Files.readString(file)))
                                .isEmpty();
                    });
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                EXPORT + "ignore: a\nrules: {column: a, in: 1}\nnotify: {when: failed, webhook: 'http://127.0.0.1/'}",
                EXPORT + "parallel: ${N}\nallow-empty: ${YES}\nwindow: {column: d, every: '${UNIT:-day}'}",
                EXPORT + "parallel: ' 3 '\nallow-empty: 'TRUE'\nwindow: {column: d, every: Month, from: 2025-01-01}",
                EXPORT + "window:\ncolumns:\nrules:\nerrors: {limit: 5, tag: }\nparallel:\nallow-empty:\nbefore: []",
                EXPORT + "columns: {a: {value: null}, b: {value: 1.5}, c: {value: true}, d: e, f: {round: }, 7: 8}",
                EXPORT
                        + "rules: [{column: a, unique: true, min: 2025-01-01}, {determines: {columns: a, dependent: [b]}}]",
                SOURCE + OUTPUT + ", csv: {null-text: NULL, header: false, delimiter: tab}, consumer: {columns: a}}",
                "source: {files: '*.csv', csv: {null-text: NULL, decimal-separator: ','}}\n" + LOAD,
                SOURCE + LOAD + "before: call a()\nafter: [call b(), {connection: db, sql: call c()}]"
            })
    void acceptsWhatTheReadersAccept(String job) {
        assertThat(project(MAIN, job).job("job").name()).isEqualTo("job");
        assertThat(faults(ConfigSchema.JOB.text(), job)).isEmpty();
    }

    @Test
    void acceptsAFamilysNameAsAChoice() {
        String job = "source: {connection: db, tables: 'by_*'}\nwindow: {column: d, every: '{name}'}\n" + LOAD;
        assertThat(project(MAIN, job).job("job.day").window().unit()).isEqualTo(WindowUnit.DAY);
        assertThat(faults(ConfigSchema.JOB.text(), job)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                EXPORT + "typo: 1",
                "source: {connection: db, table: t, typo: 1}\n" + LOAD,
                "source: {files: a.csv, csv: {typo: 1}}\n" + LOAD,
                SOURCE + OUTPUT + ", csv: {typo: 1}}",
                SOURCE + "export: [{store: lake, folder: out, format: csv, typo: 1}]",
                EXPORT + "window: {column: d, every: day, lookup: {table: t, key: k, date: d, typo: 1}}",
                EXPORT + "columns: {a: {typo: b}}",
                EXPORT + "rules: [{column: a, not-null: true, typo: 1}]",
                EXPORT + "after: [{connection: db, sql: call a(), typo: 1}]",
                EXPORT + "window: {column: d, every: typo}",
                EXPORT + "allow-empty: typo",
                EXPORT + "parallel: 65",
                EXPORT + "window: {column: d}"
            })
    void refusesWhatTheReadersRefuse(String job) {
        String culprit = job.contains("typo:")
                ? "typo"
                : job.contains("window") ? "every" : job.contains("65") ? "64" : "allow-empty";
        assertThatThrownBy(() -> project(MAIN, job).job("job")).hasMessageContaining(culprit);
        assertThat(faults(ConfigSchema.JOB.text(), job)).anyMatch(fault -> fault.contains(culprit));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "timezone: UTC | timezone",
                "connections: {db: {url: x, pasword: y}} | pasword",
                "stores: {lake: {url: x, kms_key: y}} | kms_key",
                "parameters: {p: {connection: db, sql: x, query: y}} | query",
                "server: {prot: 1} | prot"
            })
    void refusesMisspeltKeysOfTheProject(String main, String key) {
        assertThatThrownBy(() -> project(main, EXPORT)).hasMessageContaining("unknown key `" + key);
        assertThat(faults(ConfigSchema.TRANCHE.text(), main)).anyMatch(fault -> fault.contains(key));
    }

    @Test
    void initWritesFilesThatTheSchemasTheyLinkAccept() {
        var project = new TestProject(folder);
        project.tranche("init").succeeded();
        assertAcceptedByItsLink(project, "config/", "tranche.yaml");

        project.write("config/job.schema.json", "stale");
        try (TestDatabase db = TestDatabase.h2()) {
            db.execute("CREATE TABLE sales (id int, sold date)");
            project.configure(db, "");
            assertThat(project.tranche("init", "--connection", "db", "--table", "sales")
                            .succeeded()
                            .out())
                    .contains("job.schema.json")
                    .doesNotContain("tranche.schema.json");
        }
        assertAcceptedByItsLink(project, "config/jobs/", "sales.yaml");
        assertThat(project.tranche("schema", "job").succeeded().out())
                .isEqualTo(project.read("config/job.schema.json"));
        assertThat(project.tranche("schema", "tranche", "--json").json()).isEqualTo(ConfigSchema.TRANCHE.json());
        project.tranche("schema", "jobs").failed(2, "tranche or job");
    }

    private static void assertAcceptedByItsLink(TestProject project, String directory, String file) {
        String yaml = project.read(directory + file);
        String link = yaml.lines().findFirst().orElseThrow().replace("# yaml-language-server: $schema=", "");
        assertThat(faults(project.read(directory + link), yaml)).isEmpty();
    }
}
