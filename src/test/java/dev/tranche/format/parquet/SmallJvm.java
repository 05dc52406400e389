package dev.tranche.format.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.config.Compression;
import dev.tranche.row.Batch;
import dev.tranche.row.ColumnType;
import java.io.IOException;
import java.nio.file.Path;

/** Runs a task in another process, with a 48 MiB heap and another locale. */
final class SmallJvm {
    private SmallJvm() {}

    /** Returns what the task printed. */
    static String run(String task, Path file) throws IOException, InterruptedException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Process process = new ProcessBuilder(
                        java,
                        "-Xmx48m",
                        "-Duser.language=tr",
                        "-cp",
                        System.getProperty("java.class.path"),
                        SmallJvm.class.getName(),
                        task,
                        file.toString())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }

    public static void main(String[] arguments) throws IOException {
        Path file = Path.of(arguments[1]);
        switch (arguments[0]) {
            case "write-mixed" -> Table.mixed(50_000).write(file);
            case "write-wide" -> wide().write(file, Compression.SNAPPY, Table.MEMORY, 32);
            case "count" -> System.out.print(count(file));
            default -> throw new IllegalArgumentException(arguments[0]);
        }
    }

    private static long count(Path file) {
        long rows = 0;
        try (var reader = ParquetReader.open(file)) {
            for (Batch batch = reader.next(); batch != null; batch = reader.next()) {
                rows += batch.size();
            }
        }
        return rows;
    }

    /** More than the heap holds, compressed or not. */
    private static Table wide() {
        Table table = Table.ofRows(6000);
        for (int i = 0; i < 1600; i++) {
            table.with("c" + i, ColumnType.INT64, Table::scattered);
        }
        return table;
    }
}
