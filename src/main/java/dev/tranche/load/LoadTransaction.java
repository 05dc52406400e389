package dev.tranche.load;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.Job;
import dev.tranche.config.LoadConfig;
import dev.tranche.config.TableName;
import dev.tranche.config.UserSql;
import dev.tranche.database.Catalog;
import dev.tranche.database.Session;
import dev.tranche.database.TargetTable;
import dev.tranche.ledger.Receipts;
import dev.tranche.ledger.RowCounts;
import dev.tranche.ledger.WindowResult;
import dev.tranche.problem.ConfigException;
import dev.tranche.rejects.ErrorLog;
import dev.tranche.row.Window;
import dev.tranche.run.CleanUps;
import dev.tranche.run.MemoryBudget;
import dev.tranche.run.RejectGroup;
import dev.tranche.run.Run;
import dev.tranche.run.RunConnections;
import dev.tranche.run.SharedHeap;
import dev.tranche.run.UserStatement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One try at a load: one transaction on one connection. {@code routes/load-transaction.yaml} calls its steps in order. */
public final class LoadTransaction {
    /** A {@code before} or {@code after} statement. */
    public record Statement(LoadTransaction transaction, UserStatement statement) {
        public boolean isInTransaction() {
            return statement.connection().equals(transaction.config.connection());
        }

        public void runInTransaction() {
            transaction.runWithin(statement);
        }

        public UserStatement.Standalone standalone() {
            return new UserStatement.Standalone(
                    statement, () -> transaction.connections.borrow(statement.connection()));
        }
    }

    private final Run run;
    private final LoadConfig config;
    private final String token;
    private final LoadInput input;
    private final boolean isShared;
    private final RunConnections connections;
    private final TableName target;

    private final CleanUps ofThisTry;
    private final Receipts receipts;
    private final List<WindowResult> results = new ArrayList<>();
    private Optional<ErrorLog> errorLog = Optional.empty();
    private Optional<TargetChange> change = Optional.empty();

    /** {@code token} identifies the run's receipt, across its tries. */
    LoadTransaction(Run run, String token, LoadInput input, Optional<RunConnections> shared, CleanUps ofThisTry) {
        this.run = run;
        this.token = token;
        config = requireNonNull(run.job().load());
        this.input = input;
        isShared = shared.isPresent();
        connections = shared.map(all -> all.lendTo(run.context()))
                .orElseGet(() -> new RunConnections(run.context(), input.readers()));
        ofThisTry.add(connections::close);
        target = config.create() && input.isNewDelivery() ? fitTarget() : findTarget();
        this.ofThisTry = ofThisTry;
        receipts = new Receipts(session(), target, run.job().name(), run.id());
    }

    private TableName fitTarget() {
        TargetSchema schema = TargetSchema.plan(run.context(), connections, session());
        schema.apply();
        return schema.table();
    }

    private TableName findTarget() {
        var catalog = new Catalog(session());
        // A `before` statement may be what creates the target.
        return run.job().before().isEmpty()
                ? catalog.require(config.table())
                : catalog.find(config.table()).orElseGet(() -> catalog.toCreate(config.table()));
    }

    Session session() {
        return connections.session(config.connection());
    }

    /** For loads into one connection. */
    static void begin(Session session, List<Job> jobs) {
        session.run(
                "begin the load",
                () -> session.dialect().beginWriting(session, jobs.get(0).zone()));
        List<UserSql> statements = jobs.stream()
                .flatMap(job -> Stream.concat(job.before().stream(), job.after().stream()))
                .filter(hook -> hook.connection().equals(session.config()))
                .map(Job.Hook::sql)
                .toList();
        if (!statements.isEmpty()) {
            session.run("begin the load", () -> session.dialect().forbidCommits(session, statements));
        }
    }

    /** False if an earlier try, whose reply was lost, turns out to have committed. */
    boolean claimRun() {
        receipts.lockTarget(run.context().cancellation()::check);
        // Only now are pending error rows sure to be a dead run's, and not those of this job in another project.
        errorLog = Optional.of(run.openErrorLog(connections, ofThisTry));
        return receipts.claim(token, null);
    }

    /** False if every file has been loaded before. */
    boolean claimInput() {
        return input.claim(new LoadInput.Claiming(
                receipts,
                token,
                this::isTargetEmpty,
                name -> note(name, WindowResult.State.UNCHANGED, RowCounts.NONE)));
    }

    private boolean isTargetEmpty() {
        return new Catalog(session()).find(target).isEmpty()
                || TargetTable.find(session(), target).isEmpty();
    }

    boolean hasWrittenReceipts() {
        return input.hasWrittenReceipts();
    }

    public List<Statement> beforeStatements() {
        return statements(run.job().before());
    }

    /** Those on other connections wait for the commit. */
    public List<Statement> afterStatements() {
        return statements(run.job().after()).stream()
                .filter(Statement::isInTransaction)
                .toList();
    }

    private void runWithin(UserStatement statement) {
        List<Object> id = transactionId();
        try {
            statement.runIn(session());
        } finally {
            refuseIfEnded(id, statement);
        }
    }

    private List<Object> transactionId() {
        return session()
                .dialect()
                .transactionId()
                .map(query -> session()
                        .call("identify the load's transaction", () -> session().firstValues(query, 1)))
                .orElse(List.of());
    }

    /** Receipts that were committed before any row would make the next run pass over what was never loaded. */
    private void refuseIfEnded(List<Object> id, UserStatement statement) {
        if (id.isEmpty() || !session().isAlive() || transactionId().equals(id)) {
            return;
        }
        if (change.isEmpty()) {
            receipts.withdraw();
        }
        throw new ConfigException("Cannot " + statement.action()
                + " within the load: it committed or rolled back the load's transaction. "
                + (change.isEmpty() ? "No row was loaded. " : "If it committed, the rows are loaded. ")
                + "Run it as {connection: OTHER, sql: ...} on a second connection to the same database.");
    }

    private List<Statement> statements(List<Job.Hook> hooks) {
        return hooks.stream()
                .filter(hook -> input.isNewDelivery())
                .map(hook -> new Statement(this, UserStatement.of(run.context(), hook)))
                .toList();
    }

    /** Holds the input's columns to the target's, and chooses the windows. */
    TargetChange fitContract(Consumer<RejectGroup> deadLetters) {
        ErrorLog errors = errorLog.orElseThrow();
        if (!isShared) {
            ofThisTry.add(SharedHeap.take(MemoryBudget.FOR_A_LOAD, run.context().cancellation())::close);
        }
        LoadPlan.Destination destination = LoadPlan.Destination.find(run.context(), connections);
        SharedTarget.refuse(run.context(), destination.target(), receipts::otherJobs);
        LoadPlan plan = input.plan(destination, errors);
        if (input.isNewDelivery() && !plan.slices().isEmpty()) {
            FilledColumns.refuseLoss(run.context(), plan, receipts.lastFilled());
            receipts.keepFilled(token, FilledColumns.of(plan));
        }
        plan.slices().stream()
                .map(slice -> slice.checker().columnNames())
                .distinct()
                .forEach(errors::keepUpWith);
        change = Optional.of(new TargetChange(
                run, destination.context(), this, input, plan, input.statuses(destination, errors, plan), deadLetters));
        return change.get();
    }

    /** The number by which the error rows of the next window or file refer to it. */
    int nextDetail() {
        return results.size() + 1;
    }

    void note(String name, WindowResult.State state, RowCounts rows) {
        results.add(new WindowResult(nextDetail(), name, state, rows, null));
    }

    /** Each unit's deleted rows go to the result of its name. Files that replace windows or the table share the first one's. */
    void noteDeleted(Map<String, Long> deleted) {
        var places = new HashMap<String, Integer>();
        IntStream.range(0, results.size())
                .filter(place -> results.get(place).state() != WindowResult.State.UNCHANGED)
                .forEach(place -> places.put(results.get(place).window(), place));
        Optional<Integer> firstFile = places.values().stream()
                .min(Integer::compare)
                .filter(any -> run.job().database().isEmpty());
        deleted.forEach((unit, rows) -> Optional.ofNullable(places.get(unit))
                .or(() -> firstFile)
                .ifPresentOrElse(
                        place -> results.set(place, results.get(place).plusDeleted(rows)),
                        () -> note(unit, WindowResult.State.EMPTIED, RowCounts.NONE.plusDeleted(rows))));
    }

    List<WindowResult> results() {
        return results;
    }

    /** Opens this run's error rows, and completes its receipt. */
    void closeBooks(long rowsRead) {
        errorLog.orElseThrow().commitWith(session());
        receipts.count(token, rowsRead);
    }

    TargetChange change() {
        return change.orElseThrow();
    }

    void afterCommit() {
        input.afterCommit();
        change.ifPresent(TargetChange::moveSequences);
    }

    /** The error rows stay, marked as those of a load that did not happen. */
    void rollBack() {
        connections.closeSession(config.connection());
        errorLog.ifPresent(ErrorLog::rollBackAll);
    }

    /** How many windows or files have no result. Most sources have no undated rows, so that window does not count. */
    long untried() {
        Set<String> tried = results.stream().map(WindowResult::window).collect(Collectors.toSet());
        return change.stream()
                .flatMap(planned -> planned.slices().stream())
                .filter(slice -> !tried.contains(slice.name()) && !(slice.window() instanceof Window.Undated))
                .count();
    }
}
