package dev.tranche.engine;

import dev.tranche.config.Environment;
import dev.tranche.config.Project;
import dev.tranche.ledger.RunReport;
import dev.tranche.problem.Secrets;
import dev.tranche.run.Company;
import dev.tranche.run.Outcome;
import dev.tranche.run.Progress;
import dev.tranche.run.RunEntry;
import dev.tranche.run.RunRequest;
import dev.tranche.run.Workspace;
import dev.tranche.testing.TestDatabase;
import dev.tranche.testing.TestProject;
import java.nio.file.Path;
import java.util.Map;
import org.apache.camel.Processor;
import org.apache.camel.builder.AdviceWith;
import org.apache.camel.component.mock.MockEndpoint;
import org.apache.camel.test.junit5.CamelTestSupport;
import org.apache.camel.test.junit5.TestExecutionConfiguration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** The engine's routes on a project with an H2 database, ready to be advised before the first run. */
abstract class RoutesTestSupport extends CamelTestSupport {
    final TestDatabase db = TestDatabase.h2();
    TestProject project;
    Workspace workspace;

    @Override
    public void configureTest(TestExecutionConfiguration configuration) {
        configuration.withUseRouteBuilder(false).withUseAdviceWith(true);
    }

    @BeforeEach
    final void install(@TempDir Path folder) {
        project = new TestProject(folder);
        project.configure(db, "parameters: {cutoff: 2025-01-01}");
        Engine.install(context);
    }

    @AfterEach
    final void close() {
        if (workspace != null) {
            workspace.close();
        }
        db.close();
    }

    final RunReport run(RunRequest request) {
        if (workspace == null) {
            workspace = Workspace.forWriting(new Project(project.path(""), new Environment(Map.of(), new Secrets())));
        }
        context.start();
        return template.requestBody(
                        "direct:run",
                        RunEntry.forCommand(
                                workspace,
                                request,
                                () -> workspace.job(request.job()),
                                new Progress(),
                                Company.none(workspace)),
                        Outcome.class)
                .report();
    }

    final RunReport run() {
        return run(RunRequest.of("job"));
    }

    final MockEndpoint watch(String route) throws Exception {
        AdviceWith.adviceWith(context, route, advice -> advice.weaveAddFirst().to("mock:" + route));
        return getMockEndpoint("mock:" + route);
    }

    final void before(String route, String step, Processor action) throws Exception {
        AdviceWith.adviceWith(
                context, route, advice -> advice.weaveById(step).before().process(action));
    }
}
