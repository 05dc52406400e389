package dev.tranche.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.config.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** PyIceberg in a process of its own, from the environment that {@code TRANCHE_TEST_PYICEBERG_HOME} names. */
public final class PyIceberg implements AutoCloseable {
    /** Each row is {@code name=value} for each column, joined by bars. */
    public record Scan(List<String> rows, int files) {}

    private final Process process;
    private final Path log;

    public PyIceberg(Path folder) throws IOException {
        Path python = Installed.at("TRANCHE_TEST_PYICEBERG_HOME", "PyIceberg").resolve("bin/python");
        log = folder.resolve("pyiceberg.log");
        var builder = new ProcessBuilder(python.toString(), "-B", "src/test/resources/pyiceberg/read.py")
                .redirectError(log.toFile());
        // S3Proxy refuses a request that asks for checksums.
        builder.environment()
                .putAll(Map.of(
                        "AWS_RESPONSE_CHECKSUM_VALIDATION",
                        "when_required",
                        "AWS_EC2_METADATA_DISABLED",
                        "true",
                        "PYTHONUTF8",
                        "1"));
        process = builder.start();
    }

    /** {@code location} is a table's folder, or a metadata file. */
    public Scan scan(String location, String filter, Map<String, String> properties) throws IOException {
        process.outputWriter(UTF_8)
                .append(Json.write(Map.of("location", location, "filter", filter, "properties", properties)))
                .append('\n')
                .flush();
        String answer = process.inputReader(UTF_8).readLine();
        assertThat(answer).as(Files.readString(log)).isNotNull();
        return Json.MAPPER.readValue(answer, Scan.class);
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
