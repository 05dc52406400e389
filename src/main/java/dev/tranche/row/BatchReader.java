package dev.tranche.row;

import org.jspecify.annotations.Nullable;

public interface BatchReader extends AutoCloseable {
    /** The next rows, or null at the end. A batch is valid until the next call, which may reuse its memory. */
    @Nullable
    Batch next();

    @Override
    void close();
}
