package dev.tranche.database;

import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.Values;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Fills batches from any driver's result set. Dates never pass through {@code java.sql}'s, which use the JVM's zone. */
final class JdbcReader extends BatchFiller {
    /** About how much a driver may fetch ahead, if every value is as long as its column allows. */
    private static final int FETCH_BYTES = 8 << 20;

    private static final int ASSUMED_LOB_BYTES = 32 << 10;

    private final ValueDialect dialect;
    private final StreamedRows stream;
    private final ResultSet rows;
    private final Cell[] cells;

    /** Adds the current row's value of one column to its vector. */
    private interface Cell {
        void add() throws SQLException;
    }

    JdbcReader(Session session, Sql select, List<Column> columns, long mostRowBytes) throws SQLException {
        super(session, columns, mostRowBytes);
        dialect = session.dialect();
        stream = new StreamedRows(session.prepare(select.toString(), select.binds()), fetchSize(columns));
        rows = stream.rows();
        cells = new Cell[vectors.length];
        Arrays.setAll(cells, i -> cell(vectors[i], i + 1));
    }

    private static int fetchSize(List<Column> columns) {
        long rowBytes = columns.stream()
                .map(Column::type)
                .mapToLong(type -> type.isNumber() || type.isTemporal() || type.isHeldAsLong()
                        ? 24
                        : type.size() == 0 ? ASSUMED_LOB_BYTES : type.size())
                .sum();
        return (int) Math.max(10, Math.min(5000, FETCH_BYTES / rowBytes));
    }

    @Override
    protected long readRow() throws SQLException {
        if (!stream.next()) {
            return -1;
        }
        long bytes = 0;
        for (int i = 0; i < cells.length; i++) {
            bytes -= vectors[i].byteCount();
            cells[i].add();
            bytes += vectors[i].byteCount();
        }
        return bytes;
    }

    private Cell cell(ColumnVector vector, int index) {
        Cell asObject = () -> addObject(vector, index);
        if (!dialect.enforcesTypes()) {
            return asObject;
        }
        return switch (vector.type().kind()) {
            case BOOLEAN -> () -> addUnlessNull(vector, rows.getBoolean(index) ? 1 : 0);
            case INTEGER -> () -> addWhole(vector, rows.getLong(index));
            case FLOAT -> () -> addUnlessNull(vector, Float.floatToRawIntBits(rows.getFloat(index)));
            case DOUBLE -> () -> addUnlessNull(vector, Double.doubleToRawLongBits(rows.getDouble(index)));
            default -> asObject;
        };
    }

    private void addWhole(ColumnVector vector, long value) throws SQLException {
        if (fits(value, vector.type().size())) {
            addUnlessNull(vector, value);
        } else {
            vector.addInvalid(Long.toString(value));
        }
    }

    private void addUnlessNull(ColumnVector vector, long value) throws SQLException {
        if (value == 0 && rows.wasNull()) {
            vector.addNull();
        } else {
            vector.addLong(value);
        }
    }

    private void addObject(ColumnVector vector, int index) throws SQLException {
        ColumnType type = vector.type();
        Object value = dialect.value(rows, index, type);
        if (value == null) {
            vector.addNull();
        } else if (!Values.tryAdd(vector, type.isExactNumber() ? exact(value) : value)) {
            vector.addInvalid(rows.getString(index));
        }
    }

    /** Numbers are taken as the driver's own objects: the typed getters round, or turn text into zero. */
    static @Nullable Object value(ResultSet rows, int index, ColumnType type) throws SQLException {
        return switch (type.kind()) {
            case BOOLEAN -> {
                boolean truth = rows.getBoolean(index);
                yield rows.wasNull() ? null : truth;
            }
            case DECIMAL, ANY_DECIMAL -> decimal(rows, index);
            case INTEGER, FLOAT, DOUBLE -> rows.getObject(index);
            case DATE -> rows.getObject(index, LocalDate.class);
            case TIMESTAMP -> rows.getObject(index, LocalDateTime.class);
            case TIMESTAMP_TZ -> rows.getObject(index, OffsetDateTime.class);
            case TEXT, OTHER -> rows.getString(index);
            case BINARY -> rows.getBytes(index);
        };
    }

    private static @Nullable Object decimal(ResultSet rows, int index) throws SQLException {
        try {
            return rows.getObject(index);
        } catch (SQLException notANumber) {
            // H2 has no object for a decimal NaN.
            return rows.getString(index);
        }
    }

    private static boolean fits(long value, int bits) {
        return value << (64 - bits) >> (64 - bits) == value;
    }

    private static Object exact(Object value) {
        return value instanceof Number number && !(value instanceof BigDecimal) && Double.isFinite(number.doubleValue())
                ? new BigDecimal(number.toString())
                : value;
    }

    @Override
    public void close() {
        stream.close();
    }
}
