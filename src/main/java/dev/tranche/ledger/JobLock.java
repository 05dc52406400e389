package dev.tranche.ledger;

/** The right to run one job. It dies with its holder. */
public interface JobLock extends AutoCloseable {
    /** Throws if the lock has been lost, so that its former holder publishes nothing more. */
    default void confirm() {}

    @Override
    void close();
}
