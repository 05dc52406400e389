package dev.tranche.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.ledger.RowCounts;
import dev.tranche.ledger.WindowCounts;
import dev.tranche.problem.OperationFailedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.camel.component.mock.MockEndpoint;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The routes of a load, with steps observed or made to fail. */
class LoadRoutesTest extends RoutesTestSupport {
    private static final String JOB = """
            source: {connection: db, table: t}
            window: {column: d, every: day, undated: skip}
            load: {connection: db, table: g, mode: replace-window}
            errors: {limit: unlimited}""";

    @BeforeEach
    void createJob() {
        db.execute(
                "CREATE TABLE t AS SELECT x AS k, DATEADD(DAY, MOD(x, 2), DATE '2025-01-01') AS d FROM SYSTEM_RANGE(1, 6)",
                "CREATE TABLE g (k INT CHECK (k <> 6), d DATE)",
                "INSERT INTO g VALUES (99, '2025-01-01')",
                "CREATE TABLE log (s VARCHAR)");
        project.job(JOB);
    }

    @Test
    void theStepsComeInOrderWithOneMessageAWindow() throws Exception {
        var steps = new ArrayList<String>();
        for (String step : List.of("contract", "delete", "load-slice", "commit")) {
            before(
                    Map.of("contract", "plan-load", "load-slice", "write-load").getOrDefault(step, "load-transaction"),
                    step,
                    exchange -> steps.add(step + " " + db.count("g")));
        }
        MockEndpoint loads = watch("load");
        MockEndpoint rejects = watch("error-table");

        assertThat(run().rows()).isEqualTo(new RowCounts(6, 5, 1, 0, 1, 0));
        assertThat(steps).containsExactly("contract 1", "delete 1", "load-slice 1", "load-slice 1", "commit 1");
        assertThat(loads.getReceivedCounter()).isEqualTo(1);
        assertThat(rejects.getReceivedCounter()).isEqualTo(1);
        assertThat(db.count("g")).isEqualTo(5);
    }

    @Test
    void aFailureThatMayPassHasTheWholeTransactionTriedAgain() throws Exception {
        var commits = new AtomicInteger();
        before("load-transaction", "commit", exchange -> {
            if (commits.incrementAndGet() == 1) {
                throw new OperationFailedException("Deadlock.");
            }
        });
        MockEndpoint loads = watch("try-load");
        MockEndpoint tries = watch("load-transaction");

        assertThat(run().rows()).isEqualTo(new RowCounts(6, 5, 1, 0, 1, 0));
        assertThat(loads.getReceivedCounter()).isEqualTo(1);
        assertThat(tries.getReceivedCounter()).isEqualTo(2);
        assertThat(db.rows("SELECT k FROM g ORDER BY 1")).containsExactly("1", "2", "3", "4", "5");
        assertThat(db.count("g_err")).isEqualTo(1);
    }

    @Test
    void refusedDataIsNotTriedAgainAndChangesNothing() throws Exception {
        project.job(JOB.replace("unlimited", "0"));
        MockEndpoint tries = watch("load-transaction");

        assertThat(run().exit()).isEqualTo(3);
        assertThat(tries.getReceivedCounter()).isEqualTo(1);
        assertThat(db.rows("SELECT k FROM g")).containsExactly("99");
    }

    @Test
    void onlyStatementsOnAnotherConnectionOutliveARollback() throws Exception {
        project.write("config/tranche.yaml", "connections: {db: {%1$s}, other: {%1$s}}".formatted(db.settings()));
        project.job(JOB.replace("unlimited", "0"), """
                before: ["INSERT INTO log VALUES ('inside')", {connection: other, sql: "INSERT INTO log VALUES ('before')"}]
                after: [{connection: other, sql: "INSERT INTO log VALUES ('after')"}]""");
        MockEndpoint statements = watch("load-statement");

        assertThat(run().exit()).isEqualTo(3);
        assertThat(statements.getReceivedCounter()).isEqualTo(2);
        assertThat(db.rows("TABLE log")).containsExactly("before");

        db.execute("DELETE FROM t WHERE k = 6", "DELETE FROM log");
        assertThat(run().exit()).isZero();
        assertThat(db.rows("TABLE log")).containsExactlyInAnyOrder("inside", "before", "after");
    }

    @Test
    void aFileWithAReceiptGoesNoFurther() throws Exception {
        project.job("source: {files: '*.csv'}", "load: {connection: db, table: g, mode: append}");
        project.write("inbox/job/a.csv", "k,d\n1,2025-01-01\n");
        var contracts = new AtomicInteger();
        before("plan-load", "contract", exchange -> contracts.incrementAndGet());

        run();

        assertThat(run().windows()).isEqualTo(new WindowCounts(0, 1, 0, 0));
        assertThat(contracts).hasValue(1);
        assertThat(db.count("g")).isEqualTo(2);
    }
}
