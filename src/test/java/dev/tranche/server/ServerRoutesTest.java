package dev.tranche.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tranche.engine.Engine;
import dev.tranche.problem.ConfigException;
import dev.tranche.testing.Await;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.camel.Header;
import org.apache.camel.builder.AdviceWith;
import org.apache.camel.builder.TemplatedRouteBuilder;
import org.apache.camel.test.junit5.CamelTestSupport;
import org.apache.camel.test.junit5.TestExecutionConfiguration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The server's routes, with steps that only note their calls. {@code ServerIT} has the real ones. */
class ServerRoutesTest extends CamelTestSupport {
    private final List<String> calls = new CopyOnWriteArrayList<>();

    public final class Steps {
        public void fire(@Header("trigger") String job, @Header("scheduledFireTime") Object due) {
            calls.add("fire " + job + " " + (due != null));
        }

        public void makeUpMissed() {
            calls.add("makeUpMissed");
        }

        public void reloadJobs() {
            calls.add("reloadJobs");
        }

        public void startDependents() {
            calls.add("startDependents");
        }

        public void judgeDeadlines() {
            calls.add("judgeDeadlines");
        }

        public void takeSettledFiles() {
            calls.add("takeSettledFiles");
        }

        public void startRuns() {
            calls.add("startRuns");
        }

        public void pollStores() {
            calls.add("pollStores");
        }

        public void checkLedger() {
            calls.add("checkLedger");
        }

        public void pruneLedger() {
            calls.add("pruneLedger");
        }

        public String runJob(String job) {
            if (!job.equals("orders")) {
                throw new ConfigException("There is no job `" + job + "`.");
            }
            return "succeeded";
        }
    }

    @Override
    public void configureTest(TestExecutionConfiguration configuration) {
        configuration.withUseRouteBuilder(false).withUseAdviceWith(true);
    }

    @BeforeEach
    void loadRoutes() throws Exception {
        for (String name : List.of("server", "schedules", "userRoutes")) {
            context.getRegistry().bind(name, new Steps());
        }
        Engine.loadRoutes(context, List.of("server", "user-endpoints"));
        for (String timed : List.of(
                "catch-up",
                "reload-jobs",
                "needs-and-deadlines",
                "drop-folders",
                "poll-stores",
                "prune-ledger",
                "check-ledger")) {
            AdviceWith.adviceWith(context, timed, advice -> advice.replaceFromWith("direct:" + timed));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "catch-up, makeUpMissed",
        "reload-jobs, reloadJobs",
        "needs-and-deadlines, startDependents judgeDeadlines",
        "drop-folders, takeSettledFiles startRuns",
        "poll-stores, pollStores",
        "prune-ledger, pruneLedger",
        "check-ledger, checkLedger"
    })
    void aTimerCallsItsSteps(String route, String steps) {
        context.start();
        template.sendBody("direct:" + route, null);

        assertThat(String.join(" ", calls)).isEqualTo(steps);
    }

    @Test
    void quartzFiresAJobsSchedule() {
        TemplatedRouteBuilder.builder(context, "schedule")
                .parameter("trigger", "nightly-1")
                .parameter("cron", "* * * * * ?")
                .parameter("zone", "Asia/Kathmandu")
                .add();
        context.start();

        Await.until(() -> !calls.isEmpty());
        assertThat(calls).containsOnly("fire nightly-1 true");
    }

    @Test
    void aUsersRouteHearsWhyItsRunWasRefused() {
        context.start();

        assertThatThrownBy(() -> template.sendBody("direct:tranche-run", "typo"))
                .hasRootCauseMessage("There is no job `typo`.");
    }
}
