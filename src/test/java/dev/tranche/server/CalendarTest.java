package dev.tranche.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tranche.testing.Await;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CalendarTest extends ServedTest {
    private static final String JANUARY = "window: {column: d, every: day, from: 2025-01-01, to: 2025-02-03}";

    @BeforeEach
    void createTables() {
        db.execute(
                "CREATE TABLE t AS SELECT n AS id, date '2025-01-01' + n AS d, '1'::text AS qty FROM generate_series(0, 32) n");
        db.execute("CREATE TABLE g (id int, d date, qty int)");
    }

    private List<String> spans() {
        return each(get(JOB + "/calendar").get("spans"), "state", "first", "windows");
    }

    private List<String> gaps() {
        return each(get(JOB + "/calendar").get("gaps"), "from", "to");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                TO_BOTH,
                "export: [{store: lake, folder: ice, format: iceberg}]",
                "load: {connection: db, table: g, mode: replace-window}"
            })
    void emptyDaysAreReadAndOnlyTheUncoveredAreBackfilled(String destination) {
        db.execute("DELETE FROM t WHERE extract(isodow FROM d) > 5");
        project.job(TABLE_T, "window: {column: d, every: day, from: 2025-01-02, to: 2025-01-11}", destination);
        project.run("--to", "2025-01-07").succeeded();
        project.run("--from", "2025-01-08", "--to", "2025-01-10").succeeded();
        serve();

        assertThat(spans())
                .containsExactly(
                        "complete 2025-01-02 2",
                        "empty 2025-01-04 2",
                        "complete 2025-01-06 1",
                        "missing 2025-01-07 1",
                        "complete 2025-01-08 2",
                        "missing 2025-01-10 1");
        assertThat(attention()).containsExactly("2 missing windows");

        assertThat(each(post(JOB + "/gaps?wait=true", "").get("runs"), "status", "range/from", "rows/read"))
                .containsExactly("succeeded 2025-01-07 1", "succeeded 2025-01-10 1");
        assertThat(spans()).containsExactly("complete 2025-01-02 2", "empty 2025-01-04 2", "complete 2025-01-06 5");
        assertThat(attention()).isEmpty();
        refused(server.post(JOB + "/gaps", ""), 409, "no gaps");
    }

    @Test
    void aDayThatWasReadAtNoonIsIncompleteAndIsAGapOnceARunWasDue() {
        String window = "window: {column: d, every: day, from: today - 1 day}";
        db.execute("DELETE FROM t WHERE d > '2025-01-10'");
        project.job(TABLE_T, window, TO_CSV, "schedule: '0 0 2 * * ? 2025'")
                .at("2025-01-10T12:00")
                .run()
                .succeeded();
        project.at("2025-01-11T01:00");
        serve();
        assertThat(spans()).containsExactly("complete 2025-01-09 1", "incomplete 2025-01-10 2");
        assertThat(gaps()).isEmpty();

        db.execute("ALTER TABLE t RENAME TO away");
        project.at("2025-01-11T02:00").run().failed(2, "no table");
        serve();
        assertThat(gaps()).containsExactly("2025-01-10 2025-01-11");
        assertThat(attention()).containsExactly("Run 2 failed", "1 incomplete window");
    }

    @Test
    void whatWasNeverReadIsMissingFromTheJobsOwnStartAndOldWindowsFreeze() {
        project.job(
                TABLE_T,
                "window: {column: d, every: day, from: 2025-01-01, to: 2025-02-03, freeze-before: 2025-02-01}",
                TO_CSV);
        project.run("--from", "2025-01-30").succeeded();
        serve();

        assertThat(spans()).containsExactly("missing 2025-01-01 29", "frozen 2025-01-30 2", "complete 2025-02-01 2");
    }

    @Test
    void aFailedDayOutlastsOtherRunsAndEndsWhenItIsReadEmpty() {
        project.job(TABLE_T, JANUARY, TO_CSV, "columns: {qty: {type: integer}}");
        db.execute("UPDATE t SET qty = 'two' WHERE id = 4");
        project.run().failed(3, "2025-01-05");
        project.run("--from", "2025-01-20").succeeded();
        serve();
        assertThat(spans()).containsExactly("complete 2025-01-01 4", "failed 2025-01-05 1", "complete 2025-01-06 28");
        assertThat(attention()).containsExactly("Run 1 failed", "1 failed window", "1 bad row of a run that failed");

        db.execute("DELETE FROM t WHERE id = 4");
        project.run().succeeded();

        assertThat(spans()).containsExactly("complete 2025-01-01 4", "empty 2025-01-05 1", "complete 2025-01-06 28");
        assertThat(each(get(JOB + "/windows"), "window", "state")).contains("2025-01-05 emptied");
        assertThat(attention()).isEmpty();
    }

    @Test
    void oneBadRowFailsOneDayOfALoadAndNewWindowsTakeThePlaceOfTheOld() {
        project.job(TABLE_T, JANUARY, into("replace-window")).run().succeeded();
        db.execute("UPDATE t SET qty = 'two' WHERE id = 4");
        project.run().failed(3, "qty");
        serve();
        assertThat(spans()).containsExactly("complete 2025-01-01 4", "failed 2025-01-05 1", "complete 2025-01-06 28");

        project.job(TABLE_T, JANUARY.replace("day", "month"), into("replace-window"));
        assertThat(spans()).containsExactly("complete 2025-01 1", "incomplete 2025-02 1");
        db.execute("UPDATE t SET qty = '2' WHERE id = 4");
        project.run().succeeded();

        assertThat(each(get(JOB + "/calendar").get("windows"), "window", "rows"))
                .containsExactly("2025-01 31", "2025-02 2");
        assertThat(each(get(JOB + "/windows"), "window")).containsExactly("2025-01", "2025-02");
    }

    @Test
    void anExportInOtherWindowsIsMissingUntilItIsRebuiltThroughTheApi() {
        project.job(TABLE_T, JANUARY, TO_CSV).run().succeeded();
        project.job(TABLE_T, JANUARY.replace("day", "month"), TO_CSV);
        serve();
        assertThat(spans()).containsExactly("missing 2025-01 2");
        assertThat(post(JOB + "/runs?wait=true", "").get("error").asText()).contains("--rebuild");

        assertThat(post(JOB + "/runs?wait=true", "{\"rebuild\": true}")
                        .at("/request/options/0")
                        .asText())
                .isEqualTo("rebuild");
        assertThat(spans()).containsExactly("complete 2025-01 2");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {TO_CSV + " | 4 | 29", "load: {connection: db, table: g, mode: replace-window} | 0 | 33"})
    void aCancelledRunTellsWhatIsLeftAndFailsNoWindow(String destination, int done, int left) {
        db.execute("CREATE INDEX ON t (d); ANALYZE t; ALTER TABLE g ADD gate boolean");
        project.job(
                TABLE_T,
                JANUARY,
                destination,
                "parallel: 1",
                "columns: {gate: {sql: 'pg_advisory_xact_lock_shared(id) is null'}}");
        project.run().succeeded();
        db.execute("SELECT pg_advisory_lock(4)");
        serve();
        post(JOB + "/runs", "{\"force\": true}");
        Await.until(() -> db.count("pg_locks WHERE NOT granted") == 1
                && get("/api/runs/2").at("/windows/written").asInt() == done);

        post("/api/runs/2/cancel", "");
        Await.until(() -> get("/api/runs/2").has("finished"));

        assertThat(each(
                        get(JOB + "/runs?limit=1"),
                        "status",
                        "ending",
                        "windows/written",
                        "windows/left",
                        "windows/failed"))
                .containsExactly("failed cancelled " + done + " " + left + " 0");
        assertThat(spans()).containsExactly("complete 2025-01-01 33");
        assertThat(attention()).containsExactly("Run 2 was cancelled");
    }

    @Test
    void aRunKeepsItsRangeAndOptionsAndAWrongRangeMakesNone() {
        project.job(TABLE_T, JANUARY, TO_CSV);
        serve();
        refused(
                server.post(JOB + "/runs", "{\"from\": \"2025-01-03\", \"to\": \"2025-01-03\"}"),
                400,
                "`to` is exclusive");
        refused(server.post(JOB + "/runs", "{\"rebuild\": \"yes\"}"), 400, "true or false");
        refused(server.post(JOB + "/replay", ""), 400, "nothing to replay");
        refused(server.get(JOB + "/verify?from=2025-02-30"), 400, "not on the calendar");
        assertThat(runCount()).isZero();

        post(
                JOB + "/runs?wait=true",
                "{\"from\": \"2025-01-05 - 2 days\", \"to\": \"2025-01-05T10:00\", \"force\": true}");
        assertThat(each(get(JOB + "/runs"), "request/from", "range/from", "range/to", "request/options/0"))
                .containsExactly("2025-01-05 - 2 days 2025-01-03 2025-01-06 force");

        post(JOB + "/runs?wait=true", "{\"from\": \"2025-01-03\", \"to\": \"2025-01-05\"}");
        JsonNode unchanged = get("/api/runs/2");
        assertThat(unchanged.at("/rows/written").asInt()).isZero();
        assertThat(each(unchanged.get("details"), "state", "rows/written", "unchangedRows"))
                .containsExactly("unchanged 0 1", "unchanged 0 1");
    }
}
