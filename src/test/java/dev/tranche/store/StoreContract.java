package dev.tranche.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tranche.inspect.doctor.Case;
import dev.tranche.inspect.doctor.StoreCases;
import dev.tranche.inspect.doctor.StoreObjects;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.OperationFailedException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What every store does alike. */
abstract class StoreContract {
    @TempDir
    Path spool;

    Store store;

    /** A store with no objects in it. */
    abstract Store newStore() throws IOException;

    /** A folder, and S3Proxy, can hold only the names that the locale's charset can. */
    boolean canHold(String key) {
        return Charset.forName(System.getProperty("sun.jnu.encoding"))
                .newEncoder()
                .canEncode(key);
    }

    @BeforeEach
    void openStore() throws IOException {
        store = newStore();
    }

    @AfterEach
    void closeStore() {
        store.close();
    }

    static List<Case<StoreObjects>> casesOfTheDoctor() {
        return StoreCases.ALL;
    }

    @ParameterizedTest
    @MethodSource("casesOfTheDoctor")
    void holds(Case<StoreObjects> each) throws Exception {
        // A case that is about a key has it in its name.
        assumeTrue(canHold(each.name()));

        each.trial().run(new StoreObjects(store));
    }

    @ParameterizedTest
    @ValueSource(strings = {"../outside.csv", "a/../../outside.csv", "/outside.csv", "a/./b.csv", ""})
    void refusesKeysThatAreNotBelowTheRoot(String key) throws IOException {
        Path file = spooled("x");

        assertThatThrownBy(() -> store.moveIn(file, key))
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll("lake", "below the store's root");
        assertThatThrownBy(() -> store.open(key)).isInstanceOf(ConfigException.class);
        assertThatThrownBy(() -> store.delete(key)).isInstanceOf(ConfigException.class);
        assertThatThrownBy(() -> store.clearUnfinished(key)).isInstanceOf(ConfigException.class);
        assertThat(file).exists();
    }

    @Test
    void failsToCopyOrMoveWhatIsGone() {
        assertThatThrownBy(() -> store.copy(new StoredObject("sales/gone.csv", 1, "1"), "sales/copy.csv"))
                .isInstanceOf(OperationFailedException.class)
                .hasMessageContaining("store lake");
        assertThatThrownBy(() -> store.moveIn(spool.resolve("gone"), "sales/all.csv"))
                .isInstanceOf(OperationFailedException.class)
                .hasMessageContaining("store lake");
        assertThat(keys("")).isEmpty();
    }

    Path spooled(String content) throws IOException {
        return spooled(content.getBytes(UTF_8));
    }

    Path spooled(byte[] content) throws IOException {
        return Files.write(Files.createTempFile(spool, "window", ".spool"), content);
    }

    void put(String key, String content) {
        store.put(key, content.getBytes(UTF_8));
    }

    List<String> keys(String folder) {
        return store.list(folder).stream().map(StoredObject::key).toList();
    }

    String text(String key) throws IOException {
        return new String(bytes(key), UTF_8);
    }

    byte[] bytes(String key) throws IOException {
        try (InputStream content = store.open(key).orElseThrow()) {
            return content.readAllBytes();
        }
    }

    @Test
    void onlyTheFirstTakesAName() throws IOException {
        assertThat(store.putIfAbsent("table/v1", "first".getBytes(UTF_8))).isTrue();
        assertThat(store.putIfAbsent("table/v1", "second".getBytes(UTF_8))).isFalse();
        assertThat(text("table/v1")).isEqualTo("first");
        assertThat(keys("")).containsExactly("table/v1");
    }

    @Test
    void givesTheEndOfAnObjectAndListsByAge() {
        put("sales/all.csv", "0123456789");
        assertThat(store.tail(store.list("sales").get(0), 3)).asString(UTF_8).isEqualTo("789");
        assertThat(store.listWrittenBefore("sales", Instant.now().minusSeconds(600)))
                .isEmpty();
        assertThat(store.listWrittenBefore("sales", Instant.now().plusSeconds(600)))
                .isEqualTo(store.list("sales"));
    }
}
