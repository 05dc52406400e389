package dev.tranche.run;

import dev.tranche.config.Job;
import dev.tranche.database.Session;
import dev.tranche.database.Sql;
import java.util.stream.Stream;

/** A job's {@code before} and {@code after} statements. */
final class Hooks {
    private Hooks() {}

    static void run(Run run, Job.Hook hook, Session session) {
        Sql sql = Sql.of(hook.sql(), run.parameters()::bind);
        String shown = hook.sql().toString().lines().findFirst().orElse("");
        session.run("run `" + shown.substring(0, Math.min(shown.length(), 80)) + "`", () -> session.execute(sql));
    }

    /** Each on a connection of its own, where it commits by itself. */
    static void runAlone(Run run, Stream<Job.Hook> hooks) {
        hooks.forEach(hook -> {
            try (Session session = run.workspace().databases().open(hook.connection())) {
                run.cancellation().onCancel(session::cancel);
                run(run, hook, session);
            }
        });
    }
}
