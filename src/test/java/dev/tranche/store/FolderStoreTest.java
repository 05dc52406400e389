package dev.tranche.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tranche.config.StoreConfig;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.OperationFailedException;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.camel.CamelContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FolderStoreTest extends StoreContract {
    @TempDir
    Path project;

    private Path root;

    @Override
    Store newStore() {
        root = project.resolve("lake");
        return Stores.open(new StoreConfig.Folder("lake", root), null);
    }

    @Test
    void createsNothingUntilSomethingIsWritten() {
        store.list("sales");
        store.open("sales/all.csv");
        store.delete("sales/all.csv");
        store.clearUnfinished("sales");

        assertThat(root).doesNotExist();
    }

    @Test
    void worksWithoutTheAwsSdk() throws Exception {
        URL[] withoutSdk = Stream.of(Stores.class, CamelContext.class)
                .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
                .toArray(URL[]::new);
        put("sales/all.csv", "x");

        try (URLClassLoader loader = new URLClassLoader(withoutSdk, ClassLoader.getPlatformClassLoader())) {
            Object config = loader.loadClass(StoreConfig.Folder.class.getName())
                    .getConstructor(String.class, Path.class)
                    .newInstance("lake", root);
            Object isolated = loader.loadClass(Stores.class.getName())
                    .getMethod(
                            "open",
                            loader.loadClass(StoreConfig.class.getName()),
                            loader.loadClass(CamelContext.class.getName()))
                    .invoke(null, config, null);
            Method list = loader.loadClass(Store.class.getName()).getMethod("list", String.class);

            assertThat((List<?>) list.invoke(isolated, "sales")).hasSize(1);
        }
    }

    @Test
    void renamesOnTheSameFileSystemAndGivesOrdinaryPermissions() throws IOException {
        Path file = spooled("x");
        Object identity = Files.readAttributes(file, BasicFileAttributes.class).fileKey();

        store.moveIn(file, "sales/all.csv");

        Path published = root.resolve("sales/all.csv");
        assertThat(Files.readAttributes(published, BasicFileAttributes.class).fileKey())
                .isEqualTo(identity);
        assertOrdinaryPermissions(published);
        assertThat(root.resolve("_tranche")).doesNotExist();
    }

    @Test
    void copiesFromAnotherFileSystem() throws IOException {
        Path file = Files.writeString(Files.createTempFile(otherFileSystem(), "window", ".spool"), "far");
        try {
            StoredObject stored = store.moveIn(file, "sales/all.csv");

            assertThat(file).doesNotExist();
            assertThat(store.list("")).containsExactly(stored);
            assertThat(text("sales/all.csv")).isEqualTo("far");
            assertOrdinaryPermissions(root.resolve("sales/all.csv"));
        } finally {
            Files.deleteIfExists(file);
        }
    }

    @Test
    void refusesADataFolderOnAnotherFileSystem() throws IOException {
        Path elsewhere = Files.createTempDirectory(otherFileSystem(), "sales");
        try {
            Files.createSymbolicLink(Files.createDirectories(root).resolve("sales"), elsewhere);

            assertThatThrownBy(() -> put("sales/all.csv", "x"))
                    .isInstanceOf(ConfigException.class)
                    .hasMessageContaining("a store of its own");
        } finally {
            Files.delete(root.resolve("sales"));
            Files.delete(elsewhere);
        }
    }

    @Test
    void keepsTheSpoolFileWhenPublishingFails() throws IOException {
        put("sales", "a file where the folder should be");
        Path file = spooled("rows");

        assertThatThrownBy(() -> store.moveIn(file, "sales/all.csv"))
                .isInstanceOf(OperationFailedException.class)
                .hasMessageContaining("sales/all.csv in store lake");
        assertThat(file).hasContent("rows");
        assertThat(keys("")).containsExactly("sales");
    }

    @Test
    void noticesAnEditInPlace() throws IOException {
        StoredObject stored = store.moveIn(spooled("old"), "sales/all.csv");
        Path file = root.resolve("sales/all.csv");
        Instant published = Files.getLastModifiedTime(file).toInstant();

        Files.writeString(file, "new");
        Files.setLastModifiedTime(file, FileTime.from(published.plusNanos(1000)));

        assertThat(store.list("sales").get(0).etag()).isNotEqualTo(stored.etag());
    }

    @Test
    void clearsOnlyTheFoldersOwnLeftovers() throws IOException {
        List<String> own = List.of("a/b", "a/b/year=2025", "_tranche/a/b", "_tranche/a/b/retired/7");
        List<String> others = List.of("_tranche/a/bc", "a/bc");
        for (String folder : Stream.concat(own.stream(), others.stream()).toList()) {
            Files.createFile(Files.createDirectories(root.resolve("_tranche/.staging/" + folder))
                    .resolve("1.tmp"));
        }

        store.clearUnfinished("a/b");

        assertThat(keys("")).containsExactly("_tranche/.staging/_tranche/a/bc/1.tmp", "_tranche/.staging/a/bc/1.tmp");
    }

    @Test
    void removesEmptiedPartitionsButNotTheDataFolder() {
        put("sales/year=2025/month=01/2025-01.csv", "x");
        put("sales/year=2025/month=02/2025-02.csv", "x");

        store.delete("sales/year=2025/month=01/2025-01.csv");
        assertThat(root.resolve("sales/year=2025/month=01")).doesNotExist();

        store.delete("sales/year=2025/month=02/2025-02.csv");
        assertThat(root.resolve("sales")).isEmptyDirectory();
    }

    @Test
    void writesIntoPartitionsThatOthersKeepEmptying() {
        List<CompletableFuture<Void>> writers = IntStream.range(0, 4)
                .mapToObj(writer -> CompletableFuture.runAsync(
                        () -> {
                            String key = "sales/year=2025/month=01/" + writer + ".csv";
                            for (int round = 0; round < 150; round++) {
                                put(key, "x");
                                assertThat(keys("sales")).contains(key).allMatch(listed -> listed.endsWith(".csv"));
                                store.delete(key);
                            }
                        },
                        task -> new Thread(task).start()))
                .toList();
        writers.forEach(CompletableFuture::join);

        assertThat(keys("")).isEmpty();
    }

    @Test
    void listsALinkToAFileAndDeletesOnlyTheLink() throws IOException {
        Path outside = Files.writeString(project.resolve("outside.csv"), "linked");
        Path sales = Files.createDirectories(root.resolve("sales"));
        Files.createSymbolicLink(sales.resolve("link.csv"), outside);
        Files.createSymbolicLink(sales.resolve("dangling.csv"), project.resolve("missing"));
        Files.createSymbolicLink(sales.resolve("loop"), sales);

        assertThat(keys("sales")).containsExactly("sales/link.csv");
        assertThat(store.list("sales").get(0).bytes()).isEqualTo(6);

        store.delete("sales/link.csv");
        assertThat(keys("sales")).isEmpty();
        assertThat(outside).hasContent("linked");
    }

    @Test
    void keepsAPartitionThatIsALink() throws IOException {
        Path link = Files.createDirectories(root.resolve("sales")).resolve("year=2020");
        Files.createSymbolicLink(link, Files.createDirectory(project.resolve("cold")));
        put("sales/year=2020/1.csv", "x");
        put("sales/year=2020/2.csv", "x");

        store.delete("sales/year=2020/1.csv");

        assertThat(keys("sales")).containsExactly("sales/year=2020/2.csv");
    }

    private void assertOrdinaryPermissions(Path file) throws IOException {
        assertThat(Files.getPosixFilePermissions(file))
                .isEqualTo(Files.getPosixFilePermissions(Files.createFile(project.resolve("ordinary"))));
    }

    private Path otherFileSystem() throws IOException {
        Path memory = Path.of("/dev/shm");
        assumeTrue(Files.isWritable(memory) && !Files.getFileStore(memory).equals(Files.getFileStore(project)));
        return memory;
    }
}
