package dev.tranche.engine;

import dev.tranche.load.Load;
import dev.tranche.load.LoadTransaction;
import dev.tranche.load.TargetChange;
import dev.tranche.load.UnrecordedAppends;
import dev.tranche.run.RejectGroup;
import dev.tranche.run.Run;
import dev.tranche.run.RunEntry;
import dev.tranche.run.UserStatement;
import java.util.List;
import java.util.function.Consumer;
import org.apache.camel.ExchangeProperty;

/** The steps of {@code routes/load.yaml} and {@code routes/load-transaction.yaml}. */
public final class LoadSteps {
    private final Consumer<RejectGroup> deadLetters;

    LoadSteps(Consumer<RejectGroup> deadLetters) {
        this.deadLetters = deadLetters;
    }

    public UnrecordedAppends findUnrecordedAppends(RunEntry entry) {
        return UnrecordedAppends.before(entry);
    }

    public Load start(Run run, @ExchangeProperty("unrecordedAppends") UnrecordedAppends unrecorded) {
        return new Load(run, unrecorded, deadLetters);
    }

    public boolean needsTry(@ExchangeProperty("load") Load load) {
        return load.needsTry();
    }

    public boolean claimReceipts(@ExchangeProperty("load") Load load) {
        return load.claimReceipts();
    }

    public List<LoadTransaction.Statement> beforeStatements(@ExchangeProperty("load") Load load) {
        return load.transaction().beforeStatements();
    }

    public List<LoadTransaction.Statement> afterStatements(@ExchangeProperty("load") Load load) {
        return load.transaction().afterStatements();
    }

    public boolean isInTransaction(LoadTransaction.Statement statement) {
        return statement.isInTransaction();
    }

    public void runInTransaction(LoadTransaction.Statement statement) {
        statement.runInTransaction();
    }

    public UserStatement.Standalone onItsOwnConnection(LoadTransaction.Statement statement) {
        return statement.standalone();
    }

    public TargetChange fitContract(@ExchangeProperty("load") Load load) {
        return load.fitContract();
    }

    public void findMissingKeys(TargetChange change) {
        change.findMissingKeys();
    }

    public void deleteMissingKeys(TargetChange change) {
        change.deleteMissingKeys();
    }

    public void deleteFormerParents(TargetChange change) {
        change.deleteFormerParents();
    }

    public void surveyForRules(TargetChange change) {
        change.surveyForRules();
    }

    public void deleteReplacedRows(TargetChange change) {
        change.deleteReplacedRows();
    }

    public void makeConstraintsImmediate(TargetChange change) {
        change.makeConstraintsImmediate();
    }

    public List<TargetChange.Part> windowsOrFiles(TargetChange change) {
        return change.parts();
    }

    public void write(TargetChange.Part part) {
        part.write();
    }

    public void balanceSource(TargetChange change) {
        change.balanceSource();
    }

    public boolean deletedRightly(TargetChange change) {
        return change.deletedRightly();
    }

    public void balanceTarget(TargetChange change) {
        change.balanceTarget();
    }

    public void settleErrorRows(TargetChange change) {
        change.settleErrorRows();
    }

    public void commit(@ExchangeProperty("load") Load load) {
        load.commit();
    }

    public List<UserStatement.Standalone> statementsAfterCommit(@ExchangeProperty("load") Load load) {
        return load.statementsAfterCommit();
    }
}
