package dev.tranche.server;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.testing.Await;
import dev.tranche.testing.Browser;
import dev.tranche.testing.LocalServer;
import dev.tranche.testing.Postgres;
import dev.tranche.testing.S3Server;
import dev.tranche.testing.ServerProcess;
import dev.tranche.testing.TestProject;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The tests share a browser and a server, and each has jobs of its own. */
class ConsoleIT {
    private static final String MARKUP = "<img src=x class=planted>";

    private static Browser browser;
    private static Postgres db;
    private static TestProject project;
    private static ServerProcess server;

    @BeforeAll
    static void start(@TempDir Path profile, @TempDir Path folder) throws Exception {
        browser = new Browser(profile);
        db = Postgres.newDatabase();
        project = new TestProject(folder);
        S3Server s3 = S3Server.shared();
        project.configure(
                db, """
  bucket: {url: 's3://%s', endpoint: '%s', region: %s, access-key: %s, secret-key: %s}
parameters: {cutoff: 2024-03-01 - 1 day, unset: stored}
server: {read-token: only-looking}
""".formatted(s3.newBucket(), s3.endpoint(), S3Server.REGION, s3.accessKey(), s3.secretKey()));
        server = new ServerProcess(project);
    }

    @AfterAll
    static void stop() throws Exception {
        for (AutoCloseable started : new AutoCloseable[] {server, db, browser}) {
            if (started != null) {
                started.close();
            }
        }
    }

    @BeforeEach
    void signIn() {
        browser.setWidth(1280);
        browser.open("about:blank");
        browser.open(project.tranche("link").succeeded().out().strip());
        browser.awaitText("h1", "obs");
    }

    private static void visit(String page) {
        browser.open(server.link().replaceFirst("#.*", "#/" + page));
    }

    private static void export(String job, String... lines) {
        project.write(
                "config/jobs/" + job + ".yaml",
                String.join("\n", lines) + "\nexport: [{store: lake, folder: " + job + ", format: csv}]");
    }

    private static String runToEnd(String job, String body) {
        return server.post("/api/jobs/" + job + "/runs?wait=true", body)
                .json()
                .path("status")
                .asText();
    }

    private static String cell(String window) {
        return "[data-window='" + window + "']";
    }

    @Test
    void signsInByLinkOrTokenAndShowsParameters() {
        browser.awaitText("h1", "obs");
        assertThat(browser.evaluate("location.hash").asText()).isEqualTo("#/");
        browser.reload();
        browser.press("Workers");
        browser.awaitText(".empty", "does its own work");
        browser.press("Parameters");
        browser.awaitText(".card", "cutoff", "2024-02-29");

        browser.press("Sign out");
        browser.type("[name=token]", "wrong\n");
        browser.awaitText(".notice", "refused that key");
        assertThat(browser.texts(".facts")).isEmpty();
        browser.type("[name=token]", project.read("var/token"));
        browser.awaitText(".card", "unset", "has no value");
    }

    @Test
    void listsTwoHundredJobsAndOutlivesPollsAndTheServer(@TempDir Path folder) throws Exception {
        var many = new TestProject(folder, db);
        try (var own = new ServerProcess(many)) {
            browser.open(own.link());
            browser.awaitText("h1", "No jobs yet");
            IntStream.range(100, 299)
                    .forEach(number -> many.write(
                            "config/jobs/job-" + number + ".yaml",
                            "source: {connection: db, table: absent}\nschedule: 0 0 0 1 1 ? 2099\n"
                                    + "export: [{store: lake, folder: f" + number + ", format: csv}]"));
            many.write("config/jobs/typo.yaml", "sorce: {}");
            browser.awaitText(".toggle", "All 200");
            browser.awaitText("tbody tr:first-child", "typo", "broken");
            browser.awaitText(".concern", "Did you mean `source`?", "cannot run");
            browser.press("Show more");
            browser.awaitText("tbody tr:last-child", "job-298", "never run", " days");

            browser.type("body", "/job-2");
            browser.evaluate("scrollTo(0, 600)");
            own.post("/api/jobs/job-250/runs?wait=true", "");
            browser.awaitText("tbody tr:first-child", "job-250", "failed");
            assertThat(browser.texts("tbody tr")).hasSize(99);
            assertThat(browser.evaluate("document.activeElement.value").asText())
                    .isEqualTo("job-2");
            assertThat(browser.evaluate("scrollY").asInt()).isGreaterThan(550);
            browser.press("Failed");
            assertThat(browser.texts("td.long")).containsExactly("job-250");
        }
        browser.awaitText("#trouble", "The server does not answer");
        assertThat(browser.texts("td.long")).containsExactly("job-250");
    }

    @ParameterizedTest
    @CsvSource({
        "hour,  2020-12-31T22:30, 2020-12-31T22, 2020-12-31T23, 2021-01-01T00",
        "day,   2020-02-28,       2020-02-28,    2020-02-29,    2020-03-01",
        "week,  2020-12-27,       2020-W52,      2020-W53,      2021-W01",
        "month, 2020-11-30,       2020-11,       2020-12,       2021-01",
        "year,  2018-06-01,       2018,          2019,          2020"
    })
    void showsAGapAndBackfillsIt(String unit, String start, String before, String gap, String after) {
        String job = "by_" + unit;
        String insert = "INSERT INTO %s SELECT timestamp '%s' + n * interval '1 %s' FROM unnest(array[%%s]) n"
                .formatted(job, start, unit);
        db.execute("CREATE TABLE " + job + " (d timestamp); INSERT INTO " + job + " VALUES (NULL), ('9999-06-01')");
        db.execute(insert.formatted("0, 2"));
        export(
                job,
                "source: {connection: db, table: " + job + "}",
                "window: {column: d, every: " + unit + "}",
                "time-zone: '+02:00'");
        db.execute(insert.formatted("1, 1"));
        String time = start.contains("T") ? start : start + "T00:00";
        assertThat(runToEnd(job, "{\"from\": \"%s\", \"to\": \"%<s + 1 hour\"}".formatted(time.replace(":30", ":00"))))
                .isEqualTo("succeeded");
        assertThat(runToEnd(job, "{\"from\": \"%s + 2 %ss\"}".formatted(time, unit)))
                .isEqualTo("succeeded");

        visit("jobs/" + job);
        browser.awaitText(".verdict", "2 complete", "1 missing");
        browser.awaitText(".undated", "undated", "1 row");
        while (browser.texts(cell(before)).isEmpty()) {
            browser.press("Older");
        }
        browser.click(cell(before));
        browser.awaitText(".picked", before, "complete, 1 row");
        browser.click(cell(after) + ".complete");
        browser.click(cell(gap) + ".missing");
        browser.press("Run this window");
        browser.press("Start backfill");

        browser.awaitText(".picked", gap, "complete, 2 rows");
        assertThat(project.files("lake/" + job)).contains(gap + ".csv").hasSize(5);
    }

    @Test
    void runsShowsProgressCancelsAndBackfills() {
        db.execute("CREATE TABLE gated AS SELECT date '2024-02-27' + n AS d FROM generate_series(0, 9) n");
        export(
                "gated",
                "source: {connection: db, table: gated}",
                "window: {column: d, every: day, from: cutoff}",
                "columns: {gate: {sql: 'pg_advisory_xact_lock_shared(1) is null'}}");
        db.execute("SELECT pg_advisory_lock(1)");
        browser.press("gated");
        browser.awaitText(".empty", "has not run yet");
        browser.press("Run");
        browser.press("Start run");
        browser.awaitText(".progress", "0 of ", " windows");
        browser.press("Cancel run");
        browser.press("Stop the run");
        browser.awaitText(".concern", "was cancelled");
        browser.awaitText("tbody tr", "cancelled", "0 done and 8 left");
        db.execute("SELECT pg_advisory_unlock(1)");

        browser.press("Backfill");
        browser.type("[name=from]", "someday\n");
        browser.awaitText("dialog .notice", "someday");
        browser.clear("[name=from]");
        browser.type("[name=from]", "cutoff");
        assertThat(runToEnd("gated", "")).isEqualTo("succeeded");
        browser.awaitText(".bar", "gated", "succeeded");
        browser.type("[name=to]", "2024-03-02");
        browser.type("[name=params]", "cutoff = 2024-02-27");
        browser.click("[name=force]");
        browser.press("Start backfill");
        browser.awaitText("tbody tr:first-child", "succeeded", "4 written");
        assertThat(browser.texts(".chart a")).hasSize(6);

        browser.click(cell("2024-02-27"));
        browser.type(".calendar", Browser.ARROW_RIGHT);
        browser.awaitText(".picked", "2024-02-28");
        browser.click("tbody tr:first-child a");
        browser.awaitText(".card", "Parameters cutoff 2024-02-27");
        browser.awaitText("tr", "2024-03-01 ✓ written 1 1 0");
        browser.awaitText(".facts", "By console", "from 2024-02-27, before 2024-03-02", "Options force");
        browser.press("Repeat");
        browser.clear("[name=to]");
        browser.type("[name=to]", "2024-02-27\n");
        browser.awaitText("dialog .notice", "is exclusive");
        assertThat(server.get("/api/jobs/gated/runs").json()).hasSize(3);
    }

    @Test
    void setsTheSourcesColumnsBesideTheConsumers() {
        String others = IntStream.rangeClosed(2, 129)
                .filter(number -> number != 72)
                .mapToObj(number -> "c" + number)
                .collect(joining(", "));
        db.execute("CREATE TABLE wide (%s, spare int)"
                .formatted(IntStream.rangeClosed(1, 129)
                        .mapToObj(number -> "c" + number + " int")
                        .collect(joining(", "))));
        String job = """
                source: {connection: db, table: wide}
                export: [{store: lake, folder: wide, format: csv, consumer: {columns: [c1, "%s", %s]}}]
                """.formatted(MARKUP, others);
        project.write("config/jobs/wide.yaml", job);
        visit("jobs/wide/columns");
        browser.awaitText(".notice.bad", MARKUP + " has no source");

        project.write("config/jobs/wide.yaml", job + "columns: {\"" + MARKUP + "\": c72}");
        browser.press("Refresh");
        browser.awaitText(".target li:nth-child(2)", MARKUP, "moved renamed from 72: c72");
        assertThat(browser.texts(".target li")).hasSize(129);
        browser.press("moved");
        assertThat(browser.texts(".source code")).containsExactly("c72");
        browser.press("left out");
        assertThat(browser.texts(".source code")).containsExactly("spare");
        assertThat(browser.texts(".planted")).isEmpty();
    }

    @Test
    void groupsRejectsAsTextAndReplaysThem() {
        db.execute("CREATE TABLE prices (k int PRIMARY KEY, price int)");
        project.write("config/jobs/prices.yaml", """
                source: {files: '*.csv'}
                load: {connection: db, table: prices, mode: append}
                rules: [{name: positive, column: price, min: 1}]
                errors: {limit: unlimited}
                """);
        Path file = project.write(MARKUP + ".csv", "k,price\n1,5\n2," + MARKUP + "\n3,n/a\n4,-1\n");
        project.tranche("run", "prices", "--file", file.toString()).succeeded();

        visit("jobs/prices");
        browser.awaitText("h1", "prices");
        browser.click("tbody a");
        browser.awaitText("tr", MARKUP + ".csv", "4 1 3");
        assertThat(browser.texts(".planted")).isEmpty();
        browser.click(".facts a");
        browser.awaitText(".reasons tbody tr:first-child", "2 ! open", "price");
        browser.awaitText(".rejected", "n/a");
        assertThat(browser.texts(".rejected .fault")).containsExactly(MARKUP, "n/a", "-1");
        assertThat(browser.texts(".planted")).isEmpty();
        browser.press("positive");
        Await.until(() -> browser.texts(".rejected code").equals(List.of("4", "-1")));

        browser.setWidth(390);
        browser.click(".rejected td.name button");
        browser.clear(".faulty textarea");
        browser.type(".faulty textarea", "seven");
        assertFitsTheScreen();
        browser.press("Save");
        browser.awaitText("dialog [role=status]", "would be rejected too");
        browser.clear(".faulty textarea");
        browser.type(".faulty textarea", "7");
        browser.press("Save");
        browser.awaitText("dialog [role=status]", "Corrected 1 row");
        browser.press("Close");
        browser.awaitText(".rejected .mended", "7");
        browser.setWidth(1280);

        browser.press("Replay");
        browser.press("Dry run");
        browser.awaitText("dialog", "Of 3 rows, 1 would load and 2 would stay rejected");
        assertThat(db.count("prices")).isEqualTo(1);
        browser.press("Replay rows");
        browser.awaitText("dialog", "of 3 rows, 1 loaded and 2 stayed rejected", "Warning: 2 rows stay open");
        browser.press("Close");

        browser.press("All reasons");
        browser.type("[type=search]", "N/A");
        Await.until(() -> browser.texts(".rejected code").equals(List.of("3", "n/a")));
        browser.saveTo(project.path("saved"));
        browser.press("Download CSV");
        Await.until(() -> project.files("saved").contains("prices-rejects.csv"));
        browser.press("Upload CSV");
        browser.type(
                "[type=file]",
                project.write(
                                "mended.csv",
                                project.read("saved/prices-rejects.csv").replace("n/a", "8"))
                        .toString());
        browser.press("Replay rows");
        browser.awaitText("dialog", "of 1 row, 1 loaded");
        assertThat(db.rows("SELECT price FROM prices ORDER BY k")).containsExactly("5", "8", "7");

        visit("jobs/prices/rejects/origin%3Dnone.csv");
        browser.awaitText(".empty", "No row matches");
        visit("jobs/prices/rejects");
        browser.click(".rejected [type=checkbox]");
        browser.press("Discard 1 chosen row");
        browser.press("Discard them");
        browser.awaitText(".empty", "No rejected rows");
    }

    private static void assertFitsTheScreen() {
        assertThat(browser.evaluate(
                                "[...document.querySelectorAll('html, dialog')].every(e => e.scrollWidth <= e.clientWidth)")
                        .asBoolean())
                .isTrue();
    }

    @Test
    void fillsTheGapsOfABucketAndProvesIt() {
        String job = "weekdays_" + "with_a_long_name_".repeat(5);
        db.execute(
                "CREATE TABLE weekdays AS SELECT d::date, 1 AS n FROM generate_series('2024-12-23'::date, '2025-01-10', '1 day') d WHERE extract(isodow FROM d) < 6");
        project.write("config/jobs/" + job + ".yaml", """
   source: {connection: db, table: weekdays}
   window: {column: d, every: day, from: 2024-12-23, to: 2025-01-11}
   export: [{store: bucket, folder: weekdays, format: parquet}]
   """);
        runToEnd(job, "{\"to\": \"2025-01-07\"}");
        runToEnd(job, "{\"from\": \"2025-01-09\"}");
        browser.setWidth(390);
        browser.awaitText(".troubled", job, "2 missing windows", "2025-01-07 to 2025-01-08");
        assertFitsTheScreen();

        visit("jobs/" + job);
        browser.awaitText(".verdict", "13 complete, 4 empty", "2 missing");
        assertThat(browser.texts(".strip > b")).containsExactly("2025", "2024");
        assertFitsTheScreen();
        browser.press("Backfill the gaps");
        browser.awaitText("dialog", "1 run", "from 2025-01-07, before 2025-01-09");
        browser.press("Start backfill");
        browser.awaitText(".verdict", "15 complete", "no gaps");

        browser.press("Proof");
        browser.type("[name=sum]", "n\n");
        browser.awaitText(".equation", "15 in the source = 15 delivered + 0 rejected");
        browser.saveTo(project.path("proofs"));
        browser.press("Download CSV");
        Await.until(() -> project.files("proofs").contains(job + "-proof.csv"));
        assertThat(project.read("proofs/" + job + "-proof.csv"))
                .contains("\"total\",15,15,0,\"ok\",\"n: 15 in the source");

        project.write("config/jobs/" + job + ".yaml", project.read("config/jobs/" + job + ".yaml") + "ignore: [n]");
        runToEnd(job, "");
        browser.press("Overview");
        browser.awaitText(".concern", "run with “Rebuild”");
        browser.press("Run with rebuild");
        browser.press("Start run");
        browser.awaitText("tbody tr:first-child", "succeeded", "rebuild");
        browser.press("Columns");
        browser.awaitText(".source li", "2 n ignored");
    }

    @Test
    void uploadsAFileTriesItAgainAndShowsAReaderNoValue() {
        db.execute("CREATE TABLE stock (k int, qty int)");
        project.write(
                "config/jobs/stock.yaml",
                "source: {files: '*.csv'}\nload: {connection: db, table: stock, mode: append}");
        visit("jobs/stock");
        browser.press("Upload a file");
        browser.type(
                "[type=file]", project.write("wrong.csv", "k,quantity\n1,1\n").toString());
        browser.press("Upload");
        browser.awaitText("dialog .notice", "wrong.csv", "qty");
        browser.type(
                "[type=file]",
                project.write("day.csv", "k,qty\n1,Confidential\n").toString());
        browser.press("Upload");
        browser.awaitText(".concern", "day.csv", "errors.limit");

        browser.press("Sign out");
        browser.type("[name=token]", "only-looking\n");
        browser.awaitText(".concern", "day.csv", "withheld");
        assertThat(browser.texts("main button")).isEmpty();
        browser.press("Rejects");
        browser.awaitText(".reasons tr", "1", "rolled-back", "qty");
        assertThat(browser.texts("main").toString()).doesNotContain("Confidential");

        signIn();
        db.execute("ALTER TABLE stock ALTER qty TYPE text");
        visit("jobs/stock/deliveries");
        browser.press("Try again");
        browser.awaitText("dialog", "Try day.csv again");
        browser.press("Try again");
        browser.awaitText("dialog", "1 row read, 1 written");
        browser.press("Close");
        browser.press("Columns");
        browser.awaitText("main", "The mapping of day.csv", "qty");
    }

    @Test
    void tellsOfABrokenFileAndASourceThatIsDownWholeAndInPlainWords(@TempDir Path folder) throws IOException {
        var own = new TestProject(folder);
        try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            own.write(
                    "config/tranche.yaml",
                    "connections: {db: {url: 'jdbc:postgresql://127.0.0.1:" + socket.getLocalPort()
                            + "/x'}}\nstores: {lake: {url: ./lake}}");
        }
        own.job("source: {connection: db, table: t}", "export: [{store: lake, folder: out, format: csv}]")
                .run()
                .failed(1, "Cannot open");
        own.job("sorce: {}");
        try (var local = new LocalServer(own)) {
            browser.open(local.link());
            browser.awaitText(
                    ".troubled", "Did you mean `source`?", "Run 1 failed", "Cannot open", "are up and can be reached");
            assertThat(browser.texts("main").toString()).doesNotContain("Exception", "java.");
        }
    }
}
