package dev.tranche.trials;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.testing.Await;
import dev.tranche.testing.Lines;
import dev.tranche.testing.LocalServer;
import dev.tranche.testing.PostgresProjectTest;
import dev.tranche.testing.S3Server;
import dev.tranche.testing.SftpServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import software.amazon.awssdk.core.sync.RequestBody;

/** A vendor's month, with kills, outages and files that are replaced in mid-download. {@code .ci/trials} runs it. */
class FeedTrial extends PostgresProjectTest {
    private static final int DAYS = Integer.getInteger("trials.days", 30);
    private static final int OBJECTS = Integer.getInteger("trials.objects", 10_000);
    private static final int ROWS = 3000;

    private final Random random = new Random(Long.getLong("trials.seed", 1));
    private final S3Server s3 = S3Server.shared();
    private final String bucket = s3.newBucket();
    private final AtomicInteger downloads = new AtomicInteger();
    private final AtomicInteger listings = new AtomicInteger();
    private final AtomicReference<Function<String, Link.Action>> onDownload =
            new AtomicReference<>(request -> Link.Action.PASS);
    private final Map<Integer, Integer> versions = new HashMap<>();
    private Instant clock = Instant.now().minus(Duration.ofDays(90));
    private SftpServer sftp;
    private Link link;
    private volatile boolean down;

    private void open(boolean overSftp) throws IOException {
        String settings;
        if (overSftp) {
            sftp = new SftpServer(project.path("remote"));
            sftp.onRead((session, file, offset) -> {
                downloads.addAndGet(offset == 0 ? 1 : 0);
                if (down || onDownload.get().apply(file.toString()) != Link.Action.PASS) {
                    session.close(true);
                }
            });
            settings = sftp.settings(project);
        } else {
            link = new Link(s3.endpoint().getPort(), request -> {
                boolean isDownload = request.startsWith("GET /" + bucket + "/in/");
                (isDownload ? downloads : listings).incrementAndGet();
                return down ? Link.Action.RESET : isDownload ? onDownload.get().apply(request) : Link.Action.PASS;
            });
            settings = "url: 's3://" + bucket + "', endpoint: 'http://127.0.0.1:" + link.port() + "', region: "
                    + S3Server.REGION + ", access-key: " + s3.accessKey() + ", secret-key: " + s3.secretKey();
        }
        project.write(
                "config/tranche.yaml",
                "connections:\n  db: {" + db.settings() + "}\nstores:\n  vendor: {" + settings + "}\n");
        db.execute("CREATE TABLE g (k int, d date, version int)");
    }

    @AfterEach
    void close() {
        if (sftp != null) {
            sftp.close();
        } else {
            link.close();
        }
    }

    private synchronized void deliver(int day) {
        int version = versions.merge(day, 1, Integer::sum);
        String content = "k,d,version\n"
                + Lines.of("%d,2025-01-" + "%02d".formatted(day) + "," + version, day * ROWS, (day + 1) * ROWS) + "TRL,"
                + ROWS + "\n";
        String key = "in/" + day + ".csv";
        if (sftp == null) {
            s3.client().putObject(put -> put.bucket(bucket).key(key), RequestBody.fromString(content));
            return;
        }
        try {
            clock = clock.plusSeconds(60);
            Files.setLastModifiedTime(project.write("remote/" + key, content), FileTime.from(clock));
        } catch (IOException e) {
            throw new IllegalStateException(e);
        }
    }

    private synchronized boolean targetIsRight() {
        return db.rows(
                        "SELECT extract(day FROM d), version, count(*), count(DISTINCT k) FROM g GROUP BY 1, 2 ORDER BY 1")
                .equals(versions.entrySet().stream()
                        .sorted(Map.Entry.comparingByKey())
                        .map(day -> day.getKey() + "|" + day.getValue() + "|" + ROWS + "|" + ROWS)
                        .toList());
    }

    @ParameterizedTest
    @CsvSource({"false, append", "true, append", "false, replace-window", "true, replace-window"})
    void eachFileIsLoadedOnce(boolean overSftp, String mode) throws IOException {
        open(overSftp);
        boolean replaces = mode.equals("replace-window");
        project.job(
                "source: {store: vendor, files: 'in/*.csv', poll: 1s, trailer: {pattern: '^TRL,(?<rows>.*)'}}",
                into(mode),
                replaces ? DAILY : "");
        for (int day = 1; day <= DAYS; day++) {
            int today = day;
            int before = downloads.get();
            deliver(day);
            if (replaces && day > 1 && random.nextBoolean()) {
                deliver(1 + random.nextInt(day - 1));
            }
            switch (day % 6) {
                case 0 -> project.runAndKill(() -> downloads.get() > before);
                case 1 -> project.runAndKill(() -> db.count("g WHERE k = " + today * ROWS) > 0);
                case 2 -> {
                    down = true;
                    project.run().failed(1, "store vendor");
                    down = false;
                }
                case 3 ->
                    onDownload.set(request -> {
                        onDownload.set(any -> Link.Action.PASS);
                        deliver(today);
                        return Link.Action.PASS;
                    });
                case 4 ->
                    onDownload.set(request -> {
                        onDownload.set(any -> Link.Action.PASS);
                        return Link.Action.CUT_REPLY;
                    });
                default -> {
                    try (var server = new LocalServer(project)) {
                        Await.until(() -> targetIsRight() || server.log().contains("failed in"));
                    }
                }
            }
            project.run().succeeded();
            assertThat(targetIsRight()).as("day " + day).isTrue();
        }
        int before = downloads.get();
        assertThat(project.run().succeeded().rows()).containsExactly(0L, 0L, 0L);
        assertThat(downloads).hasValue(before);
    }

    @Test
    void pollingKnownObjectsDownloadsNone() throws IOException {
        open(false);
        IntStream.range(0, OBJECTS)
                .parallel()
                .forEach(k -> s3.client()
                        .putObject(
                                put -> put.bucket(bucket).key("in/" + k / 100 + "/" + k + ".csv"),
                                RequestBody.fromString("k,d,version\n" + k + ",,\n")));
        project.job("source: {store: vendor, files: 'in/**/*.csv', poll: 1s}", into("append"));
        assertThat(project.run().succeeded().rows()).containsExactly((long) OBJECTS, (long) OBJECTS, 0L);
        downloads.set(0);
        listings.set(0);
        assertThat(project.run().succeeded().rows()).containsExactly(0L, 0L, 0L);
        int pages = listings.get();
        try (var server = new LocalServer(project)) {
            Await.until(() -> listings.get() > 2 * pages);
            assertThat(server.log()).doesNotContain("job:");
        }
        assertThat(pages).isLessThanOrEqualTo(OBJECTS / 1000 + 1);
        assertThat(downloads).hasValue(0);
        assertThat(project.ledgerRows("SELECT count(*) FROM tranche_runs")).containsExactly("2");
    }
}
