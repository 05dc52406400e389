package dev.tranche.quality;

import dev.tranche.row.Batch;
import dev.tranche.row.ByteSink;
import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.Reject;
import dev.tranche.row.Sha256;
import dev.tranche.row.ValueText;
import dev.tranche.row.Values;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.BitSet;
import java.util.List;

/**
 * A {@code unique} or {@code determines} rule. It flags every row of a group that conflicts.
 *
 * @param keys how many of the columns make the group; the rest must agree within it. With no rest, any second row conflicts.
 */
record GroupRule(List<String> columns, int keys, Reject.Reason reason, ConflictSet conflicts)
        implements RuleCheck.SpanningRows {
    @Override
    public void survey(Batch values) {
        var hasher = new Hasher();
        for (int row = 0; row < values.size(); row++) {
            if (isComplete(values, row)) {
                ByteBuffer key = hasher.hash(values, 0, keys, row);
                long dependent = keys == columns.size()
                        ? ConflictSet.DIFFERS_FROM_ALL
                        : hasher.hash(values, keys, columns.size(), row).getLong() | 1;
                conflicts.add(key.getLong(), key.getLong(), dependent);
            }
        }
    }

    @Override
    public BitSet violations(Batch values) {
        var violations = new BitSet();
        var hasher = new Hasher();
        for (int row = 0; conflicts.hasAny() && row < values.size(); row++) {
            if (isComplete(values, row)) {
                ByteBuffer key = hasher.hash(values, 0, keys, row);
                violations.set(row, conflicts.contains(key.getLong(), key.getLong()));
            }
        }
        return violations;
    }

    private static boolean isComplete(Batch values, int row) {
        for (ColumnVector column : values.columns()) {
            if (column.isNull(row)) {
                return false;
            }
        }
        return true;
    }

    /** 128 bits of SHA-256 stand for a key: two different keys will not share them in any run that ever happens. */
    private static final class Hasher {
        private final MessageDigest digest = Sha256.start();
        private final ByteSink text = new ByteSink(128);

        ByteBuffer hash(Batch values, int from, int to, int row) {
            text.truncate(0);
            for (ColumnVector column : values.columns().subList(from, to)) {
                if (column.type().kind() == ColumnType.Kind.ANY_DECIMAL) {
                    text.put(Values.key(column, row).toString());
                } else {
                    ValueText.append(column, row, text);
                }
                // A byte that UTF-8 never has, so that ("ab", "c") differs from ("a", "bc").
                text.put(0xff);
            }
            digest.update(text.array(), 0, text.size());
            return ByteBuffer.wrap(digest.digest());
        }
    }
}
