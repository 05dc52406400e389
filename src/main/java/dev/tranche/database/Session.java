package dev.tranche.database;

import static java.util.stream.Collectors.joining;

import dev.tranche.config.ConnectionConfig;
import dev.tranche.config.TableName;
import dev.tranche.plan.WindowCalendar;
import dev.tranche.problem.TrancheException;
import dev.tranche.row.ColumnType;
import java.math.BigDecimal;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One open connection, whose failures come out as messages that name it. One thread uses it at a time. */
public final class Session implements AutoCloseable {
    private final ConnectionConfig config;
    private final Dialect dialect;
    private final Connection connection;
    private final Predicate<Session> keep;
    private final Consumer<Session> onClose;
    private final AtomicBoolean closed = new AtomicBoolean();
    private volatile @Nullable Statement latest;

    @FunctionalInterface
    public interface Call<T> {
        T call() throws SQLException;
    }

    @FunctionalInterface
    public interface Action {
        void run() throws SQLException;
    }

    @FunctionalInterface
    public interface RowMapper<T> {
        T map(ResultSet row) throws SQLException;
    }

    Session(
            ConnectionConfig config,
            Dialect dialect,
            Connection connection,
            Predicate<Session> keep,
            Consumer<Session> onClose) {
        this.keep = keep;
        this.config = config;
        this.dialect = dialect;
        this.connection = connection;
        this.onClose = onClose;
    }

    public ConnectionConfig config() {
        return config;
    }

    public Dialect dialect() {
        return dialect;
    }

    public String product() {
        return call(
                "read the database's product", () -> connection.getMetaData().getDatabaseProductName());
    }

    public Connection connection() {
        return connection;
    }

    /** Runs JDBC code. {@code action} completes "Cannot ..." if it fails. */
    public <T> T call(String action, Call<T> call) {
        try {
            return call.call();
        } catch (SQLException e) {
            throw failure(action, e);
        }
    }

    public void run(String action, Action work) {
        call(action, () -> {
            work.run();
            return true;
        });
    }

    public TrancheException failure(String action, SQLException cause) {
        return SqlFailures.translate(dialect, action + " on " + config, cause);
    }

    public PreparedStatement prepare(String sql, List<? extends @Nullable Object> binds) throws SQLException {
        return bind(connection.prepareStatement(sql), binds);
    }

    /** Gives a statement the connection's timeout, and makes it the one that {@link #cancel} ends. */
    Statement watch(Statement statement) throws SQLException {
        latest = statement;
        if (config.queryTimeout() != null) {
            statement.setQueryTimeout((int) config.queryTimeout().toSeconds());
        }
        return statement;
    }

    /** Also sets the connection's timeout. */
    public PreparedStatement bind(PreparedStatement statement, List<? extends @Nullable Object> binds)
            throws SQLException {
        watch(statement);
        for (int i = 0; i < binds.size(); i++) {
            Object value = binds.get(i);
            statement.setObject(i + 1, value == null ? null : dialect.bindable(value));
        }
        return statement;
    }

    public <T> List<T> query(String sql, RowMapper<T> mapper, @Nullable Object... binds) throws SQLException {
        try (PreparedStatement statement = prepare(sql, Arrays.asList(binds))) {
            return collect(statement, mapper);
        }
    }

    public static <T> List<T> collect(PreparedStatement statement, RowMapper<T> mapper) throws SQLException {
        return collect(statement.executeQuery(), mapper);
    }

    /** Closes the result. */
    public static <T> List<T> collect(ResultSet result, RowMapper<T> mapper) throws SQLException {
        try (ResultSet rows = result) {
            var results = new ArrayList<T>();
            while (rows.next()) {
                results.add(mapper.map(rows));
            }
            return results;
        }
    }

    /** Hands over each row's values as text, a few at a time. */
    public void stream(String sql, List<?> binds, Consumer<List<@Nullable String>> action) throws SQLException {
        stream(sql, binds, 500, 0, action);
    }

    /** Fetches so many rows at once. {@code most} is zero for all. */
    public void stream(String sql, List<?> binds, int atOnce, int most, Consumer<List<@Nullable String>> action)
            throws SQLException {
        // PostgreSQL streams only inside a transaction.
        boolean ownTransaction =
                connection.getAutoCommit() && dialect.snapshots().needsKeeper();
        if (ownTransaction) {
            connection.setAutoCommit(false);
        }
        try (PreparedStatement statement = prepare(sql, binds)) {
            statement.setFetchSize(most == 0 ? atOnce : Math.min(most, atOnce));
            statement.setMaxRows(most);
            try (ResultSet rows = statement.executeQuery()) {
                int width = rows.getMetaData().getColumnCount();
                while (rows.next()) {
                    var values = new ArrayList<@Nullable String>(width);
                    while (values.size() < width) {
                        values.add(rows.getString(values.size() + 1));
                    }
                    action.accept(values);
                }
            }
        } finally {
            if (ownTransaction) {
                connection.rollback();
                connection.setAutoCommit(true);
            }
        }
    }

    public int update(String sql, @Nullable Object... binds) throws SQLException {
        try (PreparedStatement statement = prepare(sql, Arrays.asList(binds))) {
            return statement.executeUpdate();
        }
    }

    /** Not prepared: SQL Server forgets, when a prepared statement ends, the settings that it made. */
    public void command(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    /** Runs a statement that may hold the user's SQL, and drops its results. */
    public void execute(Sql sql) throws SQLException {
        try (Statement statement = dialect.execute(this, sql)) {
            dropResults(statement);
        }
    }

    void dropResults(Statement statement) throws SQLException {
        do {
            try (ResultSet rows = statement.getResultSet()) {
                while (rows != null && rows.next()) {
                    // A query is carried out only as far as it is fetched.
                }
            }
        } while (dialect.nextResult(statement));
    }

    /** The first column of a query's first rows, as {@link Values} objects. NULLs are left out. */
    public List<Object> firstValues(Sql sql, int mostRows) throws SQLException {
        return firstValues(sql, mostRows, (row, type) -> dialect.value(row, 1, type));
    }

    private interface Getter {
        @Nullable
        Object get(ResultSet row, ColumnType type) throws SQLException;
    }

    private List<Object> firstValues(Sql sql, int mostRows, Getter getter) throws SQLException {
        try (Statement statement = dialect.execute(this, sql);
                ResultSet rows = statement.getResultSet()) {
            var values = new ArrayList<Object>();
            if (rows == null) {
                return values;
            }
            ColumnType type =
                    JdbcCatalog.columns(rows.getMetaData(), dialect).get(0).type();
            for (int row = 0; row < mostRows && rows.next(); row++) {
                Optional.ofNullable(getter.get(rows, type)).ifPresent(values::add);
            }
            return values;
        }
    }

    /** A report, such as a plan, that a query gives in its first column. */
    public List<String> lines(Sql sql) throws SQLException {
        return firstValues(sql, 1000).stream()
                .flatMap(step -> step.toString().lines())
                .toList();
    }

    public Optional<Temporal> firstDate(Sql sql, WindowCalendar calendar) {
        return call(
                        "find the windows that have rows",
                        () -> calendar.encoding() == null
                                ? firstValues(sql, 1, dialect::windowKey)
                                : firstValues(sql, 1))
                .stream()
                .findFirst()
                .flatMap(calendar::dateOf);
    }

    /** The one row of a query of counts and sums. The sum of no rows is zero. */
    public List<BigDecimal> totals(Sql sql) throws SQLException {
        try (Statement statement = dialect.execute(this, sql);
                ResultSet row = statement.getResultSet()) {
            var totals = new ArrayList<BigDecimal>();
            row.next();
            while (totals.size() < row.getMetaData().getColumnCount()) {
                totals.add(Objects.requireNonNullElse(row.getBigDecimal(totals.size() + 1), BigDecimal.ZERO));
            }
            return totals;
        }
    }

    /** Runs work under a savepoint. If the database refuses a row, the work is undone and the refusal returned. */
    public Optional<SQLException> tryRows(Action work) throws SQLException {
        Savepoint before = connection.setSavepoint();
        Optional<SQLException> refusal = Optional.empty();
        try {
            work.run();
        } catch (SQLException e) {
            // A batch's own exception only wraps the row's.
            SQLException cause =
                    e instanceof BatchUpdateException && e.getNextException() != null ? e.getNextException() : e;
            if (!dialect.isAboutARow(cause)) {
                throw cause;
            }
            try {
                dialect.rollBackTo(this, before);
            } catch (SQLException transactionEnded) {
                // A trigger in SQL Server can take the whole transaction with it. Its message is the one that helps.
                cause.addSuppressed(transactionEnded);
                throw cause;
            }
            refusal = Optional.of(cause);
        }
        dialect.release(connection, before);
        return refusal;
    }

    public List<DbColumn> describe(Sql sql) throws SQLException {
        try (Statement statement = dialect.execute(this, sql)) {
            return JdbcCatalog.columns(statement.getResultSet().getMetaData(), dialect);
        }
    }

    public String quote(String name) {
        String quote = call("quote a name", () -> connection.getMetaData().getIdentifierQuoteString());
        return quote + name.replace(quote, quote + quote) + quote;
    }

    /** The template once for each name, with every {@code %s} in it replaced by the quoted name. */
    public String list(List<String> names, String template, String separator) {
        return names.stream().map(name -> template.replace("%s", quote(name))).collect(joining(separator));
    }

    public String quote(TableName table) {
        return (table.schema() == null ? "" : quote(table.schema()) + ".") + quote(table.name());
    }

    /** The spelling to create a name with, so that it can be queried without quotes. */
    public String fold(String name) {
        return call("spell a name", () -> {
            DatabaseMetaData metadata = connection.getMetaData();
            if (metadata.storesLowerCaseIdentifiers()) {
                return name.toLowerCase(Locale.ROOT);
            }
            return metadata.storesUpperCaseIdentifiers() ? name.toUpperCase(Locale.ROOT) : name;
        });
    }

    /** From any thread: ends the statement that is running, on the server too, and the connection with it. */
    public void cancel() {
        try {
            if (!closed.get()) {
                dialect.cancel(connection, latest);
                connection.abort(Runnable::run);
            }
        } catch (SQLException alreadyOver) {
            // There is nothing left to cancel.
        }
    }

    public boolean isAlive() {
        try {
            return connection.isValid(10);
        } catch (SQLException broken) {
            return false;
        }
    }

    /** Whatever was not committed is rolled back. */
    @Override
    public void close() {
        if (closed.getAndSet(true)) {
            return;
        }
        boolean kept = false;
        try {
            // Oracle commits on close.
            if (!connection.getAutoCommit()) {
                connection.rollback();
            }
            kept = keep.test(this);
        } catch (SQLException alreadyBroken) {
            // The database rolls back for a connection that it has lost.
        } finally {
            if (!kept) {
                disconnect();
            }
            onClose.accept(this);
        }
    }

    void disconnect() {
        try {
            connection.close();
        } catch (SQLException alreadyBroken) {
            // Nothing is left to release.
        }
    }
}
