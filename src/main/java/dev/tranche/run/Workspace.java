package dev.tranche.run;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.ConnectionConfig;
import dev.tranche.config.Job;
import dev.tranche.config.Project;
import dev.tranche.config.TableFamily;
import dev.tranche.config.TableLocation;
import dev.tranche.database.Databases;
import dev.tranche.database.Session;
import dev.tranche.ledger.Ledger;
import dev.tranche.ledger.ParameterTable;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.problem.TrancheException;
import dev.tranche.rejects.ErrorReport;
import dev.tranche.rejects.ErrorTable;
import dev.tranche.row.Names;
import dev.tranche.row.Sha256;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;

/** A project with its databases and ledger. */
public final class Workspace implements AutoCloseable {
    private final Project project;
    private final Databases databases;
    private final Ledger ledger;
    private final Families families;

    private Workspace(Project project, Databases databases, boolean writes) {
        this.project = project;
        this.databases = databases;
        ledger = new Ledger(project, databases, writes);
        families = new Families(project.jobFiles(), databases, ledger);
    }

    public static Workspace forWriting(Project project) {
        return forWriting(project, new Databases(project.folder()));
    }

    /** For a project that uses the drivers and connections of another. */
    public static Workspace forWriting(Project project, Databases databases) {
        return new Workspace(project, databases, true);
    }

    /** Creates nothing in the project. */
    public static Workspace forReading(Project project) {
        return new Workspace(project, new Databases(project.folder()), false);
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

    /** The same for all processes that take their job locks in one place, and for no others. */
    public String identity() {
        Path file = project.folder().resolve("var/identity");
        return Sha256.of(
                project.ledgerConnection().map(ConnectionConfig::destination).orElseGet(() -> randomName(file) + file));
    }

    private static synchronized String randomName(Path keptIn) {
        try {
            return Files.readString(
                    Files.exists(keptIn)
                            ? keptIn
                            : Files.writeString(keptIn, UUID.randomUUID().toString()));
        } catch (IOException e) {
            throw OperationFailedException.cannot("use " + keptIn, e);
        }
    }

    public Families families() {
        return families;
    }

    public Job job(String name) {
        String file = project.jobFiles().fileOf(name);
        Optional<TableFamily> family = project.jobFiles().family(file);
        if (family.isPresent() && !file.equals(name)) {
            return project.jobFiles().job(family.get(), families.find(family.get(), name));
        }
        // For a family whose tables could not be listed, this says why.
        family.ifPresent(families::list);
        return project.job(name);
    }

    /** Names and patterns become job names, each once. A name that matches nothing is kept, to fail in its turn. */
    public List<String> jobsNamed(List<String> patterns) {
        Set<String> files = project.jobFiles().all().keySet();
        var jobs = new LinkedHashSet<String>();
        for (String pattern : patterns) {
            Predicate<String> matches = Names.wildcard(pattern).asMatchPredicate();
            String fixed = pattern.replaceFirst("(?s)[*?].*", "");
            var found = new ArrayList<String>();
            for (String file : files) {
                if (matches.test(file)) {
                    found.addAll(jobsOrFile(file));
                } else if (!fixed.equals(pattern)
                        && (fixed.startsWith(file + ".") || file.startsWith(fixed))
                        && isFamily(file, fixed.startsWith(file + "."))) {
                    jobsOrFile(file).stream()
                            .filter(job -> matches.test(job) || job.equals(file))
                            .forEach(found::add);
                }
            }
            jobs.addAll(found.isEmpty() ? List.of(pattern) : found);
        }
        return List.copyOf(jobs);
    }

    /** Where jobs were named together or by a pattern, a range is for those that have windows. */
    public RunRequest suited(RunRequest request, List<String> patterns) {
        return patterns.equals(List.of(request.job())) ? request : request.suitedTo(job(request.job()));
    }

    /** A family whose tables cannot be listed stands for itself, and its run says why. */
    private List<String> jobsOrFile(String file) {
        try {
            return jobsOf(file);
        } catch (TrancheException e) {
            return List.of(file);
        }
    }

    public boolean isFamily(String file) {
        return isFamily(file, false);
    }

    private boolean isFamily(String file, boolean ifUnreadable) {
        try {
            return project.jobFiles().family(file).isPresent();
        } catch (TrancheException unreadable) {
            return ifUnreadable;
        }
    }

    /** The one job that a file defines, or a job for each table of its {@code source.tables}. */
    public List<String> jobsOf(String file) {
        return project.jobFiles()
                .family(file)
                .map(family -> families.list(family).stream()
                        .map(TableFamily.Member::job)
                        .toList())
                .orElse(List.of(file));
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
