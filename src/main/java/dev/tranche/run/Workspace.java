package dev.tranche.run;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.Job;
import dev.tranche.config.Project;
import dev.tranche.config.TableLocation;
import dev.tranche.database.Databases;
import dev.tranche.database.Session;
import dev.tranche.ledger.Ledger;
import dev.tranche.ledger.ParameterTable;
import dev.tranche.quality.ErrorReport;
import dev.tranche.quality.ErrorTable;
import java.util.function.Function;

/** A project with its databases and ledger. */
public final class Workspace implements AutoCloseable {
    private final Project project;
    private final Databases databases;
    private final Ledger ledger;

    private Workspace(Project project, boolean writes) {
        this.project = project;
        databases = new Databases(project.folder());
        ledger = new Ledger(project, databases, writes);
    }

    public static Workspace forWriting(Project project) {
        return new Workspace(project, true);
    }

    /** Creates nothing in the project. */
    public static Workspace forReading(Project project) {
        return new Workspace(project, false);
    }

    public Project project() {
        return project;
    }

    public Databases databases() {
        return databases;
    }

    public Ledger ledger() {
        return ledger;
    }

    public <T> T withParameterTable(Function<ParameterTable, T> work) {
        TableLocation location = project.parameterTable();
        try (Session session = databases.open(ledger.connectionOf(location))) {
            return work.apply(new ParameterTable(session, location.table()));
        }
    }

    public <T> T withErrorTable(Job job, Function<ErrorTable, T> work) {
        TableLocation location = job.errors().table();
        try (Session session = databases.open(ledger.connectionOf(location))) {
            return work.apply(new ErrorTable(session, location.table()));
        }
    }

    /** A job's rejects that want attention. */
    public <T> T withErrorReport(Job job, Function<ErrorReport, T> work) {
        long lastRun = ledger.runs(job.name(), 1).stream()
                .mapToLong(run -> requireNonNull(run.run()))
                .findFirst()
                .orElse(0);
        return withErrorTable(job, table -> work.apply(new ErrorReport(table, job.name(), lastRun)));
    }

    @Override
    public void close() {
        ledger.close();
    }
}
