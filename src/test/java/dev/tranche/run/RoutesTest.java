package dev.tranche.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.config.Environment;
import dev.tranche.config.Project;
import dev.tranche.ledger.RowCounts;
import dev.tranche.ledger.RunReport;
import dev.tranche.ledger.WindowCounts;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.problem.Secrets;
import dev.tranche.testing.TestDatabase;
import dev.tranche.testing.TestProject;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.camel.builder.AdviceWith;
import org.apache.camel.component.mock.MockEndpoint;
import org.apache.camel.test.junit5.CamelTestSupport;
import org.apache.camel.test.junit5.TestExecutionConfiguration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The routes themselves, with steps observed or made to fail. */
class RoutesTest extends CamelTestSupport {
    private final TestDatabase db = TestDatabase.h2();
    private TestProject project;
    private Workspace workspace;

    @Override
    public void configureTest(TestExecutionConfiguration configuration) {
        configuration.withUseRouteBuilder(false).withUseAdviceWith(true);
    }

    @BeforeEach
    void install(@TempDir Path folder) {
        db.execute(
                "CREATE TABLE t AS SELECT CAST(x AS VARCHAR) AS k, DATEADD(DAY, MOD(x, 3), DATE '2025-01-01') AS d FROM SYSTEM_RANGE(1, 9000)");
        project = new TestProject(folder);
        project.configure(db, "parameters: {cutoff: 2025-01-01}");
        project.job("""
                source: {connection: db, table: t}
                window: {column: d, every: day, from: cutoff, undated: skip}
                columns: {k: {type: integer}}
                errors: {limit: unlimited}
                parallel: 1
                export: [{store: lake, folder: out, format: csv}]""");
        workspace = Workspace.forWriting(new Project(folder, new Environment(Map.of(), new Secrets())));
        Engine.install(context);
    }

    @AfterEach
    void close() {
        workspace.close();
        db.close();
    }

    private RunReport run(RunRequest request) {
        context.start();
        var run = new Run(workspace, request, new Progress());
        return run.conclude(template.send(
                                "direct:run", exchange -> exchange.getMessage().setBody(run))
                        .getException())
                .report();
    }

    private RunReport run() {
        return run(RunRequest.of("job"));
    }

    private MockEndpoint watch(String route) throws Exception {
        AdviceWith.adviceWith(context, route, advice -> advice.weaveAddFirst().to("mock:" + route));
        return getMockEndpoint("mock:" + route);
    }

    /** Fails just before a step, for the window of 2 January, the given number of times. */
    private AtomicInteger failBefore(String step, int times, RuntimeException failure) throws Exception {
        var tries = new AtomicInteger();
        AdviceWith.adviceWith(
                context,
                "export-window",
                advice -> advice.weaveById(step).before().process(exchange -> {
                    if (exchange.getMessage().getBody(WindowExport.class).name().equals("2025-01-02")
                            && tries.incrementAndGet() <= times) {
                        throw failure;
                    }
                }));
        return tries;
    }

    @Test
    void parametersAreRefreshedUnlessOverridden() throws Exception {
        MockEndpoint refreshes = watch("refresh-parameters");
        run();
        run(new RunRequest("job", null, null, null, Map.of("cutoff", "2025-01-02"), List.of(), Set.of()));
        assertThat(refreshes.getReceivedCounter()).isEqualTo(2);
        assertThat(project.ledgerRows("SELECT * FROM REMOTE_PARAM_DATES"))
                .containsExactly("cutoff|2025-01-01 00:00:00");
    }

    @Test
    void thePlanIsSplitIntoOneMessageAWindow() throws Exception {
        MockEndpoint windows = watch("export-window");
        assertThat(run().status()).isEqualTo("succeeded");
        assertThat(windows.getExchanges())
                .extracting(exchange ->
                        exchange.getMessage().getBody(WindowExport.class).name())
                .containsExactlyInAnyOrder("2025-01-01", "2025-01-02", "2025-01-03");
    }

    @Test
    void aRefusedPlanSplitsNothing() throws Exception {
        MockEndpoint windows = watch("export-window");
        db.execute("ALTER TABLE t DROP k");
        assertThat(run().exit()).isEqualTo(3);
        assertThat(windows.getReceivedCounter()).isZero();
    }

    @Test
    void aFailedUploadIsTriedAgainWithoutASecondRead() throws Exception {
        AtomicInteger tries = failBefore("upload", 1, new OperationFailedException("The store is busy."));
        AtomicInteger reads = failBefore("write", 0, null);
        assertThat(run().rows()).isEqualTo(new RowCounts(9000, 9000, 0, 0));
        assertThat(tries).hasValue(2);
        assertThat(reads).hasValue(1);
    }

    @Test
    void aWindowOutOfTriesIsDeadLetteredAndFailsTheRun() throws Exception {
        AtomicInteger tries = failBefore("write", 99, new OperationFailedException("The source is down."));
        MockEndpoint deadLetters = watch("failed-window");

        RunReport report = run();

        assertThat(tries).hasValue(3);
        assertThat(deadLetters.getReceivedCounter()).isEqualTo(1);
        assertThat(report.exit()).isEqualTo(1);
        assertThat(report.windows()).isEqualTo(new WindowCounts(2, 0, 0, 1));
    }

    @Test
    void refusedDataIsNotTriedAgain() throws Exception {
        AtomicInteger tries = failBefore("write", 99, new DataRefusedException("No."));
        assertThat(run().exit()).isEqualTo(3);
        assertThat(tries).hasValue(1);
    }

    @Test
    void rejectsReachTheErrorTableInGroups() throws Exception {
        db.execute("UPDATE t SET k = 'x' || k WHERE d = '2025-01-02'");
        MockEndpoint groups = watch("error-table");

        assertThat(run().rows()).isEqualTo(new RowCounts(9000, 6000, 3000, 0));

        assertThat(groups.getReceivedCounter()).isEqualTo(2);
        assertThat(project.ledgerRows("SELECT COUNT(DISTINCT k), MAX(ERR$$$_STATUS) FROM JOB_ERR"))
                .containsExactly("3000|open");
    }

    @Test
    void aRejectThatCannotBeStoredFailsItsWindow() throws Exception {
        db.execute("UPDATE t SET k = 'x' WHERE k = '1'");
        AdviceWith.adviceWith(
                context,
                "error-table",
                advice -> advice.weaveById("insert").replace().throwException(new SQLException("No room", "42000")));

        assertThat(run().error()).contains("2025-01-02", "error table", "No room");
        assertThat(project.files("lake/out")).containsExactly("2025-01-01.csv", "2025-01-03.csv");
    }
}
