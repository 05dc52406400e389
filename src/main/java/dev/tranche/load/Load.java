package dev.tranche.load;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.ConnectionConfig;
import dev.tranche.database.Session;
import dev.tranche.ledger.RowCounts;
import dev.tranche.ledger.WindowResult;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.problem.TrancheException;
import dev.tranche.run.CleanUps;
import dev.tranche.run.RejectGroup;
import dev.tranche.run.Run;
import dev.tranche.run.RunConnections;
import dev.tranche.run.RunRequest;
import dev.tranche.run.UserStatement;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** A load under way, across its tries. Each try starts from nothing, since a failed one has changed nothing. */
public final class Load {
    /** Later than this, a run is as likely to be cron's next as a second try, so the user must say which. */
    private static final Duration LONGEST_REPEAT = Duration.ofMinutes(50);

    private enum State {
        OPEN,
        /** A commit was sent, and neither its reply nor its receipt has been seen. */
        IN_DOUBT,
        COMMITTED,
        /** A dry run, or one with no new file. */
        NOTHING_TO_COMMIT
    }

    private final Run run;
    private final Consumer<RejectGroup> deadLetters;
    private final String token;
    private final CleanUps ofThisTry = new CleanUps();
    private final Set<FileWindows.Claim> withdrawn = new HashSet<>();
    private Optional<LoadTransaction> transaction = Optional.empty();
    private List<WindowResult> sentToCommit = List.of();
    private State state = State.OPEN;

    public Load(Run run, UnrecordedAppends unrecorded, Consumer<RejectGroup> deadLetters) {
        this.run = run;
        this.deadLetters = deadLetters;
        // A replay's receipt must not be taken for that of an append.
        token = (run.has(RunRequest.Flag.REPLAY) ? "replay " : "")
                + UnrecordedAppends.receiptOf(
                        run.job().name(), run.id(), run.started().toString());
        unrecorded.repeatedBy(run).ifPresent(earlier -> {
            if (Instant.parse(earlier.started()).plus(LONGEST_REPEAT).isBefore(Instant.now())) {
                throw new DataRefusedException(
                        "Run " + earlier.run() + " of " + earlier.started()
                                + " is recorded as failed, but had committed its rows."
                                + " If this run only repeats it, there is nothing to do. If it is a new load, run it with --force.");
            }
            state = State.COMMITTED;
            run.context()
                    .warn(
                            "Run " + earlier.run()
                                    + " is recorded as failed, but had committed its rows, so nothing is appended now. If the source has other rows by now, run the job again.");
        });
        run.context().cleanUps().add(this::end);
    }

    /** Begins a transaction and writes its receipts. Returns false if they show that there is nothing to load. */
    public boolean claimReceipts() {
        if (!prepare(Optional.empty())) {
            return false;
        }
        doubting(() -> LoadTransaction.begin(transaction().session(), List.of(run.job())));
        return claim();
    }

    /** Does what must come before the transaction. Returns false if the load has been committed. */
    boolean prepare(Optional<RunConnections> shared) {
        run.context().cancellation().check();
        if (state == State.COMMITTED) {
            return false;
        }
        endTry();
        doubting(() -> transaction =
                Optional.of(new LoadTransaction(run, token, LoadInput.of(run, withdrawn), shared, ofThisTry)));
        return true;
    }

    void endTry() {
        ofThisTry.close();
        transaction = Optional.empty();
    }

    private void doubting(Runnable step) {
        try {
            step.run();
        } catch (TrancheException e) {
            throw state == State.IN_DOUBT ? withDoubt(e) : e;
        }
    }

    boolean claim() {
        doubting(() -> {
            boolean isFirstToCommit = transaction().claimRun();
            if (!isFirstToCommit && state != State.IN_DOUBT) {
                throw new ConfigException("A procedure or trigger committed a part of run " + run.id()
                        + " before it failed. If the target lacks the run's rows, delete the run from TRANCHE_LOADS.");
            }
            state = isFirstToCommit ? State.OPEN : State.COMMITTED;
        });
        if (state == State.OPEN && !transaction().claimInput()) {
            sentToCommit = transaction().results();
            if (transaction().hasWrittenReceipts()) {
                commit();
            }
            state = State.NOTHING_TO_COMMIT;
        }
        return state == State.OPEN;
    }

    /** True at the start, and after a try that gave up its plan without failing. */
    public boolean needsTry() {
        return state == State.OPEN;
    }

    /** That of the present try. */
    public LoadTransaction transaction() {
        return transaction.orElseThrow();
    }

    public TargetChange fitContract() {
        TargetChange change = transaction().fitContract(deadLetters);
        ofThisTry.add(change::close);
        return change;
    }

    public TargetChange change() {
        return transaction().change();
    }

    public Run run() {
        return run;
    }

    public void commit() {
        if (run.has(RunRequest.Flag.DRY_RUN)) {
            sentToCommit = transaction().results();
            state = State.NOTHING_TO_COMMIT;
        } else {
            commit(List.of(this));
        }
    }

    /** For loads in one transaction. */
    static void commit(List<Load> loads) {
        for (Load load : loads) {
            load.sentToCommit = load.transaction().results();
            load.run.confirmMayWrite();
        }
        Session session = loads.get(0).transaction().session();
        try {
            session.run("commit", () -> session.dialect().commit(session));
        } catch (OperationFailedException e) {
            loads.forEach(load -> load.state = State.IN_DOUBT);
            throw loads.get(0).withDoubt(e);
        }
        loads.forEach(load -> load.state = State.COMMITTED);
        loads.forEach(load -> load.transaction().afterCommit());
    }

    /** The {@code after} statements on other connections, which are for a new delivery that has been committed. */
    public List<UserStatement.Standalone> statementsAfterCommit() {
        ConnectionConfig own = requireNonNull(run.job().load()).connection();
        return state == State.COMMITTED && !run.has(RunRequest.Flag.REPLAY)
                ? UserStatement.standalone(
                        run.context(),
                        run.job().after().stream()
                                .filter(hook -> !hook.connection().equals(own)))
                : List.of();
    }

    private TrancheException withDoubt(TrancheException problem) {
        return problem.reworded(
                "It is not known whether the load was committed: it was if TRANCHE_LOADS has a row for run " + run.id()
                        + " of this job. " + problem.getMessage());
    }

    private void end() {
        try (ofThisTry) {
            if (state == State.COMMITTED || state == State.NOTHING_TO_COMMIT) {
                sentToCommit.forEach(result -> run.record(result, result.rows()));
            } else {
                transaction.ifPresent(last -> {
                    last.results().stream()
                            .map(WindowResult::rolledBack)
                            .forEach(result -> run.record(result, result.rows()));
                    if (run.context().isCancelled()) {
                        run.progress().count(WindowResult.State.FAILED, last.untried(), RowCounts.NONE);
                    }
                    last.rollBack();
                });
            }
        }
    }
}
