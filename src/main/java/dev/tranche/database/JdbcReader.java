package dev.tranche.database;

import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.Values;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Fills batches from any driver's result set. Dates never pass through {@code java.sql}'s, which use the JVM's zone. */
public final class JdbcReader extends BatchFiller {
    private final Statement statement;
    private final ResultSet rows;

    /** Takes over a statement that has been executed. */
    public JdbcReader(Session session, Statement statement, List<Column> columns, long mostRowBytes)
            throws SQLException {
        super(session, columns, mostRowBytes);
        this.statement = statement;
        rows = statement.getResultSet();
    }

    @Override
    protected long readRow() throws SQLException {
        if (!rows.next()) {
            return -1;
        }
        long bytes = 0;
        for (int i = 0; i < vectors.length; i++) {
            ColumnVector vector = vectors[i];
            bytes -= vector.byteCount();
            add(vector, i + 1);
            bytes += vector.byteCount();
        }
        return bytes;
    }

    private void add(ColumnVector vector, int index) throws SQLException {
        ColumnType type = vector.type();
        Object value = value(rows, index, type);
        if (value == null) {
            vector.addNull();
        } else if (type.kind() == ColumnType.Kind.INTEGER && isSmallWhole(value, type.size())) {
            vector.addLong(((Number) value).longValue());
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

    private static boolean isSmallWhole(Object value, int bits) {
        return (value instanceof Long || value instanceof Integer || value instanceof Short || value instanceof Byte)
                && ((Number) value).longValue() << (64 - bits) >> (64 - bits) == ((Number) value).longValue();
    }

    private static Object exact(Object value) {
        return value instanceof Number number && !(value instanceof BigDecimal) && Double.isFinite(number.doubleValue())
                ? new BigDecimal(number.toString())
                : value;
    }

    @Override
    public void close() {
        try {
            statement.close();
        } catch (SQLException alreadyBroken) {
            // The rows were read, or their failure is on its way to the user.
        }
    }
}
