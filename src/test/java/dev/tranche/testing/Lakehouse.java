package dev.tranche.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.types.Types;

/** Reads and compacts Iceberg tables by none of Tranche's code: Iceberg finds the files, and DuckDB reads them by field id. */
public final class Lakehouse {
    private static final TestDatabase DUCK = TestDatabase.duckDb();

    private Lakehouse() {}

    /** As a reader of the version hint finds it. Empty before there is one. */
    public static Optional<Table> byHint(String location, Function<String, Optional<byte[]>> objects) {
        FileIO io = new ReadOnly(objects);
        return objects.apply(location + "/metadata/version-hint.text")
                .map(hint -> new BaseTable(
                        new StaticTableOperations(
                                location + "/metadata/v" + new String(hint, UTF_8) + ".metadata.json", io),
                        location));
    }

    public static Optional<byte[]> localFile(String location) {
        try {
            return Optional.of(Files.readAllBytes(Path.of(location.replaceFirst("^file:/+", "/"))));
        } catch (NoSuchFileException none) {
            return Optional.empty();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static Table inFolder(Path folder) {
        return byHint(folder.toString(), Lakehouse::localFile).orElseThrow();
    }

    /** For a test that plays another engine. */
    public static Table forWriting(Path folder) {
        return new HadoopTables(new Configuration()).load(folder.toString());
    }

    public static List<DataFile> files(Table table, Expression filter) {
        var files = new ArrayList<DataFile>();
        try (var tasks = table.newScan().filter(filter).includeColumnStats().planFiles()) {
            for (FileScanTask task : tasks) {
                files.add(task.file());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return files;
    }

    public static List<DataFile> files(Table table) {
        return files(table, Expressions.alwaysTrue());
    }

    /** The rows of a query, which calls the table {@code t}. */
    public static List<String> query(Table table, String select) {
        var copies = new ArrayList<Path>();
        try {
            for (DataFile file : files(table)) {
                try (InputStream in = table.io().newInputFile(file.location()).newStream()) {
                    copies.add(Files.write(Files.createTempFile("lakehouse", ".parquet"), in.readAllBytes()));
                }
            }
            synchronized (DUCK) {
                return DUCK.rows("WITH t AS ("
                        + scan(table, copies.stream().map(Path::toString).toList()) + ") " + select);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            copies.forEach(copy -> copy.toFile().delete());
        }
    }

    private static String scan(Table table, List<String> paths) {
        List<Types.NestedField> fields = table.schema().columns();
        if (paths.isEmpty()) {
            return fields.stream()
                    .map(field -> "NULL::" + typeOf(field) + " AS \"" + field.name() + "\"")
                    .collect(Collectors.joining(", ", "SELECT ", " WHERE false"));
        }
        return "FROM read_parquet(['" + String.join("', '", paths) + "'], schema = MAP {"
                + fields.stream()
                        .map(field -> field.fieldId() + ": {name: '" + field.name() + "', type: '" + typeOf(field)
                                + "', default_value: NULL}")
                        .collect(Collectors.joining(", "))
                + "})";
    }

    private static String typeOf(Types.NestedField field) {
        return field.type().toString().replace("long", "bigint");
    }

    /** Merges the files of each partition, in a random order of rows, and gives the new ones no metrics. */
    public static void compact(Path folder) {
        Table table = forWriting(folder);
        String ids = table.schema().columns().stream()
                .map(field -> "'" + field.name() + "': " + field.fieldId())
                .collect(Collectors.joining(", "));
        RewriteFiles rewrite = table.newRewrite();
        Collection<List<DataFile>> partitions = files(table).stream()
                .collect(Collectors.groupingBy(file -> file.specId() + " " + file.partition()))
                .values();
        for (List<DataFile> files : partitions) {
            Path merged = folder.resolve("data/merged-" + UUID.randomUUID() + ".parquet");
            synchronized (DUCK) {
                DUCK.execute("COPY (FROM ("
                        + scan(
                                table,
                                files.stream()
                                        .map(file -> file.location().replaceFirst("^file:/+", "/"))
                                        .toList())
                        + ") t ORDER BY hash(t)) TO '" + merged + "' (FORMAT parquet, FIELD_IDS {" + ids + "})");
            }
            files.forEach(rewrite::deleteFile);
            DataFiles.Builder file = DataFiles.builder(
                            table.specs().get(files.get(0).specId()))
                    .withPath("file:" + merged)
                    .withFileSizeInBytes(merged.toFile().length())
                    .withRecordCount(
                            files.stream().mapToLong(DataFile::recordCount).sum());
            rewrite.addFile((files.get(0).partition().size() == 0
                            ? file
                            : file.withPartition(files.get(0).partition()))
                    .build());
        }
        if (!partitions.isEmpty()) {
            rewrite.validateFromSnapshot(table.currentSnapshot().snapshotId()).commit();
        }
    }

    private record ReadOnly(Function<String, Optional<byte[]>> content) implements FileIO {
        @Override
        public InputFile newInputFile(String location) {
            return new InMemoryInputFile(
                    location, content.apply(location).orElseThrow(() -> new AssertionError(location + " is missing")));
        }

        @Override
        public OutputFile newOutputFile(String location) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void deleteFile(String location) {
            throw new UnsupportedOperationException();
        }
    }
}
