package dev.tranche.iceberg;

import dev.tranche.problem.OperationFailedException;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import dev.tranche.row.Words;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.EncryptionAlgorithm;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Util;

/** What Iceberg's manifests say of a data file, as its Parquet footer has it. */
record Footer(Metrics metrics, List<Long> rowGroupOffsets) {
    private static final int LENGTH_AND_MAGIC = 8;

    /** {@code tail} gives so many of the file's last bytes. */
    private static InputStream locate(IntFunction<byte[]> tail) {
        return new ByteArrayInputStream(tail.apply(Words.intAt(tail.apply(LENGTH_AND_MAGIC), 0) + LENGTH_AND_MAGIC));
    }

    /** In the order of the file's columns, which are flat. One that has no id gets zero. */
    static List<Integer> fieldIds(IntFunction<byte[]> tail) {
        try {
            return Util.readFileMetaData(locate(tail), true).schema.stream()
                    .skip(1)
                    .map(SchemaElement::getField_id)
                    .toList();
        } catch (IOException e) {
            throw OperationFailedException.cannot("read a data file's footer", e);
        }
    }

    /** Of a file that was written with these columns. Only the {@code wanted} field ids get metrics. */
    static Footer read(IntFunction<byte[]> tail, TableColumns written, IntPredicate wanted) {
        var totals = new Totals(written, wanted);

        try {
            // Row groups come one at a time, since all of them together can outgrow the heap.
            Util.readFileMetaData(locate(tail), totals);
        } catch (IOException e) {
            throw OperationFailedException.cannot("read a data file's footer", e);
        }
        return totals.footer();
    }

    private static final class Totals extends Util.FileMetaDataConsumer {
        private final TableColumns written;
        private final IntPredicate wanted;
        private final List<Long> offsets = new ArrayList<>();
        private final Map<Integer, Long> sizes = new HashMap<>();
        private final Map<Integer, Long> values = new HashMap<>();
        private final Map<Integer, Long> nulls = new HashMap<>();
        private final Map<Integer, Long> nans = new HashMap<>();
        private final Map<Integer, ByteBuffer> lower = new HashMap<>();
        private final Map<Integer, ByteBuffer> upper = new HashMap<>();
        private final Set<Integer> unbounded = new HashSet<>();
        private long rows;

        Totals(TableColumns written, IntPredicate wanted) {
            this.written = written;
            this.wanted = wanted;
        }

        @Override
        public void addRowGroup(RowGroup group) {
            rows += group.num_rows;
            offsets.add(group.file_offset);
            for (int position = 0; position < group.columns.size(); position++) {
                Column column = written.columns().get(position);
                if (wanted.test(written.idOf(column))) {
                    add(written.idOf(column), column.type(), group.columns.get(position).meta_data);
                }
            }
        }

        private void add(int id, ColumnType type, ColumnMetaData chunk) {
            Statistics statistics = chunk.statistics;
            sizes.merge(id, chunk.total_compressed_size, Long::sum);
            values.merge(id, chunk.num_values, Long::sum);
            nulls.merge(id, statistics.null_count, Long::sum);
            if (type.isNumber() && !type.isExactNumber()) {
                // The writer gives no bounds where it has met a NaN, and the count is then dropped with them.
                nans.put(id, 0L);
            }
            if (statistics.isSetMin_value()) {
                Type.PrimitiveType order = type.isTextual() ? Types.BinaryType.get() : TableColumns.typeOf(type);
                Comparator<ByteBuffer> byValue = Comparator.comparing(
                        bound -> Conversions.<Object>fromByteBuffer(order, bound), Comparators.forType(order));
                lower.merge(id, bound(type, statistics.getMin_value()), BinaryOperator.minBy(byValue));
                upper.merge(id, bound(type, statistics.getMax_value()), BinaryOperator.maxBy(byValue));
            } else if (statistics.null_count < chunk.num_values) {
                unbounded.add(id);
            }
        }

        /** The two formats spell a bound alike, but for decimals. */
        private static ByteBuffer bound(ColumnType type, byte[] parquet) {
            if (type.kind() != ColumnType.Kind.DECIMAL) {
                return ByteBuffer.wrap(parquet);
            }
            BigInteger unscaled = type.isHeldAsLong()
                    ? BigInteger.valueOf(
                            parquet.length == Integer.BYTES ? Words.intAt(parquet, 0) : Words.longAt(parquet, 0))
                    : new BigInteger(parquet);
            return ByteBuffer.wrap(unscaled.toByteArray());
        }

        @Override
        public void setVersion(int version) {}

        @Override
        public void setSchema(List<SchemaElement> schema) {}

        @Override
        public void setNumRows(long count) {}

        @Override
        public void addKeyValueMetaData(KeyValue note) {}

        @Override
        public void setCreatedBy(String writer) {}

        @Override
        public void setFooterSigningKeyMetadata(byte[] key) {}

        @Override
        public void setEncryptionAlgorithm(EncryptionAlgorithm algorithm) {}

        Footer footer() {
            Stream.of(nans, lower, upper).forEach(known -> known.keySet().removeAll(unbounded));
            return new Footer(new Metrics(rows, sizes, values, nulls, nans, lower, upper), offsets);
        }
    }
}
