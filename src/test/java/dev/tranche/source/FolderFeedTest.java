package dev.tranche.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.testing.Await;
import dev.tranche.testing.LocalServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Also what is the same for every store, since a folder is the quickest. */
class FolderFeedTest extends TreeFeedContract {
    @Override
    String openStore() throws IOException {
        Files.createDirectories(project.path("remote"));
        return "url: ./remote";
    }

    @ParameterizedTest
    @CsvSource({"append, 1 2 3", "'merge, key: [k]', 1 2 3", "replace, 2 3", "replace-window, 2 3"})
    void aFileThatWasCommittedButNotNotedIsNotLoadedAgain(String mode, String expected) {
        feed(
                mode.startsWith("replace") ? ", several: versions" : "",
                into(mode),
                mode.equals("replace-window") ? DAILY : "");
        deliver("in/a.csv", day(1, 1, 2));
        assertThat(rowsRead()).isEqualTo(1);
        forgetWhatWasTaken();
        deliver("in/b.csv", day(1, 2, 4));
        assertThat(rowsRead()).isEqualTo(2);
        forgetWhatWasTaken();
        assertThat(rowsRead()).isZero();
        assertThat(loaded()).isEqualTo(expected);
    }

    @Test
    void aPartThatComesLateOrAgainDoesNotCostTheOthersTheirRows() {
        feed(", several: parts", into("replace-window"), DAILY);
        deliver("in/a.csv", day(1, 1, 3));
        deliver("in/z.csv", day(2, 9, 10));
        assertThat(rowsRead()).isEqualTo(3);
        deliver("in/b.csv", day(1, 3, 5));
        assertThat(rowsRead()).isEqualTo(4);
        deliver("in/a.csv", day(1, 0, 3));
        assertThat(rowsRead()).isEqualTo(5);
        assertThat(loaded()).isEqualTo("0 1 2 3 4 9");
    }

    @ParameterizedTest
    @CsvSource({"replace", "'merge, key: [k], delete-missing: true'"})
    void filesThatWereLoadedTogetherStayParts(String mode) {
        feed("", into(mode));
        deliver("in/a.csv", day(1, 1, 3));
        deliver("in/b.csv", day(1, 3, 5));
        project.run().failed(3, "came together");
        project.run("--file", "in/a.csv", "--file", "in/b.csv").succeeded();
        deliver("in/b.csv", day(1, 5, 7));
        assertThat(rowsRead()).isEqualTo(4);
        assertThat(loaded()).isEqualTo("1 2 5 6");
        deliver("in/c.csv", day(2, 1, 5));
        assertThat(rowsRead()).isEqualTo(4);
        assertThat(loaded()).isEqualTo("1 2 3 4");
    }

    @Test
    void aMergeThatDeletesReadsTheUnchangedPartsInItsInboxToo() {
        project.job("source: {files: '*.csv'}", into("merge, key: [k], delete-missing: true"));
        project.write("inbox/job/a.csv", day(1, 1, 3));
        project.write("inbox/job/b.csv", day(1, 3, 5));
        assertThat(rowsRead()).isEqualTo(4);
        project.write("inbox/job/b.csv", day(1, 4, 6));
        assertThat(rowsRead()).isEqualTo(4);
        assertThat(loaded()).isEqualTo("1 2 4 5");
    }

    @Test
    void snapshotsThatHavePiledUpAreNotAddedUp() {
        feed("", into("replace"));
        deliver("in/b.csv", day(1, 1, 4));
        deliver("in/a.csv", day(1, 1, 5));
        project.run().failed(3, "came together", "source.several");
        try (var server = new LocalServer(project)) {
            Await.until(() -> server.log().contains("came together"));
        }
        feed(", several: versions", into("replace"));
        assertThat(rowsRead()).isEqualTo(4);
        assertThat(rowsRead()).isZero();
        assertThat(loaded()).isEqualTo("1 2 3 4");
    }

    @Test
    void aRefusedFileDoesNotUndoTheLaterOnes() {
        feed("", into("merge, key: [k]"));
        deliver("in/a.csv", day(1, 1, 2) + "bad,\n");
        deliver("in/b.csv", day(2, 1, 2));
        try (var server = new LocalServer(project)) {
            Await.until(
                    () -> server.log().contains("succeeded") || (loaded().equals("1") && !runs().contains("running")));
        }
        feed("", into("merge, key: [k]"), UNLIMITED);
        assertThat(project.run().succeeded().err()).contains("in/a.csv was refused in run 1");
        assertThat(db.rows("SELECT d FROM g")).containsExactly("2025-01-02");
        feed(", except: a.csv", into("merge, key: [k]"));
        assertThat(project.run().succeeded().err()).isEmpty();
    }

    @Test
    void aFileThatIsStillBeingWrittenIsLoadedWhole() throws Exception {
        feed("", into("append"));
        project.write("remote/in/a.csv", "d,k\n,987");
        var run = CompletableFuture.supplyAsync(this::rowsRead);
        Await.until(() -> !project.files("var/spool").isEmpty());
        Files.writeString(project.path("remote/in/a.csv"), "65\n,2\n", StandardOpenOption.APPEND);
        assertThat(run.get()).isEqualTo(2);
        assertThat(loaded()).isEqualTo("2 98765");
    }

    @Test
    void anExportPublishesEachFileOnce() {
        feed("", TO_CSV);
        deliver("in/a.csv", day(1, 1, 3));
        assertThat(rowsRead()).isEqualTo(2);
        assertThat(rowsRead()).isZero();
        forgetWhatWasTaken();
        deliver("in/b.csv", day(2, 3, 4));
        project.run().succeeded();
        assertThat(project.csvRows("lake/out")).containsExactly("1,2025-01-01", "2,2025-01-01", "3,2025-01-02");
    }

    @Test
    void theInboxHasFoldersAndMarkersToo() {
        project.job("source: {files: 'in/*/*.csv', ready: '{stem}.ok'}", into("append"));
        project.write("inbox/job/in/d=2025-01-05/a.csv", "k\n1\n");
        project.write("inbox/job/in/d=2025-01-06/a.csv", "k\n2\n");
        project.write("inbox/job/in/d=2025-01-06/a.ok", "");
        try (var server = new LocalServer(project)) {
            Await.until(() -> Files.exists(project.path("inbox/job/done/d=2025-01-06/a.csv")));
            assertThat(server.log()).doesNotContain("error");
        }
        assertThat(project.files("inbox/job")).containsExactly("done/d=2025-01-06/a.csv", "in/d=2025-01-05/a.csv");
        assertThat(project.run().succeeded().err()).contains("waits for a marker");
        project.write("inbox/job/in/d=2025-01-05/a.ok", "");
        assertThat(rowsRead()).isEqualTo(1);
        assertThat(db.rows("SELECT * FROM g ORDER BY k")).containsExactly("1|2025-01-05", "2|2025-01-06");
    }

    @Test
    void anOlderSnapshotDoesNotTakeTheTableBack() throws IOException {
        feed("", into("replace"));
        deliver("in/new.csv", day(2, 2, 3));
        assertThat(rowsRead()).isEqualTo(1);
        Files.setLastModifiedTime(project.write("remote/in/old.csv", day(1, 1, 2)), FileTime.fromMillis(0));
        assertThat(project.run().succeeded().err()).contains("in/old.csv is older than in/new.csv");
        try (var server = new LocalServer(project)) {
            Await.until(() -> server.log().contains("is older than"));
        }
        assertThat(loaded()).isEqualTo("2");
        project.run("--file", "in/old.csv").succeeded();
        assertThat(loaded()).isEqualTo("1");
    }

    @Test
    void partsAreMovedAwayOnlyIfOneMarkerSaysThatAllHaveCome() {
        feed(", several: parts, move-to: done", into("replace"));
        deliver("in/a.csv", day(1, 1, 2));
        deliver("in/b.csv", day(1, 2, 3));
        project.run().failed(2, "a part that comes late");
        feed(", several: parts, move-to: done, ready: _SUCCESS", into("replace"));
        deliver("in/_SUCCESS", "");
        assertThat(rowsRead()).isEqualTo(2);
    }

    @Test
    void anOldPartComesWithTheDeliveryThatAnnouncesIt() throws IOException {
        feed(", ready: _SUCCESS", into("replace"));
        deliver("in/first.csv", day(1, 1, 2));
        deliver("in/_SUCCESS", "");
        assertThat(rowsRead()).isEqualTo(1);
        Files.setLastModifiedTime(project.write("remote/in/old.csv", day(2, 2, 3)), FileTime.fromMillis(0));
        deliver("in/new.csv", day(2, 3, 4));
        deliver("in/_SUCCESS", "");
        assertThat(rowsRead()).isEqualTo(2);
        assertThat(loaded()).isEqualTo("2 3");
    }
}
