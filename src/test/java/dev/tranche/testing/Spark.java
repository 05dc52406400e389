package dev.tranche.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A real Spark in a process of its own, from the folder of jars that {@code TRANCHE_TEST_SPARK_JARS} names. */
public final class Spark {
    private final Path jars;

    public Spark() {
        this("TRANCHE_TEST_SPARK_JARS");
    }

    private Spark(String variable) {
        jars = Installed.at(variable, "Spark");
    }

    /** Iceberg's runtime needs an older Spark than the newest. */
    public static Spark withIceberg() {
        return new Spark("TRANCHE_TEST_SPARK_ICEBERG_JARS");
    }

    /** Each start takes many seconds, so give it all statements at once. It works in the folder. */
    public void run(Path folder, List<String> statements) throws IOException {
        Path script = Files.write(
                folder.resolve("spark.sql"),
                statements.stream().map(sql -> sql.replace('\n', ' ')).toList());
        var command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx1g",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Daws.disableEc2Metadata=true",
                "-Daws.requestChecksumCalculation=when_required",
                "-cp",
                jars + "/*"));
        for (String opened :
                "java.io java.lang java.lang.invoke java.net java.nio java.util sun.nio.ch sun.util.calendar"
                        .split(" ", -1)) {
            command.add("--add-opens=java.base/" + opened + "=ALL-UNNAMED");
        }
        command.add(
                Path.of("src/test/resources/spark/RunSql.java").toAbsolutePath().toString());
        command.add(script.toString());
        Path log = folder.resolve("spark.log");
        var builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        builder.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
        Process process = builder.start();
        try {
            int exit = process.onExit().orTimeout(5, TimeUnit.MINUTES).join().exitValue();
            assertThat(exit).as(Files.readString(log)).isZero();
        } finally {
            process.destroyForcibly();
        }
    }
}
