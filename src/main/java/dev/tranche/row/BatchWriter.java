package dev.tranche.row;

import java.io.IOException;

/** Encodes rows into a stream that belongs to the caller. */
public interface BatchWriter {
    /** Keeps no reference to the batch. */
    void write(Batch batch) throws IOException;

    /** About how many bytes the rows so far will add to those already in the stream, erring high. */
    long buffered();

    /** Writes whatever is still buffered, and the format's ending. A writer that is abandoned needs no clean-up. */
    void finish() throws IOException;
}
