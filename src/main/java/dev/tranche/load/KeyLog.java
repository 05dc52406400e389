package dev.tranche.load;

import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.ValueText;
import dev.tranche.run.Spool;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The keys of the rows that a load has written or rejected, each with its place in the source, kept in the spool. */
final class KeyLog {
    private static final int BUFFERED = 2048;
    private static final List<ColumnType> TYPES = Collections.nCopies(4, ColumnType.INT64);

    private final List<String> key;
    private final SpooledRows spooled;
    private final List<ColumnVector> buffer =
            TYPES.stream().map(type -> new ColumnVector(type, BUFFERED)).toList();
    private BitSet filter = new BitSet();

    /** With an empty {@code key} it logs nothing. */
    KeyLog(List<String> key, Spool spool) {
        this.key = key;
        spooled = new SpooledRows(spool, TYPES);
    }

    List<String> key() {
        return key;
    }

    /** Of a row that has these columns. */
    Optional<KeyHash> hash(List<String> columns, List<@Nullable String> values) {
        if (key.isEmpty() || !columns.containsAll(key)) {
            return Optional.empty();
        }
        var parts = new ArrayList<@Nullable String>(key.size());
        key.forEach(column -> parts.add(values.get(columns.indexOf(column))));
        return KeyHash.of(parts);
    }

    void addWritten(LoadChunk chunk, List<String> columns, IntPredicate written) {
        if (!key.isEmpty() && columns.containsAll(key)) {
            List<ColumnVector> parts =
                    key.stream().map(columns::indexOf).map(chunk.rows()::column).toList();
            IntStream.range(0, chunk.size())
                    .filter(written)
                    .forEach(row -> KeyHash.of(ValueText.ofRow(parts, row))
                            .ifPresent(hash -> add(hash, chunk.place(row), true)));
        }
    }

    void addRejected(KeyHash hash, long place) {
        add(hash, place, false);
    }

    private void add(KeyHash hash, long place, boolean written) {
        filter.set(KeyHash.bit(hash.loose()));
        buffer.get(0).addLong(hash.loose());
        buffer.get(1).addLong(hash.exact());
        buffer.get(2).addLong(place);
        buffer.get(3).addLong(written ? 1 : 0);
        if (buffer.get(0).size() == BUFFERED) {
            mark();
        }
    }

    /** Frees its memory, while other loads of the same transaction go on. */
    void end() {
        filter = new BitSet();
    }

    /** False only if no key with this loose hash has been logged. */
    boolean mayHold(long loose) {
        return filter.get(KeyHash.bit(loose));
    }

    /** Where the keys that are logged next will begin. */
    long mark() {
        spooled.add(buffer, 0, buffer.get(0).size());
        buffer.forEach(ColumnVector::clear);
        return spooled.mark();
    }

    void showTo(KeyWatch watch, long mark, boolean onlyWritten) {
        if (watch.isEmpty()) {
            return;
        }
        mark();
        spooled.readFrom(mark, keys -> {
            for (int row = 0; row < keys.size(); row++) {
                if (!onlyWritten || keys.column(3).longAt(row) == 1) {
                    watch.see(
                            new KeyHash(
                                    keys.column(0).longAt(row), keys.column(1).longAt(row)),
                            keys.column(2).longAt(row));
                }
            }
        });
    }
}
