package dev.tranche.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tranche.testing.ApiClient;
import dev.tranche.testing.Await;
import dev.tranche.testing.LocalServer;
import dev.tranche.testing.TestDatabase;
import dev.tranche.testing.Vendor;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class WorkbenchTest extends ServedTest {
    private static final String REJECTS = JOB + "/rejects";

    @BeforeEach
    void createJob() {
        db.execute("CREATE TABLE g (id int PRIMARY KEY, qty int, note text)");
        project.job(FILES, into("append"), UNLIMITED);
    }

    private void load(String rows) {
        project.load("a.csv", "id,qty,note\n" + rows).succeeded();
        serve();
    }

    private List<String> ids(String query) {
        return each(get(REJECTS + "?" + query).get("rows"), "values/id");
    }

    private JsonNode row(int id) {
        return get(REJECTS + "?status=open&limit=200")
                .get("rows")
                .valueStream()
                .filter(row -> row.at("/values/id").asInt() == id)
                .findFirst()
                .orElseThrow();
    }

    private ApiClient.Response correct(JsonNode row, String values, String more) {
        return server.post(
                REJECTS + "/" + row.get("id").asText() + "/correct",
                "{\"version\": %s, \"values\": {%s}%s}".formatted(row.get("version"), values, more));
    }

    @Test
    void everyOneOfFiveThousandRejectsCanBeFoundAndDownloaded() {
        load(IntStream.rangeClosed(1, 5000)
                .mapToObj(id -> id + ",x" + id + "," + (id == 77 ? "=1+1 50% Öl" : "n") + "\n")
                .collect(Collectors.joining()));

        assertThat(ids("limit=2&offset=4998")).containsExactly("4999", "5000");
        assertThat(ids("limit=2&descending=true")).containsExactly("5000", "4999");
        assertThat(ids("limit=2&sort=values.qty&descending=true")).containsExactly("999", "998");
        assertThat(ids("search=X4321")).containsExactly("4321");
        assertThat(Stream.of("%25", "%C3%96l", "0%25+"))
                .allMatch(text -> ids("search=" + text).equals(List.of("77")));
        assertThat(Stream.of("search=%27%3B--", "search=%00", "origin=b.csv", "run=2", "status=replayed"))
                .allMatch(query -> ids(query).isEmpty());
        assertThat(each(
                        get(REJECTS + "?origin=a.csv&run=1&limit=1").get("rows"),
                        "status",
                        "run",
                        "origin",
                        "faults/0"))
                .containsExactly("open 1 a.csv:2 qty");
        assertThat(Instant.parse(row(1).get("logged").asText()))
                .isBetween(Instant.now().minusSeconds(600), Instant.now());
        assertThat(get(JOB + "/reject-counts?search=x499").at("/statuses/open").asInt())
                .isEqualTo(11);
        assertThat(server.get(REJECTS + ".csv").body().lines()).hasSize(5001).anyMatch(line -> line.contains(",'=1+1"));
        refused(server.get(REJECTS + "?sort=id%3Bdrop"), 400, "`sort`");
        refused(server.get(REJECTS + "?limit=201"), 400, "up to 200");
        assertThat(attention()).containsExactly("5,000 open rejects");
    }

    @Test
    void correctionsAreJudgedKeptBesideTheOriginalAndNeverOverwritten() {
        load("1,two,a\n2,two,b\n3,Two,c\n4,twofold,d\nx,y,e\n");
        JsonNode first = row(1);

        refused(correct(first, "\"qty\": \"three\"", ""), 422, "qty: ");
        refused(correct(first, "\"qty; --\": \"3\"", ""), 400, "no column");
        assertThat(ok(correct(first, "\"qty\": \"2\"", ", \"everywhere\": true"))
                        .get("rows")
                        .asInt())
                .isEqualTo(2);
        refused(correct(first, "\"qty\": \"5\"", ""), 409, "corrected meanwhile");
        assertThat(ok(correct(row(0), "\"qty\": null", "")).get("remaining").asText())
                .startsWith("id: ");
        JsonNode corrected = row(2);
        assertThat(corrected.at("/original/qty").asText()).isEqualTo("two");
        assertThat(runCount()).isEqualTo(1);
        assertThat(db.count("g")).isZero();

        assertThat(post(JOB + "/replay?wait=true", "").at("/rows/written").asInt())
                .isEqualTo(2);
        assertThat(db.rows("SELECT id || ' ' || qty FROM g ORDER BY 1")).containsExactly("1 2", "2 2");
        refused(correct(corrected, "\"qty\": \"5\"", ""), 409, "replayed meanwhile");
        assertThat(each(get(REJECTS + "?status=replayed").get("rows"), "original/qty", "values/qty"))
                .containsExactly("two 2", "two 2");
        assertThat(attention()).containsExactly("3 open rejects");

        post(REJECTS + "/discard", "{\"rows\": {%s: %s}}".formatted(row(3).get("id"), row(3).get("version")));
        refused(server.post(REJECTS + "/discard", "{\"count\": 3}"), 409, "no longer 3");
        refused(server.post(REJECTS + "/discard", ""), 400, "either");
        post(REJECTS + "/discard?search=twofold", "{\"count\": 1}");
        assertThat(ids("")).containsExactly("x");
        post(REJECTS + "/discard", "{\"count\": 1}");
        assertThat(attention()).isEmpty();
    }

    @Test
    void anUploadIsReplayedUnlessItIsWrongOrBehind() {
        load("1,one,-a\n2,two,b\n");
        String early = server.get(REJECTS + ".csv").body().replace(",one,", ",1,");
        ok(correct(row(2), "\"qty\": \"2\"", ""));

        refused(server.put(REJECTS + ".csv", early), 409, "corrected after it was downloaded");
        refused(server.put(REJECTS + ".csv", "id,qty\n1,1\n"), 422, "ERR$$$_ID");
        refused(server.put(REJECTS + ".csv", "ERR$$$_ID,qty\nother,1\n"), 422, "None of the file's rows");
        String fresh = server.get(REJECTS + ".csv").body().replace(",one,", ",1,");
        assertThat(ok(server.put(REJECTS + ".csv?dry-run=true", fresh))
                        .at("/rows/written")
                        .asInt())
                .isEqualTo(2);
        assertThat(runCount()).isEqualTo(1);

        ok(server.put(REJECTS + ".csv", fresh));
        assertThat(db.rows("SELECT qty || note FROM g ORDER BY id")).containsExactly("1-a", "2b");
        Await.until(() -> project.files("var/transfers").isEmpty());
    }

    @Test
    void aFailedFileNeedsAttentionUntilItIsLoadedOrSetAside() {
        project.job(FILES, into("append"));
        serve();
        String upload = JOB + "/deliveries?name=";
        Stream.of("..%2Fa.csv", "x%5Ca.csv", ".a.csv", "")
                .forEach(name -> refused(server.put(upload + name, "id\n1\n"), 400, "no folder"));
        refused(server.put(upload + "a.txt", "id\n1\n"), 400, "*.csv");
        refused(server.put(upload + "a.csv", ""), 400, "empty");
        refused(server.put(upload + "a.csv", "id,qty,nose\n1,1,a\n"), 422, "note");
        assertThat(runCount()).isZero();

        Stream.of("a.csv 1,one", "b.csv 2,two", "c.csv 3,3")
                .forEach(file ->
                        ok(server.put(upload + file.substring(0, 5), "id,qty,note\n" + file.substring(6) + ",n")));
        Await.until(() -> project.files("inbox/job/done").contains("c.csv"));
        assertThat(each(get(JOB + "/deliveries").get("failed"), "name", "run")).containsExactly("a.csv 1", "b.csv 2");
        assertThat(each(get(JOB + "/deliveries").get("read"), "name", "state", "rows/rejected"))
                .containsExactly("c.csv written 0", "b.csv failed 1", "a.csv failed 1");
        assertThat(attention()).contains("a.csv and 1 other file were not loaded");
        assertThat(each(get(JOB + "/check").get("source"), "name")).containsExactly("id", "qty", "note");

        refused(server.post(JOB + "/deliveries/retry", "{\"files\": [\"../done/c.csv\"]}"), 404, "no failed file");
        db.execute("ALTER TABLE g ALTER qty TYPE text");
        assertThat(post(JOB + "/deliveries/retry?wait=true", "{\"files\": [\"a.csv\"]}")
                        .get("status")
                        .asText())
                .isEqualTo("succeeded");
        post(JOB + "/deliveries/set-aside", "{\"files\": [\"b.csv\"]}");

        assertThat(project.files("inbox/job"))
                .containsExactly(
                        "done/a.csv", "done/c.csv", "failed/_set-aside/b.csv", "failed/_set-aside/b.csv.error.txt");
        assertThat(attention()).containsExactly("1 bad row of a run that failed");
    }

    @Test
    void aFileThatItsStoreSentAndARunRefusedIsTriedAgain() {
        project.write("lake/in/a.csv", "id,qty,note\n1,one,n\n").toFile().setLastModified(0);
        project.job("source: {store: lake, files: 'in/*.csv'}", into("append"));
        serve();
        Await.until(() -> attention().contains("in/a.csv was not loaded"));
        db.execute("ALTER TABLE g ALTER qty TYPE text");

        Await.until(() -> server.post(JOB + "/deliveries/retry?wait=true", "{\"files\": [\"in/a.csv\"]}")
                        .status()
                == 200);

        assertThat(db.rows("SELECT qty FROM g")).containsExactly("one");
        assertThat(attention()).isEmpty();
    }

    @Test
    void theReadTokenSeesHowThingsStandButNoValueAndChangesNothing() {
        db.execute(
                "CREATE TABLE t AS SELECT 1 AS id, '1' AS qty, 'Secret1' AS note UNION SELECT 2, 'Secret2', 'n' UNION SELECT 3, '3', 'n'");
        db.execute(
                "CREATE FUNCTION tell() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE EXCEPTION 'no %', NEW.note; END $$");
        db.execute("CREATE TRIGGER tell BEFORE INSERT ON g FOR EACH ROW WHEN (NEW.id = 1) EXECUTE FUNCTION tell()");
        project.job(TABLE_T, into("merge"), UNLIMITED).run().succeeded();
        project.tranche("replay", "job").succeeded();
        db.execute("UPDATE g SET note = 'other'");
        project.job(TABLE_T, into("merge"), UNLIMITED, "before: ['SELECT note::int FROM t WHERE id = 1']")
                .run()
                .failed(3, "Secret1");
        project.write("config/jobs/program.yaml", "command: [sh, -c, 'echo Secret3; exit 1']");
        project.tranche("run", "program").failed(1, "program");
        serve();
        concerns();
        List<String> telling = List.of(
                "/api/jobs", JOB, JOB + "/runs", JOB + "/errors", JOB + "/reject-counts", "/api/runs/3", "/api/runs/4");
        Function<String, ApiClient.Response> read = path -> server.send("GET", path, "", LocalServer.READ_TOKEN);

        assertThat(telling).allSatisfy(path -> {
            assertThat(get(path).toString()).contains("Secret");
            assertThat(ok(read.apply(path)).toString()).doesNotContain("Secret");
        });
        assertThat(get(JOB + "/verify").toString()).contains("id=3");
        assertThat(ok(read.apply(JOB + "/verify")).toString())
                .contains("different", "\"source\":3")
                .doesNotContain("id=3");
        assertThat(ok(read.apply(JOB + "/reject-counts")).at("/statuses/open").asInt())
                .isEqualTo(2);
        assertThat(Stream.of(
                        "/metrics",
                        "/api/parameters",
                        "/api/workers",
                        JOB + "/check",
                        JOB + "/calendar",
                        JOB + "/deliveries"))
                .allMatch(path -> read.apply(path).status() == 200);
        assertThat(Stream.of(
                        REJECTS,
                        REJECTS + ".csv",
                        REJECTS + "/" + row(2).get("id").asText(),
                        JOB + "/reject-counts?search=S",
                        JOB + "/verify?sum=id",
                        "/own-route"))
                .allMatch(path -> read.apply(path).status() == 403);
        get("/api/openapi.json")
                .get("paths")
                .properties()
                .forEach(path -> Stream.of("post", "put")
                        .filter(path.getValue()::has)
                        .forEach(method -> refused(
                                server.send(
                                        method.toUpperCase(Locale.ROOT),
                                        path.getKey().replace("{job}", "job").replaceAll("\\{\\w+}", "1"),
                                        "",
                                        LocalServer.READ_TOKEN),
                                403,
                                "only reads")));
        assertThat(runCount()).isEqualTo(3);
    }

    @ParameterizedTest
    @EnumSource(
            value = Vendor.class,
            names = {"MARIADB", "H2"})
    void otherDatabasesSearchAndTakeOnlyExactlyTheSameValue(Vendor vendor) {
        try (TestDatabase other = vendor.newDatabase()) {
            other.execute("CREATE TABLE g (id int PRIMARY KEY, qty int, note varchar(20))");
            project.configure(other, "");
            load("1,two,a\n2,Two,b\n3,two,[c]\n4,twofold,d\n");

            assertThat(each(
                            get(REJECTS + "?search=TWO&sort=origin&descending=true&offset=1&limit=2")
                                    .get("rows"),
                            "origin"))
                    .containsExactly("a.csv:4", "a.csv:3");
            JsonNode found = get(REJECTS + "?search=%5BC%5D").at("/rows/0");
            assertThat(ok(correct(found, found.at("/faults/0") + ": \"2\"", ", \"everywhere\": true"))
                            .get("rows")
                            .asInt())
                    .isEqualTo(2);
            post(JOB + "/replay?wait=true", "");
            assertThat(other.rows("SELECT id FROM g ORDER BY 1")).containsExactly("1", "3");
        }
    }

    @Test
    void anExportsRejectsAreFoundAndDiscardedButNotCorrected() {
        db.execute("CREATE TABLE t AS SELECT 1 AS id, 'One' AS qty UNION SELECT 2, '2'");
        project.job(TABLE_T, TO_CSV, UNLIMITED, "columns: {qty: {type: integer}}")
                .run()
                .succeeded();
        serve();

        assertThat(ids("search=one&sort=reason")).hasSize(1);
        refused(correct(get(REJECTS).at("/rows/0"), "\"qty\": \"1\"", ""), 400, "Correct the source");
        post(REJECTS + "/discard", "{\"count\": 1}");
        assertThat(attention()).isEmpty();
    }

    @Test
    void theCountsStayWholeWhereEachRowHasItsOwnReason() {
        db.execute(
                "CREATE FUNCTION tell() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE EXCEPTION 'not %', NEW.id; END $$");
        db.execute("CREATE TRIGGER tell BEFORE INSERT ON g FOR EACH ROW EXECUTE FUNCTION tell()");
        load(IntStream.range(0, 250).mapToObj(id -> id + ",1,n\n").collect(Collectors.joining()));

        JsonNode counts = get(JOB + "/reject-counts");

        assertThat(counts.get("reasons")).hasSize(200);
        assertThat(counts.at("/statuses/open").asInt()).isEqualTo(250);
    }
}
