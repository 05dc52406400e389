package dev.tranche.database;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.ConnectionConfig;
import dev.tranche.config.Job;
import dev.tranche.config.Source;
import dev.tranche.plan.Input;
import dev.tranche.plan.WindowCalendar;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.row.Batch;
import dev.tranche.row.BatchReader;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import dev.tranche.row.Period;
import dev.tranche.row.Window;
import java.time.temporal.Temporal;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A job's table or query, opened for one run.  */
public final class TableSource {
    private final List<Session> sessions = new CopyOnWriteArrayList<>();
    private final Dialect dialect;
    private final SourceQuery query;
    private final ReaderPool pool;
    private final List<DbColumn> described;
    private final List<Sql> expressions;
    private final int ownColumns;
    private final @Nullable WindowKey key;

    public TableSource(Job job, Reservation reservation, Function<String, Temporal> parameters) {
        Source.Database source = job.database().orElseThrow();
        Supplier<Session> connect = () -> track(reservation.open(source.connection()));
        Session first = connect.get();
        dialect = first.dialect();
        query = new SourceQuery(first, job, source, parameters);
        Sql probe = query.probe();
        pool = new ReaderPool(first, connect, reservation.readers(), job.zone(), probe);
        described = first.call("read the source", () -> first.describe(probe));
        ownColumns = described.size() - query.computed().size();
        List<DbColumn> own = described.subList(0, ownColumns);
        expressions = Stream.concat(
                        own.stream().map(column -> Sql.of(first.quote(column.name()))), query.computed().stream())
                .toList();
        refuseRepeatedNames(own);
        key = job.window() == null ? null : WindowKey.of(first, query, own, job.window(), job.zone());
    }

    private Session track(Session session) {
        sessions.add(session);
        return session;
    }

    /** Frees the source's locks, which an `after` statement may need. */
    public void close() {
        sessions.forEach(Session::close);
    }

    /** One more than the readers where a spare keeps the snapshot. */
    public static int connectionsFor(ConnectionConfig connection, int readers) {
        return readers + (Databases.dialect(connection).snapshots().isPresent() ? 1 : 0);
    }

    private static void refuseRepeatedNames(List<DbColumn> columns) {
        var seen = new HashSet<String>();
        for (DbColumn column : columns) {
            if (!seen.add(column.name())) {
                throw new DataRefusedException(
                        "The source query has two columns named " + column.name() + ". Give one another name with AS.");
            }
        }
    }

    public List<Column> columns() {
        return DbColumn.plain(described.subList(0, ownColumns));
    }

    /** The results of the job's {@code sql:} columns. */
    public List<Column> computed() {
        return DbColumn.plain(described.subList(ownColumns, described.size()));
    }

    public Optional<WindowCalendar> calendar() {
        return Optional.ofNullable(key).map(dated -> dated.date().calendar());
    }

    /** The windows of a period that have rows, or with a lookup, that may have. */
    public List<Window.Dated> occupied(Period period) {
        WindowKey dated = requireNonNull(key);
        return pool.ask(
                session -> dated.date().calendar().occupied(period, rest -> session.firstDate(dated.earliest(rest))));
    }

    public Sql select(List<Input.Read> reads, Window window) {
        List<Sql> columns = reads.stream()
                .map(read -> dialect.selectable(expressions.get(read.position()), described.get(read.position())))
                .toList();
        List<Sql> conditions = key == null
                ? List.of()
                : List.of(window instanceof Window.Dated dated ? key.within(dated.period()) : key.undated());
        return query.select(columns.isEmpty() ? Sql.of("NULL") : Sql.join(", ", columns), conditions);
    }

    public String show(Sql sql) {
        return dialect.show(sql);
    }

    public List<String> explain(Sql select) {
        return pool.ask(session ->
                session
                        .call(
                                "explain the query",
                                () -> session.firstValues(Sql.of("EXPLAIN ").add(select), 1000))
                        .stream()
                        .flatMap(step -> step.toString().lines())
                        .toList());
    }

    /** Hands over a window's rows. Each batch has the columns of {@code reads}, and is valid only during the call. */
    public void read(List<Input.Read> reads, Window window, long mostRowBytes, Consumer<Batch> consumer) {
        // A select list cannot be empty, even when every column is a constant.
        List<Column> columns = reads.isEmpty()
                ? List.of(new Column("", ColumnType.TEXT))
                : reads.stream().map(Input.Read::column).toList();
        Sql select = select(reads, window);
        pool.read(session -> {
            try (BatchReader reader =
                    session.call("read rows", () -> dialect.read(session, select, columns, mostRowBytes))) {
                for (Batch batch = reader.next(); batch != null; batch = reader.next()) {
                    consumer.accept(batch);
                }
            }
            return window;
        });
    }
}
