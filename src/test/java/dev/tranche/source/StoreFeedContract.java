package dev.tranche.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.testing.Await;
import dev.tranche.testing.Lines;
import dev.tranche.testing.LocalServer;
import dev.tranche.testing.PostgresProjectTest;
import dev.tranche.testing.TestDatabase;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a job must do with the files of any kind of store. */
abstract class StoreFeedContract extends PostgresProjectTest {
    /** Starts the store, and returns its keys under {@code stores}. */
    abstract String openStore() throws IOException;

    /** Each delivery is later than the one before, and complete. */
    abstract void deliver(String key, String content);

    abstract List<String> keys();

    @BeforeEach
    final void configureStore() throws IOException {
        useStore(openStore());
        db.execute("CREATE TABLE g (k int, d date)");
    }

    final void useStore(String settings) {
        project.write(
                "config/tranche.yaml",
                "connections:\n  db: {" + db.settings() + "}\nstores:\n  lake: {url: ./lake}\n  vendor: {" + settings
                        + "}\nserver: {settle-time: 1s}\n");
    }

    final void feed(String more, String... job) {
        project.job("source: {store: vendor, files: 'in/**/*.csv', poll: 1s" + more + "}", String.join("\n", job));
    }

    static String day(int day, int from, int to) {
        return "k,d\n" + Lines.of("%d,2025-01-0" + day, from, to);
    }

    final String loaded() {
        return db.rows("SELECT coalesce(string_agg(k::text, ' ' ORDER BY k), '') FROM g")
                .get(0);
    }

    final long rowsRead(String... options) {
        return project.run(options).succeeded().rows().get(0);
    }

    /** As a run leaves it that dies between its commit and its note in the ledger. */
    final void forgetWhatWasTaken() {
        try (var ledger = new TestDatabase("jdbc:sqlite:" + project.path("var/ledger.db"), null, null)) {
            ledger.execute("DELETE FROM tranche_store_files");
        }
    }

    @Test
    void takesOnlyWhatIsNewOrChangedAndLeavesItThere() {
        db.execute("ALTER TABLE g ADD src text");
        feed("", "columns: {src: {file: name}}", into("replace-file"), UNLIMITED);
        assertThat(project.run().succeeded().err()).contains("No file in store vendor matches");
        deliver("in/a $x {{y}} %41+*.csv", day(1, 1, 3));
        deliver("in/d=2025-01-09/b.csv", "k\n3\nbad\n");
        deliver("in/c.csv.part", day(1, 8, 9));
        deliver("other/c.csv", day(1, 8, 9));
        assertThat(project.tranche("check", "job").succeeded().out()).contains("b.csv");
        assertThat(rowsRead()).isEqualTo(4);
        assertThat(rowsRead()).isZero();
        assertThat(db.rows("SELECT err$$$_origin FROM g_err")).containsExactly("d=2025-01-09/b.csv:3");
        deliver("in/d=2025-01-09/b.csv", "k\n3\n4\n5\n");
        assertThat(rowsRead()).isEqualTo(3);
        assertThat(db.rows("SELECT src, max(d), count(*) FROM g GROUP BY 1 ORDER BY 1"))
                .containsExactly("a $x {{y}} %41+*.csv|2025-01-01|2", "d=2025-01-09/b.csv|2025-01-09|3");
        project.tranche("verify", "job").succeeded();
        assertThat(rowsRead("--file", "in/d=2025-01-09/b.csv")).isEqualTo(3);
        assertThat(keys()).hasSize(4);
        assertThat(project.files("var/spool")).isEmpty();
    }

    @Test
    void waitsForAMarkerAndMovesWhatIsLoaded() {
        feed(", ready: '{file}.ok', move-to: in/done", into("append"));
        for (int day = 1; day <= 2; day++) {
            deliver("in/x/a.csv", day(day, day, day + 1));
            assertThat(project.run().succeeded().err()).contains("in/x/a.csv.ok");
            deliver("in/x/a.csv.ok", "");
            assertThat(rowsRead()).isEqualTo(1);
        }
        assertThat(rowsRead()).isZero();
        assertThat(loaded()).isEqualTo("1 2");
        assertThat(keys())
                .hasSize(4)
                .contains("in/done/x/a.csv", "in/done/x/a.csv.ok")
                .allMatch(key -> key.startsWith("in/done/x/"));
    }

    @Test
    void theServerLoadsEachFileOnceAndIsNotHeldUpByABadOne() {
        feed("", into("append"));
        deliver("in/a.csv", day(1, 1, 2));
        deliver("in/b.csv", "k,d\n\"cut");
        deliver("in/c.csv", day(1, 3, 4));
        try (var server = new LocalServer(project)) {
            Await.until(() -> loaded().equals("1 3"));
            assertThat(server.log()).contains("Cannot read in/b.csv");
            deliver("in/b.csv", day(1, 2, 3));
            Await.until(() -> loaded().equals("1 2 3") && runs().size() == 4 && !runs().contains("running"));
        }
        assertThat(runs()).containsExactly("succeeded", "failed", "succeeded", "succeeded");
        assertThat(rowsRead()).isZero();
    }

    final List<String> runs() {
        return project.ledgerRows("SELECT status FROM tranche_runs ORDER BY id");
    }
}
