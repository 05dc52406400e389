package dev.tranche.load;

import static java.util.Objects.requireNonNull;

import dev.tranche.database.DbColumn;
import dev.tranche.database.TableDesign;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.ValueText;
import dev.tranche.run.Spool;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** A set of keys, by a hash of 64 bits. A large one lies in a mapped file of the spool, and takes no heap. */
final class KeySet {
    private static final int MOST_SLOTS_IN_HEAP = 1 << 13;

    /** One mapping has at most 2 GiB. */
    private static final int BITS_PER_PART = 27;

    private static final Pattern PADDED = Pattern.compile("(?is)(bp|n)?char(acter)?(\\(.*| COLLATE .*)?");

    private final Spool spool;
    private final List<DbColumn> key;
    private final List<UnaryOperator<String>> spellings;
    private List<LongBuffer> parts = List.of(LongBuffer.allocate(16));
    private long slots = 16;
    private long size;

    /** {@code key} are the target's columns. */
    KeySet(Spool spool, List<DbColumn> key) {
        this.spool = spool;
        this.key = key;
        spellings = key.stream().map(KeySet::spelling).toList();
    }

    KeySet emptyCopy() {
        return new KeySet(spool, key);
    }

    /** What a column is given and what it gives back must hash alike. */
    private static UnaryOperator<String> spelling(DbColumn column) {
        if (column.type().kind() == ColumnType.Kind.ANY_DECIMAL) {
            return text -> new BigDecimal(text).stripTrailingZeros().toPlainString();
        }
        return switch (TableDesign.Special.of(column)) {
            case UUID -> text -> text.toLowerCase(Locale.ROOT).replaceAll("[^0-9a-f]", "");
            case TIME -> text -> text.replaceFirst("(\\.\\d*?)0+$", "$1").replaceFirst("\\.$", "");
            default ->
                PADDED.matcher(column.typeName()).matches() ? text -> text.replaceFirst(" +$", "") : text -> text;
        };
    }

    /** Zero for a key with a NULL, or with a value that its column cannot hold. */
    long hash(List<ColumnVector> columns, int row) {
        long hash = 0;
        for (int i = 0; i < columns.size(); i++) {
            ColumnVector values = columns.get(i);
            if (values.isNull(row)) {
                return 0;
            }
            if (values.type().kind() == ColumnType.Kind.INTEGER) {
                hash = KeyHash.mix(hash + 1, values.longAt(row));
            } else {
                String text = spellings.get(i).apply(requireNonNull(ValueText.of(values, row)));
                for (int at = 0; at < text.length(); at++) {
                    hash = KeyHash.mix(hash + 1, text.charAt(at));
                }
            }
            hash = KeyHash.mix(hash, Long.MIN_VALUE);
        }
        return hash == 0 ? 1 : hash;
    }

    long size() {
        return size;
    }

    boolean contains(long hash) {
        return hash != 0 && at(slotOf(hash)) == hash;
    }

    void add(long hash) {
        long slot = slotOf(hash);
        if (at(slot) != hash) {
            parts.get((int) (slot >>> BITS_PER_PART)).put(placeInPart(slot), hash);
            if (++size > slots / 2) {
                grow();
            }
        }
    }

    private long slotOf(long hash) {
        long slot = hash & (slots - 1);
        while (at(slot) != 0 && at(slot) != hash) {
            slot = (slot + 1) & (slots - 1);
        }
        return slot;
    }

    private long at(long slot) {
        return parts.get((int) (slot >>> BITS_PER_PART)).get(placeInPart(slot));
    }

    private static int placeInPart(long slot) {
        return (int) (slot & ((1 << BITS_PER_PART) - 1));
    }

    private void grow() {
        List<LongBuffer> old = parts;
        slots *= 2;
        parts = slots <= MOST_SLOTS_IN_HEAP ? List.of(LongBuffer.allocate((int) slots)) : mapped();
        size = 0;
        for (LongBuffer part : old) {
            for (int place = 0; place < part.capacity(); place++) {
                add(part.get(place));
            }
        }
    }

    /** The file's room is given back when its mapping is collected. */
    private List<LongBuffer> mapped() {
        long partBytes = Math.min(slots, 1 << BITS_PER_PART) * Long.BYTES;
        try (FileChannel file = FileChannel.open(
                spool.newFile(),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE)) {
            var mapped = new ArrayList<LongBuffer>();
            for (long start = 0; start < slots * Long.BYTES; start += partBytes) {
                mapped.add(file.map(FileChannel.MapMode.READ_WRITE, start, partBytes)
                        .order(ByteOrder.nativeOrder())
                        .asLongBuffer());
            }
            return mapped;
        } catch (IOException e) {
            throw OperationFailedException.cannot("write to var/spool", e);
        }
    }
}
